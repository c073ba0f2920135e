"""What scoring returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from uncloak.lexicon import Match
from uncloak.restoration.edits import Restoration

Action = Literal["allow", "review", "remove"]
_WHERE_FILLED = ("decision", "lowered_by")


@dataclass(frozen=True)
class Sentence:
    """A span of the original text, in half-open code points, and its own scores."""

    start: int
    end: int
    scores: dict[str, float]


@dataclass(frozen=True)
class Decision:
    """What a policy does with a text. `start` and `end` are those of the sentence or term behind it, if one is."""

    action: Action
    reason: str
    rule: str | None = None  # the name of the one that fired
    start: int | None = None
    end: int | None = None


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
    decision: Decision | None = None  # if there is a policy
    lowered_by: tuple[str, ...] = ()  # the allowed phrases without which the text would have scored clearly higher


def result_fields(result: Result) -> dict[str, Any]:
    """Its JSON form. A field that only some settings fill is left out where it is empty."""
    return {name: value for name, value in asdict(result).items() if value or name not in _WHERE_FILLED}
