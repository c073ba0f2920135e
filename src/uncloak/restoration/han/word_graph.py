"""Puts the characters that the channels propose together into words."""

import re
from collections.abc import Callable, Iterator
from math import inf
from operator import itemgetter
from typing import NamedTuple

from uncloak.hanzi.script import HAN_RUN
from uncloak.hanzi.segments import LONGEST_WORD, UNKNOWN_COST, word_costs
from uncloak.languages.packs import Weight
from uncloak.restoration.han.bigrams import UNPAIRED
from uncloak.restoration.han.channels.characters import CharacterChannels
from uncloak.restoration.han.lattice import ConfusionSet, Edge, Lattice, Slot, cheapest
from uncloak.restoration.han.vocabulary import PrefixIndex, Vocabulary
from uncloak.restoration.kinds import HOMOPHONE, INITIALS, INVISIBLE, MASK, SEPARATOR, STRETCH, SWAPPED
from uncloak.text.spans import Span

_EDIT = 0.7  # for changing a word at all
_MISFIT_WEIGHT, _USUAL_MISFIT, _UNLIKELY, _MOST_TERM_MISFIT = 0.65, 2.8, 7.0, 2.5
_HOPELESS = 7.0  # how much more than the written character another may cost, as a word on its own
_SWAP = 5.0
_TERM_AS_WRITTEN = 11.0  # so that slang is not corrected to the word that it puns on
_AGAIN = 2.5  # for writing a character once more
_MOST_PER_SPAN, _MOST_PREFIXES, _MOST_WALKS, _BEAM = 6, 30, 40, 11.0
_SWAPS = ("10", "021", "102", "120", "201", "210", "1023", "0213", "0132", "1032", "2301", "3210")
_ORDERS = {length: [itemgetter(*map(int, swap)) for swap in _SWAPS if len(swap) == length] for length in (2, 3, 4)}
_CODE = re.compile(r"[ -~]*[#$%*+/=(\[|\\][ -~]*")

Prefix = tuple[float, str, float, int]  # the least that a word can cost from here, its text, its cost, its kinds
FirstPrefixes = Callable[[PrefixIndex, ConfusionSet], list[Prefix]]


class RunnersUp(NamedTuple):
    """The words off the best path that are still worth a decision."""

    beam: float  # how far behind it, in nats
    most: int  # at each position
    ordinary: bool  # where letters or symbols are written, any word may be one, and not only a term


class WordGraph:
    """The words that may start at each position of one text. `first` is `first_prefixes`, with its owner's cache."""

    RUNNERS_UP = RunnersUp(beam=5.0, most=2, ordinary=False)

    def __init__(self, lattice: Lattice, han: CharacterChannels, vocabulary: Vocabulary, first: FirstPrefixes) -> None:
        self.lattice, self._han, self.vocabulary, self._first = lattice, han, vocabulary, first
        self._numbers = lattice.bigrams.numbers
        self._as_written: dict[int, list[Edge]] = {}
        self._known: dict[int, list[Edge]] = {}
        self._slots: dict[int, tuple[list[Slot], list[Slot]]] = {}

    def splits_letters(self, at: int) -> bool:
        """Whether a place is inside letters that must be read whole or not at all."""
        return self.lattice.splits_letters(at)

    def written(self, start: int) -> list[Edge]:
        """Those that change nothing."""
        if (edges := self._as_written.get(start)) is None:
            edges = self._as_written[start] = self._written(start)
        return edges

    def every(self, start: int) -> list[Edge]:
        if (edges := self._known.get(start)) is None:
            edges = self._known[start] = self._every(start)
        return edges

    def _written(self, start: int) -> list[Edge]:
        text, cost_of = self.lattice.text, self.vocabulary.cost
        edges = [edge for edge in self.lattice.edges.get(start, ()) if not edge.kinds]
        if run := HAN_RUN.match(text, start, start + LONGEST_WORD):
            for end in range(start + 1, run.end() + 1):
                word = text[start:end]
                cost = cost_of(word) or (UNKNOWN_COST if end == start + 1 else None)
                if cost:
                    cost = min(cost, _TERM_AS_WRITTEN) if end > start + 1 and self.vocabulary.weight(word) else cost
                    edges.append(Edge(start, end, word, self._numbers.get(word, UNPAIRED), cost))
            if start and text[start - 1] == text[start]:
                thrice = text[start - 2 : start - 1] == text[start] or text[start + 1 : start + 2] == text[start]
                edges.append(Edge(start, start + 1, text[start], -1, _AGAIN if thrice else 2 * _AGAIN))
        return edges

    def _every(self, start: int) -> list[Edge]:
        edges: list[Edge] = []
        if self.lattice.doubted[start] and self._slots_at(start, bold=True):
            for slot in self._slots_at(start, bold=False):
                if slot.alone:
                    edges += self._singles(start, slot)
            edges += self._walk(start, self.vocabulary.dictionary, bold=False)
            for index in self.vocabulary.terms:
                edges += self._walk(start, index, bold=True)
            edges += self._swapped(start)
        proposed = [edge for edge in self.lattice.edges.get(start, ()) if edge.kinds]
        return self.written(start) + proposed + self._fewer(edges)

    def _fewer(self, edges: list[Edge]) -> list[Edge]:
        return cheapest(edges)

    def _slots_at(self, at: int, bold: bool) -> list[Slot]:
        """Unless bold, without the far-fetched slots, and without the homophones that the context rules out."""
        if (both := self._slots.get(at)) is None:
            text = self.lattice.text
            han, others = self._han.slots(text, at), self.lattice.slots.get(at, [])
            likely = "".join(sorted(self.lattice.likely.get(at, ())))
            narrow = [Slot(at + 1, self._han.narrowed(text[at], likely))] if han else []
            both = self._slots[at] = [slot for slot in narrow + han[1:] + others if not slot.for_terms], han + others
        return both[bold]

    def _singles(self, start: int, slot: Slot) -> Iterator[Edge]:
        choices, cost_of = slot.options.choices, self.vocabulary.cost
        words = dict.fromkeys(slot.options.singles + self._lone_terms(slot))
        hopeless = _HOPELESS + (cost_of(self.lattice.text[start]) or inf) if slot.end == start + 1 else inf
        for word in words:
            cost, kinds = choices[word]
            if kinds == HOMOPHONE:
                cost += self._misfit(word, (start,))
            if kinds and (cost := cost + _EDIT + (cost_of(word) or UNKNOWN_COST)) < hopeless:
                yield Edge(start, slot.end, word, self._numbers.get(word, UNPAIRED), cost, kinds)

    def _lone_terms(self, slot: Slot) -> list[str]:
        """Of one character. They are tried even if they are rare."""
        lone = self.vocabulary.lone & slot.options.characters
        return [word for word in sorted(lone) if not slot.options.choices[word][1] & INITIALS]

    def _walk(self, start: int, index: PrefixIndex, bold: bool) -> Iterator[Edge]:
        """Follows the prefixes of words through rows of slots."""
        walks: list[tuple[list[Prefix], tuple[int, ...], int]] = [([(0.0, "", 0.0, 0)], (), start)]
        for prefixes, places, end in walks:
            gap = self.lattice.gaps.get(end) if places else None
            for at, spent, gaps in [(end, 0.0, 0), *([gap[:3]] if gap and (bold or not gap.for_terms) else [])]:
                for slot in self._slots_at(at, bold):
                    if places:
                        longer, words = _extend(index, prefixes, slot.options, spent, gaps)
                        if words:
                            yield from self._words(words, (*places, at), slot.end, index)
                    else:
                        longer = (self._first if slot.options.reused else first_prefixes)(index, slot.options)
                    if longer and len(walks) < _MOST_WALKS:
                        walks.append((longer, (*places, at), slot.end))

    def _words(self, words: list[Prefix], places: tuple[int, ...], end: int, index: PrefixIndex) -> Iterator[Edge]:
        as_word = word_costs().get(self.lattice.text[places[0] : end], 99.0)
        for _, word, cost, kinds in words:
            if kinds & (MASK | INITIALS | STRETCH) and self._is_barred(word, kinds, (places[0], end)):
                continue
            if kinds == HOMOPHONE:  # another real word of the same sound is the likeliest homophone
                cost = min(cost, 0.3 + 0.15 * cost + 0.4 * max(0.0, as_word - 9))
                misfit = self._misfit(word, places)
                cost += min(misfit, _MOST_TERM_MISFIT) if self.vocabulary.weight(word) else misfit
            elif kinds & SEPARATOR and kinds & ~(SEPARATOR | INVISIBLE):  # as T_T is no 天天
                cost += 2.0 if self.vocabulary.weight(word) else 6.0
            if kinds:
                number = self._numbers.get(word, UNPAIRED)
                yield Edge(places[0], end, word, number, cost + _EDIT + index.costs[word], kinds, places)

    def _is_barred(self, word: str, kinds: int, span: Span) -> bool:
        """*国人 could be anyone, and a*b and c++/c# are no initials."""
        if kinds & STRETCH and self.vocabulary.weight(word) < Weight.ABUSIVE:
            return True
        return bool(kinds & INITIALS and (kinds & MASK or _CODE.fullmatch(self.lattice.text, *span)))

    def _misfit(self, word: str, places: tuple[int, ...]) -> float:
        """What the context network charges for a word, beyond the characters that are written."""
        text, likely = self.lattice.text, self.lattice.likely
        costs = [
            likely.get(at, {}).get(one, _UNLIKELY) for at, one in zip(places, word, strict=True) if text[at] != one
        ]
        return _MISFIT_WEIGHT * (sum(costs) / len(costs) - _USUAL_MISFIT)

    def _swapped(self, start: int) -> Iterator[Edge]:
        run = HAN_RUN.match(self.lattice.text, start, start + max(_ORDERS))
        written, cost_of = run[0] if run else "", self.vocabulary.cost
        for length in range(2, len(written) + 1):
            for order in _ORDERS[length]:
                if (cost := cost_of(word := "".join(order(written)))) and word != written[:length]:
                    number = self._numbers.get(word, UNPAIRED)
                    yield Edge(start, start + length, word, number, cost + _SWAP, SWAPPED)


def first_prefixes(index: PrefixIndex, options: ConfusionSet, most: int = _MOST_PREFIXES) -> list[Prefix]:
    """The likeliest characters for a word to start with."""
    choices = options.choices
    found = [(choices[one][0] + index.least[one], one, *choices[one]) for one in choices if one in index.least]
    return _best(found, most)


def _extend(
    index: PrefixIndex, prefixes: list[Prefix], options: ConfusionSet, spent: float, gaps: int
) -> tuple[list[Prefix], list[Prefix]]:
    """The longer prefixes, and the whole words, that one more character makes."""
    choices, shared, least, costs = options.choices, options.characters.intersection, index.least, index.costs
    following, longer, words = index.following, [], []
    for _, prefix, so_far, kinds in prefixes:
        for character in shared(following[prefix]):
            more, kind = choices[character]
            word, cost, all_kinds = prefix + character, so_far + spent + more, kinds | gaps | kind
            if word in least:
                longer.append((cost + least[word], word, cost, all_kinds))
            if word in costs:
                words.append((cost + costs[word], word, cost, all_kinds))
    return _best(longer, _MOST_PREFIXES), _best(words, _MOST_PER_SPAN)


def _best(found: list[Prefix], count: int) -> list[Prefix]:
    if len(found) < 2:
        return found
    found.sort()
    return [prefix for prefix in found[:count] if prefix[0] <= found[0][0] + _BEAM]
