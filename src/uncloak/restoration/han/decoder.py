"""Finds the cheapest path of words through a stretch of text."""

from collections.abc import Callable, Sequence
from math import inf
from operator import itemgetter
from typing import Optional

from uncloak.restoration.han.bigrams import Bigrams
from uncloak.restoration.han.lattice import Edge

_BEAM, _MOST_STATES = 9.0, 6

Trail = Optional[tuple[Edge, "Trail"]]  # noqa: UP045 (a forward reference cannot take `|`)


def decode(
    bigrams: Bigrams, start: int, end: int, before: int, after: int, edges_at: Callable[[int], Sequence[Edge]]
) -> tuple[float, list[Edge]]:
    """Viterbi's search with a beam. `before` and `after` are the numbers of the words around the stretch.

    An edge with a negative number is passed over: the words on either side of it are a pair.
    """
    lift, backoffs, greatest_lifts = bigrams.lift, bigrams.backoffs, bigrams.greatest_lifts
    ahead: dict[int, dict[int, tuple[float, Trail]]] = {start: {before: (0.0, None)}}
    limits: dict[int, float] = {}  # where the beam ends, at each position but the last

    def offer(edge: Edge, number: int, score: float, trail: Trail) -> None:
        states = ahead.setdefault(edge.end, {})
        if number not in states or score < states[number][0]:
            states[number] = score, (edge, trail)
            if edge.end < end and score + _BEAM < limits.get(edge.end, inf):
                limits[edge.end] = score + _BEAM

    for at in range(start, end):
        if at not in ahead:
            continue
        limit = limits.pop(at, inf)
        kept = [(score, number, trail) for number, (score, trail) in ahead.pop(at).items() if score <= limit]
        kept = sorted(kept)[:_MOST_STATES]
        backed_off = sorted([(score + backoffs[number], number, trail) for score, number, trail in kept])
        for edge in edges_at(at):
            if edge.end > end:
                continue
            if (second := edge.number) < 0:
                for score, number, trail in kept:
                    offer(edge, number, score + edge.cost, trail)
                continue
            best = needed = limits.get(edge.end, inf) - edge.cost
            for score, first, trail in backed_off:
                if score - greatest_lifts[second] >= best:
                    break
                if (score := score - lift(first, second)) < best:
                    best, best_trail = score, trail
            if best < needed:
                offer(edge, second, best + edge.cost, best_trail)
    ends = [(score + backoffs[last] - lift(last, after), trail) for last, (score, trail) in ahead.get(end, {}).items()]
    total, trail = min(ends, key=itemgetter(0), default=(inf, None))
    path = []
    while trail:
        edge, trail = trail
        path.append(edge)
    return total, path[::-1]
