"""Makes a stage's lessons for the Chinese model, and cloaks a share of them afresh."""

import math
import random
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from uncloak.attacks.chinese import CLOAKS, cloak
from uncloak.scorers.tokens import Tokens
from uncloak.training.chinese.rows import Row, holds_term, lexicon_rows, written_rows
from uncloak.training.loop import Lesson
from uncloak.training.mixture import padded
from uncloak.training.sources import TARGETS

OUTPUTS = TARGETS[: TARGETS.index("RATING") + 1]
_ONE_FILE = "written/"
# What restoring leaves behind most often. The tokenizer drops noise, spaces and width by itself.
_KINDS = {"homophone": 6, "emoji": 2, "initials": 2, "pinyin": 1.5, "lookalike": 1, "swapped": 1, "split": 0.5}


def chinese_lessons(stage: Mapping[str, Any], public: Mapping[str, list[Row]], tokens: Tokens) -> list[Lesson]:
    seed = stage["seed"]
    rng = random.Random(seed)
    sources = {**public, "written": list(written_rows(seed)), "lexicon": list(lexicon_rows(seed))}
    lessons = []
    for name, (start, end) in stage["rows"].items():
        rows = list(written_rows(seed, name[len(_ONE_FILE) :])) if name.startswith(_ONE_FILE) else sources[name]
        for row in _stretch(rows, start, end):
            if row.labels["TOXICITY"] > 0.02 or not holds_term(row.text):
                share = stage.get("cloaked", 0) + stage.get("cloaked_if_toxic", 0) * row.labels["TOXICITY"]
                text = _cloaked(row.text, stage, rng) if rng.random() < share else row.text
                ids = tokens.unrepeated(tokens.encode(text))[: tokens.window]
                lessons.append(Lesson(ids, tuple(row.labels.get(target, math.nan) for target in OUTPUTS)))
    lessons += padded(lessons, stage.get("padded", 0), tokens, rng)
    return [Lesson(tokens.frame(lesson.ids), lesson.targets) for lesson in lessons]


def _stretch(rows: Sequence[Row], start: float, end: float) -> Iterator[Row]:
    """Every row has a fixed place from 0 to 1, so that one stage can go on where another stopped. Past 1 it wraps."""
    for row in rows:
        place = zlib.crc32(row.text.encode(), 1) / 2**32
        if not row.held_out:
            yield from [row] * (math.ceil(end - place) - math.ceil(start - place))


def _shuffled(text: str, rng: random.Random) -> str:
    """Characters move a place or two, across the ends of words. Readers hardly notice, and restoring cannot undo it."""
    reach = rng.uniform(1.5, 3.5)
    return "".join(text[at] for at in sorted(range(len(text)), key=lambda at: at + reach * rng.random() ** 2))


def _cloaked(text: str, stage: Mapping[str, Any], rng: random.Random) -> str:
    weights = _KINDS | stage.get("cloaks", {})
    kinds = rng.choices(list(weights), list(weights.values())) if rng.random() < 0.85 else list(CLOAKS)
    seed = rng.getrandbits(32)
    if kinds == ["swapped"] and stage.get("shuffled"):
        return _shuffled(text, rng)
    if rng.random() < 0.5:
        text = cloak(text, kinds, seed, 0.8, keywords_only=True)
    return cloak(text, kinds, seed + 1, rng.uniform(0.03, stage.get("highest_cloak_rate", 0.25)))
