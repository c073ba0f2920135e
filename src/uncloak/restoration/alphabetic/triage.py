"""Says how closely each run of characters without spaces must be read. Most are a common word, and pass at once."""

import re
from collections.abc import Iterable
from enum import IntEnum

from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.restoration.alphabetic.written import has_odd_case
from uncloak.text.memo import Memo
from uncloak.text.words import MARKS, PUNCTUATION

LETTERS = re.compile(rf"(?:[^\W\d_][{MARKS}]*+)++")
_NUMBER = re.compile(r"[(\[#$€£+-]?[0-9][0-9.,:/%–-]*(?:st|nd|rd|th)?")
_JOINTS = re.compile(r"""[-_/.,:;'’"=?—–…*#\[\]{}()|~^>]+""")
_DRAWN_OUT, _DOUBLE = re.compile(r"(.)\1\1", re.I), re.compile(r"(.)\1")


class Depth(IntEnum):
    NUMBER = 0  # read only beside a disguise
    WORDS = 1  # a name, a rare word, or words among punctuation: each may be a misspelling, and no more
    JOINED = 2  # it may also spell a word, through its symbols
    WILD = 3  # it may also be a guess on top of a disguise


class Triage:
    def __init__(self, vocabulary: Vocabulary, stand_ins: Iterable[tuple[str, str]], glyphs: Iterable[str]) -> None:
        """`stand_ins` are the letters that pass for others, as rn for m. `glyphs` are a user's look-alikes."""
        self._vocabulary, self._words, self._fold = vocabulary, vocabulary.words, vocabulary.pack.fold
        self._letters, self._stand_ins, self._glyphs = (
            set(vocabulary.pack.settings.letters),
            list(stand_ins),
            list(glyphs),
        )
        self.plain = Memo(self._plain)

    def _plain(self, chunk: str) -> str:
        """The word, if a chunk is plainly a common one. Else ""."""
        core = chunk.strip(PUNCTUATION)
        word = self._fold(core)
        if not (self._words.is_common(word) or word in self._vocabulary.terms) or (word != core and has_odd_case(core)):
            return ""
        if chunk[0] in "!:;" or (chunk[0] == "(" and f"c{word}" in self._vocabulary.terms):
            return ""
        return "" if self._glyphs and any(glyph in chunk for glyph in self._glyphs) else word

    def depth(self, chunk: str) -> Depth:
        core = chunk.strip(PUNCTUATION)
        if _NUMBER.fullmatch(core):
            return Depth.NUMBER
        if len(core) < 3 or chunk[0] in "!(" or any(glyph in chunk for glyph in self._glyphs):
            return Depth.WILD if len(core) < 3 or not core.isalpha() or not core[0].isupper() else Depth.JOINED
        parts = [part for part in _JOINTS.split(core) if part]
        if len(parts) == 1 and parts[0] == core:
            return self._depth_of_word(core)
        words = [self._fold(part) for part in parts]
        if len(parts) > 8 or not all(map(self._is_whole, parts, words)):
            return Depth.WILD
        if any(self._vocabulary.weight(word) == Weight.ABUSIVE for word in words):
            return Depth.WILD
        rows = ("".join(words[first:last]) for first in range(len(words)) for last in range(first + 2, len(words) + 1))
        spells = min(map(len, words), default=0) < 3 or any(map(self._vocabulary.known.__getitem__, rows))
        return Depth.JOINED if spells or any(sign in core for sign in "*#(|") else Depth.WORDS

    def _is_whole(self, part: str, word: str) -> bool:
        if part.isdecimal():
            return len(part) > 1
        return (
            self._words.is_common(word)
            and not has_odd_case(part)
            or (len(part) > 3 and part.istitle() and part.isalpha())
            or part == "s"
        )

    def _depth_of_word(self, written: str) -> Depth:
        word = self._fold(written)
        if not self._letters.issuperset(word):
            return Depth.JOINED if self._words.is_common(word[1:]) and not word[0].isalnum() else Depth.WILD
        if _DRAWN_OUT.search(word) or has_odd_case(written):
            return Depth.WILD
        others = [word.replace(glyph, letter) for glyph, letter in self._stand_ins if glyph in word]
        others += (word[: double.start()] + word[double.start() + 1 :] for double in _DOUBLE.finditer(word))
        others += [_DOUBLE.sub(r"\1", word)] * bool(others)
        if any(other != word and (self._words.is_common(other) or other in self._vocabulary.terms) for other in others):
            return Depth.JOINED
        return Depth.WORDS
