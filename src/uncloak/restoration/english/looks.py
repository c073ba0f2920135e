"""Judges at a glance whether a run of characters without spaces may be a disguise."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from uncloak.restoration.english.language import english
from uncloak.restoration.english.lookalikes import unicode_arcs
from uncloak.restoration.english.markup import ENTITY
from uncloak.restoration.english.shapes import AS_LETTERS, OPENING, Shapes, join, shape
from uncloak.restoration.english.vocabulary import Targets, Weight
from uncloak.restoration.english.written import has_odd_case
from uncloak.words import UNSPACED, fold

_OPENING, _CLOSING = "\"'([{*_~`“‘«¿¡", "\"')]}*_~`”’».,!?:;…"
_NOT_A_WORD = re.compile(
    r"[$€£#+-]?\d[\d.,:/%-]*(?:st|nd|rd|th|am|pm|(?<=0)s)?|[^\w$@|#]*|(\W)\1*|https?://.*", re.ASCII
)
_SEPARATORS = re.compile(r"""[-_/.,:;'’"=&?—–…]+|!{2,}""")
_PAIRED_LOOKALIKES = {"rn": "m", "vv": "w", "cl": "d", "nn": "m", "uu": "w", "q": "g", "k": "c"}
_PAIRED = re.compile(f"(?=({'|'.join(_PAIRED_LOOKALIKES)}))")
_MASKED = re.compile(r"[^\W_]+(?:[-_?&]{2,}|[_?&])[^\W_]+|\w-\w+|\w+-\w")
_TAGGED = re.compile(r"[@#][A-Za-z0-9]{2,}")
_TWO_INITIALS = re.compile(r"[A-Za-z][./&][A-Za-z]")
_LONGEST_PHRASE, _LONGEST_GLUED = 80, 14


class Verdict(IntEnum):
    PLAIN = 0
    TAG = auto()  # a mention or a hashtag, whose name is odd at most
    ODD = auto()  # no common word, but suspect only if it is a piece of one, with its neighbours
    RARE = auto()  # suspect in English, but also a name or a word of another language
    SUSPECT = auto()
    WILD = auto()  # suspect, with symbols that only the decoder can make sense of


class Look(NamedTuple):
    verdict: Verdict
    word: str
    shape: str


class Looks:
    def __init__(self, targets: Sequence[Targets], custom_glyphs: frozenset[str]) -> None:
        self._language, self._targets, self._custom_glyphs = english(), targets, custom_glyphs
        weights = {word: weight for group in targets for word, weight in group.weights.items()}
        self.terms = {word: weight for word, weight in weights.items() if weight >= Weight.SENSITIVE}
        shapes = list(map(shape, self.terms))
        self.pieces = {part for whole in shapes for at in range(1, len(whole)) for part in (whole[:at], whole[at:])}
        self.openings = {word[:length] for word in self.terms for length in range(2, len(word) + 1)}

    @cached_property
    def shapes(self) -> Shapes:
        """Of everything that the decoder can restore."""
        return Shapes(chain(self._language.dictionary, *(group.entries for group in self._targets)))

    @cached_property
    def _abusive_shapes(self) -> Shapes:
        return Shapes(word for word, weight in self.terms.items() if weight == Weight.ABUSIVE and len(shape(word)) > 3)

    def __call__(self, chunk: str) -> Look:
        pictures = "" if chunk.isascii() else "".join(filter(_is_picture, set(chunk)))
        core = chunk.lstrip(_OPENING + pictures).rstrip(_CLOSING + pictures)
        word = fold(core).replace("’", "'")
        verdict = self._judge(chunk, core, word)
        return Look(verdict, word, shape(core[1:] if verdict is Verdict.TAG else core))

    def holds_term(self, text: str) -> bool:
        """Whether a word of the lexicon may be glued into this text."""
        whole, abusive = shape(text), self._abusive_shapes
        for start in [at for at in range(len(whole) - 3) if whole[at : at + OPENING] in abusive.openings]:
            end = start + OPENING
            while end <= len(whole) and (found := abusive.following(whole[start:end])):
                if len(found) == end - start:
                    return True
                end += 1
        # Milder and shorter terms turn up by chance, so they count only in a string of real words.
        letters = text.lower().strip(_OPENING + _CLOSING)
        return any(map(self._is_phrase_with_term, {letters.strip("0123456789"), letters.translate(AS_LETTERS)}))

    def _is_phrase_with_term(self, letters: str) -> bool:
        if not self._spells_term(letters):
            return False
        reached = {0: False}  # each place where a string of words ends, and whether a term is among them
        for start in range(min(len(letters), _LONGEST_PHRASE)):
            if start in reached:
                for end in range(start + 1, min(start + _LONGEST_GLUED, len(letters)) + 1):
                    word = letters[start:end]
                    if (term := word in self.terms) or self._language.is_common(word):
                        reached[end] = term or reached[start] or reached.get(end, False)
        return any(found for end, found in reached.items() if end >= min(len(letters), _LONGEST_PHRASE))

    def _spells_term(self, letters: str) -> bool:
        openings = self.openings
        for start in [at for at in range(min(len(letters) - 2, _LONGEST_PHRASE)) if letters[at : at + 3] in openings]:
            for end in range(start + 2, len(letters) + 1):
                if letters[start:end] in self.terms:
                    return True
                if letters[start:end] not in openings:
                    break
        return False

    def _judge(self, chunk: str, core: str, word: str) -> Verdict:
        if self._custom_glyphs and any(glyph in chunk for glyph in self._custom_glyphs):
            return Verdict.WILD
        if "**" in chunk and len(core) < 4 and core.isalpha() and not chunk.startswith("**"):
            return Verdict.WILD
        if self._language.is_common(word) or word in self.terms:
            if not has_odd_case(core):
                return Verdict.PLAIN
            return Verdict.SUSPECT if self.terms.get(word) == Weight.ABUSIVE else Verdict.ODD
        if _NOT_A_WORD.fullmatch(core) and core.isascii():
            return Verdict.PLAIN
        if core != chunk and core.isalnum() and ("*" in chunk or shape(chunk.rstrip(".,")) != shape(core)):
            edges = {chunk.rstrip(_CLOSING), chunk.lstrip(_OPENING).rstrip(".,")} - {core}
            if "*" in chunk or any(shape(edge) in self.shapes for edge in edges):
                return Verdict.WILD
        if core.isalnum() and core.isascii():
            return self._judge_word(core, word)
        if _TAGGED.fullmatch(core) and "*" not in chunk:
            return self._judge_tag(core, word)
        if _TWO_INITIALS.fullmatch(core) and core == chunk.rstrip(".,").lstrip("(") and word[::2] not in self.terms:
            return Verdict.ODD
        parts = [part for part in _SEPARATORS.split(core) if part]
        if all(part.isascii() and part.isalnum() for part in parts):
            return self._judge_compound(parts, core)
        return Verdict.WILD if word.isascii() else self._judge_beyond_ascii(core, word)

    def _judge_tag(self, core: str, word: str) -> Verdict:
        """The sign of a mention or hashtag may be a letter, and the name may be a disguise."""
        name, spelled = word[1:], word.translate(AS_LETTERS)
        if spelled in self._language.dictionary or spelled in self.openings or name in self.openings:
            return Verdict.WILD
        if self._language.is_common(name) and not has_odd_case(core[1:]):
            return Verdict.TAG
        return Verdict.WILD if self._may_be_restored(word) or self._may_be_restored(name) else Verdict.TAG

    def _judge_word(self, written: str, word: str) -> Verdict:
        if (len(word) < 3 and word.isalpha()) or not self._may_be_restored(word):
            return Verdict.ODD
        rare = word in self._language.dictionary or self._language.rare_cost(word) is not None
        return Verdict.RARE if rare and not has_odd_case(written) else Verdict.SUSPECT

    def _may_be_restored(self, word: str) -> bool:
        if shape(word) in self.shapes:
            return True
        for glyphs in set(_PAIRED.findall(word)):
            if shape(word.replace(glyphs, _PAIRED_LOOKALIKES[glyphs])) in self.shapes:
                return True
        if len(word) < 20:
            for at in range(1, len(word)):
                if word[:at] + word[at + 1 :] in self.terms:
                    return True
                if at > 1 and word[:at] not in self.openings:
                    break
        # A digit may be a mask, a separator or half a glyph.
        if (
            not word.isalpha()
            and sum(map(str.isalpha, word)) > 2
            and not re.fullmatch(r"[a-z]+\d{2,}|[a-z]{7,}\d", word)
        ):
            return True
        return self.holds_term(word)

    def _judge_compound(self, parts: list[str], core: str) -> Verdict:
        """Parts joined by ordinary punctuation are suspect if one is, or if some spell a word together."""
        words, shapes = [part.lower() for part in parts], [shape(part) for part in parts]
        if ENTITY.search(core) or any(self.terms.get(word) == Weight.ABUSIVE for word in words):
            return Verdict.SUSPECT
        for first, part in enumerate(parts):
            common = self._language.is_common(words[first]) or part.isdecimal()
            if not common and self._judge_word(part, words[first]) is not Verdict.ODD:
                return Verdict.SUSPECT
            joined = shapes[first]
            for last in range(first + 1, min(first + 24, len(parts))):
                joined = join(joined, shapes[last])
                if not (found := self.shapes.following(joined)):
                    break
                possessive = words[last] == "s" and "'" in core
                if found == joined and not possessive:
                    return Verdict.SUSPECT
        return Verdict.SUSPECT if _MASKED.fullmatch(core) else Verdict.ODD

    def _judge_beyond_ascii(self, core: str, word: str) -> Verdict:
        if word.isalpha() and self._language.rare_cost(word) is not None:
            return Verdict.RARE if shape(word) in self.shapes else Verdict.ODD
        scripts = {unicodedata.name(c, " ").split(" ")[0] for c in UNSPACED.sub("", core) if c.isalpha()}
        if len(scripts) > 1 or any(map(_is_latin, core)) or (scripts and not core.isalpha()):
            return Verdict.WILD
        return Verdict.SUSPECT if shape(word) in self._abusive_shapes or word in self.terms else Verdict.ODD


def _is_picture(character: str) -> bool:
    """Whether it is part of an emoji that passes for no letter."""
    if character in "\ufe0f\u200d":
        return True
    return character >= "\u2600" and unicodedata.category(character) in ("So", "Sk") and not unicode_arcs(character)


def _is_latin(character: str) -> bool:
    if character.isascii():
        return character.isalnum()
    return any(arc.cost < 1 for arc in unicode_arcs(character)) or "LATIN" in unicodedata.name(character, "")
