"""What scoring returns."""

from dataclasses import dataclass

from uncloak.lexicon import Match
from uncloak.restoration.edits import Restoration


@dataclass(frozen=True)
class Sentence:
    """A span of the original text, in half-open code points, and its own scores."""

    start: int
    end: int
    scores: dict[str, float]


@dataclass(frozen=True)
class Result:
    """Scores from 0 to 1, by attribute, and how they came about."""

    scores: dict[str, float]
    language: str
    restoration: Restoration
    scored_text: str
    terms: tuple[Match, ...]
    model: str
    sentences: tuple[Sentence, ...] = ()
