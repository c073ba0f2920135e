"""`model:DIR`, and `builtin` with options."""

from pathlib import Path
from typing import Annotated, get_args

from uncloak.scorers.checked import Scorer
from uncloak.scorers.model import Device
from uncloak.scorers.options import Options, Word, choice
from uncloak.scorers.routing import Router


class ModelOptions(Options, frozen=True):
    device: Annotated[Device, Word] = choice("cpu", get_args(Device))


def build(argument: str, options: ModelOptions) -> Scorer:
    return Router(Path(argument).expanduser().resolve(), options.device).scorer(None)
