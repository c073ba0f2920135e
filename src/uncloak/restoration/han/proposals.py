"""Puts the characters that the channels propose together into words."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import inf
from operator import itemgetter

from uncloak.hanzi.script import HAN_RUN
from uncloak.hanzi.segments import LONGEST_WORD, UNKNOWN_COST
from uncloak.restoration.han.han import HanChannels
from uncloak.restoration.han.language import UNPAIRED, chinese
from uncloak.restoration.han.lattice import Lattice, Options, Piece, Slot
from uncloak.restoration.han.vocabulary import Index, Vocabulary, Weight
from uncloak.restoration.kinds import HOMOPHONE, INITIALS, INVISIBLE, MASK, SEPARATOR, STRETCH, SWAPPED

_EDIT = 0.7  # for changing a word at all
_MISFIT_WEIGHT, _USUAL_MISFIT, _UNLIKELY, _MOST_TERM_MISFIT = 0.65, 2.8, 7.0, 2.5
_HOPELESS = 7.0  # how much more than the written character another may cost, as a word on its own
_SWAP = 5.0
_TERM_AS_WRITTEN = 11.0  # so that slang is not corrected to the word that it puns on
_REMEMBERED = 1024  # positions
_AGAIN = 2.5  # for writing a character once more
_MOST_PER_SPAN, _MOST_OPENINGS, _MOST_WALKS, _BEAM = 6, 30, 60, 11.0
_SWAPS = ("10", "021", "102", "120", "201", "210", "1023", "0213", "0132", "1032", "2301", "3210")
_ORDERS = {length: [itemgetter(*map(int, swap)) for swap in _SWAPS if len(swap) == length] for length in (2, 3, 4)}
_CODE = re.compile(r"[ -~]*[#$%*+/=(\[|\\][ -~]*")

Opening = tuple[float, str, float, int]  # the least that a word can cost from here, its text, its cost, its kinds


class Proposals:
    """The words that may start at each position of one text."""

    def __init__(self, lattice: Lattice, han: HanChannels, vocabulary: Vocabulary) -> None:
        self._lattice, self._han, self._vocabulary = lattice, han, vocabulary
        self._numbers = chinese().numbers
        self._known: dict[int, list[Piece]] = {}
        self._slots: dict[int, tuple[list[Slot], list[Slot]]] = {}

    def written(self, start: int) -> list[Piece]:
        text, cost_of = self._lattice.text, self._vocabulary.cost
        pieces = [piece for piece in self._lattice.pieces.get(start, ()) if not piece.kinds]
        if run := HAN_RUN.match(text, start, start + LONGEST_WORD):
            for end in range(start + 1, run.end() + 1):
                word = text[start:end]
                cost = cost_of(word) or (UNKNOWN_COST if end == start + 1 else None)
                if cost:
                    cost = min(cost, _TERM_AS_WRITTEN) if end > start + 1 and self._vocabulary.weight(word) else cost
                    pieces.append(Piece(start, end, word, self._numbers.get(word, UNPAIRED), cost))
            if start and text[start - 1] == text[start]:
                thrice = text[start - 2 : start - 1] == text[start] or text[start + 1 : start + 2] == text[start]
                pieces.append(Piece(start, start + 1, text[start], -1, _AGAIN if thrice else 2 * _AGAIN))
        return pieces

    def every(self, start: int) -> list[Piece]:
        if (pieces := self._known.get(start)) is None:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
                self._slots.clear()
            pieces = self._known[start] = self._every(start)
        return pieces

    def _every(self, start: int) -> list[Piece]:
        pieces = self.written(start) + [piece for piece in self._lattice.pieces.get(start, ()) if piece.kinds]
        if self._slots_at(start, bold=True):
            for slot in self._slots_at(start, bold=False):
                if slot.alone:
                    pieces += self._singles(start, slot)
            pieces += self._walk(start, self._vocabulary.dictionary, bold=False)
            for index in self._vocabulary.terms:
                pieces += self._walk(start, index, bold=True)
            pieces += self._swapped(start)
        return pieces

    def _slots_at(self, at: int, bold: bool) -> list[Slot]:
        """Unless bold, without the far-fetched slots, and without the homophones that the context rules out."""
        if (both := self._slots.get(at)) is None:
            text = self._lattice.text
            han, others = self._han.slots(text, at), self._lattice.slots.get(at, [])
            likely = "".join(sorted(self._lattice.likely.get(at, ())))
            narrow = [Slot(at + 1, self._han.narrowed(text[at], likely))] if han else []
            both = self._slots[at] = [slot for slot in narrow + han[1:] + others if not slot.for_terms], han + others
        return both[bold]

    def _singles(self, start: int, slot: Slot) -> Iterator[Piece]:
        choices, words, cost_of = slot.options.choices, slot.options.singles, self._vocabulary.cost
        if lone := self._vocabulary.lone & slot.options.characters:
            words = words + [word for word in lone if not choices[word][1] & INITIALS]
        hopeless = _HOPELESS + (cost_of(self._lattice.text[start]) or inf) if slot.end == start + 1 else inf
        for word in words:
            cost, kinds = choices[word]
            if kinds == HOMOPHONE:
                cost += self._misfit(word, (start,))
            if kinds and (cost := cost + _EDIT + (cost_of(word) or UNKNOWN_COST)) < hopeless:
                yield Piece(start, slot.end, word, self._numbers.get(word, UNPAIRED), cost, kinds)

    def _walk(self, start: int, index: Index, bold: bool) -> Iterator[Piece]:
        """Follows the openings of words through rows of slots."""
        walks: list[tuple[list[Opening], tuple[int, ...], int]] = [([(0.0, "", 0.0, 0)], (), start)]
        for openings, places, end in walks:
            gap = self._lattice.gaps.get(end) if places else None
            for at, spent, gaps in [(end, 0.0, 0), *([gap[:3]] if gap and (bold or not gap.for_terms) else [])]:
                for slot in self._slots_at(at, bold):
                    if places:
                        longer, words = _extend(index, openings, slot.options, spent, gaps)
                        if words:
                            yield from self._words(words, (*places, at), slot.end, index)
                    else:
                        longer = _openings(index, slot.options)
                    if longer and len(walks) < _MOST_WALKS:
                        walks.append((longer, (*places, at), slot.end))

    def _words(self, words: list[Opening], places: tuple[int, ...], end: int, index: Index) -> Iterator[Piece]:
        as_word = chinese().costs.get(self._lattice.text[places[0] : end], 99.0)
        for _, word, cost, kinds in words:
            if kinds & STRETCH and self._vocabulary.weight(word) < Weight.ABUSIVE:
                continue  # *国人 could be anyone
            if kinds & INITIALS and (kinds & MASK or _CODE.fullmatch(self._lattice.text, places[0], end)):
                continue  # a*b and c++/c# are no initials
            if kinds == HOMOPHONE:  # another real word of the same sound is the likeliest homophone
                cost = min(cost, 0.3 + 0.15 * cost + 0.4 * max(0.0, as_word - 9))
                misfit = self._misfit(word, places)
                cost += min(misfit, _MOST_TERM_MISFIT) if self._vocabulary.weight(word) else misfit
            elif kinds & SEPARATOR and kinds & ~(SEPARATOR | INVISIBLE):  # as T_T is no 天天
                cost += 2.0 if self._vocabulary.weight(word) else 6.0
            if kinds:
                number = self._numbers.get(word, UNPAIRED)
                yield Piece(places[0], end, word, number, cost + _EDIT + index.costs[word], kinds, places)

    def _misfit(self, word: str, places: tuple[int, ...]) -> float:
        """What the context network charges for a word, beyond the characters that are written."""
        text, likely = self._lattice.text, self._lattice.likely
        costs = [
            likely.get(at, {}).get(one, _UNLIKELY) for at, one in zip(places, word, strict=True) if text[at] != one
        ]
        return _MISFIT_WEIGHT * (sum(costs) / len(costs) - _USUAL_MISFIT)

    def _swapped(self, start: int) -> Iterator[Piece]:
        run = HAN_RUN.match(self._lattice.text, start, start + max(_ORDERS))
        written, cost_of = run[0] if run else "", self._vocabulary.cost
        for length in range(2, len(written) + 1):
            for order in _ORDERS[length]:
                if (cost := cost_of(word := "".join(order(written)))) and word != written[:length]:
                    number = self._numbers.get(word, UNPAIRED)
                    yield Piece(start, start + length, word, number, cost + _SWAP, SWAPPED)


@lru_cache(maxsize=8192)
def _openings(index: Index, options: Options) -> list[Opening]:
    choices = options.choices
    found = [(choices[one][0] + index.least[one], one, *choices[one]) for one in choices if one in index.least]
    return _best(found, _MOST_OPENINGS)


def _extend(
    index: Index, openings: list[Opening], options: Options, spent: float, gaps: int
) -> tuple[list[Opening], list[Opening]]:
    """The longer openings, and the whole words, that one more character makes."""
    choices, shared, least, costs = options.choices, options.characters.intersection, index.least, index.costs
    following, longer, words = index.following, [], []
    for _, opening, so_far, kinds in openings:
        for character in shared(following[opening]):
            more, kind = choices[character]
            word, cost, all_kinds = opening + character, so_far + spent + more, kinds | gaps | kind
            if word in least:
                longer.append((cost + least[word], word, cost, all_kinds))
            if word in costs:
                words.append((cost + costs[word], word, cost, all_kinds))
    return _best(longer, _MOST_OPENINGS), _best(words, _MOST_PER_SPAN)


def _best(found: list[Opening], count: int) -> list[Opening]:
    if len(found) < 2:
        return found
    found.sort()
    return [opening for opening in found[:count] if opening[0] <= found[0][0] + _BEAM]
