"""Two models' figures on the same held-out rows, with 95% intervals, and what those allow one to say."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

BETTER, WORSE, SAME, UNSURE = "better", "worse", "no different", "too few rows to tell"
AUC, PRECISION, RECALL, F1 = "AUC", "precision at 0.5", "recall at 0.5", "F1 at 0.5"
_DRAWS = 1000
_NEGLIGIBLE = 0.03
# Resampling cannot imagine a mistake that it has not seen, so ten flawless rows would prove perfection. These made-up
# rows, a label with a score before and after, each count for a quarter of a real one in the intervals.
_IMAGINED, _IMAGINED_WEIGHT = np.array(list(np.ndindex(2, 2, 2)), np.float64), 0.25

Floats = NDArray[np.float64]


def share_interval(count: int, total: int) -> list[float]:
    return [round(float(end), 4) for end in stats.binomtest(count, total).proportion_ci(method="wilson")]


def held_out_figures(labels: Sequence[bool], before: Sequence[float], after: Sequence[float]) -> dict[str, Any]:
    """A Bayesian bootstrap. Both models get the same draws, so their difference is known better than either."""
    toxic, old, new = np.vstack([np.column_stack([labels, before, after]), _IMAGINED]).T
    real = np.arange(len(toxic)) < len(labels)
    drawn = np.random.default_rng(0).gamma(np.where(real, 1.0, _IMAGINED_WEIGHT), size=(_DRAWS, len(toxic)))
    weights = np.vstack([real, drawn])  # the first row gives the figures themselves
    figures = {"before": _figures(toxic, old, weights), "after": _figures(toxic, new, weights)}
    figures["change"] = {name: figures["after"][name] - values for name, values in figures["before"].items()}
    points = {when: {name: round(float(one[0]), 4) for name, one in each.items()} for when, each in figures.items()}
    intervals = {when: {name: _interval(one) for name, one in each.items()} for when, each in figures.items()}
    return {**points, "intervals": intervals, "held_out": _verdict([intervals["change"][name] for name in (AUC, F1)])}


def _figures(toxic: Floats, scores: Floats, weights: Floats) -> dict[str, Floats]:
    """Each figure under each row of weights."""
    order = np.argsort(scores)
    distinct, starts = np.unique(scores[order], return_index=True)
    yes, no = (np.add.reduceat((weights * side)[:, order], starts, axis=1) for side in (toxic, 1 - toxic))
    hits, alarms = yes[:, distinct >= 0.5].sum(1), no[:, distinct >= 0.5].sum(1)
    return {
        AUC: (yes * (no.cumsum(1) - no / 2)).sum(1) / (yes.sum(1) * no.sum(1)),
        PRECISION: hits / np.maximum(hits + alarms, 1e-300),
        RECALL: hits / yes.sum(1),
        F1: 2 * hits / (hits + alarms + yes.sum(1)),
    }


def _interval(values: Floats) -> list[float]:
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return [round(float(min(low, values[0])), 4), round(float(max(high, values[0])), 4)]


def _verdict(changes: list[list[float]]) -> str:
    if any(high < 0 for _, high in changes):
        return WORSE
    if any(low > 0 for low, _ in changes):
        return BETTER
    return SAME if np.abs(changes).max() <= _NEGLIGIBLE else UNSURE
