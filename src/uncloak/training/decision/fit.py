"""From labelled candidates to a `Decision`."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from uncloak.restoration.decision import Decision

_HELD_OUT_ONE_IN = 6


class Example(NamedTuple):
    """The candidates of one text: their features, and whether each is right."""

    rows: Sequence[Sequence[float]]
    right: Sequence[bool]
    clean: bool  # ordinary text with nothing planted, on which the thresholds are set


class Budgets(NamedTuple):
    """The shares of clean texts that may have an edit shown, and one scored."""

    shown: float
    scored: float


def fit(
    features: tuple[str, ...],
    examples: Iterable[Example],
    budgets: Budgets,
    hidden: Sequence[int],
    epochs: int,
    stakes: Sequence[str] = (),
    members: int = 1,
) -> Decision:
    """The network learns from five texts in six. The thresholds spend the budgets on the rest.

    Each feature in `stakes` that holds doubles the cost of missing a right edit. The mean of several `members` is
    steadier than one network on rare kinds of candidate.
    """
    texts = list(examples)
    taught = [text for number, text in enumerate(texts) if number % _HELD_OUT_ONE_IN]
    rows = np.array([row for text in taught for row in text.rows], np.float32)
    mean, spread = rows.mean(0), np.maximum(rows.std(0), 0.3)  # a rare flag is not blown up
    scaled, right = (rows - mean) / spread, [one for text in taught for one in text.right]
    doublings = rows[:, [features.index(name) for name in stakes]].sum(1) * right
    lessons = (scaled, right, 2**doublings) if stakes else (scaled, right)
    (first, bias), *rest = _merged([_trained(lessons, hidden, epochs, seed) for seed in range(members)])
    layers = [(first / spread[:, None], bias - (mean / spread) @ first), *rest]
    found = Decision(features, tuple((a.astype(float), b.astype(float)) for a, b in layers), 0.5, 0.5)
    highest = [max(found.probabilities(text.rows), default=0.0) for text in texts[::_HELD_OUT_ONE_IN] if text.clean]
    shown, scored = (round(float(np.quantile(highest, 1 - share)), 4) for share in budgets)
    return replace(found, shown=shown, scored=scored)


def _trained(lessons: tuple[Any, ...], hidden: Sequence[int], epochs: int, seed: int) -> MLPClassifier:
    network = MLPClassifier(hidden, alpha=0.01, batch_size=256, max_iter=epochs, tol=0, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.set_params(learning_rate_init=3e-3).fit(*lessons)
        network.set_params(learning_rate_init=3e-4, warm_start=True, max_iter=max(1, epochs // 3)).fit(*lessons)
    return network


def _merged(networks: Sequence[MLPClassifier]) -> list[tuple[NDArray[Any], NDArray[Any]]]:
    """The layers of one network that holds the others side by side, and gives the mean of their logits."""
    first, *inner, last = zip(*(network.coefs_ for network in networks), strict=True)
    *biases, last_biases = zip(*(network.intercepts_ for network in networks), strict=True)
    weights = [np.hstack(first), *(block_diag(*some) for some in inner), np.vstack(last) / len(networks)]
    return list(zip(weights, [*map(np.concatenate, biases), np.mean(last_biases, axis=0)], strict=True))
