"""Perspective's attributes, and which of our scores answers each."""

import re
from collections.abc import Container
from typing import Literal

from uncloak.server import metrics
from uncloak.server.logs import warn_seldom

# These decide only which of Google's two errors a name gets. What is judged is for the scorer to say. The last is ours.
_NAMES = """
    TOXICITY SEVERE_TOXICITY IDENTITY_ATTACK INSULT PROFANITY THREAT
    SEXUALLY_EXPLICIT FLIRTATION ATTACK_ON_AUTHOR ATTACK_ON_COMMENTER INCOHERENT INFLAMMATORY LIKELY_TO_REJECT OBSCENE
    SPAM UNSUBSTANTIAL AFFINITY COMPASSION CURIOSITY NUANCE PERSONAL_STORY REASONING RESPECT CONSTRUCTIVE ALIENATION
    FEARMONGERING GENERALIZATION MORAL_OUTRAGE SCAPEGOATING SELF_HARM
"""
_PERSPECTIVES = frozenset(_NAMES.split())
_TWIN = re.compile(r"(?:_EXPERIMENTAL|(?<=\ATOXICITY)_FAST)\Z")  # another model of the same thing
_VERSION = re.compile(r"@\d{1,9}\Z")


def our_name(requested: str, judged: Container[str]) -> str:
    """The one of `judged` that answers it, if any does. A pinned version, as in `TOXICITY@6`, is ignored."""
    name = _VERSION.sub("", requested)
    return name if name in judged else _TWIN.sub("", name)


def is_known(requested: str) -> bool:
    """Whether Perspective had this attribute, or our models may."""
    return our_name(requested, _PERSPECTIVES) in _PERSPECTIVES


def note_unsupported(requested: str, cause: Literal["attribute", "language"], dropped: bool) -> None:
    """Logs and counts an attribute that got no score. A name that the caller made up could be any text."""
    name = our_name(requested, _PERSPECTIVES) if is_known(requested) else "unknown"
    metrics.UNSUPPORTED.labels(name, cause, "dropped" if dropped else "refused").inc()
    subject = "an unknown attribute" if name == "unknown" else name
    why = "the scorer does not judge it" if cause == "attribute" else "the declared language is not one of the scorer's"
    advice = " --drop-unsupported would leave it out instead." if cause == "attribute" and not dropped else ""
    warn_seldom(f"{'Left out' if dropped else 'Refused a request for'} {subject}: {why}.{advice}")
