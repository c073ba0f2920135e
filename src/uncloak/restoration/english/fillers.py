"""The channels for what is put between letters, or over them: separators, invisible characters and masks."""

import unicodedata

from uncloak.restoration.arcs import ANY_LETTER, INVISIBLE, MASK, NOTHING, SEPARATOR, Arc
from uncloak.text.words import UNSPACED

_BLANKS = frozenset("\u115f\u1160\u2800\u3164\uffa0\u034f")
_MASKS = {"*": 1.5, "＊": 1.5, "∗": 1.5, "•": 2.5, "█": 1.5, "#": 2.5, "%": 3.0, "@": 3.5, "$": 3.5, "&": 3.5}
_MASKS |= {"_": 3.5, "-": 4.0, "!": 4.0, "?": 4.0, "^": 4.0, "x": 6.0} | dict.fromkeys("0123456789", 5.0)
_STAR_AMONG_MANY = 0.3  # who hides three letters hides the rest


def is_invisible(character: str) -> bool:
    if character.isspace():
        return False
    return character in _BLANKS or "\ufe00" <= character <= "\ufe0f" or unicodedata.category(character) in ("Cf", "Cc")


def separators(text: str, at: int) -> list[Arc]:
    character = text[at]
    if character.isascii() and character.isalpha():
        return []
    if is_invisible(character):
        return [Arc(1, NOTHING, 0.0 if at and is_invisible(text[at - 1]) else 0.5, INVISIBLE)]
    if at and text[at - 1] == character:
        cost = 1.5 if character.isspace() else 0.2
    elif character.isspace():
        cost = 4.0
    elif character.isalpha() and not UNSPACED.match(character):
        return []
    elif character.isalnum():
        cost = 6.5
    else:
        cost = 2.5 if character in ".,;:-_*~'\"`/\\=" or not character.isascii() else 4.5
    return [Arc(1, NOTHING, cost, SEPARATOR)]


def masks(text: str, at: int) -> list[Arc]:
    cost = _STAR_AMONG_MANY if "***" in text[max(0, at - 2) : at + 3] and text[at] == "*" else _MASKS.get(text[at])
    return [] if cost is None else [Arc(1, ANY_LETTER, cost, MASK)]
