"""Fits the decision that weighs what may fill the holes of Han text."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

from uncloak.restoration.han.features import Features
from uncloak.restoration.han.guesses import noise
from uncloak.restoration.han.restorer import plain_text
from uncloak.training.decision import han_texts as plans
from uncloak.training.decision.fit import Budgets, Example, fit
from uncloak.training.decision.han import Batch, Sample, samples, unseen_restorer

_SURE, _SCORED = 0.6, 0.01
_BATCHES = [
    Batch("as written", 1000),
    Batch("letters as written", 1200, holding="letters"),
    Batch("evasive", 5500, plans.evasive, "terms"),
    Batch("sloppy", 2500, plans.sloppy),
    Batch("many homophones", 900, plans.homophones),
    Batch("many emoji", 600, plans.emoji),
    Batch("a list", 300, list_size=40),
]


def refit(data: Path) -> None:
    examples = map(_example, samples(data, _BATCHES))
    found = fit(Features._fields, examples, Budgets(0.0, 0.0), (48, 24), 12, members=2)
    replace(found, shown=_SURE, scored=_SCORED).write("filling")


def _example(sample: Sample) -> Example:
    """A candidate is right if it lies on a disguise, and all that it brings in was meant there."""
    whole, bounds = sample.text, accumulate((len(token.written) for token in sample.tokens), initial=0)
    dropped = set(noise(plain_text(whole)))
    parts = ["".join(whole[at] for at in range(*span) if at not in dropped) for span in pairwise(bounds)]
    text, starts = "".join(parts), [0, *accumulate(map(len, parts))]
    rows, right = [], []
    for candidate, features in unseen_restorer(sample.terms).candidates(text, bold=True):
        start, end = candidate.span
        under = sample.tokens[bisect_right(starts, start) - 1 : bisect_left(starts, end)]
        planted = any(token.written != token.plain for token in under)
        own = features.conventional or (sample.heated and features.abusive)  # the writer's disguise, as likely as not
        if planted or features.runner_up or not own:
            rows.append(features)
            right.append(planted and candidate.word in "".join(token.plain for token in under))
    return Example(rows, right, all(token.written == token.plain for token in sample.tokens))
