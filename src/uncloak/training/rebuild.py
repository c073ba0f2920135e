"""Builds a model from a pretrained encoder and a folder of public data, as a recipe says."""

import copy
from pathlib import Path
from typing import Any

import torch
from rich.console import Console

from uncloak.errors import InputError
from uncloak.resources import read_toml
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.card import TOKENIZER, Card
from uncloak.training import folder
from uncloak.training.calibration import IDENTITY_CURVE
from uncloak.training.chinese.course import chinese_course
from uncloak.training.course import Course, english_course
from uncloak.training.loop import Schedule, fit
from uncloak.training.sources import READERS, TARGETS

RECIPE_FORMAT = 1
_COURSES = {"en": english_course, "zh": chinese_course}
_STAGE_ROWS = {"en": "thousand_tokens", "zh": "rows"}
_REQUIRED = {
    "recipe": ("format", "name", "base", "window", "calibration", "stage", "source"),
    "calibration": ATTRIBUTES,
    "stage": ("rate", "final_rate", "seed"),
    "source": ("name", "file", "sha256", "labels"),
}


def rebuild(path: Path, data: Path, target: Path, resume: bool, console: Console) -> None:
    recipe = _read_recipe(path)
    if missing := [source["file"] for source in recipe["source"] if not (data / source["file"]).is_file()]:
        raise InputError(f"{data} has no {missing[0]}: {path} lists the files that it needs")
    work = folder.begin(target, resume)
    base = pretrained(recipe["base"], path.parent)
    console.print("Reading the data")
    torch.manual_seed(0)
    course = _COURSES[recipe["language"]](recipe, data, base, work, console)
    encoder = course.encoder
    ends = []
    for number, stage in enumerate(recipe["stage"], 1):
        lessons = course.lessons(stage)
        console.print(f"Stage {number} of {len(recipe['stage'])}: {len(lessons):,} lessons")
        encoder.widen_head(len(lessons[0].targets))
        schedule = Schedule(stage["rate"], stage["final_rate"], seed=stage["seed"])
        fit(encoder, lessons, schedule, work / f"stage-{number}.pt", console)
        ends.append(copy.deepcopy(encoder.state_dict()))
    ends = [end for end in ends[-recipe.get("average", 1) :] if len(end["head.bias"]) == encoder.head.out_features]
    means = {name: torch.stack([end[name] for end in ends]).mean(0) for name, _ in encoder.named_parameters()}
    encoder.load_state_dict(ends[-1] | means)
    console.print("Exporting and calibrating")
    export(recipe, course, target)


def export(recipe: dict[str, Any], course: Course, target: Path) -> None:
    blend = recipe.get("blend", {"TOXICITY": 1.0})
    course.encoder.blend_head([blend.get(name, 0.0) for name in TARGETS], len(ATTRIBUTES))
    course.encoder.fold_words()
    uncalibrated = {name: list(IDENTITY_CURVE) for name in ATTRIBUTES}
    card = Card(recipe["name"], "", recipe["language"], recipe["window"], uncalibrated)
    folder.finish(target, course.encoder, course.tokenizer, card, course.curves)


def _read_recipe(path: Path) -> dict[str, Any]:
    try:
        recipe = read_toml(path)
    except ValueError as error:
        raise InputError(f"{path} is not a recipe: {error}") from error
    if recipe.setdefault("language", "en") not in _COURSES:
        raise InputError(f"{path}: language must be en or zh, not {recipe['language']!r}")
    for part, keys in (*_REQUIRED.items(), ("stage", (_STAGE_ROWS[recipe["language"]],))):
        tables = recipe.get(part, recipe)
        for table in tables if isinstance(tables, list) else [tables]:
            if missing := [key for key in keys if key not in table]:
                raise InputError(f"{path}: a {part} needs {missing[0]!r}")
    if unknown := {source["labels"] for source in recipe["source"]} - set(READERS):
        raise InputError(f"{path}: labels must be one of {', '.join(READERS)}, not {min(unknown)!r}")
    if recipe["format"] != RECIPE_FORMAT:
        raise InputError(f"{path} has recipe format {recipe['format']}, and this uncloak reads format {RECIPE_FORMAT}")
    return recipe


def pretrained(name: str, beside: Path) -> Path:
    """A folder beside the recipe, or else a model on the Hugging Face hub."""
    if (beside / name).is_dir():
        return beside / name
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=["config.json", "model.safetensors", TOKENIZER]))
