"""Finds the cheapest path of words through a stretch of text."""

from collections.abc import Callable, Sequence
from math import inf
from operator import itemgetter
from typing import Optional

from uncloak.restoration.han.language import chinese
from uncloak.restoration.han.lattice import Piece

_BEAM, _MOST_STATES = 9.0, 6

Trail = Optional[tuple[Piece, "Trail"]]  # noqa: UP045 (a forward reference cannot take `|`)


def decode(
    start: int, end: int, before: int, after: int, pieces_at: Callable[[int], Sequence[Piece]]
) -> tuple[float, list[Piece]]:
    """Viterbi's search with a beam. `before` and `after` are the numbers of the words around the stretch.

    A piece with a negative number is passed over: the words on either side of it are a pair.
    """
    language = chinese()
    lift, rests, greatest_lifts = language.lift, language.rests, language.greatest_lifts
    ahead: dict[int, dict[int, tuple[float, Trail]]] = {start: {before: (0.0, None)}}
    limits: dict[int, float] = {}  # where the beam ends, at each position but the last

    def offer(piece: Piece, number: int, score: float, trail: Trail) -> None:
        states = ahead.setdefault(piece.end, {})
        if number not in states or score < states[number][0]:
            states[number] = score, (piece, trail)
            if piece.end < end and score + _BEAM < limits.get(piece.end, inf):
                limits[piece.end] = score + _BEAM

    for at in range(start, end):
        if at not in ahead:
            continue
        limit = limits.pop(at, inf)
        kept = [(score, number, trail) for number, (score, trail) in ahead.pop(at).items() if score <= limit]
        kept = sorted(kept)[:_MOST_STATES]
        rested = sorted([(score + rests[number], number, trail) for score, number, trail in kept])
        for piece in pieces_at(at):
            if piece.end > end:
                continue
            if (second := piece.number) < 0:
                for score, number, trail in kept:
                    offer(piece, number, score + piece.cost, trail)
                continue
            best = needed = limits.get(piece.end, inf) - piece.cost
            for score, first, trail in rested:
                if score - greatest_lifts[second] >= best:
                    break
                if (score := score - lift(first, second)) < best:
                    best, best_trail = score, trail
            if best < needed:
                offer(piece, second, best + piece.cost, best_trail)
    ends = [(score + rests[last] - lift(last, after), trail) for last, (score, trail) in ahead.get(end, {}).items()]
    total, trail = min(ends, key=itemgetter(0), default=(inf, None))
    path = []
    while trail:
        piece, trail = trail
        path.append(piece)
    return total, path[::-1]
