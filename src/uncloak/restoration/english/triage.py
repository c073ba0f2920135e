"""Picks out the stretches of a text that are worth decoding. Most text is plain, and passes at a lookup a word."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress, count, islice, repeat
from operator import add, not_
from typing import NamedTuple, TypeVar

from uncloak.restoration.english.language import english
from uncloak.restoration.english.likeness import Likeness
from uncloak.restoration.english.lookalikes import Lookalikes
from uncloak.restoration.english.looks import PUNCTUATION, Look, Looks, Verdict
from uncloak.restoration.english.shapes import MOST_PIECES, join

_CHUNK = re.compile(r"\S+")
_LONGEST_CACHED, _MOST_CACHED = 40, 1 << 15
_REACH = 6
_UNKNOWN = (Verdict.ODD, Verdict.FAINT, Verdict.RARE)
_SENTENCE_ENDS = (".", "!", "?")
_NOTHING = Look(Verdict.PLAIN, "", "")  # beyond either end of a text

T = TypeVar("T")
_Looks = Callable[[int], Look]  # by the place of a chunk


class Region(NamedTuple):
    """A span to decode, with the words on either side of it."""

    start: int
    end: int
    before: str
    after: str


class _Remembered(dict[str, T]):
    """A bounded cache that, unlike `lru_cache`, keeps long chunks out with no test of length on a hit.

    It always holds what is `known`.
    """

    def __init__(self, judge: Callable[[str], T], known: Mapping[str, T]) -> None:
        super().__init__(known)
        self._judge, self._known = judge, known

    def __missing__(self, chunk: str) -> T:
        found = self._judge(chunk)
        if len(chunk) <= _LONGEST_CACHED:
            if len(self) >= len(self._known) + _MOST_CACHED:
                self.clear()
                self.update(self._known)
            self[chunk] = found
        return found


class Triage:
    def __init__(self, likeness: Likeness, glyphs: Lookalikes) -> None:
        looks = Looks(likeness, glyphs)
        self._likeness = likeness
        self._plain = _Remembered(looks.plain, looks.plain_words()).__getitem__
        self._look = _Remembered(looks, {}).__getitem__

    def regions(self, text: str) -> list[Region]:
        chunks = text.split()
        words = list(map(self._plain, map(str.rstrip, chunks, repeat(PUNCTUATION))))
        others = {index: self._look(chunks[index]) for index in compress(count(), map(not_, words))}
        for index, look in others.items():
            words[index] = look.word

        def looks(index: int) -> Look:
            return others.get(index) or (self._look(words[index]) if 0 <= index < len(words) else _NOTHING)

        found = list(self._split_terms(words))
        if unusual := {index: look for index, look in others.items() if look.verdict > Verdict.TAG}:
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
        return [Region(places[a].start(), places[b].end(), looks(a - 1).word, looks(b + 1).word) for a, b in merged]

    def _split_terms(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Terms that are cut into pieces which are all words: "mo ron"."""
        openings = self._likeness.openings
        for first in compress(count(), map(openings.__contains__, map(add, words, words[1:]))):
            joined = words[first]
            for last in range(first + 1, min(first + MOST_PIECES, len(words))):
                joined += words[last]
                if joined not in openings or not words[first] or not words[last]:
                    break
                if joined in self._likeness.terms:
                    yield first, last

    def _suspects(self, chunks: list[str], looks: _Looks, unusual: dict[int, Look]) -> Iterator[tuple[int, int]]:
        unknown = len(unusual) > 2 and sum(one.verdict in _UNKNOWN and len(one.word) > 3 for one in unusual.values())
        mostly_foreign = unknown > max(2, 0.35 * len(chunks))
        for index, (verdict, word, _) in unusual.items():
            if verdict is Verdict.WILD:
                pieces = self._likeness.pieces
                yield index - _may_be_piece(looks(index - 1), pieces), index + _may_be_piece(looks(index + 1), pieces)
            else:
                foreign = mostly_foreign and verdict in _UNKNOWN and _is_among_foreign(chunks, looks, index)
                if verdict > Verdict.FAINT and not foreign:
                    yield index, index
                if not foreign or len(word) < 4:
                    yield from self._joins(looks, index)

    def _joins(self, looks: _Looks, index: int) -> Iterator[tuple[int, int]]:
        """The rows of chunks around an odd one that have the shape of a word."""
        following = self._likeness.shapes.following
        for first in range(index - 2, index + 1):
            if not (joined := looks(first).shape) or (first == index and not following(joined)):
                continue
            for last in range(first + 1, first + MOST_PIECES):
                look = looks(last)
                if look is _NOTHING or not (found := following(joined := join(joined, look.shape))):
                    break
                if found == joined and last >= index and look.shape and len(joined) > 1:
                    yield first, last


def _may_be_piece(look: Look, pieces: set[str]) -> bool:
    """Unless it is a word in its own right, and is not shaped like either end of a term."""
    return look is not _NOTHING and (look.verdict > Verdict.TAG or len(look.word) <= 3 or look.shape in pieces)


def _is_among_foreign(chunks: list[str], looks: _Looks, index: int) -> bool:
    """Judges by the neighbours in the same sentence, so that a foreign sentence cannot shelter an English one."""
    beside = [index - 1] if index and not chunks[index - 1].endswith(_SENTENCE_ENDS) else []
    beside += [index + 1] if index + 1 < len(chunks) and not chunks[index].endswith(_SENTENCE_ENDS) else []
    words = [looks(at).word for at in beside]
    return bool(words) and not any(len(word) > 2 and english().is_function_word(word) for word in words)


def _widen(looks: _Looks, index: int, step: int) -> int:
    """Takes in the oddities next to a suspect: beside a disguise, `4` and `aa` may be words."""
    for _ in range(_REACH):
        verdict, word, shape = look = looks(index + step)
        if look is _NOTHING or (len(shape) > 3 and verdict is not Verdict.FAINT) or (not verdict and word.isalpha()):
            break
        index += step
    return index
