"""What a channel proposes: that a stretch of text stands for a letter, or for nothing, at a cost."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

# Kinds of disguise are bits, so that the decoder can gather them cheaply.
LOOKALIKE, ACCENT, SEPARATOR, INVISIBLE, MARKUP, REPEAT, MASK, SPELLING, GLUED, CASE = (1 << bit for bit in range(10))
TENTATIVE = 1 << 10  # no kind: marks a reading that stands only beside a clear disguise
STRETCH = 1 << 11  # no kind: marks a far-fetched look-alike or mask
HOMOPHONE, EMOJI, PINYIN, INITIALS, SOUND, SPLIT, SWAPPED, NUMERAL = (1 << bit for bit in range(12, 20))
CONVENTIONAL = 1 << 20  # no kind: marks a disguise that is listed, not deduced
_NAMES = {
    LOOKALIKE: "lookalike",
    ACCENT: "accent",
    SEPARATOR: "separator",
    INVISIBLE: "invisible",
    MARKUP: "markup",
    REPEAT: "repeat",
    MASK: "mask",
    SPELLING: "spelling",
    GLUED: "glued",
    CASE: "case",
    HOMOPHONE: "homophone",
    EMOJI: "emoji",
    PINYIN: "pinyin",
    INITIALS: "initials",
    SOUND: "sound",
    SPLIT: "split",
    SWAPPED: "swapped",
    NUMERAL: "numeral",
}

NOTHING = ""
ANY_LETTER = "*"


class Arc(NamedTuple):
    length: int
    letter: str
    cost: float
    kinds: int


Channel = Callable[[str, int], Sequence[Arc]]
"""Given a text and a position in it, the arcs that start there."""


def kind_names(kinds: int) -> tuple[str, ...]:
    return tuple(name for bit, name in _NAMES.items() if kinds & bit)
