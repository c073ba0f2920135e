"""How surely a phrase goes with an outcome. Evidence is the negative logarithm of a p-value, or of a bound on one."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

FALSE_DISCOVERIES = 0.05
_LEAST_ODDS = 1.5  # a smaller effect is of no use, however many messages bear it out
_BORROWED = 30  # messages, with which a rare language's rate leans on the whole log's


@dataclass
class Count:
    """Messages that hold a phrase, those of them with the outcome, and how many would have it by chance."""

    messages: int = 0
    observed: int = 0
    expected: float = 0.0

    def add(self, messages: int, observed: int, expected: float) -> None:
        self.messages += messages
        self.observed += observed
        self.expected += expected

    @property
    def share(self) -> float:
        return self.observed / self.messages if self.messages else 0.0

    @property
    def evidence(self) -> float:
        """A binomial test against odds of at most one and a half times what chance gives."""
        if not self.observed:
            return 0.0
        chance, rest = self.expected / self.messages, self.messages - self.observed
        null = _LEAST_ODDS * chance / (1 + (_LEAST_ODDS - 1) * chance)
        if not 0 < null < self.share:
            return 0.0
        ways = math.lgamma(self.messages + 1) - math.lgamma(self.observed + 1) - math.lgamma(rest + 1)
        exactly = ways + self.observed * math.log(null) + rest * math.log1p(-null)
        # Each further term of the tail is at most this much of the one before, so a geometric series bounds it.
        ratio = rest * null / ((self.observed + 1) * (1 - null))
        return max(0.0, math.log1p(-ratio) - exactly)


class Rates:
    """The chance of the outcome in each language, or else a language's commonest words would look guilty."""

    def __init__(self, outcomes: Iterable[tuple[str, bool]]) -> None:
        self._all, self._with = Counter[str](), Counter[str]()
        for language, outcome in outcomes:
            self._all[language] += 1
            self._with[language] += outcome
        self.overall = self._with.total() / (self._all.total() or 1)

    def __call__(self, language: str) -> float:
        return (self._with[language] + _BORROWED * self.overall) / (self._all[language] + _BORROWED)


def cutoff(evidences: Iterable[float], tests: int) -> float:
    """The least evidence that holds the rate of false discoveries, by Benjamini and Hochberg's procedure."""
    ranked = enumerate(sorted(evidences, reverse=True), 1)
    bounds = ((evidence, math.log(max(tests, rank) / rank / FALSE_DISCOVERIES)) for rank, evidence in ranked)
    return min((bound for evidence, bound in bounds if evidence >= bound), default=math.inf)


def surprise(count: int, expected: float) -> float:
    """Evidence that a word is commoner here than its language's table has it, by a Poisson model."""
    return count * math.log(count / expected) - count + expected if count > expected else 0.0
