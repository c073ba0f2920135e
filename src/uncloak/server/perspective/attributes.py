"""Perspective's attributes, and which of our scores answers each."""

import re
from typing import Literal

from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.server import metrics
from uncloak.server.logs import warn_seldom

# Other models of the same things, by Perspective's own definitions.
_SYNONYMS = {**{f"{name}_EXPERIMENTAL": name for name in ATTRIBUTES}, "TOXICITY_FAST": "TOXICITY"}
_OTHERS = """
    SEXUALLY_EXPLICIT FLIRTATION ATTACK_ON_AUTHOR ATTACK_ON_COMMENTER INCOHERENT INFLAMMATORY LIKELY_TO_REJECT OBSCENE
    SPAM UNSUBSTANTIAL AFFINITY COMPASSION CURIOSITY NUANCE PERSONAL_STORY REASONING RESPECT CONSTRUCTIVE ALIENATION
    FEARMONGERING GENERALIZATION MORAL_OUTRAGE SCAPEGOATING
"""
_PERSPECTIVES = frozenset([*ATTRIBUTES, *_OTHERS.split()])
_VERSION = re.compile(r"@\d{1,9}\Z")


def our_name(requested: str) -> str:
    """The key in `Result.scores`. A pinned version, as in `TOXICITY@6`, is ignored."""
    name = _VERSION.sub("", requested)
    return _SYNONYMS.get(name, name)


def is_known(requested: str) -> bool:
    """Whether Perspective had this attribute."""
    return our_name(requested).removesuffix("_EXPERIMENTAL") in _PERSPECTIVES


def note_unsupported(requested: str, cause: Literal["attribute", "language"], dropped: bool) -> None:
    """Logs and counts an attribute that got no score. A name that the caller made up could be any text."""
    name = our_name(requested) if is_known(requested) else "unknown"
    metrics.UNSUPPORTED.labels(name, cause, "dropped" if dropped else "refused").inc()
    subject = "an unknown attribute" if name == "unknown" else name
    why = "the scorer does not judge it" if cause == "attribute" else "the declared language is not English or Chinese"
    advice = " --drop-unsupported would leave it out instead." if cause == "attribute" and not dropped else ""
    warn_seldom(f"{'Left out' if dropped else 'Refused a request for'} {subject}: {why}.{advice}")
