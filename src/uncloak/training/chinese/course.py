"""How the Chinese model is rebuilt."""

import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console

from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.card import TOKENIZER
from uncloak.scorers.chinese_tokens import ChineseTokens
from uncloak.scorers.model import Model
from uncloak.training.calibration import fit_curve, half_and_half
from uncloak.training.chinese.base import chinese_encoder
from uncloak.training.chinese.mixture import chinese_lessons
from uncloak.training.chinese.rows import Row, public_rows, written_rows
from uncloak.training.course import Course
from uncloak.training.pruning import narrow_encoder

_SAMPLES = 600


def chinese_course(recipe: Mapping[str, Any], data: Path, base: Path, work: Path, console: Console) -> Course:
    tokenizer = work / f"base-{TOKENIZER}"
    encoder = chinese_encoder(base, recipe.get("layers"), recipe["window"] + 2, tokenizer)
    tokens, public = ChineseTokens(tokenizer, recipe["window"]), public_rows(data, recipe["source"])
    if "inner" in recipe:
        narrow_encoder(encoder, recipe["inner"], _samples(public, tokens))
    return Course(
        encoder,
        tokenizer,
        lambda stage: chinese_lessons(stage, public, tokens),
        lambda model: chinese_curves(model, public, recipe["calibration"]),
    )


def _samples(public: Mapping[str, list[Row]], tokens: ChineseTokens) -> list[torch.Tensor]:
    """Texts from all the sources, one to a batch."""
    texts = [row.text for rows in public.values() for row in rows] + [row.text for row in written_rows()] * 3
    chosen = random.Random(0).sample(texts, min(len(texts), _SAMPLES))
    return [torch.tensor([tokens.frame(tokens.encode(text)[: tokens.window])]) for text in chosen]


def chinese_curves(
    model: Model, public: Mapping[str, list[Row]], sources: Mapping[str, list[str]]
) -> dict[str, list[float]]:
    """Each attribute is fitted on the held-out rows of the sources that the recipe names for it."""
    rows = {**public, "written": list(written_rows())}
    used = sorted({name for names in sources.values() for name in names})
    held = [(name, row) for name in used for row in rows[name] if row.held_out]
    logits = model.logits([row.text for _, row in held])
    toxic = np.array([row.labels["TOXICITY"] >= 0.5 for _, row in held])
    curves = {}
    for column, attribute in enumerate(ATTRIBUTES):
        known = [at for at, (name, row) in enumerate(held) if name in sources[attribute] and attribute in row.labels]
        targets = np.array([held[at][1].labels[attribute] for at in known])
        curves[attribute] = fit_curve(logits[known, column], targets, half_and_half(toxic[known]))
    return curves
