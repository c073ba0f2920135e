"""The words of a language, however ordinary, that lie within two slips of a string."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from uncloak.restoration.alphabetic.channels import ANY_LETTER
from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.text.memo import Memo

# The cost of each slip in nats: a kind's rarity, and the number of ways in which it can be made.
_MASKED, _REPEATED, _DROPPED_DOUBLE, _DROPPED, _SWAPPED = 1.0, 2.0, 2.0, 3.0, 3.0
_NEXT_KEY, _OTHER_VOWEL, _OTHER_LETTER, _FIRST_LETTER, _SECOND_SLIP = 4.2, 4.7, 7.0, 2.5, 2.0
_SHUFFLED, _NO_VOWELS = 5.5, 4.0
_RAREST, _SHORTEST, _LONGEST = 15.5, 2, 24
_MOST_COMPARED, _MOST_KEPT = 16, 5
_MEANT = 13.0  # a word that costs less can only stand for one that leans toxic
_LONG_RUN = re.compile(r"(.)\1\1+")


class Near(NamedTuple):
    word: str
    cost: float  # of the slips alone


class _Shelf(NamedTuple):
    """The words with one first letter: those that lean toxic, and then the commonest."""

    words: list[str]
    weighty: list[str]
    near_length: dict[tuple[int, int], list[str]]

    def of_length(self, length: int, slips: int) -> list[str]:
        if (length, slips) not in self.near_length:
            self.near_length[length, slips] = [word for word in self.words if abs(len(word) - length) <= slips]
        return self.near_length[length, slips]


class NearWords:
    """`ANY_LETTER` in a string stands for a symbol, which may hide a letter or merely be in the way."""

    def __init__(self, vocabulary: Vocabulary, stand_ins: Iterable[tuple[str, str]]) -> None:
        """`stand_ins` are the letters that pass for others, as v for u."""
        self._vocabulary, settings = vocabulary, vocabulary.pack.settings
        self._vowels, self._no_vowels = settings.vowels, str.maketrans("", "", settings.vowels)
        places = {key: (row, at + row / 2) for row, keys in enumerate(settings.keyboard) for at, key in enumerate(keys)}
        self._next_keys = {a + b for a in places for b in places if math.dist(places[a], places[b]) < 1.9}
        self._next_keys.update(map("".join, stand_ins))
        self._shelves, self.of = Memo(self._shelf, 1 << 8), Memo(self._near, 1 << 13)
        self.may_matter = Memo(self._may_matter)

    def _near(self, letters: str) -> list[Near]:
        letters = _LONG_RUN.sub(r"\1\1", letters)
        if not _SHORTEST <= len(letters) <= _LONGEST or not (bare := letters.replace(ANY_LETTER, "")):
            return []
        shelf, table = self._shelves[bare[0]], self._vocabulary.words
        found = dict.fromkeys(_shuffles(bare, shelf), _SHUFFLED) | dict.fromkeys(self._voiced(bare, shelf), _NO_VOWELS)
        # A word that people use is likelier meant than any that is two slips away.
        slips = 1 + (len(letters) > 3 and table.cost(letters) > _RAREST)
        meant = table.is_common(letters) and table.cost(letters) < _MEANT
        words = shelf.weighty if meant else shelf.of_length(len(letters), slips)
        for word in {*_within(slips, letters, words), *_within(1, letters, self._terms.get(len(letters), []))}:
            found[word] = min(self._slips(letters, word, slips), found.get(word, math.inf))
        ranked = sorted(found, key=lambda word: (found[word] + self._vocabulary.cost(word), word))
        return [Near(word, found[word]) for word in ranked[:_MOST_KEPT] if found[word] < math.inf]

    def _voiced(self, letters: str, shelf: _Shelf) -> list[str]:
        """The words that are left as these letters when they lose their vowels."""
        if (rest := letters[1:]) != rest.translate(self._no_vowels):
            return []
        allowed = letters + self._vowels
        possible = (word for word in shelf.words if not word.strip(allowed) and len(word) > 3)
        return [word for word in possible if word[1:].translate(self._no_vowels) == rest]

    def _may_matter(self, letters: str) -> bool:
        """A quick test of whether it is near a word that leans toxic."""
        return bool(_within(1 + (len(letters) > 6), letters, self._shelves[letters[0]].weighty))

    def _slips(self, typed: str, word: str, most: int) -> float:
        if typed == word:
            return 0.0
        at = next((at for at, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), None)
        at = min(len(typed), len(word)) if at is None else at
        head, wrong, right = typed[:at], typed[at : at + 1], word[at : at + 1]
        mended = []
        if right:
            mended.append((head + right + typed[at:], _DROPPED_DOUBLE if head[-1:] == right else _DROPPED))
        if wrong:
            beside = head[-1:], typed[at + 1 : at + 2]
            added = min(self._instead(wrong, one) + 0.5 if one != wrong else _REPEATED for one in beside)
            mended.append((head + typed[at + 1 :], added))
        if right and wrong:
            mended.append((head + right + typed[at + 1 :], self._instead(wrong, right)))
            mended.append((head + typed[at : at + 2][::-1] + typed[at + 2 :], _SWAPPED))
        second = _SECOND_SLIP * (ANY_LETTER not in typed)
        least = min(
            (
                cost if one == word else cost + second + self._slips(one, word, most - 1)
                for one, cost in mended
                if OSA.distance(one, word) < most
            ),
            default=math.inf,
        )
        return least + _FIRST_LETTER * (at == 0 and wrong != ANY_LETTER)

    def _instead(self, wrong: str, right: str) -> float:
        if wrong == ANY_LETTER:
            return _MASKED
        if wrong + right in self._next_keys:
            return _NEXT_KEY
        return _OTHER_VOWEL if right and wrong in self._vowels and right in self._vowels else _OTHER_LETTER

    @cached_property
    def _terms(self) -> dict[int, list[str]]:
        """For each length, the terms that are within one of it."""
        found = defaultdict(list)
        for term in sorted(self._vocabulary.terms, key=lambda term: (self._vocabulary.terms[term], term)):
            for length in range(len(term) - 1, len(term) + 2):
                found[length].append(term)
        return found

    def _shelf(self, first: str) -> _Shelf:
        vocabulary = self._vocabulary
        weighty = sorted(word for word in vocabulary.weights if word[0] == first)
        listed = vocabulary.words.listed_from(first, _RAREST) if first in vocabulary.pack.settings.letters else []
        return _Shelf(list(dict.fromkeys(weighty + listed)), weighty, {})


def _shuffles(letters: str, shelf: _Shelf) -> list[str]:
    words = shelf.of_length(len(letters), 0) if len(letters) > 3 else ()
    return [word for word in words if not word.strip(letters) and sorted(word) == sorted(letters)]


def _within(slips: int, letters: str, words: list[str]) -> list[str]:
    """The nearest, and among equals the first."""
    found = process.extract(letters, words, scorer=OSA.distance, score_cutoff=slips, limit=_MOST_COMPARED)
    return [word for word, _, _ in found]
