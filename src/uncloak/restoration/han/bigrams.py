"""How likely words are after one another."""

from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uncloak.hanzi.segments import BREAK, SCALE, word_costs

UNPAIRED = 0xFFFF  # the number of any word that is too rare to have pairs


class Pairs(NamedTuple):
    """The table as it is stored. Lifts and back-offs are in units of 1 / `SCALE` nats."""

    keys: NDArray[np.uint32]  # in order: the numbers of a pair's two words, sixteen bits each
    lifts: NDArray[np.uint8]
    backoffs: NDArray[np.uint8]  # for each first word


def read_pairs(path: Path) -> Pairs:
    with np.load(path) as tables:
        keys = np.cumsum(tables["steps"].T.copy().view("<u4").ravel(), dtype=np.uint32)
        return Pairs(keys, tables["lifts"], tables["rests"])


class Bigrams:
    """After a first word, a second costs its own cost and the first's back-off, less the pair's lift."""

    def __init__(self, pairs: Pairs) -> None:
        keys, lifts, backoffs = pairs
        self.numbers = dict(zip(word_costs(), range(UNPAIRED), strict=False))
        self.pause = self.numbers[BREAK]
        seconds, greatest = keys.astype(np.uint16), np.zeros(UNPAIRED + 1, np.uint8)
        np.maximum.at(greatest, seconds, lifts)
        # Memory views give plain numbers, and a search asks for too few at a time to repay a call to numpy.
        self._seconds, self._lifts = seconds.data, lifts.data
        self._starts = (keys >> 16).searchsorted(np.arange(UNPAIRED + 2, dtype=np.uint32)).data
        self.backoffs = (np.pad(backoffs, (0, UNPAIRED + 1 - len(backoffs))) / SCALE).data
        self.greatest_lifts = (greatest / SCALE).data  # for each second word

    def lift(self, first: int, second: int) -> float:
        end = self._starts[first + 1]
        place = bisect_left(self._seconds, second, self._starts[first], end)
        return self._lifts[place] / SCALE if place < end and self._seconds[place] == second else 0.0
