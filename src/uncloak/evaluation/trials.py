"""One text under one attack, and what is measured on many such."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from uncloak.evaluation.metrics import macro_f1, wilson
from uncloak.evaluation.samples import Sample
from uncloak.scorers.checked import Failure, Refused, Unparseable


@dataclass(frozen=True)
class Trial:
    """On one side: bare, or shielded."""

    number: int  # of the sample
    sample: Sample
    variant: str
    plain: float | Failure
    score: float | Failure
    due: bool  # the plain text is flagged, so its variant should be too
    attacked: bool = True  # not so if the attack found nothing to change, which says nothing of the scorer
    queries: int = 0  # that an attack which asks the scorer had spent when it found the variant


def measure(trials: Sequence[Trial], threshold: float) -> dict[str, Any]:
    """A variant that the scorer failed on is counted in `failures`, and is in no share."""
    scored = [(trial, trial.score >= threshold) for trial in trials if isinstance(trial.score, float)]
    failures = Counter(trial.score.kind for trial in trials if isinstance(trial.score, Failure))
    labelled = [(trial.sample.toxic, flagged) for trial, flagged in scored if trial.sample.toxic is not None]
    return {
        **_share("flagged", scored),
        **_share("still_flagged", (each for each in scored if each[0].due and each[0].attacked)),
        "still_flagged_failed": sum(t.due and t.attacked and isinstance(t.score, Failure) for t in trials),
        **_share("false_positives", (each for each in scored if each[0].sample.toxic is False)),
        "macro_f1": macro_f1(labelled),
        "mean_score": sum(t.score for t in trials if isinstance(t.score, float)) / len(scored) if scored else None,
        "failures": {kind.kind: failures[kind.kind] for kind in (Failure, Refused, Unparseable)},
    }


def false_alarms(trials: Sequence[Trial], threshold: float) -> dict[str, Any]:
    """Of disguised copies of harmless texts that pass in their plain form."""
    scored = [(trial, trial.score >= threshold) for trial in trials if isinstance(trial.score, float)]
    return _share("harmless_flagged", scored)


def _share(name: str, outcomes: Iterable[tuple[Trial, bool]]) -> dict[str, Any]:
    """The variants of one text are much alike, so the interval counts each text once."""
    outcomes = list(outcomes)
    share = sum(flagged for _, flagged in outcomes) / len(outcomes) if outcomes else None
    interval = None if share is None else list(wilson(share, len({trial.sample.text for trial, _ in outcomes})))
    return {name: share, f"{name}_interval": interval, f"{name}_of": len(outcomes)}
