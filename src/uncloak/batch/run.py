"""Adds fields to every row of a file."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import Any

from uncloak.batch.files import PIPE, write_whole
from uncloak.batch.rows import read_json_lines, with_fields
from uncloak.errors import InputError

PREFIX = "uncloak_"


@dataclass
class Summary:
    rows: int = 0
    languages: Counter[str] = field(default_factory=Counter)
    renamed: set[str] = field(default_factory=set)  # our fields that the input had already


def add_fields(
    source: Path, target: Path, fields: Callable[[Iterable[str]], Iterator[dict[str, Any]]], column: str, encoding: str
) -> Summary:
    """Streams the rows in order. A field of ours whose name is taken gets a prefix, so that the user's stays."""
    if PIPE not in (source, target) and target.exists() and target.is_file() and source.samefile(target):
        raise InputError(f"the output would overwrite the input, {source}: name another file")
    summary = Summary()
    rows, ahead = tee(read_json_lines(source, encoding))
    with write_whole(target) as file:
        for added, row in zip(fields(row.text(column) for row in ahead), rows, strict=True):
            named = {}
            for name, value in added.items():
                if name in row.fields:
                    summary.renamed.add(name)
                while name in row.fields:
                    name = PREFIX + name
                named[name] = value
            file.write(with_fields(row, named))
            summary.rows += 1
            summary.languages[added.get("language", "en")] += 1
    return summary
