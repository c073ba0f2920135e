"""The saved state of a training run.

A run is known by what the user gave it. The tokens that come of that differ from release to release, since restoring
and the word tables do. Format 1 knew a run by its tokens alone.
"""

import hashlib
import json
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from rich.console import Console

from uncloak.errors import InputError

FORMAT = 2


class Checkpoint:
    """Refuses a file from a run with other `inputs`, which may be anything that JSON can hold."""

    def __init__(self, path: Path, inputs: object) -> None:
        self.path = path
        canonical = json.dumps(json.loads(json.dumps(inputs), parse_int=float), sort_keys=True)
        self._fingerprint = hashlib.sha256(canonical.encode()).hexdigest()
        self._saved = _read(path) if path.exists() else {}
        self.resumes = bool(self._saved)
        if self._saved.get("format") == FORMAT and self._saved["fingerprint"] != self._fingerprint:
            raise InputError(f"{path} is from a run with other data or settings: train into a new folder")
        self.choices: dict[str, Any] = self._saved.get("choices", {})  # what a later release must not choose anew

    def set_aside_format_1(self, place: Path) -> bool:
        """If it has that format, moves the file there, so that the run starts again."""
        if moved := self._saved.get("format") == 1:
            self.path.replace(place)
            self._saved, self.resumes = {}, False
        return bool(moved)

    def load(self, parts: Mapping[str, Any], steps: int, lessons_digest: str, console: Console) -> int:
        """Gives each part its saved state, and returns how many of the run's `steps` are done."""
        saved, self._saved = self._saved, {}
        if not saved:
            return 0
        try:
            for name, part in parts.items():
                part.load_state_dict(saved[name])
        except (RuntimeError, ValueError) as error:
            raise InputError(
                f"{self.path} holds another model than this run starts from:"
                " name that one with --language, --scorer or --recipe, or train into a new folder"
            ) from error
        if saved["format"] == 1 and saved["fingerprint"] != lessons_digest:
            console.print(
                f"{self.path} is from an earlier release, and it cannot be verified that it had the same data and"
                " settings. If it had not, train into a new folder. Rows that are held out now may have been learned.",
                soft_wrap=True,
            )
        # The lessons may fill more batches than they did, or fewer.
        done: int = min(steps, saved["step"] * steps // saved.get("steps", steps))
        console.print(f"Resuming at step {done} of {steps}")
        return done

    def save(self, parts: Mapping[str, Any], step: int, steps: int) -> None:
        about = {"format": FORMAT, "fingerprint": self._fingerprint, "choices": self.choices}
        states = {name: part.state_dict() for name, part in parts.items()}
        torch.save({**about, **states, "step": step, "steps": steps}, partial := self.path.with_suffix(".partial"))
        partial.replace(self.path)


def _read(path: Path) -> dict[str, Any]:
    try:
        saved: dict[str, Any] = torch.load(path, "cpu", weights_only=True)
        found = saved["format"]
    except (RuntimeError, EOFError, LookupError, TypeError, ValueError, OSError, pickle.UnpicklingError) as error:
        raise InputError(f"{path} is damaged: delete it, or train into a new folder") from error
    if found not in range(1, FORMAT + 1):
        raise InputError(f"{path} has checkpoint format {found}, and this uncloak reads up to {FORMAT}: upgrade it")
    return saved
