"""A word's shape: its letters with look-alikes merged and each run as one. Most disguises keep it."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from uncloak.restoration.english.lookalikes import unicode_arcs

OPENING = 4
_RUN = re.compile(r"(.)(?=\1)")
_DIGITS_AND_SYMBOLS = dict(zip("0134578926@$!|+(<#%", "oieastbgzgasiitcchx", strict=True))
AS_LETTERS = str.maketrans(_DIGITS_AND_SYMBOLS)
_MERGED = dict(zip("lvbz", "iugs", strict=True))
_SHAPES = {code: None for code in range(128) if not chr(code).isalpha() and chr(code) != "\n"} | str.maketrans(
    _MERGED | {glyph: _MERGED.get(letter, letter) for glyph, letter in _DIGITS_AND_SYMBOLS.items()}
)


def shape(text: str) -> str:
    if not text.isascii():
        text = "".join(map(_as_latin, text))
    return _RUN.sub("", text.lower().translate(_SHAPES))


def _as_latin(character: str) -> str:
    if character.isascii():
        return character
    arcs = unicode_arcs(character)
    return arcs[0].letter if arcs else character * character.isalpha()


def join(first: str, second: str) -> str:
    """The shape of two texts written one after the other."""
    return first + second[1:] if first[-1:] == second[:1] else first + second


class Shapes:
    """The shapes of many words."""

    def __init__(self, words: Iterable[str]) -> None:
        plain: dict[bool, list[str]] = {True: [], False: []}
        for word in words:
            plain[word.isascii()].append(word)
        self._all = {*shape("\n".join(plain[True])).split(), *map(shape, plain[False])} - {""}
        self._sorted = sorted(self._all)
        self.openings = {one[:OPENING] for one in self._all}

    def following(self, opening: str) -> str:
        """The first shape that starts with `opening`, which is `opening` itself if that is one. Else ""."""
        if len(opening) >= OPENING and opening[:OPENING] not in self.openings:
            return ""
        index = bisect_left(self._sorted, opening)
        found = self._sorted[index] if index < len(self._sorted) else ""
        return found if found.startswith(opening) else ""

    def __contains__(self, wanted: str) -> bool:
        return wanted in self._all
