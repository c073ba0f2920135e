"""The kinds of disguise. They are bits, so that a search can gather them cheaply."""

from collections.abc import Container

LOOKALIKE, ACCENT, SEPARATOR, INVISIBLE, MARKUP, REPEAT, MASK, SPELLING, GLUED, CASE = (1 << bit for bit in range(10))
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


def kind_names(kinds: int) -> tuple[str, ...]:
    return tuple(name for bit, name in _NAMES.items() if kinds & bit)


def in_order(names: Container[str]) -> tuple[str, ...]:
    return tuple(name for name in _NAMES.values() if name in names)
