"""Finds the thresholds that catch the most within a budget of false positives."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from uncloak.errors import InputError
from uncloak.evaluation.metrics import wilson

Scores = NDArray[np.float64]
Rows = NDArray[np.bool_]

_SHARES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)  # of harmless texts, at which the curve is measured
_ROUNDING_COST = 0.01  # the share of its catch that a threshold may give up to be a rounder number
_MOST_DIGITS = 15
FEW = 30  # rows, which say little of a language


@dataclass(frozen=True)
class Share:
    """With its 95% interval."""

    count: int
    of: int
    low: float
    high: float


@dataclass(frozen=True)
class Point:
    """What becomes of the texts that reach a threshold."""

    threshold: float
    caught: Share  # of the toxic ones
    wrongly_flagged: Share  # of the harmless ones


@dataclass(frozen=True)
class Budget:
    max_false_positives: float
    promised: bool  # if not, the harmless rows are too few
    harmless_needed: int
    remove: Point  # counts each language at its own threshold
    stricter: dict[str, float]  # the languages that need a higher threshold than `remove` has
    review: Point | None  # counts those that are removed too
    spent: Point  # the threshold that uses the whole budget on these rows, and promises nothing
    languages: dict[str, Point]
    curve: list[Point]


def fit_budget(scores: Scores, toxic: Rows, languages: Sequence[str], budget: float, best_match: float) -> Budget:
    """The top of the interval of false positives is within the budget, so it is likely to hold on new texts.

    `best_match` is the threshold that agrees best with the labels. Texts from there up are worth a person's look.
    """
    spoken = np.array(languages)
    codes, counts = np.unique(spoken, return_counts=True)
    rows_of = {str(code): spoken == code for code in codes[np.argsort(-counts, kind="stable")]}

    def promising(rows: Rows) -> float | None:
        return _threshold(scores[rows], toxic[rows], max(0, _affordable(int(np.sum(rows & ~toxic)), budget)))

    if not (usual := promising(np.ones_like(toxic))):
        raise InputError(
            f"{np.sum(scores[~toxic] >= 1):,} harmless texts score 1, so no threshold keeps the budget:"
            " check their labels and your --terms, or raise --max-false-positives"
        )
    # The budget must not be kept for all at the cost of one language's writers.
    wrong = {code: _share(scores[rows & ~toxic] >= usual) for code, rows in rows_of.items()}
    over = [code for code, share in wrong.items() if share.of >= FEW and share.low > budget]
    own = {code: threshold for code in over if (threshold := promising(rows_of[code]))}
    rest = ~np.isin(spoken, list(own))
    if own and _affordable(int(np.sum(rest & ~toxic)), budget) >= 0:
        usual = min(usual, promising(rest) or usual)
    flagged = scores >= np.array([own.get(code, usual) for code in languages])
    harmless = int(np.sum(~toxic))
    allowed = sorted({math.floor(share * harmless + 1e-9) for share in (*_SHARES, budget)})
    points = [_point(at, scores >= at, toxic) for most in allowed if (at := _threshold(scores, toxic, most))]
    spent = _threshold(scores, toxic, math.floor(budget * harmless + 1e-9)) or usual
    worth_review = best_match < usual
    return Budget(
        max_false_positives=budget,
        promised=_affordable(harmless, budget) >= 0,
        harmless_needed=1 + bisect_right(range(1, 10**15), False, key=lambda count: wilson(0, count)[1] <= budget),
        remove=_point(usual, flagged, toxic),
        stricter=own,
        review=_point(best_match, scores >= best_match, toxic) if worth_review else None,
        spent=_point(spent, scores >= spent, toxic),
        languages={code: _point(own.get(code, usual), flagged[rows], toxic[rows]) for code, rows in rows_of.items()},
        curve=[next(alike) for _, alike in groupby(points, lambda point: (point.caught, point.wrongly_flagged))],
    )


def _affordable(harmless: int, budget: float) -> int:
    """How many of them may be flagged, or -1 if even none would not show that the budget is kept."""
    return bisect_right(range(harmless), budget, key=lambda count: wilson(count / harmless, harmless)[1]) - 1


def _threshold(scores: Scores, toxic: Rows, most: int) -> float | None:
    """A round number that `most` harmless texts reach at most, midway between the next and what it should catch."""
    harmless = np.sort(scores[~toxic])[::-1]
    below = float(harmless[most]) if most < len(harmless) else 0.0
    caught = np.sort(scores[toxic & (scores > below)])
    above = float(caught[int(len(caught) * _ROUNDING_COST)]) if len(caught) else 1.0
    rounded = (round((below + above) / 2, digits) for digits in range(2, _MOST_DIGITS))
    return next((threshold for threshold in (*rounded, above) if below < threshold <= above), None)


def _point(threshold: float, flagged: Rows, toxic: Rows) -> Point:
    return Point(threshold, _share(flagged[toxic]), _share(flagged[~toxic]))


def _share(flagged: Rows) -> Share:
    count, total = int(flagged.sum()), len(flagged)
    return Share(count, total, *(wilson(count / total, total) if total else (0.0, 1.0)))
