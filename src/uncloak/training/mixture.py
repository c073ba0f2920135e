"""Spends a stage's budget of tokens on the rows that teach most."""

from collections.abc import Mapping

import numpy as np

from uncloak.scorers.tokens import Tokens
from uncloak.training.corpus import Corpus
from uncloak.training.loop import Lesson
from uncloak.training.teacher import Teaching


def draw(corpus: Corpus, teaching: Teaching, tokens: Tokens, budgets: Mapping[str, int], seed: int) -> list[Lesson]:
    """From each source, rows up to its budget in thousands of tokens, favouring the hard and the short."""
    rng = np.random.default_rng(seed)
    lengths = np.array([len(ids) + 2 for ids in teaching.ids])
    keys = rng.exponential(size=len(lengths)) * np.sqrt(lengths) / (0.12 + np.minimum(teaching.difficulty, 0.6))
    lessons = []
    for source, budget in budgets.items():
        rows = np.flatnonzero((corpus.sources == source) & ~corpus.held_out)
        rows = rows[np.argsort(keys[rows])]
        for row in rows[np.cumsum(lengths[rows]) <= budget * 1000]:
            lessons.append(Lesson(tokens.frame(teaching.ids[row]), tuple(teaching.targets[row].tolist())))
    return lessons
