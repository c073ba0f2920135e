"""Says how closely each run of characters without spaces must be read. Most are a common word, and pass at once."""

import re
from collections.abc import Iterable
from enum import IntEnum

from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.vocabulary import Guess, Vocabulary
from uncloak.restoration.alphabetic.written import has_odd_case
from uncloak.text.words import PUNCTUATION

_NUMBER = re.compile(r"[(\[#$€£+-]?[0-9][0-9.,:/%–-]*(?:st|nd|rd|th|(?<=[0-9]{2})s|(?<=[0-9.,]{2}0)[A-Za-z]{1,2})?\+?")
_EMOJI_AT_END = re.compile("(?<=[A-Za-z]{3})[!?.]*+[\U0001f300-\U0001faff\u2600-\u27bf\ufe0f\u200d]++$")
_JOINTS = re.compile(
    r"""[-_/.,:;'’"=?—–…*#\[\]{}()|~^>]+|@(?=\w+\.\w)|(?<=[a-z]{2})(?=[A-Z][a-z]{2}|[12][09][0-9]{2}$)"""
)
_AS_LETTERS = re.compile(r"[*#(|@]")  # the joints that often stand for a letter
_DRAWN_OUT, _DOUBLE = re.compile(r"(.)\1\1", re.I), re.compile(r"(.)\1")
_SIGILS = {"@": "a", "#": "h"}
_MOST_PARTS = 8


class Depth(IntEnum):
    NUMBER = 0  # read only beside a disguise
    WORDS = 1  # a name, a rare word, or words among punctuation: each may be a misspelling, and no more
    JOINED = 2  # it may also spell a word, through its symbols
    WILD = 3  # it may also be a guess on top of a disguise


class Triage:
    def __init__(self, vocabulary: Vocabulary, stand_ins: Iterable[tuple[str, str]], glyphs: Iterable[str]) -> None:
        """`stand_ins` are the letters that pass for others, as rn for m. `glyphs` are a user's look-alikes."""
        self._vocabulary, self._words, self._fold = vocabulary, vocabulary.words, vocabulary.pack.fold
        self._letters = set(vocabulary.pack.settings.letters)
        self._stand_ins, self._glyphs = list(stand_ins), list(glyphs)

    def plain(self, chunk: str) -> str:
        """The word, if a chunk is plainly a common one. Else ""."""
        core, terms = chunk.strip(PUNCTUATION), self._vocabulary.terms
        word = self._fold(core)
        if not (self._words.is_common(word) or word in terms) or (word != core and has_odd_case(core)):
            return ""
        if chunk[0] in "!:;" or (chunk[0] == "(" and f"c{word}" in terms):
            return ""
        return "" if self._glyphs and any(glyph in chunk for glyph in self._glyphs) else word

    def depth(self, chunk: str) -> Depth:
        core = chunk.strip(PUNCTUATION)
        if _NUMBER.fullmatch(core):
            return Depth.NUMBER
        if len(core) < 3 or (self._glyphs and any(glyph in chunk for glyph in self._glyphs)):
            return Depth.WILD
        if not core.isascii():
            core = _EMOJI_AT_END.sub("", core)
        if core[0] in _SIGILS and self._is_tagged(core):
            core = core[1:]
        parts = [core] if core.isalpha() and not has_odd_case(core) else list(filter(None, _JOINTS.split(core)))
        depth = self._depth_of_word(core) if parts == [core] else self._depth_of_parts(core, parts)
        return max(depth, Depth.JOINED) if chunk[0] in "!(" else depth

    def _is_tagged(self, core: str) -> bool:
        """Whether it is a mention or a hashtag, whose sign cannot be the first letter of a word."""
        opening = _SIGILS[core[0]] + self._fold(core[1:5])
        return len(opening) == 5 and opening.isalpha() and not self._vocabulary.opens[opening]

    def _depth_of_word(self, written: str) -> Depth:
        word = self._fold(written)
        if not self._letters.issuperset(word) or _DRAWN_OUT.search(word):
            return Depth.WILD
        others = [word.replace(glyph, letter) for glyph, letter in self._stand_ins if glyph in word]
        others += (word[: double.start()] + word[double.start() + 1 :] for double in _DOUBLE.finditer(word))
        if has_odd_case(written) and (others or self._vocabulary.weight(word)):
            return Depth.WILD
        if others and any(map(self._is_word, {*others, _DOUBLE.sub(r"\1", word)} - {word})):
            return Depth.JOINED
        return Depth.WORDS

    def _depth_of_parts(self, core: str, parts: list[str]) -> Depth:
        """Whole words among symbols are left so, unless some in a row would make a word."""
        vocabulary, words = self._vocabulary, list(map(self._fold, parts))
        if len(parts) > _MOST_PARTS or not all(map(self._is_whole, parts, words)):
            return Depth.WILD
        if Weight.ABUSIVE in map(vocabulary.weight, words):
            return Depth.WILD
        possessive = words[1:] == ["s"] and core[len(parts[0]) : -1] in ("'", "’")
        if possessive and f"{words[0]}s" not in vocabulary.terms:
            return Depth.WORDS
        whole = "".join(words)
        if len(whole) < 12 and len(words) > 1 and any(one.guess > Guess.GLUED for one in vocabulary.guesses[whole]):
            return Depth.WILD
        rows = ("".join(words[first:last]) for first in range(len(words)) for last in range(first + 2, len(words) + 1))
        if _AS_LETTERS.search(core) or any(map(vocabulary.known.__getitem__, rows)):
            return Depth.JOINED
        short = len(whole) < 16 and whole.isalpha() and min(map(len, words)) < 4
        return self._depth_of_word(whole) if short else Depth.WORDS

    def _is_whole(self, part: str, word: str) -> bool:
        if part.isdecimal():
            return len(part) > 1
        if has_odd_case(part) or not self._letters.issuperset(word):
            return False
        if word == "s" or self._words.is_common(word):
            return True
        likely = len(word) > 5 or (len(word) > 2 and (not part.islower() or self._words.is_listed(word)))
        return likely and self._depth_of_word(part) is Depth.WORDS

    def _is_word(self, word: str) -> bool:
        return word in self._vocabulary.terms or self._words.is_common(word)
