"""Japanese has two syllabaries, and a half-width form of one. A word may be written in any."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from uncloak.text.words import Word

ANY_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]")
_HALF_WIDTH = re.compile("[\uff66-\uff9f]")
_PIECE = re.compile("[\uff66-\uff9d][\uff9e\uff9f]?|[^\uff66-\uff9d]+")  # a voicing mark is a character of its own
_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}


def full_width(words: Sequence[Word]) -> Iterator[Word]:
    """Each half-width kana becomes a word, as other kana are."""
    for word in words:
        if _HALF_WIDTH.search(word.key):
            for piece in _PIECE.finditer(word.key):
                start, end = (min(word.start + at, word.end) for at in piece.span())
                yield Word(start, end, unicodedata.normalize("NFKC", piece[0]))
        else:
            yield word


def in_hiragana(words: Sequence[Word]) -> list[Word]:
    return [Word(start, end, key.translate(_TO_HIRAGANA)) for start, end, key in full_width(words)]
