"""Estimates what a text will cost to restore and score, in characters of English prose."""

import re

from uncloak.hanzi.script import HAN, KANA
from uncloak.text.words import MARKS, PUNCTUATION

_LATIN = "A-Za-z\u00c0-\u024f"
_CHARACTER = f"{HAN.pattern}|{KANA.pattern}"


def _words(letter: str) -> re.Pattern[str]:
    """A word in one script, with its punctuation. A lone letter or two pass only before a longer word."""
    around = f"[{re.escape(PUNCTUATION)}]{{0,4}}+"
    word = f"{letter}(?:['’-]?{letter}){{1,19}}+"
    return re.compile(rf"(?<!\S){around}(?:{letter} {around}){{0,2}}{word}{around}(?!\S)")


_OF_A_TEXT = 20  # even an empty one has some
# Ordinary prose, and the work of each of its characters.
_PROSE = (
    (_words(f"[{_LATIN}]"), 1),
    (_words("[0-9]"), 1),
    (re.compile(f"(?:{_CHARACTER}){{4,}}+[、。，！？]?"), 8),
    (_words(rf"(?:(?!{_CHARACTER})[^\W\d_{_LATIN}]|[{MARKS}])"), 4),
)
_OF_THE_REST = 40  # symbols, emoji, lone letters and mixed scripts, each of which has many readings


def work(text: str, sentences: bool = False) -> int:
    total = _OF_A_TEXT
    for pattern, weight in _PROSE:
        rest = pattern.sub("", text)
        total, text = total + weight * (len(text) - len(rest)), rest
    marks = sum(map(len, text.split()))
    return (total + len(text) - marks + marks * _OF_THE_REST) * (1 + sentences)
