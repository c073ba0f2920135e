"""Finds the files of an input: one file, or all of a folder or a pattern."""

import glob
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from uncloak.batch.files import PIPE
from uncloak.batch.formats import SUFFIXES, named_format
from uncloak.errors import InputError

_WILDCARD = re.compile(r"[*?[]")
_HIDDEN = (".", "_", "~$")  # also Spark's markers and checksums, and Excel's locks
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
        root, named, folders = source, [], [source]
    else:
        root = next(parent for parent in source.parents if not _WILDCARD.search(str(parent)))
        matches = [Path(name) for name in glob.iglob(str(source.expanduser()), recursive=True)]  # noqa: PTH207
        matches = [path for path in matches if not _is_hidden(path, root.expanduser())]
        root, named, folders = (
            root.expanduser(),
            [p for p in matches if not p.is_dir()],
            [p for p in matches if p.is_dir()],
        )
    inside = {path for folder in folders for path in _files_under(folder)}
    data = {path for path in inside if (any_suffix or named_format(path)) and not _ABOUT.fullmatch(path.stem)}
    if not (paths := sorted({*named, *data}, key=_natural)):
        suffixes = ", ".join(SUFFIXES)
        advice = f": none ends in {suffixes}, so name their format with --input-format" if inside else ""
        raise InputError(f"{source}: no files to read{advice}")
    return Shards(paths, root, sorted(inside.difference(paths), key=_natural))


def _is_hidden(path: Path, root: Path) -> bool:
    return any(part.startswith(_HIDDEN) for part in path.relative_to(root).parts)


def _files_under(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    found = []
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        found += [Path(parent, name) for name in files if not name.startswith(_HIDDEN)]
    return found


def _natural(path: Path) -> tuple[list[str | int], str]:
    parts = re.split("([0-9]+)", path.as_posix())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.as_posix()
