"""Which characters sound alike, and how readily a writer picks each one."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from uncloak.hanzi.characters import blurred, sounds_of
from uncloak.hanzi.segments import word_costs
from uncloak.hanzi.terms import categories

_RARE_SHARE = 8e-6
_COMMON_SHARE = 4e-7
_UNSEEN_SHARE = 2e-8
_CLOAKS_ONLY = frozenset("艹")  # in the lexicon, but never what a writer meant
_FLATTENING = 0.6  # a writer who cloaks picks rare characters more often than one who does not


@cache
def shares() -> dict[str, float]:
    """How often each character occurs, for each word of text."""
    totals: dict[str, float] = defaultdict(float)
    for word, cost in word_costs().items():
        if cost < 17:
            share = math.exp(-cost)
            for character in word:
                totals[character] += share
    return dict(totals)


def character_cost(character: str) -> float:
    return -math.log(shares().get(character, _UNSEEN_SHARE))


def is_rare(character: str) -> bool:
    """Whether it is so seldom used that writing it is a sign of disguise."""
    return shares().get(character, 0.0) < _RARE_SHARE


def picking_cost(character: str, meant: str, sound: str) -> float:
    """The cost of picking a character, from all that have its sound, to write in place of another."""
    own, other = (shares().get(one, _UNSEEN_SHARE) ** _FLATTENING for one in (character, meant))
    return math.log(max(1.2, (_weights().get(sound, 0.0) - other) / own))


class SoundIndex:
    """The characters that a disguise may stand for, by sound: the common ones, the lexicon's, and `more`."""

    def __init__(self, more: Iterable[str] = ()) -> None:
        common = (character for character, share in shares().items() if share >= _COMMON_SHARE)
        self.known = frozenset([*common, *"".join(categories()), *more]) - _CLOAKS_ONLY.difference(more)
        self._exact: dict[str, list[str]] = defaultdict(list)
        self._near: dict[str, list[str]] = defaultdict(list)
        for character in sorted(self.known):
            for sound in sounds_of(character):
                self._exact[sound].append(character)
                self._near[blurred(sound)].append(character)

    def exact(self, sound: str) -> list[str]:
        return self._exact.get(sound, [])

    def near(self, sound: str) -> list[str]:
        return self._near.get(blurred(sound), [])

    def starting(self, letters: str) -> list[str]:
        return [character for sound, some in self._exact.items() if sound.startswith(letters) for character in some]


@cache
def _weights() -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for character, share in shares().items():
        for sound in sounds_of(character)[:1]:
            totals[sound] += share**_FLATTENING
    return dict(totals)
