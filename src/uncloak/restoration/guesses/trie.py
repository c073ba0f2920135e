"""A language's words as a tree of letters, which grows only where a search goes."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property

from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.text.memo import Memo

_RAREST = 15.5


class Node:
    """The words that start with `letters`. They are a slice of a sorted list that many nodes share."""

    def __init__(self, letters: str, words: list[str], costs: list[float], start: int, end: int) -> None:
        self.letters, self._words, self._costs, self._span = letters, words, costs, (start, end)
        self.least = min(costs[start:end], default=math.inf)  # no word from here costs less
        self.cost = costs[start] if start < end and words[start] == letters else math.inf

    @cached_property
    def children(self) -> dict[str, "Node"]:
        """The likeliest first."""
        (start, end), found = self._span, []
        start += self.cost < math.inf
        while start < end:
            letters = self._words[start][: len(self.letters) + 1]
            stop = bisect_left(self._words, f"{letters}\U0010ffff", start, end)
            found.append(Node(letters, self._words, self._costs, start, stop))
            start = stop
        return {node.letters[-1]: node for node in sorted(found, key=lambda node: node.least)}

    def words(self) -> list[str]:
        return self._words[slice(*self._span)]


class Trie:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.starting = Memo(self._starting, 1 << 8)  # by first letter, so that few words need be read

    @cached_property
    def weighty(self) -> Node:
        """The root of the words that lean toxic."""
        return _node("", {word: self._vocabulary.cost(word) for word in self._vocabulary.weights})

    def _starting(self, letter: str) -> Node:
        vocabulary = self._vocabulary
        listed = vocabulary.words.listed_from(letter, _RAREST) if letter in vocabulary.pack.settings.letters else {}
        return _node(letter, listed | {word: vocabulary.cost(word) for word in vocabulary.weights if word[0] == letter})


def _node(letters: str, costs: Mapping[str, float]) -> Node:
    words = sorted(costs)
    return Node(letters, words, [costs[word] for word in words], 0, len(words))
