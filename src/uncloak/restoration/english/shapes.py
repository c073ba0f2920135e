"""A word's shape: its letters with look-alikes merged and each run as one. Most disguises keep it."""

import re
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from uncloak.restoration.english.lookalikes import unicode_arcs

OPENING = 4
MOST_PIECES = 24  # that a word is looked for in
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
    """The shapes of many words, with their least costs. Those that open alike share a string, to be found fast."""

    def __init__(self, costs: Iterable[tuple[str, float]]) -> None:
        dearest_first = sorted(costs, key=itemgetter(1), reverse=True)
        shapes = shape("\n".join(word * word.isascii() for word, _ in dearest_first)).split("\n")  # in one go
        self.cheapest = {one or shape(word): cost for one, (word, cost) in zip(shapes, dearest_first, strict=True)}
        self.cheapest.pop("", None)
        self.openings: dict[str, str] = {}
        for opening, group in groupby(sorted(self.cheapest), lambda one: one[:OPENING]):
            self.openings[opening] = block = "\n".join(["", *group, ""])
            for length in range(1, len(opening)):
                self.openings.setdefault(opening[:length], block)

    def following(self, opening: str) -> str:
        """The first shape that starts with `opening`, which is `opening` itself if that is one. Else ""."""
        block = self.openings.get(opening[:OPENING], "")
        at = block.find("\n" + opening) + 1
        return block[at : block.index("\n", at)] if at else ""

    def __contains__(self, wanted: str) -> bool:
        return wanted in self.cheapest
