"""How likely Chinese words are, alone and after one another."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from uncloak.hanzi.segments import BREAK, SCALE, UNKNOWN_COST, word_costs
from uncloak.resources import CHINESE

UNPAIRED = 0xFFFF  # the number of any word that is too rare to have pairs


class Language:
    """A bigram model with back-off. A pair's key is the numbers of its two words, sixteen bits each."""

    def __init__(self) -> None:
        self.costs = word_costs()
        self.numbers = dict(zip(self.costs, range(UNPAIRED), strict=False))
        self.pause = self.numbers[BREAK]
        with np.load(CHINESE / "pairs.npz") as tables:
            steps = tables["steps"].T.copy().view("<u4").ravel()
            self._keys = np.append(np.cumsum(steps, dtype=np.uint32), np.uint32(0xFFFFFFFF))
            self._lifts = np.append(tables["lifts"], np.uint8(0))
            self._rests = np.zeros(UNPAIRED + 1, np.float32)
            self._rests[: len(tables["rests"])] = tables["rests"] / SCALE

    def cost(self, word: str) -> float:
        return self.costs.get(word, UNKNOWN_COST)

    def links(self, firsts: Sequence[int], seconds: Sequence[int]) -> NDArray[np.float32]:
        """What each second word costs after each first one, beyond what it costs alone."""
        before = np.array(firsts, np.uint32)[:, None]
        keys = before << 16 | np.array(seconds, np.uint32)
        places = self._keys.searchsorted(keys)
        lifts = self._lifts[places] * (self._keys[places] == keys)
        return np.asarray(self._rests[before] - lifts * np.float32(1 / SCALE))


@cache
def chinese() -> Language:
    return Language()
