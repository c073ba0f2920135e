"""The tables of a language. A cost is a negative natural logarithm of a probability, so costs add."""

import math
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import marisa_trie
import numpy as np

from uncloak.errors import InputError
from uncloak.text.memo import Memo

FORMAT = 1
WORDS, PAIRS, PROFILE = "words.npz", "pairs.npz", "profile.npz"
SCALE = 4  # costs are stored as whole quarters
LISTED = 0x80  # the bit that marks a rightly spelled word
PAIR_OFFSET = 16
BUCKETS = 16381
UNSEEN = 5.0  # for being a word that no table has, before its letters are paid for
_LONGEST_PART = 16
_COMMON_BY_LENGTH = (0.0, 7.5, 10.5, 13.0, 14.5)


def script_of(letter: str) -> str:
    return unicodedata.name(letter, " ").partition(" ")[0]


def letter_buckets(word: str) -> tuple[list[int], list[int]]:
    """Hashes of each letter, and of the word's end, with the two letters before it; and of those two alone."""
    codes = [32, 32, *map(ord, word), 32]
    contexts = [(first * 1021 + second) % BUCKETS for first, second in pairwise(codes[:-1])]
    return [(context * 1327 + code) % BUCKETS for context, code in zip(contexts, codes[2:], strict=True)], contexts


def pair_lift(count: float, expected: float) -> float:
    return math.log((count + 0.5) / (expected + 0.5))


class Table:
    """Strings in a compressed trie, with a byte for each. It is searched as it is, so it takes no time to load."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            self.arrays = dict(stored)
        if self.arrays["format"] != FORMAT:
            raise InputError(f"{path} has table format {self.arrays['format']}, and this uncloak reads {FORMAT}")
        self.keys = marisa_trie.Trie().frombytes(self.arrays.pop("keys").tobytes())
        self._values = self.arrays.pop("values").tobytes()

    def value(self, key: str) -> int:
        """0 for a string that is not in the table."""
        try:
            number = self.keys.get(key)
        except UnicodeEncodeError:  # a lone surrogate
            return 0
        return 0 if number is None else int(self._values[number])

    def items(self) -> Iterator[tuple[str, int]]:
        return ((key, self._values[number]) for key, number in self.keys.iteritems())

    def strings(self, name: str) -> list[str]:
        return str(self.arrays[name]).split()


class Words(Table):
    """Every word that was seen often enough: names, slang and misspellings too."""

    def cost(self, word: str) -> float:
        """Infinite for a word that is not in the table."""
        return (self.value(word) & ~LISTED) / SCALE or math.inf

    def is_listed(self, word: str) -> bool:
        return self.value(word) > LISTED

    def is_common(self, word: str) -> bool:
        """Whether people mean this word when they write it. A rare short word may well be a piece of another."""
        value = self.value(word)
        return value > LISTED and (len(word) > 4 or (value - LISTED) / SCALE < _COMMON_BY_LENGTH[len(word)])

    def listed_from(self, letters: str, rarest: float) -> dict[str, float]:
        """The rightly spelled words that start so, with their costs."""
        values, most = self._values, LISTED + rarest * SCALE
        found = ((word, values[at]) for word, at in self.keys.items(letters))
        return {word: (value - LISTED) / SCALE for word, value in found if LISTED < value <= most}

    def opens(self, letters: str) -> bool:
        return next(self.keys.iterkeys(letters), None) is not None

    def segment(self, text: str, terms: Mapping[str, float], stray: float) -> tuple[float, list[str]]:
        """The cheapest way to cut a text into words of the table or `terms`, and stray characters at that cost."""
        best: list[tuple[float, int]] = [(0.0, 0), *[(math.inf, 0)] * len(text)]
        valid = text.encode(errors="replace").decode()  # the trie takes no lone surrogate
        for start in range(len(text)):
            ahead, so_far = valid[start : start + _LONGEST_PART], best[start][0]
            offers = [(1, stray), *((len(word), self.cost(word)) for word in self.keys.prefixes(ahead))]
            offers += ((end, terms[ahead[:end]]) for end in range(2, len(ahead) + 1) if ahead[:end] in terms)
            for length, cost in offers:
                best[start + length] = min(best[start + length], (so_far + cost, start))
        cuts = [len(text)]
        while cuts[-1]:
            cuts.append(best[cuts[-1]][1])
        return best[-1][0], [text[start:end] for start, end in pairwise(reversed(cuts))]

    @cached_property
    def loaded(self) -> frozenset[str]:
        """Words that lean toxic in the training data."""
        return frozenset(self.strings("loaded"))


class Pairs(Table):
    """How well two words go together. Where spaces part no words, the pairs are of characters."""

    def __init__(self, path: Path, words: Words) -> None:
        super().__init__(path)
        self._costs, self._corpus_size = Memo(words.cost, 1 << 12), int(self.arrays["corpus_size"])

    def lift(self, first: str, second: str) -> float:
        """How much cheaper `second` is after `first` than alone. Negative for a pair that people avoid."""
        if value := self.value(f"{first} {second}"):
            return value / SCALE - PAIR_OFFSET
        expected = self._corpus_size * math.exp(-self._costs[first] - self._costs[second])
        return pair_lift(min(expected, 1.0), expected)


class Profile(Words):
    """Enough to recognise a language: its commonest words, its abuse, and a model of letters for all other words."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.script = str(self.arrays["script"])
        self._trigrams, self._contexts = self.arrays["trigrams"].tobytes(), self.arrays["contexts"].tobytes()

    def unseen_cost(self, word: str) -> float:
        trigrams, contexts = letter_buckets(word)
        steps: int = sum(map(self._contexts.__getitem__, contexts)) - sum(map(self._trigrams.__getitem__, trigrams))
        return UNSEEN + max(steps / SCALE, len(word))
