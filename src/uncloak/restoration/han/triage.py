"""Finds where a text may be disguised, so that the decoder tries other readings only there."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from uncloak.hanzi.characters import blurred, sounds_of
from uncloak.hanzi.script import HAN_RANGES, HAN_RUN
from uncloak.hanzi.segments import UNKNOWN_COST, segment
from uncloak.hanzi.terms import costs_with_terms
from uncloak.restoration.han.bigrams import UNPAIRED, Bigrams
from uncloak.restoration.han.vocabulary import Vocabulary
from uncloak.text.memo import Memo

_SURPRISING, _PER_CHARACTER = 8.0, 4.0  # nats: for a word of one character, and what each further one may add
_DENSE = 0.12  # the share of surprising characters from which all are doubted
_OPENING, _LEAD = 3, 2  # the characters by which a term is known; how far before a doubt its word may start
_ODD = re.compile(f"[^{HAN_RANGES}，。！？、；：,!?\0]+|(\\w)\\1+")  # neither Han nor a pause, or repeated


class Doubts(NamedTuple):
    starts: bytearray  # for each position, whether a disguised word may start there
    by_sound: bool  # it is densely disguised, or something in it sounds like a term


class Triage:
    def __init__(self, vocabulary: Vocabulary, bigrams: Bigrams) -> None:
        self._bigrams, self._sounds = bigrams, Memo(_sound, 1 << 13)
        self._terms: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for term in (term for index in vocabulary.terms for term in index.costs):
            if term in vocabulary.custom or (len(term) > 1 and vocabulary.weight(term)):
                self._terms[tuple(map(_sound, term[:_OPENING]))].add(term[:_OPENING])
        self._lengths = sorted(set(map(len, self._terms)))

    def __call__(self, text: str) -> Doubts:
        """`text` is that of a lattice."""
        surprising = list(self._surprising(text))
        if sum(end - start for start, end in surprising) > _DENSE * len(text):
            return Doubts(bytearray(b"\1" * len(text)), True)
        starts, alike = bytearray(len(text)), list(self._sounding_like_terms(text))
        for start, end in (*surprising, *(run.span() for run in _ODD.finditer(text))):
            start = max(0, start - _LEAD)
            starts[start:end] = b"\1" * (end - start)
        for start in alike:
            starts[start] = True
        return Doubts(starts, bool(alike))

    def _surprising(self, text: str) -> Iterator[tuple[int, int]]:
        """A wrong character breaks its word into scraps, which do not suit their neighbours."""
        bigrams, costs = self._bigrams, costs_with_terms()
        for run in HAN_RUN.finditer(text):
            words, start = segment(run[0], costs), run.start()
            numbers = [bigrams.pause, *(bigrams.numbers.get(word, UNPAIRED) for word in words), bigrams.pause]
            joints = [bigrams.backoffs[a] - bigrams.lift(a, b) for a, b in pairwise(numbers)]
            for at, word in enumerate(words):
                cost = costs.get(word, UNKNOWN_COST) + joints[at] + joints[at + 1]
                if cost > _SURPRISING + _PER_CHARACTER * (len(word) - 1):
                    yield start, start + len(word)
                start += len(word)

    def _sounding_like_terms(self, text: str) -> Iterator[int]:
        sounds = tuple(map(self._sounds.__getitem__, text))
        for length in self._lengths:
            for start in range(len(text) - length + 1):
                terms = self._terms.get(sounds[start : start + length])
                if terms and text[start : start + length] not in terms:
                    yield start


def _sound(character: str) -> str:
    return "".join(map(blurred, sounds_of(character)[:1])) or character
