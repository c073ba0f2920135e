"""`python:MODULE:FUNCTION`: a user's callable, from a module in the current folder or an installed one, or a file."""

import sys
from collections.abc import Iterator
from functools import reduce
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from uncloak.errors import InputError, ScorerError
from uncloak.scorers.checked import Scorer
from uncloak.scorers.options import OutsideOptions


def build(argument: str, options: OutsideOptions) -> Scorer:
    place, _, attribute = argument.rpartition(":")
    if not place or not attribute:
        raise InputError(f"python:{argument} names no function: write python:MODULE:FUNCTION")
    file = Path(place).expanduser().absolute()
    folder, module = (file.parent, file.stem) if file.suffix == ".py" else (Path.cwd(), place)
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    invalidate_caches()
    try:
        function: Any = reduce(getattr, attribute.split("."), import_module(module))
    except Exception as error:  # importing runs the user's code
        raise InputError(f"cannot load python:{argument}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"python:{argument} is a {type(function).__name__}, not a function")

    def score(texts: list[str]) -> Any:
        try:
            answers = function(texts)
            return list(answers) if isinstance(answers, Iterator) else answers
        except Exception as error:
            raise ScorerError(
                f"python:{argument} failed on a list of texts: {type(error).__name__}: {error}"
            ) from error

    return Scorer(f"python:{argument}", score)
