"""How likely Chinese words are, alone and after one another."""

from bisect import bisect_left
from functools import cache

import numpy as np

from uncloak.hanzi.segments import BREAK, SCALE, UNKNOWN_COST, word_costs
from uncloak.resources import CHINESE

UNPAIRED = 0xFFFF  # the number of any word that is too rare to have pairs


class Language:
    """A bigram model with back-off. After a first word, a second costs that word's rest, less the pair's lift."""

    def __init__(self) -> None:
        self.costs = word_costs()
        self.numbers = dict(zip(self.costs, range(UNPAIRED), strict=False))
        self.pause = self.numbers[BREAK]
        with np.load(CHINESE / "pairs.npz") as tables:
            # A pair's key is the numbers of its two words, sixteen bits each.
            keys = np.cumsum(tables["steps"].T.copy().view("<u4").ravel(), dtype=np.uint32)
            lifts, rests = tables["lifts"], tables["rests"]
        seconds, greatest = keys.astype(np.uint16), np.zeros(UNPAIRED + 1, np.uint8)
        np.maximum.at(greatest, seconds, lifts)
        # Memory views give plain numbers, and a search asks for too few at a time to repay a call to numpy.
        self._seconds, self._lifts = seconds.data, lifts.data
        self._starts = (keys >> 16).searchsorted(np.arange(UNPAIRED + 2, dtype=np.uint32)).data
        self.rests = (np.pad(rests, (0, UNPAIRED + 1 - len(rests))) / SCALE).data
        self.greatest_lifts = (greatest / SCALE).data  # for each second word

    def cost(self, word: str) -> float:
        return self.costs.get(word, UNKNOWN_COST)

    def lift(self, first: int, second: int) -> float:
        end = self._starts[first + 1]
        place = bisect_left(self._seconds, second, self._starts[first], end)
        return self._lifts[place] / SCALE if place < end and self._seconds[place] == second else 0.0


@cache
def chinese() -> Language:
    return Language()
