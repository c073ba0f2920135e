"""Picks out the stretches of a text that are worth decoding. Most text is plain, and passes at a lookup a word."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, islice
from operator import add
from typing import NamedTuple

from uncloak.restoration.english.language import english
from uncloak.restoration.english.looks import Look, Looks, Verdict
from uncloak.restoration.english.shapes import join

_CHUNK = re.compile(r"\S+")
_LONGEST_CACHED, _MOST_CACHED = 40, 1 << 15
_MOST_PIECES = 24
_REACH = 6
_UNKNOWN = (Verdict.ODD, Verdict.RARE)
_SENTENCE_ENDS = (".", "!", "?")


class Region(NamedTuple):
    """A span to decode, with the words on either side of it."""

    start: int
    end: int
    before: str
    after: str


class _Remembered(dict[str, Look]):
    """A bounded cache that, unlike `lru_cache`, keeps long chunks out with no test of length on a hit."""

    def __init__(self, looks: Looks) -> None:
        self._looks = looks

    def __missing__(self, chunk: str) -> Look:
        look = self._looks(chunk)
        if len(chunk) <= _LONGEST_CACHED:
            if len(self) >= _MOST_CACHED:
                self.clear()
            self[chunk] = look
        return look


class Triage:
    def __init__(self, looks: Looks) -> None:
        self._looks = looks
        self._look = _Remembered(looks).__getitem__

    def regions(self, text: str) -> list[Region]:
        if not (chunks := text.split()):
            return []
        looks = list(map(self._look, chunks))
        verdicts, words, _ = zip(*looks, strict=True)
        found = list(self._split_terms(words))
        if unusual := list(compress(count(), verdicts)):
            found += self._suspects(chunks, looks, unusual)
        if not found:
            return []
        merged: list[tuple[int, int]] = []
        for first, last in sorted(found):
            first, last = _widen(looks, first, -1), _widen(looks, last, 1)
            # Neighbours are read together, unless one merely repeats the other.
            if merged and first <= merged[-1][1] + (len(chunks[first]) < 5 or chunks[first] != chunks[first - 1]):
                first, last = min(first, merged[-1][0]), max(last, merged.pop()[1])
            merged.append((first, last))
        places = list(islice(_CHUNK.finditer(text), merged[-1][1] + 1))
        words += ("",)
        return [Region(places[a].start(), places[b].end(), words[a - 1], words[b + 1]) for a, b in merged]

    def _split_terms(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Terms that are cut into pieces which are all words: "mo ron"."""
        openings = self._looks.openings
        for first in compress(count(), map(openings.__contains__, map(add, words, words[1:]))):
            joined = words[first]
            for last in range(first + 1, min(first + _MOST_PIECES, len(words))):
                joined += words[last]
                if joined not in openings or not words[first] or not words[last]:
                    break
                if joined in self._looks.terms:
                    yield first, last

    def _suspects(self, chunks: list[str], looks: list[Look], unusual: list[int]) -> Iterator[tuple[int, int]]:
        unknown = sum(looks[i].verdict in _UNKNOWN and len(looks[i].word) > 3 for i in unusual)
        mostly_foreign = unknown > max(2, 0.35 * len(looks))
        for index in unusual:
            verdict = looks[index].verdict
            if verdict is Verdict.WILD:
                before = index > 0 and not _stands_alone(looks[index - 1], self._looks.pieces)
                after = index + 1 < len(looks) and not _stands_alone(looks[index + 1], self._looks.pieces)
                yield index - before, index + after
                continue
            foreign = mostly_foreign and verdict in _UNKNOWN and _is_among_foreign(chunks, looks, index)
            if verdict > Verdict.ODD and not foreign:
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


def _stands_alone(look: Look, pieces: set[str]) -> bool:
    """Whether a chunk is a word in its own right, and is not shaped like either end of a term."""
    return look.verdict <= Verdict.TAG and len(look.word) > 3 and look.shape not in pieces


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
