"""Loads a model and its tokenizer with Transformers, from the hub or a folder."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from transformers import AutoTokenizer
from transformers.utils import logging

from uncloak.errors import InputError, to_install


def load(auto: Any, name: str, revision: str = "", new_head: Mapping[str, Any] | None = None) -> tuple[Any, Any]:
    """On a GPU where there is one. A model's own code is never run. `new_head` holds the labels of one to train."""
    source = str(folder) if (folder := Path(name).expanduser()).is_dir() else name
    settings: dict[str, Any] = {"revision": revision or "main", "trust_remote_code": False}
    device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if (folder / "adapter_config.json").is_file() and not find_spec("peft"):
        raise InputError(f"{name} is an adapter, which needs peft: {to_install('baselines')}")
    try:
        dtype = "auto" if device else torch.float32
        model, report = auto.from_pretrained(
            source, dtype=dtype, output_loading_info=True, **settings, **new_head or {}
        )
        tokenizer = AutoTokenizer.from_pretrained(source, **settings)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load {name}: {str(error).splitlines()[0]}") from error
    if not new_head and (missing := sorted(report["missing_keys"])):
        raise InputError(f"{name} was not trained for this: it has no {missing[0]}, so its answers would be random")
    return model.to(device or "cpu").eval(), tokenizer


def commit_of(name: str, revision: str) -> str:
    """The hub's commit that `load` has just taken, by which its cache names the files' folder. A folder has none."""
    if Path(name).expanduser().is_dir():
        return ""
    config = try_to_load_from_cache(name, "config.json", revision=revision or "main")
    return Path(config).parent.name if isinstance(config, str) else ""


def encodable(text: str) -> str:
    """Tokenizers refuse a lone surrogate."""
    return text.encode(errors="replace").decode()
