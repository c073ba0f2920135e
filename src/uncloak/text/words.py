"""Splits text into words, and finds phrases among them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from uncloak.hanzi.script import HAN, simplified

T = TypeVar("T")

# Scripts that are written without spaces: each of their characters counts as a word.
_UNSPACED_RANGES = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
UNSPACED = re.compile(f"[{_UNSPACED_RANGES}]")
# Hangul counts in the same way, since Korean attaches its endings.
_BY_CHARACTER = f"{_UNSPACED_RANGES}\uac00-\ud7a3"
_VOWEL_POINTS = "\u0591-\u05bd\u064b-\u065f\u0670"  # of Hebrew and Arabic, which are mostly written without them
MARKS = f"\u0300-\u036f{_VOWEL_POINTS}\u0900-\u0963\u0980-\u0dff"
LETTERS = re.compile(rf"(?:[^\W\d_][{MARKS}]*+)++")
_WORD = re.compile(rf"(?:[^\W_{_BY_CHARACTER}][{MARKS}]*+)++|[^\s_\-\ufe0f\u200b-\u200f\u2060\ufeff]")
_OPTIONAL = re.compile(f"[{_VOWEL_POINTS}]|(?<=i)\u0307")
PUNCTUATION = "\"'()[]“”‘’„«»¿¡.,!?:;…،؟؛।"  # what may stand around a plain word
BY_CHARACTER = re.compile(f"[{_BY_CHARACTER}]")
EMPHASIS = frozenset("*~|`")


class Word(NamedTuple):
    """A word or a single symbol: its span in the original text, and the form under which it is looked up."""

    start: int
    end: int
    key: str


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFC", _OPTIONAL.sub("", word.casefold()) or word).replace("’", "'")
    return simplified(word) if HAN.match(word) else word


def split_words(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """Hyphens and underscores count as spaces. Any other symbol is a word of its own."""
    found = _WORD.finditer(text, start, len(text) if end is None else end)
    return [Word(match.start(), match.end(), fold(match[0])) for match in found]


def phrase_key(phrase: str) -> tuple[str, ...]:
    return tuple(word.key for word in split_words(phrase))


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
                elif last.key not in EMPHASIS or index - first > len(key) * 5:
                    break
