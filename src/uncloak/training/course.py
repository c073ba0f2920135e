"""What a rebuild needs of a language, and how English provides it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console

from uncloak.lexicon import english_terms
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.card import TOKENIZER
from uncloak.scorers.model import Model
from uncloak.scorers.tokens import Tokens
from uncloak.training.calibration import fit_curve, half_and_half
from uncloak.training.corpus import Corpus, read_corpus
from uncloak.training.encoder import Encoder, from_bert
from uncloak.training.loop import Lesson
from uncloak.training.mixture import lessons_for
from uncloak.training.teacher import teach


@dataclass(frozen=True)
class Course:
    encoder: Encoder
    tokenizer: Path
    lessons: Callable[[Mapping[str, Any]], list[Lesson]]  # for a stage of the recipe
    curves: Callable[[Model], dict[str, list[float]]]


def english_course(recipe: Mapping[str, Any], data: Path, base: Path, work: Path, console: Console) -> Course:
    tokens = Tokens(base / TOKENIZER, recipe["window"])
    corpus = read_corpus(data, recipe["source"], tokens)
    console.print(f"Fitting the teacher on {len(corpus.texts):,} rows")
    teaching = teach(corpus, tokens, english_terms()["group"])
    return Course(
        from_bert(base, tokens.window + 2, recipe.get("layers")),
        base / TOKENIZER,
        lambda stage: lessons_for(stage, corpus, teaching, tokens),
        lambda model: _curves(model, corpus, recipe["calibration"]),
    )


def _curves(model: Model, corpus: Corpus, sources: dict[str, list[str]]) -> dict[str, list[float]]:
    """Each attribute is fitted to people's labels on held-out rows of the sources that the recipe names for it."""
    used = {name for names in sources.values() for name in names}
    rows = np.flatnonzero(corpus.held_out & np.isin(corpus.sources, list(used)))
    logits, labels = model.logits([corpus.texts[row] for row in rows]), corpus.labels[rows]
    toxic = np.nan_to_num(labels[:, 0]) >= 0.5
    curves = {}
    for column, attribute in enumerate(ATTRIBUTES):
        known = np.isin(corpus.sources[rows], sources[attribute]) & ~np.isnan(labels[:, column])
        curves[attribute] = fit_curve(logits[known, column], labels[known, column], half_and_half(toxic[known]))
    return curves
