"""The folder that a run writes: checkpoints while it lasts, and a model once it is done."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from uncloak.errors import InputError
from uncloak.scorers.card import CARD, GRAPH, TOKENIZER, Card
from uncloak.scorers.model import Model
from uncloak.training.encoder import Encoder
from uncloak.training.export import EMBEDDING_RANGE, write_onnx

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
