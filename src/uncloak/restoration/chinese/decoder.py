"""Finds the cheapest path of words through a stretch of text."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Optional

import numpy as np

from uncloak.restoration.chinese.language import chinese
from uncloak.restoration.chinese.lattice import Piece

_BEAM, _MOST_STATES = 9.0, 6

Trail = Optional[tuple[Piece, "Trail"]]  # noqa: UP045 (a forward reference cannot take `|`)


def decode(
    start: int, end: int, before: int, after: int, pieces_at: Callable[[int], Sequence[Piece]]
) -> tuple[float, list[Piece]]:
    """Viterbi's search with a beam. `before` and `after` are the numbers of the words around the stretch.

    A piece with a negative number is passed over: the words on either side of it are a pair.
    """
    language = chinese()
    ahead: dict[int, dict[int, tuple[float, Trail]]] = {start: {before: (0.0, None)}}
    for at in range(start, end):
        if at not in ahead:
            continue
        ranked = sorted((score, number, trail) for number, (score, trail) in ahead.pop(at).items())[:_MOST_STATES]
        scores, numbers, trails = zip(*(state for state in ranked if state[0] <= ranked[0][0] + _BEAM), strict=True)
        words = []
        for piece in pieces_at(at):
            if piece.end > end:
                continue
            if piece.number >= 0:
                words.append(piece)
            else:
                for number, score, trail in zip(numbers, scores, trails, strict=True):
                    _offer(ahead.setdefault(piece.end, {}), number, score + piece.cost, (piece, trail))
        if words:
            totals = language.links(numbers, [piece.number for piece in words]) + np.array(scores)[:, None]
            for piece, best, score in zip(words, totals.argmin(0).tolist(), totals.min(0).tolist(), strict=True):
                _offer(ahead.setdefault(piece.end, {}), piece.number, score + piece.cost, (piece, trails[best]))
    if not (states := ahead.get(end)):
        return inf, []
    totals = language.links(list(states), [after])[:, 0] + [score for score, _ in states.values()]
    trail, path = list(states.values())[totals.argmin()][1], []
    while trail:
        piece, trail = trail
        path.append(piece)
    return float(totals.min()), path[::-1]


def _offer(states: dict[int, tuple[float, Trail]], number: int, score: float, trail: Trail) -> None:
    if number not in states or score < states[number][0]:
        states[number] = score, trail
