"""Fills the holes that a text still has, for the scorer alone: initials, masks, pinyin and rare characters.

Around a hole any word may hide behind any cloak, with none of the caution of what is shown.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, filterfalse

from uncloak.hanzi.characters import ordinary
from uncloak.hanzi.script import HAN
from uncloak.hanzi.terms import categories, is_term
from uncloak.restoration.decision import decision
from uncloak.restoration.han.candidates import Candidate
from uncloak.restoration.han.channels.characters import CharacterChannels
from uncloak.restoration.han.channels.latin import is_english
from uncloak.restoration.han.features import Features
from uncloak.restoration.han.lattice import ConfusionSet, Edge, Lattice, Slot, cheapest
from uncloak.restoration.han.sounds import is_rare, shares
from uncloak.restoration.han.vocabulary import Vocabulary
from uncloak.restoration.han.word_graph import FirstPrefixes, RunnersUp, WordGraph
from uncloak.restoration.kinds import MASK, STRETCH
from uncloak.restoration.offers import ORDINARY, Offer
from uncloak.text.spans import Span

_LETTERS, _HOLE = re.compile("[a-z]+"), re.compile("(?<![a-z])[a-z]{1,40}(?![a-z])|[*＊×□]")
FIRST_CHARACTERS = 600  # a mask or an initial says little of a word's first character
_NEAR, _LONGEST = 7, 200  # characters that are read on either side of a hole, and at once
_MASKED, _UNREAD, _MOST_MISFIT = 1.5, 2.0, 2.0


def around_holes(text: str) -> list[Span]:
    spans: list[Span] = []
    for at in sorted(_holes(text)):
        joins = spans and spans[-1][1] > at - _NEAR and at - spans[-1][0] < _LONGEST
        spans.append((spans.pop()[0] if joins else max(0, at - _NEAR), min(len(text), at + _NEAR + 1)))
    # Half a word would pass for initials.
    cut = {at for word in _LETTERS.finditer(text) for at in range(word.start() + 1, word.end())} if spans else set()

    def whole(at: int, step: int) -> int:
        return next(filterfalse(cut.__contains__, count(at, step)))

    return [(first, last) for start, end in spans if (first := whole(start, 1)) < (last := whole(end, -1))]


def _holes(text: str) -> Iterator[int]:
    """Where letters or a mask beside a Han character may stand for one, or one is so rare that it may be a cloak."""
    for hole in _HOLE.finditer(text):
        before, after = text[max(0, hole.start() - 12) : hole.start()], text[hole.end() : hole.end() + 12]
        neighbours = re.findall("[a-z]{3,} $", before) + re.findall("^ [a-z]{3,}", after)
        prose = is_english(hole[0]) and any(is_english(word.strip()) for word in neighbours)
        if not prose and HAN.search(before[-2:] + after[:2]) and (len(hole[0]) < 3 or hole[0] not in ordinary()):
            yield from range(*hole.span())
    yield from (one.start() for one in HAN.finditer(text) if is_rare(one[0]))


def offered(candidates: Sequence[tuple[Candidate, Features]], offset: int) -> Iterator[Offer]:
    """Initials and masks fit so many words that even the right one has a small chance. Mere sounds are retyped."""
    decide = decision("filling", Features._fields)
    for chance, (one, features) in zip(decide.probabilities([row for _, row in candidates]), candidates, strict=True):
        lossy, term = features.initials or features.mask, features.sensitive or features.abusive
        if chance >= decide.shown or lossy or features.lookalike or features.sound or features.split:
            change = offset + one.span[0], offset + one.span[1], one.word
            yield Offer(chance, change, decide.scored if lossy and term else ORDINARY)


class BoldGraph(WordGraph):
    RUNNERS_UP = RunnersUp(beam=9.0, most=6, ordinary=True)

    def __init__(self, lattice: Lattice, han: CharacterChannels, vocabulary: Vocabulary, first: FirstPrefixes) -> None:
        super().__init__(lattice, han, vocabulary, first)
        for slots in lattice.slots.values():
            slots[:] = [Slot(one.end, _any_character(), alone=False) if _is_mask(one) else one for one in slots]

    def splits_letters(self, at: int) -> bool:
        return False

    def _written(self, start: int) -> list[Edge]:
        """Letters that spell nothing known are likelier a cloak here."""
        return [
            edge._replace(cost=edge.cost + _UNREAD * len(edge.word)) if _is_unknown(edge.word) else edge
            for edge in super()._written(start)
        ]

    def _fewer(self, edges: list[Edge]) -> list[Edge]:
        """Terms do not compete for room with common words."""
        terms = [edge for edge in edges if self.vocabulary.weight(edge.word)]
        return cheapest(terms) + cheapest([edge for edge in edges if not self.vocabulary.weight(edge.word)])

    def _slots_at(self, at: int, bold: bool) -> list[Slot]:
        return super()._slots_at(at, True)

    def _is_barred(self, word: str, kinds: int, span: Span) -> bool:
        return bool(kinds & MASK) and sum(map(str.isalpha, self.lattice.text[slice(*span)])) * 2 < len(word)

    def _lone_terms(self, slot: Slot) -> list[str]:
        return sorted(_lone_terms() & slot.options.characters) + super()._lone_terms(slot)

    def _misfit(self, word: str, places: tuple[int, ...]) -> float:
        return min(super()._misfit(word, places), _MOST_MISFIT)


def _is_unknown(word: str) -> bool:
    return word.isascii() and word.isalpha() and word not in ordinary() and not is_english(word)


def _is_mask(slot: Slot) -> bool:
    return bool(slot.options.singles) and slot.options.choices[slot.options.singles[0]][1] & ~STRETCH == MASK


@cache
def _any_character() -> ConfusionSet:
    return ConfusionSet([(shares(), _MASKED, MASK)])


@cache
def _lone_terms() -> frozenset[str]:
    return frozenset(term for term in categories() if len(term) == 1 and is_term(term))
