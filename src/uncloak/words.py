"""Splits text into words, and finds phrases among them."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from uncloak.hanzi.script import HAN, simplified

T = TypeVar("T")
Span = tuple[int, int]

# Scripts that are written without spaces: each of their characters counts as a word.
_UNSPACED_RANGES = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
UNSPACED = re.compile(f"[{_UNSPACED_RANGES}]")
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED_RANGES}][\u0300-\u036f]*)+|[^\s_\-\ufe0f\u200b-\u200f\u2060\ufeff]")
_TRANSPARENT = frozenset("*~|`")


class Word(NamedTuple):
    """A word or a single symbol: its span in the original text, and the form under which it is looked up."""

    start: int
    end: int
    key: str


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFC", word.casefold()).replace("’", "'")
    return simplified(word) if HAN.match(word) else word


def split_words(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """Hyphens and underscores count as spaces. Any other symbol is a word of its own."""
    found = _WORD.finditer(text, start, len(text) if end is None else end)
    return [Word(match.start(), match.end(), fold(match[0])) for match in found]


def phrase_key(phrase: str) -> tuple[str, ...]:
    return tuple(word.key for word in split_words(phrase))


class Spans:
    """Answers whether a span meets, or lies within, any of many."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.all = sorted(spans)
        self._starts = [start for start, _ in self.all]
        self._reach = [0, *accumulate((end for _, end in self.all), max)]

    def meet(self, start: int, end: int) -> bool:
        return self._reach[bisect_left(self._starts, end)] > start

    def hold(self, start: int, end: int) -> bool:
        return self._reach[bisect_right(self._starts, start)] >= end


class Phrases(Generic[T]):
    """Phrases, each with a value. They match whole words in any case, across spaces, hyphens and emphasis marks."""

    def __init__(self, values: Mapping[tuple[str, ...], T]) -> None:
        self._values = dict(values)
        self._openings = {key[:length] for key in values for length in range(1, len(key) + 1)}
        self._first_words = {key[0] for key in values}

    def __bool__(self) -> bool:
        return bool(self._values)

    def find(self, words: Sequence[Word]) -> Iterator[tuple[int, int, T]]:
        """Every occurrence, overlapping ones included, as the places of its first and last words, and its value."""
        if not self._values:
            return
        for first in [place for place, word in enumerate(words) if word.key in self._first_words]:
            key: tuple[str, ...] = ()
            for index in range(first, len(words)):
                last = words[index]
                if (longer := (*key, last.key)) in self._openings:
                    key = longer
                    if key in self._values:
                        yield first, index, self._values[key]
                elif last.key not in _TRANSPARENT or index - first > len(key) * 5:
                    break
