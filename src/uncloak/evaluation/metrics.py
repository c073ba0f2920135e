"""The measures that audits and benchmarks share."""

from collections import Counter
from collections.abc import Iterable

_Z = 1.96


def wilson(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share of `count` independent trials."""
    spread = _Z**2 / count
    middle, reach = share + spread / 2, (spread * share * (1 - share) + spread**2 / 4) ** 0.5
    return max(0.0, (middle - reach) / (1 + spread)), min(1.0, (middle + reach) / (1 + spread))


def macro_f1(pairs: Iterable[tuple[bool, bool]]) -> float | None:
    """Of labels with decisions. None unless there are labels of both kinds."""
    counts = Counter(pairs)
    if len({label for label, _ in counts}) < 2:
        return None
    wrong = counts[True, False] + counts[False, True]
    return sum(2 * counts[each, each] / (2 * counts[each, each] + wrong) for each in (False, True)) / 2
