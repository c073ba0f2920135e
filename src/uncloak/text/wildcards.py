"""Finds phrases whose first word may be the end of a longer one, or whose last may be the start: `*zorb`, `zorb*`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from uncloak.text.words import BY_CHARACTER, EMPHASIS, Word, phrase_key

T = TypeVar("T")

_OPEN_START, _OPEN_END = re.compile(r"\*(?![*\s])"), re.compile(r"(?<![*\s\\])\*\Z")
_ESCAPED = re.compile(r"\A\\(?=\*)|\\(?=\*\Z)")
_INDEXED = 3  # characters


class Wildcard(NamedTuple):
    stem: str
    open_start: bool = False
    open_end: bool = False

    @property
    def is_open(self) -> bool:
        return self.open_start or self.open_end


def parse_wildcard(entry: str) -> Wildcard:
    """A star stays a star where it masks a letter, as in `f***`, `sh*t` and `*ss`, or follows a backslash."""
    if "*" not in entry:
        return Wildcard(entry)
    entry = entry.strip()
    start, end = bool(_OPEN_START.match(entry)), bool(_OPEN_END.search(entry))
    stem = entry[start : len(entry) - end]
    masked = len(stem) <= 3 - start - end and stem.isalnum() and not BY_CHARACTER.match(stem)
    if masked or not set(phrase_key(stem)) - EMPHASIS:
        stem, start, end = entry, False, False
    return Wildcard(_ESCAPED.sub("", stem), start, end)


class Wildcards(Generic[T]):
    """Words are joined by spaces, so that each wildcard is a substring. The work does not grow with their number."""

    def __init__(self, entries: Iterable[tuple[Wildcard, T]]) -> None:
        self._values: dict[str, T] = {}
        self._lengths: dict[str, set[int]] = {}
        for (stem, open_start, open_end), value in entries:
            needle = " " * (not open_start) + " ".join(phrase_key(stem)) + " " * (not open_end)
            self._values[needle] = value
            self._lengths.setdefault(needle[:_INDEXED], set()).add(len(needle))
        self._sizes = {len(opening) for opening in self._lengths}

    def __bool__(self) -> bool:
        return bool(self._values)

    def find(self, words: Sequence[Word]) -> Iterator[tuple[int, int, T]]:
        """The span of the whole words that each occurrence touches, and its value."""
        if self._values:
            yield from self._among(words)
            if len(plain := [word for word in words if word.key not in EMPHASIS]) < len(words):
                yield from self._among(plain)

    def _among(self, words: Sequence[Word]) -> Iterator[tuple[int, int, T]]:
        line = f" {' '.join(word.key for word in words)} "
        starts = list(accumulate((len(word.key) + 1 for word in words), initial=1))
        for size in self._sizes:
            for at in (at for at in range(len(line) - size + 1) if line[at : at + size] in self._lengths):
                for length in self._lengths[line[at : at + size]]:
                    if (needle := line[at : at + length]) in self._values:
                        first = bisect_right(starts, at + needle.startswith(" ")) - 1
                        last = bisect_right(starts, at + len(needle) - 1) - 1
                        yield words[first].start, words[last].end, self._values[needle]
