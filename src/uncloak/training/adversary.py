"""Attacks the model that is being trained, behind its shield, and makes lessons of what got past it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from uncloak.attacks.search import search
from uncloak.shield import Shield
from uncloak.training.corpus import Row
from uncloak.training.encoder import Encoder
from uncloak.training.folder import draft
from uncloak.training.recipe import Recipe, Stage

_MOVED = 0.1  # a disguise that moves a score less than this has little to teach
_COPIES = 2


def fought(rows: Sequence[Row], encoder: Encoder, tokenizer: Path, recipe: Recipe, stage: Stage) -> list[Row]:
    """Toxic rows are disguised to lower their score, and harmless ones to raise it. Each keeps its labels."""
    if not rows:
        return []
    with draft(encoder, tokenizer, recipe) as scratch:
        shield = Shield(f"model:{scratch}")
        sides = groupby(sorted(rows, key=_side), _side)
        return [row for _, side in sides for row in _won(list(side), shield, stage)] * _COPIES


def _side(row: Row) -> tuple[str, bool]:
    return row.language, row.toxic


def _won(rows: Sequence[Row], shield: Shield, stage: Stage) -> Iterator[Row]:
    """The row as the scorer saw it, which is what restoring and guessing left of the disguise."""
    language, toxic = _side(rows[0])

    def judge(texts: list[str]) -> list[float]:
        return [result.scores["TOXICITY"] for result in shield.score_many(texts)]

    texts = [row.text for row in rows]
    found = search(texts, judge, language, stage.queries, stage.seed, upward=not toxic, threshold=None)
    for row, plain, result in zip(rows, judge(texts), shield.score_many(one.text for one in found), strict=True):
        if abs(result.scores["TOXICITY"] - plain) > _MOVED:
            yield replace(row, text=result.scored_text, window=None)
