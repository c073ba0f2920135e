"""What a result needs to be run again."""

import hashlib
import json
import platform
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version

from uncloak.resources import VERSION


def versions() -> dict[str, str]:
    found = {"uncloak": VERSION, "python": platform.python_version()}
    for package in ("onnxruntime", "torch", "transformers"):
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found


def fingerprint(texts: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()
