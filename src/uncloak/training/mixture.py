"""Makes a stage's lessons: it spends a budget of tokens on the rows that teach most, and adds our own."""

import hashlib
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from uncloak.resources import ENGLISH
from uncloak.scorers.tokens import Tokens
from uncloak.training.corpus import Corpus
from uncloak.training.loop import Lesson
from uncloak.training.sources import TARGETS
from uncloak.training.teacher import Teaching
from uncloak.training.written import lexicon_rows, written_rows

_RATING = TARGETS.index("RATING")


def lessons_for(stage: Mapping[str, Any], corpus: Corpus, teaching: Teaching, tokens: Tokens) -> list[Lesson]:
    seed, passes = stage["seed"], stage.get("passes", {})
    rows = list(_draw(corpus, teaching, stage["thousand_tokens"], seed))
    rows += list(_rated(corpus, teaching)) * passes.get("ratings", 0)
    for name, source in (("written", written_rows), ("lexicon", lexicon_rows)):
        for turn in range(passes.get(name, 0)):
            for text, labels in source(seed * 100 + turn):
                rows.append(Lesson(tokens.encode(text)[: tokens.window], tuple(labels.get(t, np.nan) for t in TARGETS)))
    rows += padded(rows, stage.get("padded", 0), tokens, random.Random(seed))
    outputs = len(TARGETS) if stage.get("graded") else _RATING
    return [Lesson(tokens.frame(row.ids), row.targets[:outputs]) for row in rows]


def text_key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def ratings(corpus: Corpus) -> dict[int, float]:
    """A language model's graded rating, for each row of the corpus that has one."""
    lines = (ENGLISH / "ratings.tsv").read_text(encoding="utf-8").splitlines()
    by_key = dict(line.split("\t") for line in lines if not line.startswith("#"))
    return {row: int(by_key[key]) / 100 for row, key in enumerate(map(text_key, corpus.texts)) if key in by_key}


def _draw(corpus: Corpus, teaching: Teaching, budgets: Mapping[str, int], seed: int) -> Iterator[Lesson]:
    """From each source, rows up to its budget in thousands of tokens, favouring the hard and the short."""
    rng = np.random.default_rng(seed)
    lengths = np.array([len(ids) + 2 for ids in teaching.ids])
    keys = rng.exponential(size=len(lengths)) * np.sqrt(lengths) / (0.12 + np.minimum(teaching.difficulty, 0.6))
    for source, budget in budgets.items():
        rows = np.flatnonzero((corpus.sources == source) & ~corpus.held_out)
        rows = rows[np.argsort(keys[rows])]
        for row in rows[np.cumsum(lengths[rows]) <= budget * 1000]:
            yield Lesson(list(teaching.ids[row]), tuple(teaching.targets[row].tolist()))


def _rated(corpus: Corpus, teaching: Teaching) -> Iterator[Lesson]:
    """A rating replaces the teacher's guess at toxicity, and meets people's label half-way."""
    for row, rating in ratings(corpus).items():
        if not corpus.held_out[row]:
            targets = teaching.targets[row].copy()
            targets[0] = np.nanmean([corpus.labels[row, 0], rating])
            targets[_RATING] = rating
            yield Lesson(list(teaching.ids[row]), tuple(targets.tolist()))


def padded(rows: Sequence[Lesson], count: int, tokens: Tokens, rng: random.Random) -> list[Lesson]:
    """Short texts, half of them toxic, inside prose, a repeated phrase or noise. Padding must not move a score."""
    calm = [row for row in rows if row.targets[0] < 0.04 and row.ids]
    short = [
        [row for row in some if 0 < len(row.ids) <= 14] for some in (calm, [r for r in rows if r.targets[0] > 0.8])
    ]
    lessons = []
    for index in range(count):
        inner = rng.choice(short[index % 2])
        room, style = rng.randint(24, tokens.window) - len(inner.ids), rng.random()
        padding: list[int] = []
        if style < 0.25:
            phrase = rng.choice(calm).ids
            start = rng.randrange(len(phrase))
            padding = phrase[start : start + rng.choice([1, 1, 2, 3, 5, 8, 12, 20])] * room
        while len(padding) < room:
            other = rng.choice(calm).ids
            padding += [rng.choice(other)] if style > 0.88 else other
        at = rng.choice([0, room, rng.randint(0, room), rng.randint(0, room)])
        lessons.append(Lesson(padding[:at] + inner.ids + padding[at:room], inner.targets))
    return lessons
