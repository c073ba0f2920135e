"""What gives the scores. Each kind of spec has a module with a function `build`, which is imported when it is named.

The type of its argument `options` says which options that kind takes.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

from uncloak.errors import InputError, to_install
from uncloak.resources import PACKS
from uncloak.scorers.card import MULTILINGUAL
from uncloak.scorers.checked import ScoreFunction, Scorer

_KINDS = {
    "model": ("DIR", ".folder"),
    "hf": ("NAME", ".hugging_face"),
    "perspective": ("URL", ".remote.perspective"),
    "openai": ("URL", ".remote.moderations"),
    "chat": ("MODEL", ".chat.scorer"),
    "python": ("MODULE:FUNCTION", ".imported"),
}


def add_kind(kind: str, argument: str, module: str) -> None:
    """For a scorer that needs a layer above this one."""
    _KINDS[kind] = argument, module


def specs() -> str:
    return ", ".join(["builtin", *(f"{kind}:{argument}" for kind, (argument, _) in _KINDS.items())])


def model_folder(spec: str, language: str = "en") -> Path:
    """The folder that `builtin` or `model:DIR` names. `language` chooses among the built-in ones."""
    kind, _, argument = spec.partition(":")
    if spec == "builtin":
        return PACKS / (language if (PACKS / language / "model").is_dir() else MULTILINGUAL) / "model"
    if kind == "model" and argument:
        return Path(argument).expanduser().resolve()
    raise InputError(f"unknown scorer {spec!r}: use builtin or model:DIR")


def runs_alone(spec: str) -> bool:
    """Whether copies of a scorer in several processes could overrun a quota, or the memory."""
    return spec.partition(":")[0] not in ("builtin", "model", "wordlist")


def make_scorer(scorer: str | ScoreFunction | Scorer, given: Mapping[str, object] | None = None) -> Scorer:
    """One that is made already comes back as it is, so that several shields can share it."""
    return scorer if isinstance(scorer, Scorer) else replace(_built(scorer, given), origin=(scorer, dict(given or {})))


def _built(scorer: str | ScoreFunction, given: Mapping[str, object] | None) -> Scorer:
    if scorer == "builtin" and not given:  # options are read with pydantic, which is slow to import
        from uncloak.scorers.routing import Router

        return Router(model_folder("builtin").resolve()).scorer(None)
    from uncloak.scorers.options import OutsideOptions

    if callable(scorer):
        languages = OutsideOptions.read("a callable", given or {}).languages
        return Scorer(getattr(scorer, "__name__", type(scorer).__name__), scorer, languages=languages or None)
    if not isinstance(scorer, str):
        raise TypeError(f"a scorer is a callable or a string such as 'builtin', not {type(scorer).__name__}")
    kind, _, argument = (f"model:{model_folder(scorer)}" if scorer == "builtin" else scorer).partition(":")
    if kind not in _KINDS or not argument:
        shown = re.split("[?@]", scorer)[0] if "//" not in scorer else f"{kind}:…"  # an address may hold a key
        raise InputError(f"unknown scorer {shown!r}: use {specs()}")
    try:
        build = import_module(_KINDS[kind][1], __name__).build
        options = get_type_hints(build)["options"].read(scorer.partition(":")[0], given or {})
        built: Scorer = build(argument, options)
    except ModuleNotFoundError as error:
        if error.name not in ("torch", "transformers"):
            raise
        raise InputError(f"{scorer} needs {error.name}: {to_install('hf')}") from error
    return replace(built, languages=options.languages or None) if isinstance(options, OutsideOptions) else built
