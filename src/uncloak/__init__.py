"""Toxicity scoring that sees through disguise. The names below are the public interface."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from uncloak.errors import InputError, ScorerError, TextTooLongError
from uncloak.lexicon import Match, Term
from uncloak.resources import VERSION
from uncloak.restoration.edits import Edit, Restoration
from uncloak.results import Decision, Result, Sentence
from uncloak.scorers import add_kind as _add_kind
from uncloak.shield import Shield

if TYPE_CHECKING:
    from uncloak import datatrove as datatrove
    from uncloak import spark as spark
    from uncloak.attacks.recipes import attack
else:

    def __getattr__(name: str) -> object:
        """What scoring does not need is imported when it is first used."""
        if name == "attack":
            return import_module("uncloak.attacks.recipes").attack
        if name in ("spark", "datatrove"):
            return import_module(f"uncloak.{name}")
        raise AttributeError(f"module 'uncloak' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), "attack"]


_add_kind("wordlist", "FILE", "uncloak.batch.word_list")

__version__ = VERSION
__all__ = [
    "Decision",
    "Edit",
    "InputError",
    "Match",
    "Restoration",
    "Result",
    "ScorerError",
    "Sentence",
    "Shield",
    "Term",
    "TextTooLongError",
    "attack",
    "censor",
    "restore",
    "score",
]


@cache
def _default() -> Shield:
    return Shield()


def restore(text: str) -> Restoration:
    """Undoes disguise. Clean text comes back unchanged."""
    return _default().restore(text)


def score(text: str, language: str | None = None, sentences: bool = False) -> Result:
    """Restores a text and scores it with the built-in model."""
    return _default().score(text, language, sentences)


def censor(text: str) -> str:
    """The text with a star for each character of abuse, disguised or not."""
    return _default().censor(text)
