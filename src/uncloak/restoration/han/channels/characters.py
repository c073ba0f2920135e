"""Channels for Han characters: homophones, look-alikes, numerals, components and repeats."""

import math
import re
from collections import defaultdict
from functools import cache, lru_cache

from uncloak.hanzi.characters import characters, sounds_of
from uncloak.hanzi.script import HAN, simplified
from uncloak.restoration.han.lattice import ConfusionSet, Slot
from uncloak.restoration.han.sounds import SoundIndex, is_rare, picking_cost, shares
from uncloak.restoration.kinds import HOMOPHONE, LOOKALIKE, NUMERAL, REPEAT, SPLIT

_NEAR, _SECOND_SOUND, _RARE_SOUND = 2.5, 1.0, 4.0
_SHARED_PART = 3.5
_SPLIT, _REPEAT = 2.0, 2.0
_FORMAL_NUMERALS = dict(zip("壹贰叁肆伍陆柒捌玖拾佰仟", "一二三四五六七八九十百千", strict=True))
# A radical, and the characters that people type for it.
_RADICALS = (
    "亻人イ",
    "扌才手",
    "氵水",
    "犭犬",
    "忄心",
    "讠言訁",
    "饣食飠",
    "钅金釒",
    "纟糸糹",
    "礻衤示",
    "刂刀",
    "艹艸草",
    "辶之辵",
    "阝耳",
    "口囗",
)
_ONE_RADICAL = {ord(other): forms[0] for forms in _RADICALS for other in forms[1:]}
_RUN = re.compile(r"(.)\1{1,40}")


class CharacterChannels:
    def __init__(self, sounds: SoundIndex) -> None:
        self._sounds = sounds
        self.options = lru_cache(maxsize=4096)(self._options)
        self.narrowed = lru_cache(maxsize=8192)(self._narrow)
        self.homophones = lru_cache(maxsize=4096)(self._homophones)
        self._unlike = lru_cache(maxsize=4096)(self._no_homophones)
        self._joined = lru_cache(maxsize=4096)(self._join)
        self._repeated = lru_cache(maxsize=256)(self._repeat)

    def slots(self, text: str, at: int) -> list[Slot]:
        if not HAN.match(text, at):
            return []
        if at > 1 and text.startswith(text[at] * 5, at - 2):
            return []  # the inside of a run
        slots = [Slot(at + 1, self.options(text[at]))]
        parts = text[at : at + 4].translate(_ONE_RADICAL)
        for length in range(2, len(parts) + 1):
            if parts[:length] in _wholes() and (options := self._joined(parts[:length])).choices:
                slots.append(Slot(at + length, options))
        if run := _RUN.match(text, at):
            slots.append(Slot(run.end(), self._repeated(text[at]), alone=False, for_terms=True))
        return slots

    def sounding_like(self, character: str, cost: float, kinds: int) -> list[tuple[list[str], float, int]]:
        groups = []
        for rank, sound in enumerate(sounds_of(character)):
            more = cost + rank * _SECOND_SOUND
            groups += [(self._sounds.exact(sound), more, kinds), (self._sounds.near(sound), more + _NEAR, kinds)]
        return groups

    def _options(self, character: str) -> ConfusionSet:
        sound = "".join(sounds_of(character)[:1])
        groups = [([character], 0.0, 0)]
        for others, cost, kinds in self.sounding_like(character, 0.0, HOMOPHONE):
            groups += [([other], cost + picking_cost(character, other, sound), kinds) for other in others]
        for seldom in characters().rare_sounds.get(character, "").split():
            groups.append((self._sounds.exact(seldom), _RARE_SOUND, HOMOPHONE))
        rare = is_rare(character)
        for rank, other in enumerate(characters().lookalikes.get(character, "")):
            groups.append(([other], (3.5 if rare else 6.5) + 0.2 * rank, LOOKALIKE))
            if rare and rank == 0:  # a reader who does not know a character says its main part
                groups += self.sounding_like(other, 7.0, LOOKALIKE | HOMOPHONE)
        if rare:  # any character that has a part of it, the likelier the fewer do
            families = (_holders().get(part, "") for part in _parts(character))
            groups += [(list(family), _SHARED_PART + math.log(len(family)), LOOKALIKE) for family in families if family]
        if character in _FORMAL_NUMERALS:
            groups.append(([_FORMAL_NUMERALS[character]], 1.5, NUMERAL))
        return ConfusionSet(groups)

    def _narrow(self, character: str, homophones: str) -> ConfusionSet:
        return self.options(character).only(self._unlike(character).union(homophones))

    def _homophones(self, character: str) -> str:
        return "".join(one for one, (_, kinds) in self.options(character).choices.items() if kinds == HOMOPHONE)

    def _no_homophones(self, character: str) -> frozenset[str]:
        return frozenset(one for one, (_, kinds) in self.options(character).choices.items() if kinds != HOMOPHONE)

    def _join(self, parts: str) -> ConfusionSet:
        wholes = [whole for whole in _wholes()[parts] if whole in self._sounds.known]
        alike = [group for whole in wholes[:1] for group in self.sounding_like(whole, _SPLIT + 5, SPLIT | HOMOPHONE)]
        return ConfusionSet([(wholes, _SPLIT, SPLIT), *alike])

    def _repeat(self, character: str) -> ConfusionSet:
        choices = self.options(character).choices
        return ConfusionSet(([other], cost + _REPEAT, kinds | REPEAT) for other, (cost, kinds) in choices.items())


def _parts(character: str) -> list[str]:
    return sorted(set(simplified(characters().splits.get(character, "")).translate(_ONE_RADICAL)) - {" "})


@cache
def _holders() -> dict[str, str]:
    """The common characters that have each component."""
    table: dict[str, str] = defaultdict(str)
    for character in sorted(shares()):
        if not is_rare(character):
            for part in _parts(character):
                table[part] += character
    return dict(table)


@cache
def _wholes() -> dict[str, str]:
    """The characters that each sequence of components makes."""
    table: dict[str, str] = defaultdict(str)
    for whole, ways in characters().splits.items():
        if whole >= "一":
            for way in set(simplified(ways).translate(_ONE_RADICAL).split()):
                table[way] += simplified(whole)
    return dict(table)
