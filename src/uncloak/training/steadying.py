"""Teaches a model to give a disguised text the scores that it gave the plain one.

That needs no label, so the texts may be remixed freely, and the few labelled rows are not learned by heart.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray
from scipy import special

from uncloak.attacks.pieces import Cutter
from uncloak.languages import pack
from uncloak.scorers.model import Model
from uncloak.training.cloaking import cloaked
from uncloak.training.corpus import Row
from uncloak.training.loop import Lesson
from uncloak.training.recipe import Stage

_CLAUSE = re.compile(r"[^，。！？；,.!?;\n]+[，。！？；,.!?;\n]*")
_OTHER_TERMS, _TRIES = 0.3, 3
_LEAST_CHANCE, _SURELY = 0.08, 0.3  # of a version's becoming a lesson; the error from which it always does


def steadied(rows: Sequence[Row], model: Model, stage: Stage) -> list[Lesson]:
    """The further a disguise moves the scores of `model`, the likelier it is to become a lesson."""
    rng, tokens, cutter = Random(stage.seed), model.tokens, Cutter()

    def encoded(text: str, language: str) -> list[int]:
        return tokens.unrepeated(tokens.encode(text, language))[: tokens.window]

    plain, disguised, labels = [], [], []
    for row in rows:
        text = excerpt = _excerpt(row.text, stage.longest or tokens.window, rng)
        if rng.random() < _OTHER_TERMS:
            text = "".join(_with_other_terms(text, row.language, cutter, rng))
        holds = text == (row.text if row.toxic else excerpt)  # a part of a toxic text may be harmless
        labels.append(row.labels.get("TOXICITY", math.nan) if holds else math.nan)
        plain.append(encoded(text, row.language))
        disguised += [encoded(cloaked(text, row.language, stage, rng), row.language) for _ in range(_TRIES)]
    targets = _chances(model, plain)
    shifts = np.nan_to_num(stage.labelled * (labels - targets[:, 0]))
    targets[:, 0] += shifts
    errors = np.abs(_chances(model, disguised) - targets.repeat(_TRIES, axis=0)).max(axis=1)
    kept = [at for at, shift in enumerate(shifts) if rng.random() < max(1 - stage.cloaked, abs(shift) / _SURELY)]
    hard = [at for at, error in enumerate(errors) if rng.random() < max(_LEAST_CHANCE, error / _SURELY)]
    chosen = [*((plain[at], at) for at in kept), *((disguised[at], at // _TRIES) for at in hard)]
    return [Lesson(tokens.frame(ids), tuple(targets[at].tolist())) for ids, at in chosen]


def _chances(model: Model, texts: Sequence[list[int]]) -> NDArray[np.float32]:
    return np.asarray(special.expit(model.window_logits([[ids] for ids in texts])))


def _excerpt(text: str, longest: int, rng: Random) -> str:
    """As many clauses in a row as fit, from a random one on."""
    if len(text) <= longest or not (clauses := _CLAUSE.findall(text)):
        return text[:longest]
    excerpt, *rest = clauses[rng.randrange(len(clauses)) :]
    for clause in rest:
        if len(excerpt + clause) > longest:
            break
        excerpt += clause
    return str(excerpt[:longest])


def _with_other_terms(text: str, language: str, cutter: Cutter, rng: Random) -> Iterator[str]:
    """Each term gives way to another of its category, so that rare ones are met in real sentences."""
    for piece in cutter(text, language):
        peers = _peers(language).get(piece.plain)
        yield rng.choice(peers) if peers else piece.plain


@cache
def _peers(language: str) -> dict[str, tuple[str, ...]]:
    return {term: tuple(terms) for terms in pack(language).terms.values() for term in terms}
