"""Fits the curve from a logit to a score.

Perspective calibrated on a set that was half toxic, so that 0.8 meant that about 80% of readers would agree. So do
we, with a smooth curve in place of its isotonic steps.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from uncloak.scorers.model import calibrate

IDENTITY_CURVE = (1.0, 1.0, 0.0)
_SLOPES = (0.8, 4.0)  # with few positives, a flatter fit would put the top of the scale out of reach


def half_and_half(toxic: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Row weights under which the toxic rows are half of the set. They sum to the number of rows."""
    share = float(toxic.mean())
    return np.where(toxic, 0.5 / share, 0.5 / (1 - share))


def fit_curve(logits: NDArray[np.float32], targets: NDArray[np.float64], weights: NDArray[np.float64]) -> list[float]:
    """A mild pull toward no change keeps a small or cleanly separated set from giving a cliff."""

    def loss(curve: NDArray[np.float64]) -> float:
        scores = calibrate(logits, curve).clip(1e-9, 1 - 1e-9)
        fit = special.xlogy(targets, scores) + special.xlog1py(1 - targets, -scores)
        return float(2.0 * np.square(curve - IDENTITY_CURVE).sum() - weights @ fit)

    best = optimize.minimize(loss, np.array(IDENTITY_CURVE), bounds=[_SLOPES, _SLOPES, (None, None)])
    return [round(float(value), 4) for value in best.x]
