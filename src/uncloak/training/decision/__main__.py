"""Fits the decisions of restoring again: python -m uncloak.training.decision [ENGINE ...] --data FOLDER."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from uncloak.errors import InputError, to_install

_ENGINES = {
    "alphabetic": "alphabetic.refit",
    "unspaced": "alphabetic.refit_unspaced",
    "han": "han.refit",
    "respelling": "respelling.refit",
    "filling": "filling.refit",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", metavar="ENGINE", help=f"{', '.join(_ENGINES)}; by default, all")
    parser.add_argument("--data", type=Path, required=True, help="the folder of the files that the packs name")
    given = parser.parse_args()
    if unknown := set(given.engines) - set(_ENGINES):
        parser.error(f"unknown engine {min(unknown)!r}")
    for engine in given.engines or _ENGINES:
        module, function = _ENGINES[engine].split(".")
        try:
            getattr(import_module(f"{__package__}.{module}"), function)(given.data)
        except ModuleNotFoundError as error:
            sys.exit(f"fitting needs {error.name}: {to_install('train')}")
        except InputError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
