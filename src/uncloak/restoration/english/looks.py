"""Judges at a glance whether a run of characters without spaces may be a disguise."""

import re
import unicodedata
from enum import IntEnum, auto
from typing import NamedTuple

from uncloak.restoration.english.compounds import is_broken_word, is_punctuated
from uncloak.restoration.english.language import english
from uncloak.restoration.english.likeness import AFTER_WORD, BEFORE_WORD, Likeness
from uncloak.restoration.english.lookalikes import Lookalikes, unicode_arcs
from uncloak.restoration.english.markup import ENTITY, TAG
from uncloak.restoration.english.shapes import AS_LETTERS, shape
from uncloak.restoration.english.vocabulary import Weight
from uncloak.restoration.english.written import has_odd_case, word_cost
from uncloak.text.words import UNSPACED, fold

PUNCTUATION = "\"')]”’.,!?:;…"  # what may follow a plain word
_NOT_A_WORD = re.compile(
    r"[$€£#+-]?\d[\d.,:/%-]*(?:st|nd|rd|th|am|pm|(?<=0)s)?|[^\w$@|#]*|(\W)\1*|https?://.*", re.ASCII
)
_SEPARATORS = re.compile(r"""[-_/.,:;'’"=&?—–…]+|!{2,}""")
_TAGGED = re.compile(r"[@#](?:[A-Za-z0-9]{2,}|(?:[A-Za-z0-9]{3,})?(?:_+[A-Za-z0-9]+)+)")
_TWO_INITIALS = re.compile(r"[A-Za-z][./&][A-Za-z]")
_EVERYDAY = 14.5  # the cost up to which a word is known to be plain before it is seen
_LEAST_DISGUISE = 3.0  # what the decoder charges for a disguise, less what the words around it may take off


class Verdict(IntEnum):
    PLAIN = 0
    TAG = auto()  # a mention or a hashtag, whose name is odd at most
    ODD = auto()  # no common word, but suspect only if it is a piece of one, with its neighbours
    FAINT = auto()  # like a word, but cheaper as it stands unless there is a disguise beside it
    RARE = auto()  # suspect in English, but also a name or a word of another language
    SUSPECT = auto()
    WILD = auto()  # suspect, with symbols that only the decoder can make sense of


class Look(NamedTuple):
    verdict: Verdict
    word: str
    shape: str


class Looks:
    def __init__(self, likeness: Likeness, glyphs: Lookalikes) -> None:
        self._language, self._likeness = english(), likeness
        self._custom_glyphs, self._drawn_glyph = glyphs.custom, glyphs.drawn

    def plain(self, chunk: str) -> str:
        """The word, if a chunk without its PUNCTUATION is plainly a common one, as most are. Else ""."""
        core = chunk.lstrip("\"'([“‘")
        word = core.lower().replace("’", "'")
        if not (word.isascii() and self._language.is_common(word)) or self._custom_glyphs or has_odd_case(core):
            return ""
        return word

    def plain_words(self) -> dict[str, str]:
        """What `plain` says of the words that make up most of any text."""
        costs = self._language.dictionary
        return {word: word for word, cost in costs.items() if cost < _EVERYDAY and self.plain(word)}

    def __call__(self, chunk: str) -> Look:
        pictures = "" if chunk.isascii() else "".join(filter(_is_picture, set(chunk)))
        core = chunk.lstrip(BEFORE_WORD + pictures).rstrip(AFTER_WORD + pictures)
        word = fold(core).replace("’", "'")
        verdict = self._judge(chunk, core, word)
        return Look(verdict, word, shape(core[1:] if verdict <= Verdict.ODD and _TAGGED.fullmatch(core) else core))

    def _judge(self, chunk: str, core: str, word: str) -> Verdict:
        terms = self._likeness.terms
        if self._custom_glyphs and any(glyph in chunk for glyph in self._custom_glyphs):
            return Verdict.WILD
        starred = "**" in chunk and core.isalpha() and not chunk.startswith("**")
        if starred and (len(core) < 4 or word in self._likeness.openings):
            return Verdict.WILD
        if self._language.is_common(word) or word in terms:
            if not has_odd_case(core):
                return Verdict.PLAIN
            return Verdict.SUSPECT if terms.get(word) == Weight.ABUSIVE else Verdict.ODD
        if _NOT_A_WORD.fullmatch(core) and core.isascii():
            return Verdict.PLAIN
        if core != chunk and core.isalnum() and ("*" in chunk or shape(chunk.rstrip(".,")) != shape(core)):
            edges = {chunk.rstrip(AFTER_WORD), chunk.lstrip(BEFORE_WORD).rstrip(".,")} - {core}
            if "*" in chunk or any(shape(edge) in self._likeness.shapes for edge in edges):
                return Verdict.WILD
        if core.isalnum() and core.isascii():
            return self._judge_word(core, word)
        if _TAGGED.fullmatch(core) and "*" not in chunk:
            return self._judge_tag(core, word)
        if _TWO_INITIALS.fullmatch(core) and core == chunk.rstrip(".,").lstrip("(") and word[::2] not in terms:
            return Verdict.ODD
        if self._drawn_glyph.search(core):
            return Verdict.WILD
        parts = [part for part in _SEPARATORS.split(core) if part]
        if all(part.isascii() and part.isalnum() for part in parts):
            return self._judge_compound(core, parts)
        if not word.isascii():
            return self._judge_beyond_ascii(core, word)
        if "*" in chunk or not core.isascii() or any(one.search(chunk) for one in (self._drawn_glyph, ENTITY, TAG)):
            return Verdict.WILD
        return Verdict.ODD if is_punctuated(chunk, self._likeness) else Verdict.WILD

    def _judge_tag(self, core: str, word: str) -> Verdict:
        """The sign of a mention or hashtag may be a letter, and the name may be a disguise."""
        name, spelled, openings = word[1:], word.translate(AS_LETTERS).split("_")[0], self._likeness.openings
        if len(spelled) > 1 and (spelled in self._language.dictionary or spelled in openings):
            return Verdict.WILD
        if self._language.is_common(name) and not has_odd_case(core[1:]):
            return Verdict.ODD if name in openings else Verdict.TAG
        if name in openings or shape(word) in self._likeness.shapes:
            return Verdict.WILD
        parts = [part for part in core[1:].split("_") if part]
        masked = len(parts) == 2 and shape(parts[0]) in self._likeness.pieces
        return Verdict.WILD if masked or self._judge_compound("-".join(parts), parts) > Verdict.FAINT else Verdict.TAG

    def _judge_word(self, written: str, word: str) -> Verdict:
        if len(word) < 3 and word.isalpha():
            return Verdict.ODD
        cheapest = self._likeness.shapes.cheapest.get(shape(word))
        likely = cheapest is not None and cheapest + _LEAST_DISGUISE <= word_cost(written)
        if not likely and not self._likeness.may_be_reshaped(word):
            return Verdict.ODD if cheapest is None else Verdict.FAINT
        rare = word in self._language.dictionary or self._language.rare_cost(word) is not None
        return Verdict.RARE if rare and not has_odd_case(written) else Verdict.SUSPECT

    def _judge_compound(self, core: str, parts: list[str]) -> Verdict:
        """Parts joined by ordinary punctuation are suspect if one is, or if some spell a word together."""
        if ENTITY.search(core) or any(map(self._is_suspect, parts)) or is_broken_word(core, parts, self._likeness):
            return Verdict.SUSPECT
        return Verdict.ODD

    def _is_suspect(self, part: str) -> bool:
        word = part.lower()
        if self._likeness.terms.get(word) == Weight.ABUSIVE:
            return True
        return not (self._language.is_common(word) or word.isdecimal()) and self._judge_word(part, word) > Verdict.FAINT

    def _judge_beyond_ascii(self, core: str, word: str) -> Verdict:
        if word.isalpha() and self._language.rare_cost(word) is not None:
            return Verdict.RARE if shape(word) in self._likeness.shapes else Verdict.ODD
        scripts = {unicodedata.name(c, " ").split(" ")[0] for c in UNSPACED.sub("", core) if c.isalpha()}
        if len(scripts) > 1 or any(map(_is_latin, core)) or (scripts and not core.isalpha()):
            return Verdict.WILD
        abusive = shape(word) in self._likeness.abusive_shapes or word in self._likeness.terms
        return Verdict.SUSPECT if abusive else Verdict.ODD


def _is_picture(character: str) -> bool:
    """Whether it is part of an emoji that passes for no letter."""
    if character in "\ufe0f\u200d":
        return True
    return character >= "\u2600" and unicodedata.category(character) in ("So", "Sk") and not unicode_arcs(character)


def _is_latin(character: str) -> bool:
    if character.isascii():
        return character.isalnum()
    return any(arc.cost < 1 for arc in unicode_arcs(character)) or "LATIN" in unicodedata.name(character, "")
