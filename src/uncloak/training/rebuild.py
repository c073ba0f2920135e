"""Builds a model from a pretrained encoder and a folder of public data, as a recipe says."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console

from uncloak.errors import InputError
from uncloak.lexicon import english_terms
from uncloak.resources import read_toml
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.card import TOKENIZER, Card
from uncloak.scorers.model import Model
from uncloak.scorers.tokens import Tokens
from uncloak.training import folder
from uncloak.training.calibration import IDENTITY_CURVE, fit_curve, half_and_half
from uncloak.training.corpus import Corpus, read_corpus
from uncloak.training.encoder import Encoder, from_bert
from uncloak.training.loop import Schedule, fit
from uncloak.training.mixture import lessons_for
from uncloak.training.sources import READERS, TARGETS
from uncloak.training.teacher import teach

RECIPE_FORMAT = 1
_REQUIRED = {
    "recipe": ("format", "name", "base", "window", "calibration", "stage", "source"),
    "calibration": ATTRIBUTES,
    "stage": ("rate", "final_rate", "seed", "thousand_tokens"),
    "source": ("name", "file", "sha256", "labels"),
}


def rebuild(path: Path, data: Path, target: Path, resume: bool, console: Console) -> None:
    recipe = _read_recipe(path)
    if missing := [source["file"] for source in recipe["source"] if not (data / source["file"]).is_file()]:
        raise InputError(f"{data} has no {missing[0]}: {path} lists the files that it needs")
    work = folder.begin(target, resume)
    base = _pretrained(recipe["base"], path.parent)
    tokens = Tokens(base / TOKENIZER, recipe["window"])
    console.print("Reading the data")
    corpus = read_corpus(data, recipe["source"], tokens)
    console.print(f"Fitting the teacher on {len(corpus.texts):,} rows")
    teaching = teach(corpus, tokens, english_terms()["group"])
    torch.manual_seed(0)
    encoder = from_bert(base, tokens.window + 2)
    ends = []
    for number, stage in enumerate(recipe["stage"], 1):
        lessons = lessons_for(stage, corpus, teaching, tokens)
        console.print(f"Stage {number} of {len(recipe['stage'])}: {len(lessons):,} lessons")
        encoder.widen_head(len(lessons[0].targets))
        schedule = Schedule(stage["rate"], stage["final_rate"], seed=stage["seed"])
        fit(encoder, lessons, schedule, work / f"stage-{number}.pt", console)
        ends.append(copy.deepcopy(encoder.state_dict()))
    ends = [end for end in ends[-recipe.get("average", 1) :] if len(end["head.bias"]) == encoder.head.out_features]
    encoder.load_state_dict({name: torch.stack([end[name] for end in ends]).mean(0) for name in ends[0]})
    console.print("Exporting and calibrating")
    export(recipe, encoder, corpus, base / TOKENIZER, target)


def export(recipe: dict[str, Any], encoder: Encoder, corpus: Corpus, tokenizer: Path, target: Path) -> None:
    blend = recipe.get("blend", {"TOXICITY": 1.0})
    encoder.blend_head([blend.get(name, 0.0) for name in TARGETS], len(ATTRIBUTES))
    card = Card(recipe["name"], "", "en", recipe["window"], {name: list(IDENTITY_CURVE) for name in ATTRIBUTES})
    folder.finish(target, encoder, tokenizer, card, lambda model: _curves(model, corpus, recipe["calibration"]))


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


def _read_recipe(path: Path) -> dict[str, Any]:
    try:
        recipe = read_toml(path)
    except ValueError as error:
        raise InputError(f"{path} is not a recipe: {error}") from error
    for part, keys in _REQUIRED.items():
        tables = recipe.get(part, recipe)
        for table in tables if isinstance(tables, list) else [tables]:
            if missing := [key for key in keys if key not in table]:
                raise InputError(f"{path}: a {part} needs {missing[0]!r}")
    if unknown := {source["labels"] for source in recipe["source"]} - set(READERS):
        raise InputError(f"{path}: labels must be one of {', '.join(READERS)}, not {min(unknown)!r}")
    if recipe["format"] != RECIPE_FORMAT:
        raise InputError(f"{path} has recipe format {recipe['format']}, and this uncloak reads format {RECIPE_FORMAT}")
    return recipe


def _pretrained(name: str, beside: Path) -> Path:
    """A folder beside the recipe, or else a model on the Hugging Face hub."""
    if (beside / name).is_dir():
        return beside / name
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=["config.json", "model.safetensors", TOKENIZER]))
