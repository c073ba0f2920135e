"""How likely a word is. A cost is a negative natural logarithm of a probability, so costs add."""

import gzip
import json
import math
from collections.abc import Iterator
from functools import cache

import marisa_trie

from uncloak.resources import ENGLISH

SCALE = 4  # the tables hold costs as whole quarters
PAIR_OFFSET = 16
ALPHABET = " abcdefghijklmnopqrstuvwxyz"
_PLACES = {letter: place for place, letter in enumerate(ALPHABET)}
_UNSEEN = 7.0
_LONGEST_WORD = 60
_COMMON_BY_LENGTH = (0.0, 0.0, 10.5, 13.0, 14.5)


def trigrams(word: str) -> Iterator[int]:
    """The index of each letter, and of the word's end, with the two letters before it."""
    size, index = len(ALPHABET), 0
    for letter in word + " ":
        index = index % size**2 * size + _PLACES.get(letter, 0)
        yield index


def pair_lift(count: float, expected: float) -> float:
    return math.log((count + 0.5) / (expected + 0.5))


class Language:
    """Word frequencies, pairs of words, and a model of letters for everything else."""

    def __init__(self) -> None:
        words = json.loads(gzip.decompress((ENGLISH / "words.json.gz").read_bytes()))
        costs = [step / SCALE for step in range(256)]  # shared, to save memory
        self.dictionary: dict[str, float] = {word: costs[cost] for word, cost in words["costs"].items()}
        self.loaded: list[str] = words["loaded"]
        self._trigrams: list[int] = words["trigrams"]
        self._corpus_size: int = words["corpus_size"]
        self._rare = marisa_trie.BytesTrie().frombytes((ENGLISH / "rare_words.marisa").read_bytes())
        self._pairs = marisa_trie.BytesTrie().frombytes((ENGLISH / "word_pairs.marisa").read_bytes())

    def is_common(self, word: str) -> bool:
        """Whether people mean this word when they write it. A rare short word may well be a piece of another."""
        if len(word) > 4:
            return word in self.dictionary
        return self.dictionary.get(word, math.inf) < _COMMON_BY_LENGTH[len(word)] or word in ("a", "i", "u")

    def is_function_word(self, word: str) -> bool:
        """Whether a word is among the hundred or so commonest."""
        return self.dictionary.get(word, math.inf) < 7.0 and self.is_common(word)

    def rare_cost(self, word: str) -> float | None:
        """The cost of a name, a slang or foreign word, or a common misspelling. None if it was never seen."""
        found = self._rare.get(word) if len(word) <= _LONGEST_WORD else None
        return found[0][0] / SCALE if found else None

    def unseen_cost(self, word: str) -> float:
        return _UNSEEN + sum(map(self._trigrams.__getitem__, trigrams(word))) / SCALE

    def lift(self, first: str, second: str) -> float:
        """How much cheaper `second` is after `first` than alone. Negative for a pair that people avoid."""
        if first not in self.dictionary or second not in self.dictionary:
            return 0.0
        if found := self._pairs.get(f"{first} {second}"):
            return float(found[0][0]) / SCALE - PAIR_OFFSET
        expected = self._corpus_size * math.exp(-self.dictionary[first] - self.dictionary[second])
        return pair_lift(min(expected, 1.0), expected)


@cache
def english() -> Language:
    return Language()
