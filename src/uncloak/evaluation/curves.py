"""The share of texts that stay flagged, as an attacker spends its queries."""

from collections import Counter
from collections.abc import Sequence

from uncloak.evaluation.trials import Trial

Curve = list[tuple[int, float]]  # from each number of queries on, that share


def curve(trials: Sequence[Trial], threshold: float) -> Curve:
    """Of the trials that `still_flagged` counts, so it ends at that share. It is empty if there are none."""
    counted = [(t.queries, t.score) for t in trials if t.due and t.attacked and isinstance(t.score, float)]
    passed = Counter(queries for queries, score in counted if score < threshold)
    points, left = [(0, 1.0)] if counted else [], len(counted)
    for queries in sorted(passed):
        left -= passed[queries]
        points.append((queries, left / len(counted)))
    return points


def share_after(points: Curve, queries: int) -> float | None:
    return next((share for spent, share in reversed(points) if spent <= queries), None)


def milestones(budget: int) -> list[int]:
    """A few round numbers of queries, which end with the budget."""
    return [*[step for step in (10, 30, 100, 300, 1000, 3000) if step < budget][-3:], budget]


def ticks(budget: int) -> range:
    """For an axis: at most six round numbers."""
    steps = (first * 10**power for power in range(10) for first in (1, 2, 5))
    return range(0, budget + 1, next(step for step in steps if budget < 6 * step))
