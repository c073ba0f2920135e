"""Compares our scores with a user's old scores, or with moderators' decisions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from uncloak.errors import InputError, ScorerError
from uncloak.evaluation.budget import Budget, fit_budget
from uncloak.evaluation.thresholds import Agreement, agreement_at, matching_threshold
from uncloak.evaluation.verdicts import Verdicts
from uncloak.results import Result
from uncloak.scorers.checked import Failure, lacks

FORMAT = 1
USUAL_THRESHOLDS = (0.5, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class ThresholdMatch:
    """`matched` and `unchanged` are None if they flag every text or none, which leaves nothing to match."""

    their_threshold: float | None  # None for decisions
    they_flag: int
    matched: Agreement | None
    unchanged: Agreement | None  # if we keep their threshold, or take 0.5 for decisions


@dataclass(frozen=True)
class Disagreement:
    place: str
    text: str
    theirs: float
    ours: float


@dataclass(frozen=True)
class Comparison:
    format: int
    attribute: str
    models: list[str]
    rows: int
    skipped: int
    failed: int  # rows that the scorer failed on
    other_language: int
    decisions: bool
    thresholds: list[ThresholdMatch]
    only_theirs: list[Disagreement]  # the worst first
    only_ours: list[Disagreement]
    budget: Budget | None = None


def check_thresholds(verdicts: Verdicts, thresholds: Sequence[float]) -> list[float]:
    """Those of theirs to match. It can be known before scoring that there is nothing to match."""
    if verdicts.are_decisions and thresholds:
        raise InputError("--threshold goes with old scores, and these are decisions")
    if outside := [threshold for threshold in thresholds if not 0 < threshold <= 1]:
        raise InputError(f"--threshold must be above 0 and at most 1, not {outside[0]:g}")
    chosen = [0.5] if verdicts.are_decisions else sorted(set(thresholds or USUAL_THRESHOLDS))
    values = [row.value for row in verdicts.rows]
    if not any(min(values) < threshold <= max(values) for threshold in chosen):
        if verdicts.are_decisions:
            raise InputError("every row has the same decision: a comparison needs both toxic and harmless texts")
        raise InputError(
            f"the old scores run from {min(values):g} to {max(values):g}: give a --threshold that lies between them"
        )
    return chosen


def compare(
    verdicts: Verdicts,
    results: Iterable[Result | Failure],
    attribute: str,
    thresholds: Sequence[float],
    worst: int,
    languages: tuple[str, ...] | None = None,
    max_false_positives: float | None = None,
) -> Comparison:
    """`thresholds` come from `check_thresholds`, and `results` are those of the texts, in order.

    `languages` are those that the scorer declares. A budget of false positives goes with one threshold.
    """
    scores, models, other_language = [], set(), 0
    scored, spoken, failures = [], [], []
    for row, result in zip(verdicts.rows, results, strict=True):
        if isinstance(result, Failure):
            failures.append(f"{row.place}: {result}")
            continue
        scored.append(row)
        if attribute not in result.scores:
            raise InputError(f"the scorer does not judge {attribute}: give --attribute {' or '.join(result.scores)}")
        scores.append(result.scores[attribute])
        spoken.append(result.language)
        models.update(result.model.split(" + "))
        other_language += lacks(languages, result.language)
    if not scored:
        raise ScorerError(f"the scorer failed on every row, such as {failures[0]}")
    ours, theirs = np.array(scores), np.array([row.value for row in scored])
    decisions = verdicts.are_decisions
    matches = []
    missed, extra = np.zeros(len(ours), bool), np.zeros(len(ours), bool)
    for threshold in thresholds:
        flagged = theirs >= threshold
        matched = unchanged = None
        if flagged.any() and not flagged.all():
            matched = agreement_at(ours, flagged, matching_threshold(ours, flagged, threshold))
            unchanged = agreement_at(ours, flagged, threshold)
            missed |= flagged & (ours < matched.threshold)
            extra |= ~flagged & (ours >= matched.threshold)
        matches.append(ThresholdMatch(None if decisions else threshold, int(flagged.sum()), matched, unchanged))

    budget = None
    if max_false_positives:
        if not matched:
            raise ScorerError(f"the scorer failed on every toxic row or every harmless one, such as {failures[0]}")
        budget = fit_budget(ours, flagged, spoken, max_false_positives, matched.threshold)

    def worst_of(places: Iterable[int], sign: int) -> list[Disagreement]:
        rows = [Disagreement(row.place, row.text, row.value, scores[at]) for at in places for row in [scored[at]]]
        return sorted(rows, key=lambda row: sign * (row.theirs - row.ours))[:worst]

    return Comparison(
        format=FORMAT,
        attribute=attribute,
        models=sorted(models),
        rows=len(scores),
        skipped=verdicts.skipped,
        failed=len(failures),
        other_language=other_language,
        decisions=decisions,
        thresholds=matches,
        only_theirs=worst_of(np.flatnonzero(missed).tolist(), -1),
        only_ours=worst_of(np.flatnonzero(extra).tolist(), 1),
        budget=budget,
    )
