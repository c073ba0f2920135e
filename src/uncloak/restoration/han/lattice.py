"""What the channels propose for the stretches of a text."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from uncloak.hanzi.segments import word_cost
from uncloak.restoration.han.bigrams import UNPAIRED, Bigrams

HOLE = "\0"  # stands in the lattice's text for each character that must stay as it is
_MARKS = "[\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff]*"
# A flag, a keycap, or any other emoji or sign, with whatever is joined to it.
SYMBOL = (
    "[\U0001f1e6-\U0001f1ff]{2}|[0-9#*]\ufe0f?\u20e3"
    f"|[¿©®\u203c\u2049\u2100-\u2bff\u3297\u3299\U0001f000-\U0001faff]{_MARKS}(?:\u200d[\u2600-\U0001faff]{_MARKS})*"
)
ALPHANUMERIC = r"(?:[a-z0-9](?!\ufe0f?\u20e3))+"  # up to a keycap, which is a symbol
_SINGLES, _MOST_PER_SPAN = 10, 6


class ConfusionSet:
    """The characters that something may stand for, each with its cost and its kinds of disguise."""

    __slots__ = ("_ranked", "characters", "choices", "reused", "singles")

    def __init__(self, groups: Iterable[tuple[Iterable[str], float, int]], reused: bool = True) -> None:
        self.reused = reused  # if not, it is for one place of one text, and no cache should keep it
        self.choices: dict[str, tuple[float, int]] = {}
        for characters, cost, kinds in sorted(groups, key=lambda group: -group[1]):
            self.choices |= dict.fromkeys(characters, (cost, kinds))
        self._ranked = sorted(self.choices, key=lambda one: self.choices[one][0] + word_cost(one))
        self.characters = frozenset(self.choices)
        self.singles = self._ranked[:_SINGLES]  # those worth trying as words on their own

    def only(self, characters: frozenset[str]) -> "ConfusionSet":
        some = ConfusionSet(())
        some._ranked = list(filter(characters.__contains__, self._ranked))
        some.choices = {one: self.choices[one] for one in some._ranked}
        some.characters, some.singles = characters, some._ranked[:_SINGLES]
        return some


class Slot(NamedTuple):
    """The text up to `end` stands for one character."""

    end: int
    options: ConfusionSet
    alone: bool = True  # if not, only within a longer word
    for_terms: bool = False  # too far-fetched for an ordinary word


class Gap(NamedTuple):
    """The text up to `end` may be noise between two characters of a word."""

    end: int
    cost: float
    kinds: int
    for_terms: bool = False


class Edge(NamedTuple):
    """The text from `start` to `end` is a word, or what stands between words. Without `kinds`, it is as written."""

    start: int
    end: int
    word: str
    number: int  # in the table of pairs
    cost: float  # of the word and of its disguise
    kinds: int = 0
    places: tuple[int, ...] = ()  # where each character stood, if that is known


def cheapest(edges: list[Edge]) -> list[Edge]:
    """Of edges with one start, a few for each end. This bounds what a character can cost the decoder."""
    if len(edges) <= _MOST_PER_SPAN:
        return edges
    ends: dict[int, list[Edge]] = defaultdict(list)
    for edge in sorted(edges, key=attrgetter("cost")):
        ends[edge.end].append(edge)
    return [edge for some in ends.values() for edge in some[:_MOST_PER_SPAN]]


@dataclass
class Lattice:
    """Proposals by the position that they start at. Those for a Han character are made when they are needed."""

    text: str  # simplified, with letters and digits in their plain lower-case forms
    bigrams: Bigrams
    doubted: bytearray  # for each position, whether a disguised word may start there
    slots: dict[int, list[Slot]] = field(default_factory=partial(defaultdict, list))
    edges: dict[int, list[Edge]] = field(default_factory=partial(defaultdict, list))
    gaps: dict[int, Gap] = field(default_factory=dict)
    # The homophones that the context allows for a Han character, with what each costs beyond the character itself.
    likely: dict[int, dict[str, float]] = field(default_factory=dict)

    def add(self, start: int, end: int, word: str, cost: float, kinds: int = 0) -> None:
        self.edges[start].append(Edge(start, end, word, self.bigrams.numbers.get(word, UNPAIRED), cost, kinds))

    def splits_letters(self, at: int) -> bool:
        """Whether a run of letters and digits goes on across this place."""
        pair = self.text[at - 1 : at + 1]
        return len(pair) == 2 and pair.isascii() and pair.isalnum()
