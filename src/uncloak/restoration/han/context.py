"""A small network that reads a whole text, where the table of pairs sees only the next word."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncloak.hanzi.script import HAN_RANGES
from uncloak.resources import onnx_session
from uncloak.restoration.han.channels.characters import CharacterChannels
from uncloak.restoration.han.lattice import SYMBOL, ConfusionSet, Lattice
from uncloak.restoration.han.sounds import shares
from uncloak.restoration.kinds import EMOJI

# Stand-ins, which come first in the network's alphabet.
PAUSE, BLANK, LETTERS, DIGITS, QUESTION = STAND_INS = ("，", "□", "a", "0", "？")
_UNIT = re.compile(
    f"(?P<han>[{HAN_RANGES}])|(?P<blank>{SYMBOL})|(?P<a>[a-z]+)|(?P<n>[0-9]+)|(?P<q>[?？]+)|[,.!;:，。！；：、… \n]+"
)
_STAND_IN = {"blank": BLANK, "a": LETTERS, "n": DIGITS, "q": QUESTION, None: PAUSE}
_CHARACTERS_A_WORD = 1.4
_CHUNK, _OVERLAP = 256, 16
_REACH, _MOST_HOMOPHONES = 8.0, 8  # how far behind the best a homophone may be, in nats, and how many are kept
_MOST_READINGS, _MOST_FITTING, _ANY_CHARACTER, _SURPRISE_WEIGHT = 40, 16, 11.0, 0.5  # for an emoji


def units(text: str) -> tuple[list[int], str]:
    """Where each thing that the network reads starts, and the character that it is read as."""
    found = list(_UNIT.finditer(text))
    return [unit.start() for unit in found], "".join([_STAND_IN.get(unit.lastgroup) or unit[0] for unit in found])


class ContextModel:
    def __init__(self, path: Path) -> None:
        self._session = onnx_session(path)
        self._alphabet = self._session.get_modelmeta().custom_metadata_map["alphabet"]
        self._numbers = {character: number for number, character in enumerate(self._alphabet)}
        self._meant = {one: self._numbers[one] for one in self._alphabet[: self._session.get_outputs()[0].shape[1]]}
        self._usual = np.log([shares().get(character, 1.0) / _CHARACTERS_A_WORD for character in self._meant])
        self._homophones = lru_cache(maxsize=4096)(self._find_homophones)

    def rescore(self, lattice: Lattice, han: CharacterChannels) -> None:
        """Fills in the lattice's `likely` homophones, and reprices what each emoji may stand for."""
        starts, read = units(lattice.text)
        blanks = [at for at, character in enumerate(read) if character == BLANK and starts[at] in lattice.slots]
        guessed = list(read)
        for at in blanks:
            choices = lattice.slots[starts[at]][0].options.choices
            guessed[at] = min(choices, key=choices.__getitem__, default=BLANK)
        # Blanks in a row would tell the network nothing, so it is shown every other emoji as its plainest reading.
        for asked in filter(None, (set(blanks[0::2]), set(blanks[1::2]))):
            masked = "".join(BLANK if at in asked else character for at, character in enumerate(guessed))
            for at, (chances, _) in enumerate(self._read(masked)):
                if at in asked:
                    slots = lattice.slots[starts[at]]
                    slots[0] = slots[0]._replace(options=self._repriced(slots[0].options, chances))
        for start, character, (chances, bonus) in zip(starts, read, self._read("".join(guessed)), strict=True):
            if character not in STAND_INS:
                others, numbers = self._homophones(han.homophones(character))
                if others:
                    costs = -chances[numbers]
                    least = costs.min()
                    number = self._meant.get(character)
                    own = least + 4.0 if number is None else -chances[number] - bonus
                    if least < own + _REACH:
                        kept = costs.argsort()[:_MOST_HOMOPHONES].tolist()
                        extra = (costs - own).tolist()
                        limit = min(0.0, float(least - own)) + _REACH
                        lattice.likely[start] = {others[at]: extra[at] for at in kept if extra[at] < limit}

    def _repriced(self, options: ConfusionSet, chances: NDArray[np.float32]) -> ConfusionSet:
        """An emoji may also stand for any character that fits its place well: no table knows every writer's code."""
        surprises, meant = (self._usual - chances).clip(-6, 4), self._meant
        fitting = [self._alphabet[number] for number in chances.argpartition(-_MOST_FITTING)[-_MOST_FITTING:]]
        choices = dict.fromkeys(set(fitting).difference(STAND_INS), (_ANY_CHARACTER, EMOJI)) | options.choices
        priced = sorted(
            (cost + _SURPRISE_WEIGHT * (float(surprises[meant[one]]) if one in meant else 0.0), one, kinds)
            for one, (cost, kinds) in choices.items()
        )
        return ConfusionSet(((one, cost, kinds) for cost, one, kinds in priced[:_MOST_READINGS]), reused=False)

    def _find_homophones(self, homophones: str) -> tuple[str, NDArray[np.intp]]:
        """Those that the network can propose, and their numbers."""
        others = [one for one in homophones if one in self._meant]
        return "".join(others), np.array([self._meant[one] for one in others], np.intp)

    def _read(self, text: str) -> Iterator[tuple[NDArray[np.float32], Any]]:
        """For each character, the log-probability of each that may be meant, and a bonus for the written one."""
        blank = self._numbers[BLANK]
        ids = np.array([self._numbers.get(character, blank) for character in PAUSE + text + PAUSE])
        for start in range(1, len(text) + 1, _CHUNK):
            first, end = max(0, start - _OVERLAP), min(len(text) + 1, start + _CHUNK)
            chances, bonuses = self._session.run(None, {"ids": ids[None, first : end + _OVERLAP]})
            yield from zip(chances[start - first : end - first], bonuses[start - first : end - first, 0], strict=True)
