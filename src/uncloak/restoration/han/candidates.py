"""Finds the changes that are worth a decision: those on the best path, and terms that come close to it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from uncloak.hanzi.script import HAN_RUN
from uncloak.restoration.han.decoder import decode
from uncloak.restoration.han.lattice import Edge
from uncloak.restoration.han.word_graph import WordGraph
from uncloak.text.spans import Span

_FOR_A_TERM = 3.0  # its head start among runners-up, in nats


class Candidate(NamedTuple):
    edges: tuple[Edge, ...]  # one word, or the several that share a run of letters
    gain: float  # how much likelier it makes the text than what is written, in nats
    margin: float  # and than the best other reading: negative if it is not on the best path

    @property
    def span(self) -> Span:
        return self.edges[0].start, self.edges[-1].end

    @property
    def word(self) -> str:
        return "".join(edge.word for edge in self.edges)


def find_candidates(graph: WordGraph) -> list[Candidate]:
    """In the order in which they start."""
    lattice, best = graph.lattice, _BestPath(graph)
    runs: dict[int, list[Edge]] = {}
    run: list[Edge] = []
    for edge in best.edges:
        if edge.kinds and run and run[-1].end == edge.start and graph.splits_letters(edge.start):
            run.append(edge)
        elif edge.kinds:
            run = runs[edge.start] = [edge]
    found = []
    for at in range(len(lattice.text)):
        if at in runs:
            found.append(best.own(runs[at]))
        if best.may_part(at):
            found += best.runners_up(at)
    return found


class _BestPath:
    """Other readings of a span are priced between the words that this path has around it."""

    def __init__(self, graph: WordGraph) -> None:
        self._graph, self._bigrams = graph, graph.lattice.bigrams
        pause = self._bigrams.pause
        _, self.edges = decode(self._bigrams, 0, len(graph.lattice.text), pause, pause, graph.every)
        self._starts = [edge.start for edge in self.edges]
        self._own = {edge.start: [edge] for edge in self.edges}
        self._spent = [0.0, *accumulate(edge.cost for edge in self.edges)]
        numbers = [edge.number for edge in self.edges]
        # The last word before each edge, and the first from it on.
        self._before = list(accumulate(numbers, lambda last, new: last if new < 0 else new, initial=pause))
        self._after = list(accumulate(numbers[::-1], lambda last, new: last if new < 0 else new, initial=pause))[::-1]

    def own(self, run: Sequence[Edge]) -> Candidate:
        start, end = span = run[0].start, run[-1].end
        own, new = set(run), {one for edge in run for one in edge.word}.difference(self._graph.lattice.text[start:end])

        def is_other(edge: Edge) -> bool:
            """The same change within another word is no other reading. Beside the span, the path's changes stay."""
            if edge.end <= start or edge.start >= end:
                return edge in self._own.get(edge.start, ())
            return edge not in own and not new.issubset(edge.word)

        cost = self._own_cost(span)
        other = self._cost(span, lambda at: [one for one in self._graph.every(at) if not one.kinds or is_other(one)])
        return Candidate(tuple(run), self._written_cost(span) - cost, max(0.0, other - cost))

    def may_part(self, at: int) -> bool:
        """Whether another word may start or end at a place. Among letters, it must fit between this path's."""
        return not self._graph.splits_letters(at) and (at in self._own or not self._graph.lattice.splits_letters(at))

    def runners_up(self, at: int) -> Iterator[Candidate]:
        weight, close = self._graph.vocabulary.weight, {}
        (beam, most, ordinary), text = self._graph.RUNNERS_UP, self._graph.lattice.text
        for edge in self._graph.every(at):
            wanted = weight(edge.word) or (ordinary and not HAN_RUN.fullmatch(text, at, edge.end))
            if edge.kinds and wanted and self.may_part(edge.end):
                first, last = self._meeting((at, edge.end))
                behind = edge.cost - self._spent[last] + self._spent[first]
                if behind < beam and edge.word not in "".join(own.word for own in self.edges[first:last]):
                    close[edge] = behind - _FOR_A_TERM * bool(weight(edge.word))
        for edge in sorted(close, key=close.__getitem__)[:most]:
            span = at, edge.end
            cost = self._cost_with(edge)
            if (margin := self._own_cost(span) - cost) > -beam:
                yield Candidate((edge,), self._written_cost(span) - cost, min(margin, -1e-6))

    def _cost_with(self, edge: Edge) -> float:
        def edges_at(at: int) -> list[Edge]:
            if at == edge.start:
                return [edge]
            return [one for one in self._plain_or_own(at) if one.end <= edge.start or at >= edge.end]

        return self._cost((edge.start, edge.end), edges_at)

    def _written_cost(self, span: Span) -> float:
        def edges_at(at: int) -> list[Edge]:
            return [one for one in self._plain_or_own(at) if not one.kinds or one.end <= span[0] or at >= span[1]]

        return self._cost(span, edges_at)

    def _plain_or_own(self, at: int) -> list[Edge]:
        return self._graph.written(at) + [edge for edge in self._own.get(at, ()) if edge.kinds]

    def _meeting(self, span: Span) -> tuple[int, int]:
        """The slice of the path that meets a span."""
        return bisect_right(self._starts, span[0]) - 1, bisect_left(self._starts, span[1])

    def _cost(self, span: Span, edges_at: Callable[[int], Sequence[Edge]]) -> float:
        """Of the cheapest way over a span and one word on either side."""
        first, last = self._around(span)
        start, end = self.edges[first].start, self.edges[last - 1].end
        return decode(self._bigrams, start, end, self._before[first], self._after[last], edges_at)[0]

    def _own_cost(self, span: Span) -> float:
        """The same, of this path."""
        first, last = self._around(span)
        words = [
            self._before[first],
            *(one.number for one in self.edges[first:last] if one.number >= 0),
            self._after[last],
        ]
        pairs = sum(self._bigrams.backoffs[a] - self._bigrams.lift(a, b) for a, b in pairwise(words))
        return self._spent[last] - self._spent[first] + pairs

    def _around(self, span: Span) -> tuple[int, int]:
        first, last = self._meeting(span)
        return max(0, first - 1), min(len(self.edges), last + 1)
