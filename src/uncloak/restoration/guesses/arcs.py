"""The readings of a stretch of tokens, and how each stands against the others between its neighbours."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

from uncloak.restoration.alphabetic.channels import ANY_LETTER, in_word
from uncloak.restoration.guesses.decoder import EDIT, Decoder, Disguise
from uncloak.restoration.guesses.prose import LIFT, Prose
from uncloak.restoration.guesses.tokens import Token
from uncloak.text.memo import Memo

_SHUFFLED, _LEAN, _LONGEST = 5.5, 0.7, 64
_BEHIND, _MOST_AT_ONCE, _NEIGHBOURS = 7.0, 8, 2  # how far from the best reading one may be; how many start at a token


class Arc(NamedTuple):
    """A reading of some tokens in a row. A symbol that stays has no words, and what is written has no disguise."""

    first: int
    last: int
    words: tuple[str, ...]
    cost: float
    disguise: Disguise | None = None


class Standing(NamedTuple):
    arc: Arc
    gain: float  # over what is written
    behind: float  # the best reading of the stretch
    margin: float  # over the best other reading of its first token
    share: float  # of the chances of all those readings
    lifts: tuple[float, float]  # from the words before and after it


_Best = list[list[tuple[float, str]]]  # for each place between tokens, the cheapest ways to it, with their nearest word


class Arcs:
    def __init__(self, prose: Prose, decoder: Decoder) -> None:
        self._prose, self._decoder, self._rearranged = prose, decoder, Memo(self._rearrangements, 1 << 13)
        self._by_shape = Memo(self._shapes, 1 << 8)

    def __call__(self, text: str, tokens: Sequence[Token]) -> list[Standing]:
        """The changes that are not far behind the best."""
        arcs = self._arcs(text, tokens)
        if len(arcs) == len(tokens):
            return []
        forward, backward = self._ways(arcs, len(tokens), False), self._ways(arcs, len(tokens), True)
        totals, lifts = [], []
        covering: list[list[float]] = [[] for _ in tokens]
        for arc in arcs:
            before = self._entering(forward[arc.first], arc, False)
            after = self._entering(backward[arc.last], arc, True)
            totals.append(before[0] + arc.cost + after[0])
            lifts.append((before[1], after[1]))
            for at in range(arc.first, arc.last):
                covering[at].append(totals[-1])
        written = {arc.first: total for arc, total in zip(arcs, totals, strict=True) if not arc.disguise}
        least, found = min(totals), []
        for arc, total, lift in zip(arcs, totals, lifts, strict=True):
            if arc.disguise and total < least + _BEHIND:
                best, second = nsmallest(2, covering[arc.first])
                share = 1 / sum(math.exp(total - other) for other in covering[arc.first])
                gain = max(written[at] for at in range(arc.first, arc.last)) - total
                found.append(
                    Standing(arc, gain, total - least, (second if total == best else best) - total, share, lift)
                )
        return found

    def _arcs(self, text: str, tokens: Sequence[Token]) -> list[Arc]:
        prose = self._prose
        changes: list[list[Arc]] = [[] for _ in tokens]
        for (first, last, word), disguise in self._decoder(text, tokens).items():
            written = text[tokens[first].start : tokens[last - 1].end]
            if self._may_stand_for(written, word, disguise):
                changes[first].append(Arc(first, last, (word,), self._cost(word) + disguise.cost, disguise))
        arcs = []
        for at, (start, end, cost, plain, is_symbol) in enumerate(tokens):
            word = prose.pack.fold(text[start:end])
            known = {arc.words for arc in changes[at] if arc.last == at + 1}
            more = () if plain else self._rearranged[word]
            changes[at] += (arc._replace(first=at, last=at + 1) for arc in more if arc.words not in known)
            arcs.append(Arc(at, at + 1, () if is_symbol else (word,), cost))
            for last in {arc.last for arc in changes[at]}:
                arcs += nsmallest(_MOST_AT_ONCE, (arc for arc in changes[at] if arc.last == last), lambda arc: arc.cost)
        return arcs

    def _may_stand_for(self, written: str, word: str, disguise: Disguise) -> bool:
        prose = self._prose
        if prose.pack.fold(written) == word or written.isdecimal():
            return False
        if disguise.slips and len(written) < 4 and ANY_LETTER in written:  # as in the product c*k
            return False
        if all(map(prose.is_plain.__getitem__, written.split())) and not prose.vocabulary.weight(word):
            return False
        return any(map(in_word, written)) or self._decoder.may_spell(written)

    def _cost(self, word: str) -> float:
        """People hide some words more than others."""
        plain = self._prose.word_cost[word]
        return EDIT + plain - _LEAN * max(0.0, plain - self._prose.vocabulary.cost(word))

    def _rearrangements(self, letters: str) -> list[Arc]:
        """Words that are run together, and a word whose inner letters are shuffled."""
        prose = self._prose
        if not 4 < len(letters) <= _LONGEST or not letters.isalpha() or prose.pack.words.is_listed(letters):
            return []
        found = [
            Arc(0, 1, (word,), self._cost(word) + _SHUFFLED, Disguise(_SHUFFLED, 3)) for word in self._shuffles(letters)
        ]
        cut, pieces = prose.cut(letters)
        if len(pieces) > 1 and all(map(prose.pack.words.is_common, set(pieces) - prose.vocabulary.terms.keys())):
            found.append(Arc(0, 1, tuple(pieces), cut + EDIT, Disguise(0.0, 0)))
        return found

    def _shuffles(self, letters: str) -> Iterator[str]:
        key, alike = sorted(letters), self._by_shape[letters[0]].get((len(letters), letters[-1]), ())
        return (word for word in alike if sorted(word) == key)

    def _shapes(self, first: str) -> dict[tuple[int, str], list[str]]:
        """The words that start with a letter, by their length and their last letter."""
        found = defaultdict(list)
        for word in self._decoder.trie.starting[first].words():
            found[len(word), word[-1]].append(word)
        return found

    def _ways(self, arcs: Sequence[Arc], places: int, backward: bool) -> _Best:
        """Viterbi's algorithm over pairs of words, from either end."""
        ways: _Best = [[] for _ in range(places + 1)]
        ways[places if backward else 0].append((0.0, ""))
        for arc in sorted(arcs, key=lambda arc: -arc.last) if backward else arcs:
            source, target = (arc.last, arc.first) if backward else (arc.first, arc.last)
            if arc.words:
                offers = [(self._entering(ways[source], arc, backward)[0] + arc.cost, arc.words[backward - 1])]
            else:
                offers = [(cost + arc.cost, word) for cost, word in ways[source]]
            ways[target] = sorted(ways[target] + offers)[:_NEIGHBOURS]
        return ways

    def _entering(self, ways: Sequence[tuple[float, str]], arc: Arc, backward: bool) -> tuple[float, float]:
        """The least cost of coming to an arc, and the lift of the pair of words that meet there."""
        lift, offers = self._prose.pack.pairs.lift, []
        for cost, word in ways:
            pair = (lift(arc.words[-1], word) if backward else lift(word, arc.words[0])) if word and arc.words else 0.0
            offers.append((cost - LIFT * pair, pair))
        return min(offers)
