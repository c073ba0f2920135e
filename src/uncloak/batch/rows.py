"""Reads the rows of a JSON Lines or CSV file, and adds fields to a line of JSON."""

import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from uncloak.batch.files import describe, read_lines
from uncloak.errors import InputError
from uncloak.shield import MAX_LENGTH

_HEADER_SEARCH = 20


@dataclass(frozen=True)
class Row:
    place: str  # the file and line, for messages
    fields: Mapping[str, Any]
    line: str = ""

    def get(self, column: str, flag: str = "--column") -> Any:
        """A field by its name, in any case and with any spaces around it."""
        names = (
            [column]
            if column in self.fields
            else [name for name in self.fields if plain_name(name) == plain_name(column)]
        )
        if len(names) != 1:
            listed = ", ".join(map(repr, self.fields)) or "none"
            raise InputError(f"{self.place}: no field {column!r}; name one with {flag} (the fields are {listed})")
        return self.fields[names[0]]

    def text(self, column: str) -> str:
        value = self.get(column)
        if not isinstance(value, str):
            raise InputError(f"{self.place}: field {column!r} must be text, not {json.dumps(value):.40}")
        if len(value) > MAX_LENGTH:
            raise InputError(f"{self.place}: {len(value):,} characters is over the limit of {MAX_LENGTH:,}")
        return value


def plain_name(name: str) -> str:
    return "_".join(name.casefold().split())


def read_json_lines(path: Path, encoding: str) -> Iterator[Row]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        place = f"{describe(path)}, line {number}"
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too deep or too large")
            raise InputError(f'{place}: not JSON ({reason}); expected one object a line, as {{"text": "…"}}') from error
        if not isinstance(fields, dict):
            raise InputError(f'{place}: expected one object a line, as {{"text": "…"}}')
        yield Row(place, fields, line)


def with_fields(row: Row, added: Mapping[str, Any]) -> bytes:
    """The row's own JSON, untouched, with more fields before its last brace."""
    return f"{row.line[:-1]}, {json.dumps(added, ensure_ascii=False)[1:]}\n".encode(errors="backslashreplace")


def read_csv(path: Path, encoding: str, any_of: Sequence[str]) -> Iterator[Row]:
    """Rows under the first line that names a column in `any_of`. That line also shows the delimiter."""
    csv.field_size_limit(2 * MAX_LENGTH)
    lines = read_lines(path, encoding)
    top = list(islice(lines, _HEADER_SEARCH))
    if not (found := find_header(top, any_of)):
        first = top[0].strip() if top else ""
        raise InputError(f"{path}: no column is named {any_of[0]!r}; the file starts with {first!r:.80}")
    skipped, delimiter = found
    reader = csv.reader(chain(top[skipped:], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header = [name.strip() for name in next(reader)]
        if twice := [name for name in header if name and header.count(name) > 1]:
            raise InputError(f"{path}: two columns are named {twice[0]!r}")
        for cells in reader:
            place = f"{path}, line {skipped + reader.line_num}"
            if any(map(str.strip, cells[len(header) :])):
                raise InputError(f"{place}: more cells than the header has; put quotes round a text with {delimiter!r}")
            if any(map(str.strip, cells)) and [cell.strip() for cell in cells] != header:
                yield Row(place, dict(zip(header, [*cells, *[""] * len(header)], strict=False)))
    except csv.Error as error:
        raise InputError(f"{path}, line {skipped + reader.line_num}: {error}; check its quotes") from error


def find_header(lines: Sequence[str], any_of: Sequence[str]) -> tuple[int, str] | None:
    """The index of the header among the first lines, and its delimiter."""
    wanted = set(map(plain_name, any_of))
    for index, line in enumerate(lines[:_HEADER_SEARCH]):
        for delimiter in sorted(",;\t|", key=line.count, reverse=True):
            if wanted & {plain_name(cell.strip().strip('"')) for cell in line.split(delimiter)}:
                return index, delimiter
    return None
