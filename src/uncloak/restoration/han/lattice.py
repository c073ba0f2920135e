"""What the Chinese channels propose for the stretches of a text."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from uncloak.restoration.han.language import chinese

HOLE = "\0"  # stands in the lattice's text for each character that must stay as it is
_MARKS = "[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]*"
# A flag, a keycap, or any other emoji or sign, with whatever is joined to it.
SYMBOL = (
    "[\U0001f1e6-\U0001f1ff]{2}|[0-9#*]\ufe0f?\u20e3"
    f"|[¿©®\u203c\u2049\u2100-\u2bff\u3297\u3299\U0001f000-\U0001faff]{_MARKS}(?:\u200d[\u2600-\U0001faff]{_MARKS})*"
)
_SINGLES = 10


class Options:
    """The characters that something may stand for, each with its cost and its kinds of disguise."""

    __slots__ = ("_ranked", "characters", "choices", "singles")

    def __init__(self, groups: Iterable[tuple[Iterable[str], float, int]]) -> None:
        self.choices: dict[str, tuple[float, int]] = {}
        for characters, cost, kinds in sorted(groups, key=lambda group: -group[1]):
            self.choices |= dict.fromkeys(characters, (cost, kinds))
        cost_of = chinese().cost
        self._ranked = sorted(self.choices, key=lambda one: self.choices[one][0] + cost_of(one))
        self.characters = frozenset(self.choices)
        self.singles = self._ranked[:_SINGLES]  # those worth trying as words on their own

    def only(self, characters: frozenset[str]) -> "Options":
        some = Options(())
        some._ranked = list(filter(characters.__contains__, self._ranked))
        some.choices = {one: self.choices[one] for one in some._ranked}
        some.characters, some.singles = characters, some._ranked[:_SINGLES]
        return some


class Slot(NamedTuple):
    """The text up to `end` stands for one character."""

    end: int
    options: Options
    alone: bool = True  # if not, only within a longer word
    for_terms: bool = False  # too far-fetched for an ordinary word


class Gap(NamedTuple):
    """The text up to `end` may be noise between two characters of a word."""

    end: int
    cost: float
    kinds: int
    for_terms: bool = False


class Piece(NamedTuple):
    """The text from `start` to `end` is a word, or what stands between words. Without `kinds`, it is as written."""

    start: int
    end: int
    word: str
    number: int  # in the table of pairs
    cost: float  # of the word and of its disguise
    kinds: int = 0
    places: tuple[int, ...] = ()  # where each character stood, if that is known


@dataclass
class Lattice:
    """Proposals by the position that they start at. Those for a Han character are made when they are needed."""

    text: str  # simplified, with letters and digits in their plain lower-case forms
    slots: dict[int, list[Slot]] = field(default_factory=partial(defaultdict, list))
    pieces: dict[int, list[Piece]] = field(default_factory=partial(defaultdict, list))
    gaps: dict[int, Gap] = field(default_factory=dict)
    # The homophones that the context allows for a Han character, with what each costs beyond the character itself.
    likely: dict[int, dict[str, float]] = field(default_factory=dict)
