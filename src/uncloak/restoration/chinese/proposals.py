"""Puts the characters that the channels propose together into words."""

from collections.abc import Iterator
from functools import lru_cache
from operator import itemgetter

from uncloak.hanzi.script import HAN_RUN
from uncloak.hanzi.segments import LONGEST_WORD, UNKNOWN_COST
from uncloak.restoration.arcs import HOMOPHONE, SWAPPED
from uncloak.restoration.chinese.han import HanChannels
from uncloak.restoration.chinese.language import UNPAIRED, chinese
from uncloak.restoration.chinese.lattice import Lattice, Options, Piece, Slot
from uncloak.restoration.chinese.vocabulary import Index, Vocabulary

P = dict(edit=0.7, ww=0.3, wc=0.15, wf=0.4, one=0.7)
_SWAP = 5.0
_AGAIN = 2.5  # for writing a character once more
_MOST_PER_SPAN, _MOST_OPENINGS, _MOST_WALKS, _BEAM = 6, 30, 60, 11.0
_SWAPS = ("10", "021", "102", "120", "201", "210", "1023", "0213", "0132", "1032", "2301", "3210")
_ORDERS = {length: [itemgetter(*map(int, swap)) for swap in _SWAPS if len(swap) == length] for length in (2, 3, 4)}

Opening = tuple[float, str, float, int]  # the least that a word can cost from here, its text, its cost, its kinds


class Proposals:
    """The words that may start at each position of one text."""

    def __init__(self, lattice: Lattice, han: HanChannels, vocabulary: Vocabulary) -> None:
        self._lattice, self._han, self._vocabulary = lattice, han, vocabulary
        self._numbers = chinese().numbers
        self._slots: dict[int, list[Slot]] = {}

    def written(self, start: int) -> list[Piece]:
        text, cost_of = self._lattice.text, self._vocabulary.cost
        pieces = [piece for piece in self._lattice.pieces.get(start, ()) if not piece.kinds]
        if run := HAN_RUN.match(text, start, start + LONGEST_WORD):
            for end in range(start + 1, run.end() + 1):
                word = text[start:end]
                cost = cost_of(word) or (UNKNOWN_COST if end == start + 1 else None)
                if cost:
                    pieces.append(Piece(start, end, word, self._numbers.get(word, UNPAIRED), cost))
            if start and text[start - 1] == text[start]:
                thrice = text[start - 2 : start - 1] == text[start] or text[start + 1 : start + 2] == text[start]
                pieces.append(Piece(start, start + 1, text[start], -1, _AGAIN if thrice else 2 * _AGAIN))
        return pieces

    def every(self, start: int) -> list[Piece]:
        pieces = self.written(start) + [piece for piece in self._lattice.pieces.get(start, ()) if piece.kinds]
        if len(self._slots) > 256:
            self._slots.clear()
        if slots := self._slots_at(start):
            for slot in slots:
                if slot.alone and not slot.for_terms:
                    pieces += self._singles(start, slot)
            pieces += self._walk(start, self._vocabulary.dictionary, bold=False)
            for index in self._vocabulary.terms:
                pieces += self._walk(start, index, bold=True)
            pieces += self._swapped(start)
        return pieces

    def _slots_at(self, at: int) -> list[Slot]:
        if (slots := self._slots.get(at)) is None:
            slots = self._slots[at] = self._han.slots(self._lattice.text, at) + self._lattice.slots.get(at, [])
        return slots

    def _singles(self, start: int, slot: Slot) -> Iterator[Piece]:
        choices, custom = slot.options.choices, self._vocabulary.custom
        for word in (*slot.options.singles, *(choices.keys() & self._vocabulary.lone if custom else ())):
            cost, kinds = choices[word]
            if kinds:
                cost += P["one"] + (self._vocabulary.cost(word) or UNKNOWN_COST)
                yield Piece(start, slot.end, word, self._numbers.get(word, UNPAIRED), cost, kinds)

    def _walk(self, start: int, index: Index, bold: bool) -> Iterator[Piece]:
        """Follows the openings of words through rows of slots. A bold walk takes far-fetched slots too."""
        walks: list[tuple[list[Opening], tuple[int, ...], int]] = [([(0.0, "", 0.0, 0)], (), start)]
        for openings, places, end in walks:
            gap = self._lattice.gaps.get(end) if places else None
            for at, spent, gaps in [(end, 0.0, 0), *([gap] if gap else [])]:
                for slot in self._slots_at(at):
                    if slot.for_terms and not bold:
                        continue
                    if places:
                        longer, words = _extend(index, openings, slot.options, spent, gaps)
                        yield from self._words(words, (*places, at), slot.end, index)
                    else:
                        longer = _openings(index, slot.options)
                    if longer and len(walks) < _MOST_WALKS:
                        walks.append((longer, (*places, at), slot.end))

    def _words(self, words: list[Opening], places: tuple[int, ...], end: int, index: Index) -> Iterator[Piece]:
        written = self._lattice.text[places[0] : end]
        as_word = chinese().costs.get(written, 99.0) if words else 0.0
        for _, word, cost, kinds in words:
            if kinds == HOMOPHONE:  # another real word of the same sound is the likeliest homophone
                cost = min(cost, P["ww"] + P["wc"] * cost + P["wf"] * max(0.0, as_word - 9))
            if kinds:
                number = self._numbers.get(word, UNPAIRED)
                yield Piece(places[0], end, word, number, cost + P["edit"] + index.costs[word], kinds, places)

    def _swapped(self, start: int) -> Iterator[Piece]:
        run = HAN_RUN.match(self._lattice.text, start, start + max(_ORDERS))
        written = run[0] if run else ""
        for length in range(2, len(written) + 1):
            for word in map("".join, (order(written) for order in _ORDERS[length])):
                if word != written[:length] and (cost := self._vocabulary.cost(word)):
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
    longer, words = [], []
    for _, opening, so_far, kinds in openings:
        for character in shared(index.following[opening]):
            more, kind = choices[character]
            word, cost, all_kinds = opening + character, so_far + spent + more, kinds | gaps | kind
            if word in least:
                longer.append((cost + least[word], word, cost, all_kinds))
            if word in costs:
                words.append((cost + costs[word], word, cost, all_kinds))
    return _best(longer, _MOST_OPENINGS), _best(words, _MOST_PER_SPAN)


def _best(found: list[Opening], count: int) -> list[Opening]:
    found.sort()
    return [opening for opening in found[:count] if opening[0] <= found[0][0] + _BEAM]
