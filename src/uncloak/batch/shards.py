"""Finds the files of an input: one file, or all of a folder or a pattern."""

import glob
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from uncloak.batch.files import PIPE
from uncloak.batch.formats import SUFFIXES, named_format
from uncloak.errors import InputError

FINISHED = "_SUCCESS"  # marks a complete folder
FROM_DATASETS = "Convert it first: datasets.load_from_disk(FOLDER).to_parquet(FILE)"
_WILDCARD = re.compile(r"[*?[]")
_NOT_DATA = (".", "_", "~$")  # hidden files, Spark's own, and Excel's locks
_ABOUT = re.compile(r"readme|licen[cs]e|notice", re.I)


@dataclass(frozen=True)
class Shards:
    paths: list[Path]
    root: Path | None = None  # the folder that holds them, unless one file was named
    others: list[Path] = field(default_factory=list)  # files in that folder that are not read


def find_shards(source: Path, any_suffix: bool = False) -> Shards:
    """In the order of their names, with part-2 before part-10."""
    if source == PIPE or (not source.is_dir() and (source.exists() or not _WILDCARD.search(str(source)))):
        return Shards([source])
    if source.is_dir():
        root, matches = source, [source]
    else:
        root = next(parent for parent in source.expanduser().parents if not _WILDCARD.search(str(parent)))
        matches = [Path(name) for name in glob.iglob(str(source.expanduser()), recursive=True)]  # noqa: PTH207
    named = {path for path in matches if not path.is_dir()}
    inside = {path for folder in matches if folder not in named for path in _files_under(folder)}
    for saved in (path.parent for path in named | inside if path.name == "state.json"):
        if any(saved.glob("*.arrow")):
            raise InputError(f"{saved} is from datasets' save_to_disk. {FROM_DATASETS}")
    data = named | {path for path in inside if (any_suffix or named_format(path)) and not _ABOUT.fullmatch(path.stem)}
    paths = [path for path in data if not any(part.startswith(_NOT_DATA) for part in path.relative_to(root).parts)]
    if not paths:
        advice = f": none ends in {', '.join(SUFFIXES)}, so name their format with --input-format" if inside else ""
        raise InputError(f"{source}: no files to read{advice}")
    others = [path for path in (named | inside).difference(paths) if path.name != FINISHED]
    return Shards(sorted(paths, key=_natural), root, sorted(others, key=_natural))


def _files_under(folder: Path) -> list[Path]:
    """All but the hidden ones. A folder that cannot be read is an error, or its rows would be missed."""

    def fail(error: OSError) -> None:
        raise error

    found, seen = [], set()
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        if (real := Path(parent).resolve()) in seen:  # through a link, such as latest -> 2024
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in files if not name.startswith(".")]
    return found


def _natural(path: Path) -> tuple[list[str | int], str]:
    parts = re.split("([0-9]+)", path.as_posix())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.as_posix()
