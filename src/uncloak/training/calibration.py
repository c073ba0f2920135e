"""Fits the curve from a logit to a score.

Perspective calibrated on a set that was half toxic, so that 0.8 meant that about 80% of readers would agree. So do
we, with a smooth curve in place of its isotonic steps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from uncloak.errors import InputError
from uncloak.scorers.card import Card, Curves
from uncloak.scorers.model import Model, calibrate
from uncloak.training.corpus import Row

IDENTITY_CURVE = (1.0, 1.0, 0.0)
_SLOPES = (0.8, 4.0)  # with few positives, a flatter fit would put the top of the scale out of reach
_OWN_PULL = 10.0  # a language has few rows, so its curve stays near that of all the languages


def calibrated(model: Model, held_out: Mapping[str, Sequence[Row]]) -> Card:
    """The model's card, with a curve fitted on each attribute's rows, and one for each language if it has several."""
    texts = sorted({(row.text, row.language) for rows in held_out.values() for row in rows})
    answers = dict(zip(texts, model.logits([text for text, _ in texts], [code for _, code in texts]), strict=True))
    default: Curves = {}
    by_language: dict[str, Curves] = {}
    for column, attribute in enumerate(model.card.calibration):
        rows = [row for row in held_out[attribute] if attribute in row.labels]
        if len({row.toxic for row in rows}) < 2:
            raise InputError(f"the sources that calibrate {attribute} need toxic and harmless rows that label it")
        logits = np.array([answers[row.text, row.language][column] for row in rows])
        targets, toxic = np.array([row.labels[attribute] for row in rows]), np.array([row.toxic for row in rows])
        default[attribute] = fit_curve(logits, targets, half_and_half(toxic))
        for language in model.card.languages if len(model.card.languages) > 1 else ():
            own = np.array([row.language == language for row in rows])
            if 0 < toxic[own].sum() < own.sum():
                curve = fit_curve(logits[own], targets[own], half_and_half(toxic[own]), default[attribute], _OWN_PULL)
                by_language.setdefault(language, {})[attribute] = curve
    return replace(model.card, calibration=default, calibration_by_language=by_language)


def half_and_half(toxic: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Row weights under which the toxic rows are half of the set. They sum to the number of rows."""
    share = float(toxic.mean())
    return np.where(toxic, 0.5 / share, 0.5 / (1 - share))


def fit_curve(
    logits: NDArray[np.float32],
    targets: NDArray[np.float64],
    weights: NDArray[np.float64],
    prior: Sequence[float] = IDENTITY_CURVE,
    pull: float = 2.0,
) -> list[float]:
    """A mild pull toward `prior` keeps a small or cleanly separated set from giving a cliff."""

    def loss(curve: NDArray[np.float64]) -> float:
        scores = calibrate(logits, curve).clip(1e-9, 1 - 1e-9)
        fit = special.xlogy(targets, scores) + special.xlog1py(1 - targets, -scores)
        return float(pull * np.square(curve - prior).sum() - weights @ fit)

    best = optimize.minimize(loss, np.array(prior), bounds=[_SLOPES, _SLOPES, (None, None)])
    return [round(float(value), 4) for value in best.x]
