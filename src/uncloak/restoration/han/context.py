"""A small network that reads a whole text, where the table of pairs sees only the next word."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncloak.hanzi.script import HAN_RANGES
from uncloak.resources import CHINESE, onnx_session
from uncloak.restoration.han.han import HanChannels
from uncloak.restoration.han.lattice import SYMBOL, Lattice, Options
from uncloak.restoration.han.sounds import shares
from uncloak.restoration.kinds import EMOJI, HOMOPHONE

# Stand-ins, which come first in the network's alphabet.
PAUSE, BLANK, LETTERS, DIGITS, QUESTION = STAND_INS = ("，", "□", "a", "0", "？")
_UNIT = re.compile(
    f"(?P<han>[{HAN_RANGES}])|(?P<blank>{SYMBOL})|(?P<a>[a-z]+)|(?P<n>[0-9]+)|(?P<q>[?？]+)|[,.!;:，。！；：、… \n]+"
)
_STAND_IN = {"blank": BLANK, "a": LETTERS, "n": DIGITS, "q": QUESTION, None: PAUSE}
_CHARACTERS_A_WORD = 1.4
_CHUNK, _OVERLAP = 256, 16
_REACH, _MOST_HOMOPHONES = 8.0, 8  # how far behind the best a homophone may be, in nats, and how many are kept
_MOST_FITTING, _ANY_CHARACTER, _SURPRISE_WEIGHT = 16, 11.0, 0.5  # for an emoji


def units(text: str) -> tuple[list[int], str]:
    """Where each thing that the network reads starts, and the character that it is read as."""
    found = list(_UNIT.finditer(text))
    return [unit.start() for unit in found], "".join([_STAND_IN.get(unit.lastgroup) or unit[0] for unit in found])


def weigh(lattice: Lattice, han: HanChannels) -> None:
    """Fills in the lattice's `likely` homophones, and lets the context reprice what each emoji may stand for."""
    starts, read = units(lattice.text)
    network = _network()
    blanks = [at for at, character in enumerate(read) if character == BLANK and starts[at] in lattice.slots]
    guessed = list(read)
    for at in blanks:
        choices = lattice.slots[starts[at]][0].options.choices
        guessed[at] = min(choices, key=choices.__getitem__, default=BLANK)
    # Blanks in a row would tell the network nothing, so it is shown every other emoji as its plainest reading.
    for asked in filter(None, (set(blanks[0::2]), set(blanks[1::2]))):
        masked = "".join(BLANK if at in asked else character for at, character in enumerate(guessed))
        for at, (chances, _) in enumerate(network.read(masked)):
            if at in asked:
                slots = lattice.slots[starts[at]]
                slots[0] = slots[0]._replace(options=_repriced(slots[0].options, chances))
    for start, character, (chances, bonus) in zip(starts, read, network.read("".join(guessed)), strict=True):
        if character not in STAND_INS:
            others, numbers = _candidates(han.options(character))
            if others:
                costs = -chances[numbers]
                least = costs.min()
                number = network.meant.get(character)
                own = least + 4.0 if number is None else -chances[number] - bonus
                if least < own + _REACH:
                    kept = costs.argsort()[:_MOST_HOMOPHONES].tolist()
                    extra = (costs - own).tolist()
                    limit = min(0.0, float(least - own)) + _REACH
                    lattice.likely[start] = {others[at]: extra[at] for at in kept if extra[at] < limit}


def _repriced(options: Options, chances: NDArray[np.float32]) -> Options:
    """An emoji may also stand for any character that fits its place well: no table knows every writer's code."""
    network = _network()
    surprises = (network.usual - chances).clip(-6, 4)
    fitting = [network.alphabet[number] for number in chances.argpartition(-_MOST_FITTING)[-_MOST_FITTING:]]
    choices = dict.fromkeys(set(fitting).difference(STAND_INS), (_ANY_CHARACTER, EMOJI)) | options.choices
    return Options(
        (one, cost + _SURPRISE_WEIGHT * (float(surprises[network.meant[one]]) if one in network.meant else 0.0), kinds)
        for one, (cost, kinds) in sorted(choices.items())
    )


@lru_cache(maxsize=4096)
def _candidates(options: Options) -> tuple[str, NDArray[np.intp]]:
    """The homophones among some options that the network can propose, and their numbers."""
    meant = _network().meant
    others = "".join(one for one, (_, kinds) in options.choices.items() if kinds == HOMOPHONE and one in meant)
    return others, np.array([meant[one] for one in others], np.intp)


class _Network:
    def __init__(self) -> None:
        self._session = onnx_session(CHINESE / "context.onnx")
        self.alphabet = alphabet = self._session.get_modelmeta().custom_metadata_map["alphabet"]
        count = self._session.get_outputs()[0].shape[1]
        self._numbers = {character: number for number, character in enumerate(alphabet)}
        self.meant: Mapping[str, int] = {character: self._numbers[character] for character in alphabet[:count]}
        self.usual = np.log([shares().get(character, 1.0) / _CHARACTERS_A_WORD for character in self.meant])

    def read(self, text: str) -> Iterator[tuple[NDArray[np.float32], Any]]:
        """For each character, the log-probability of each that may be meant, and a bonus for the written one."""
        blank = self._numbers[BLANK]
        ids = np.array([self._numbers.get(character, blank) for character in PAUSE + text + PAUSE])
        for start in range(1, len(text) + 1, _CHUNK):
            first, end = max(0, start - _OVERLAP), min(len(text) + 1, start + _CHUNK)
            chances, bonuses = self._session.run(None, {"ids": ids[None, first : end + _OVERLAP]})
            yield from zip(chances[start - first : end - first], bonuses[start - first : end - first, 0], strict=True)


@cache
def _network() -> _Network:
    return _Network()
