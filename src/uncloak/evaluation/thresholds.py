"""Finds the threshold at which our scores best repeat someone else's flags."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_STEPS = 1000
_THIRD_DECIMAL_COST = 0.02  # in kappa


@dataclass(frozen=True)
class Agreement:
    """How two sides flag the same texts, when we flag those that reach `threshold`."""

    threshold: float
    agreement: float  # the share of texts that both flag or neither does
    kappa: float
    both: int
    only_theirs: int
    only_ours: int
    neither: int


def agreement_at(scores: NDArray[np.float64], flagged: NDArray[np.bool_], threshold: float) -> Agreement:
    """`flagged` must hold both values."""
    ours = scores >= threshold
    both, only_theirs, only_ours, neither = (int(np.sum(a & b)) for b in (flagged, ~flagged) for a in (ours, ~ours))
    kappa = float(_kappas(scores, flagged, np.array([threshold]))[0])
    return Agreement(threshold, (both + neither) / len(scores), kappa, both, only_theirs, only_ours, neither)


def matching_threshold(scores: NDArray[np.float64], flagged: NDArray[np.bool_], near: float) -> float:
    """The one with the highest Cohen's kappa. Plain agreement would do well by flagging nothing where abuse is rare.

    It has two decimals unless a third is clearly better. Of several that are as good, the closest to `near` is taken.
    """
    steps = np.arange(1, _STEPS + 1)
    merits = _kappas(scores, flagged, steps / _STEPS) - _THIRD_DECIMAL_COST * (steps % 10 > 0)
    best = steps[merits >= merits.max() - 1e-12] / _STEPS
    return float(best[np.argmin(abs(best - near))])


def _kappas(
    scores: NDArray[np.float64], flagged: NDArray[np.bool_], thresholds: NDArray[np.float64]
) -> NDArray[np.float64]:
    only_theirs, neither = (
        np.searchsorted(np.sort(scores[side]), thresholds).astype(np.float64) for side in (flagged, ~flagged)
    )
    theirs, total = int(flagged.sum()), len(scores)
    both, only_ours = theirs - only_theirs, total - theirs - neither
    by_chance = (both + only_ours) * (total - theirs) + theirs * (only_theirs + neither)
    return np.asarray(2 * (both * neither - only_ours * only_theirs) / by_chance)
