"""The channel for swapped, dropped and sound-alike letters.

It lists a word's misspellings ahead of time, and the decoder reads them like any other word. So they combine with
every other disguise at no cost in speed. An added letter could be any letter, so the decoder skips that itself.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

ADDED_LETTER = 6.0
_VOWELS = "aeiou"
_SOUNDS = [
    (re.compile(pattern), written)
    for pattern, spellings in {
        "f": "ph",
        "ph": "f",
        "ck": "k c cc kk q x",
        "c?ks": "x",
        "c(?![eiyhk])": "k",
        "c(?=[eiy])": "s",
        "(?<!c)k": "c ck",
        "ss": "zz",
        "s(?!h)": "z",
        "z": "s",
        "er(?=s?$)": "a ah uh ur ar",
        "ed$": "d t",
        "i": "y ee",
        "y$": "ie i ee ey",
        "y(?!$)": "i",
        "u": "oo ew",
        "oo|ew": "u oo",
        "ea": "ee",
        "wh": "w h",
        "th": "d",
        "gg": "qq",
        "ous$": "us",
    }.items()
    for written in spellings.split()
]


def slips(word: str) -> Iterator[tuple[str, float]]:
    """The word with a letter dropped, or two swapped, each at its cost."""
    for at, letter in enumerate(word):
        if at and word[at - 1] == letter:
            cost = 2.0
        elif 0 < at < len(word) - 1:
            cost = 3.0 if letter in _VOWELS else 4.0
        else:
            cost = 5.0 if at else 6.0
        yield word[:at] + word[at + 1 :], cost
    for at, (first, second) in enumerate(pairwise(word)):
        yield word[:at] + second + first + word[at + 2 :], 3.5 if at else 5.0


def respellings(word: str) -> Iterator[tuple[str, float]]:
    """The word as it sounds, with another vowel, or with no vowels, each at its cost."""
    for pattern, written in _SOUNDS:
        for match in pattern.finditer(word):
            yield word[: match.start()] + written + word[match.end() :], 3.5
    for at, letter in enumerate(word):
        if letter in _VOWELS:
            yield from ((word[:at] + vowel + word[at + 1 :], 6.0) for vowel in _VOWELS)
    if len(bare := word[0] + re.sub(f"[{_VOWELS}]", "", word[1:])) >= max(4, len(word) - 2):
        yield bare, 5.0
