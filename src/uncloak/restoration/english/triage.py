"""Picks out the stretches of a text that are worth decoding. Most text is plain, and passes at a lookup a word."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from uncloak.restoration.english.language import english
from uncloak.restoration.english.looks import Look, Looks, Verdict
from uncloak.restoration.english.shapes import join

_CHUNK = re.compile(r"\S+")
_LONGEST_CACHED = 40
_MOST_PIECES = 24
_REACH = 6
_SENTENCE_ENDS = (".", "!", "?")


class Region(NamedTuple):
    """A span to decode, with the words on either side of it."""

    start: int
    end: int
    before: str
    after: str


class Triage:
    def __init__(self, looks: Looks) -> None:
        self._looks = looks
        self._cached = lru_cache(maxsize=1 << 15)(looks)
        self._openings = {word[:length] for word in looks.terms for length in range(2, len(word) + 1)}

    def regions(self, text: str) -> list[Region]:
        chunks = text.split()
        cached, uncached = self._cached, self._looks
        looks = [cached(chunk) if len(chunk) <= _LONGEST_CACHED else uncached(chunk) for chunk in chunks]
        found = sorted([*self._split_terms(looks), *self._suspects(chunks, looks)])
        if not found:
            return []
        merged: list[tuple[int, int]] = []
        for first, last in found:
            first, last = _widen(looks, first, -1), _widen(looks, last, 1)
            # Neighbours are read together, unless one merely repeats the other.
            if merged and first <= merged[-1][1] + (len(chunks[first]) < 5 or chunks[first] != chunks[first - 1]):
                first, last = min(first, merged[-1][0]), max(last, merged.pop()[1])
            merged.append((first, last))
        spans = [match.span() for match in _CHUNK.finditer(text)]
        words = [*(look.word for look in looks), ""]
        return [Region(spans[first][0], spans[last][1], words[first - 1], words[last + 1]) for first, last in merged]

    def _split_terms(self, looks: list[Look]) -> Iterator[tuple[int, int]]:
        """Terms that are cut into pieces which are all words: "mo ron"."""
        words, openings = [look.word for look in looks], self._openings
        for first in [index for index in range(len(words) - 1) if words[index] + words[index + 1] in openings]:
            joined = words[first]
            for last in range(first + 1, min(first + _MOST_PIECES, len(words))):
                joined += words[last]
                if joined not in openings or not words[first] or not words[last]:
                    break
                if joined in self._looks.terms:
                    yield first, last

    def _suspects(self, chunks: list[str], looks: list[Look]) -> Iterator[tuple[int, int]]:
        unusual = [index for index, look in enumerate(looks) if look.verdict is not Verdict.PLAIN]
        unknown = sum(looks[i].verdict in (Verdict.ODD, Verdict.RARE) and len(looks[i].word) > 3 for i in unusual)
        mostly_foreign = unknown > max(2, 0.35 * len(looks))
        for index in unusual:
            verdict = looks[index].verdict
            if verdict is Verdict.WILD:
                yield max(index - 1, 0), min(index + 1, len(looks) - 1)
                continue
            foreign = mostly_foreign and verdict is not Verdict.SUSPECT and _is_among_foreign(chunks, looks, index)
            if verdict is not Verdict.ODD and not foreign:
                yield index, index
            if not foreign or len(looks[index].word) < 4:
                yield from self._joins(looks, index)

    def _joins(self, looks: list[Look], index: int) -> Iterator[tuple[int, int]]:
        """The rows of chunks around an odd one that have the shape of a word."""
        following = self._looks.shapes.following
        for first in range(max(index - 2, 0), index + 1):
            joined = looks[first].shape
            for last in range(first + 1, min(first + _MOST_PIECES, len(looks))):
                joined = join(joined, looks[last].shape)
                if not looks[first].shape or not (found := following(joined)):
                    break
                if found == joined and last >= index and looks[last].shape and len(joined) > 1:
                    yield first, last


def _is_among_foreign(chunks: list[str], looks: list[Look], index: int) -> bool:
    """Judges by the neighbours in the same sentence, so that a foreign sentence cannot shelter an English one."""
    beside = [looks[index - 1]] if index and not chunks[index - 1].endswith(_SENTENCE_ENDS) else []
    beside += [] if chunks[index].endswith(_SENTENCE_ENDS) else looks[index + 1 : index + 2]
    return bool(beside) and not any(len(look.word) > 2 and english().is_function_word(look.word) for look in beside)


def _widen(looks: list[Look], index: int, step: int) -> int:
    """Takes in the short oddities next to a suspect: beside a disguise, `4` and `aa` may be words."""
    for _ in range(_REACH):
        if not 0 <= index + step < len(looks):
            break
        look = looks[index + step]
        if len(look.shape) > 3 or (look.verdict is Verdict.PLAIN and look.word.isalpha()):
            break
        index += step
    return index
