"""Decides what becomes of each candidate edit: a small network over named features, and two thresholds.

`python -m uncloak.training.decision` fits them.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import tanh
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FORMAT = 1
FOLDER = Path(__file__).parent / "decisions"


@dataclass(frozen=True)
class Decision:
    """An edit is shown from a probability of `shown` up, only scored from `scored` up, and else dropped."""

    features: tuple[str, ...]
    layers: tuple[tuple[NDArray[np.float64], NDArray[np.float64]], ...]  # weights and biases
    shown: float
    scored: float

    def probabilities(self, rows: Sequence[Sequence[float]]) -> list[float]:
        values = np.array(rows, np.float64).reshape(-1, len(self.features))
        for weights, biases in self.layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        weights, biases = self.layers[-1]
        found: list[float] = (0.5 + 0.5 * np.tanh((values @ weights + biases)[:, 0] / 2)).tolist()
        return found

    def write(self, name: str) -> None:
        layers = [[part.round(6).tolist() for part in layer] for layer in self.layers]
        fields = {"format": FORMAT, "shown": self.shown, "scored": self.scored, "features": self.features}
        (FOLDER / f"{name}.json").write_text(json.dumps(fields | {"layers": layers}) + "\n", encoding="utf-8")


def squash(cost: float) -> float:
    """A cost as a feature: nearly unchanged when small, and finite even if no other reading exists."""
    return 15 * tanh(cost / 15)


@cache
def decision(name: str, features: tuple[str, ...]) -> Decision:
    """The decision of one engine. `features` are the fields of its rows, in order."""
    stored = json.loads((FOLDER / f"{name}.json").read_bytes())
    if (stored["format"], tuple(stored["features"])) != (FORMAT, features):
        raise RuntimeError(f"the {name} decision was fitted on other features: run python -m uncloak.training.decision")
    layers = tuple((np.array(weights), np.array(biases)) for weights, biases in stored["layers"])
    return Decision(features, layers, stored["shown"], stored["scored"])
