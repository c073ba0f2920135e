"""Reads a text that is plainly disguised once more, for the scorer alone, with none of the caution of what is shown.

Its noise and repeats are dropped. Then any word may hide behind any cloak: a mask, initials, or a homophone that the
characters around it speak against, since those may be homophones too.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from uncloak.hanzi.characters import ordinary
from uncloak.hanzi.script import HAN, HAN_RANGES, HAN_RUN
from uncloak.hanzi.segments import text_cost, word_costs
from uncloak.hanzi.terms import categories, costs_with_terms
from uncloak.restoration.decision import decision
from uncloak.restoration.han.candidates import Candidate
from uncloak.restoration.han.channels.characters import CharacterChannels
from uncloak.restoration.han.channels.latin import is_english
from uncloak.restoration.han.features import Features
from uncloak.restoration.han.lattice import SYMBOL, ConfusionSet, Edge, Lattice, Slot, cheapest
from uncloak.restoration.han.sounds import is_rare, shares
from uncloak.restoration.han.vocabulary import Vocabulary
from uncloak.restoration.han.word_graph import FirstPrefixes, RunnersUp, WordGraph
from uncloak.restoration.kinds import MASK, STRETCH
from uncloak.restoration.offers import ORDINARY, Offer
from uncloak.text.spans import Span, splice

_WORDLIKE, _SIGN = f"[{HAN_RANGES}a-z]", r"[ \u3000._/|~+=#&^`'·•丨\u00ad\u200b-\u200f\u2060\ufeff✨-]"
_NOISE = re.compile(
    rf"(?<=[{HAN_RANGES}]){_SIGN}{{1,3}}(?={_WORDLIKE})|(?<=[a-z]){_SIGN}{{1,3}}(?=[{HAN_RANGES}])"
    rf"|(?<=[a-z])[、。·丨&#~\u200b-\u200f\u2060\ufeff]{{1,2}}(?=[a-z])|(?<={_WORDLIKE})([、。*＊])\1(?={_WORDLIKE})"
)
_REPEATED = re.compile(rf"([{HAN_RANGES}])\1+|([a-z])\2\2+|([a-z]{{2,6}}?)(?: ?\3)+")
_HOLE = re.compile(rf"[a-z]+|[*＊×□]|(?<![0-9])[0-9](?![0-9])|{SYMBOL}")
LEFT_OVER = re.compile(f"(?<=[{HAN_RANGES}])[*＊ ](?=[{HAN_RANGES}])")
RIVALS = 4
_MOST_MOVED, _MOVED = 2, 3.0  # characters between the two; the gain that it takes, in nats
_MASKED, _UNREAD, _MOST_MISFIT = 1.5, 2.0, 2.0


def noise(text: str) -> list[Span]:
    """What to drop from the text of a lattice, in order: signs between characters, and then repeats."""
    dropped = {at for run in _NOISE.finditer(text) for at in range(*run.span())}
    kept = [at for at in range(len(text)) if at not in dropped]
    for run in _REPEATED.finditer("".join(map(text.__getitem__, kept))):
        if run[0] not in word_costs() and not is_english(run[0]):
            dropped.update(kept[run.end(run.lastindex or 0) : run.end()])
    return [(at, at + 1) for at in sorted(dropped)]


def has_holes(text: str) -> bool:
    """Whether something beside a Han character may stand for one, or one is so rare that it may stand for another."""
    holes = (hole for hole in _HOLE.finditer(text) if hole[0] not in ordinary() or len(hole[0]) < 3)
    beside = (text[max(0, hole.start() - 2) : hole.start()] + text[hole.end() : hole.end() + 2] for hole in holes)
    return any(map(HAN.search, beside)) or any(map(is_rare, HAN.findall(text)))


def reunited(text: str) -> str:
    """With the two characters of a term brought together, where they stand near and the text reads better for it."""
    costs, done, changes = costs_with_terms(), 0, []
    for run in HAN_RUN.finditer(text):
        for start, first in enumerate(run[0], run.start()):
            for last in range(start + 2, min(start + _MOST_MOVED + 2, run.end())) if start >= done else ():
                between = text[start + 1 : last]
                terms = [term for term in (first + text[last], text[last] + first) if _is_term(term)]
                orders = [order for term in terms for order in (term + between, between + term)]
                before, after = text[max(run.start(), start - 2) : start], text[last + 1 : min(run.end(), last + 3)]
                priced = sorted((text_cost(before + order + after, costs), order) for order in orders)
                if priced and priced[0][0] + _MOVED < text_cost(before + text[start : last + 1] + after, costs):
                    changes.append((start, done := last + 1, priced[0][1]))
                    break
    return splice(text, changes)


def _is_term(word: str) -> bool:
    return categories().get(word, "innocent") != "innocent"


def offered(candidates: Sequence[tuple[Candidate, Features]], offset: int) -> Iterator[Offer]:
    """Initials and masks fit so many words that even the right one has a small chance."""
    decide = decision("retyping", Features._fields)
    for chance, (one, features) in zip(decide.probabilities([row for _, row in candidates]), candidates, strict=True):
        least = decide.scored * (1 if features.initials or features.mask else 2)
        change = offset + one.span[0], offset + one.span[1], one.word
        yield Offer(chance, change, least if features.sensitive or features.abusive else ORDINARY)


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
    return frozenset(term for term in categories() if len(term) == 1 and _is_term(term))
