"""Quick tests, mostly by shape, of whether the decoder could find a word in some letters."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from string import ascii_lowercase

from uncloak.restoration.english.language import english
from uncloak.restoration.english.shapes import AS_LETTERS, OPENING, Shapes, shape
from uncloak.restoration.english.vocabulary import Targets, Weight

BEFORE_WORD, AFTER_WORD = "\"'([{*_~`“‘«¿¡", "\"')]}*_~`”’».,!?:;…"
# Letters that pass for others of another shape.
_STAND_INS = {"rn": "m", "vv": "w", "cl": "d", "nn": "m", "uu": "w", "q": "go", "k": "c", "j": "iy"}
_STAND_IN = re.compile(f"(?=({'|'.join(_STAND_INS)}))")
_NUMBERED = re.compile(r"[a-z]+\d{2,}|[a-z]{7,}\d")
_LONGEST_PHRASE, _LONGEST_GLUED = 80, 14


class Likeness:
    def __init__(self, targets: Sequence[Targets]) -> None:
        self._language, self._targets = english(), targets
        weights = {word: weight for group in targets for word, weight in group.weights.items()}
        self.terms = {word: weight for word, weight in weights.items() if weight >= Weight.SENSITIVE}
        self.openings = {word[:length] for word in self.terms for length in range(2, len(word) + 1)}
        self.term_shapes = set(map(shape, self.terms))
        self.pieces = {part for one in self.term_shapes for at in range(1, len(one)) for part in (one[:at], one[at:])}

    @cached_property
    def shapes(self) -> Shapes:
        """Of everything that the decoder can restore."""
        return Shapes(chain(self._language.dictionary.items(), *(group.costs().items() for group in self._targets)))

    @cached_property
    def abusive_shapes(self) -> Shapes:
        abusive = (word for word, weight in self.terms.items() if weight == Weight.ABUSIVE)
        return Shapes((word, 0.0) for word in abusive if len(shape(word)) > 3)

    def may_be_reshaped(self, word: str) -> bool:
        """Whether it may be a word under a change that does not keep its shape."""
        for glyphs in set(_STAND_IN.findall(word)):
            if any(shape(word.replace(glyphs, letter)) in self.shapes for letter in _STAND_INS[glyphs]):
                return True
        if "x" in word and any(word.replace("x", letter, 1) in self.terms for letter in ascii_lowercase):
            return True
        if len(word) < 20:
            for at in range(1, len(word)):
                if word[:at] + word[at + 1 :] in self.terms:
                    return True
                if at > 1 and word[:at] not in self.openings:
                    break
        if not word.isalpha() and sum(map(str.isalpha, word)) > 2 and not _NUMBERED.fullmatch(word):
            return True  # a digit may be a mask, a separator or half a glyph
        return self.holds_term(word)

    def holds_term(self, text: str) -> bool:
        """Whether a word of the lexicon may be glued into this text."""
        whole, abusive = shape(text), self.abusive_shapes
        for start in [at for at in range(len(whole) - 3) if whole[at : at + OPENING] in abusive.openings]:
            end = start + OPENING
            while end <= len(whole) and (found := abusive.following(whole[start:end])):
                if len(found) == end - start:
                    return True
                end += 1
        # Milder and shorter terms turn up by chance, so they count only in a string of real words.
        letters = text.lower().strip(BEFORE_WORD + AFTER_WORD)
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
