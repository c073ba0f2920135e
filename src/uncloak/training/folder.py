"""The folder that a run writes: checkpoints while it lasts, and a model once it is done."""

import copy
import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from uncloak.errors import InputError
from uncloak.scorers.card import CARD, GRAPH, TOKENIZER, Card
from uncloak.scorers.model import Model
from uncloak.training.calibration import IDENTITY_CURVE
from uncloak.training.encoder import Encoder
from uncloak.training.export import EMBEDDING_RANGE, write_onnx
from uncloak.training.labels import TARGETS
from uncloak.training.recipe import Recipe

_WORK = "checkpoints"


def begin(target: Path, resume: bool) -> Path:
    """Makes sure that nothing will be overwritten, and returns the folder for checkpoints."""
    work = target / _WORK
    if (target / CARD).exists():
        raise InputError(f"{target} holds a finished model: name another folder")
    if not resume and any(chain(work.glob("*.pt"), work.glob("checkpoint-*"))):  # the second is a baseline's
        raise InputError(f"{target} holds an unfinished run: add --resume, or name another folder")
    if not work.is_dir() and target.is_dir() and any(target.iterdir()):
        raise InputError(f"{target} is not empty: name a new folder")
    work.mkdir(parents=True, exist_ok=True)
    return work


@contextmanager
def draft(encoder: Encoder, tokenizer: Path, recipe: Recipe) -> Iterator[Path]:
    """A temporary model folder with the encoder as it stands, uncalibrated."""
    folded = copy.deepcopy(encoder)
    folded.fold_words()
    curves = {name: list(IDENTITY_CURVE) for name in TARGETS[: encoder.head.out_features]}
    with TemporaryDirectory() as scratch:
        write_onnx(folded, Path(scratch, GRAPH))
        shutil.copyfile(tokenizer, Path(scratch, TOKENIZER))
        Card(recipe.name, scratch, recipe.language, recipe.window, curves, recipe.declared).write(Path(scratch))
        yield Path(scratch)


def finish(
    target: Path,
    encoder: Encoder,
    tokenizer: Path,
    card: Card,
    calibrated: Callable[[Model], Card],
    embedding_range: int = EMBEDDING_RANGE,
    dither: bool = False,
) -> None:
    """Exports the encoder and calibrates the exported form. The card comes last, and marks the model as finished."""
    work = target / _WORK
    write_onnx(encoder, work / GRAPH, embedding_range, dither)
    shutil.copyfile(tokenizer, work / TOKENIZER)
    digest = hashlib.sha256((work / GRAPH).read_bytes())
    replace(card, version=digest.hexdigest()).write(work)
    card = calibrated(Model(work))
    digest.update(repr((card.calibration, card.calibration_by_language)).encode())
    replace(card, version=digest.hexdigest()[:8]).write(work)
    for name in (GRAPH, TOKENIZER, CARD):
        (work / name).replace(target / name)
    shutil.rmtree(work)
