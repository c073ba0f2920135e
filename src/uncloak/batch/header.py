"""Finds the header of a CSV file or a sheet, under whatever title it has, and names the cells of the rows below."""

import csv
import re
from collections.abc import Sequence
from typing import Any

from uncloak.batch.table import EMPTY, REPEATED_HEADER, matching, plain_name, unclear
from uncloak.batch.values import to_text
from uncloak.errors import InputError

SEARCHED = 20  # lines
_DELIMITERS = ",;\t|"
_NAME = re.compile(r"[^\W\d][^:]*")


def find_header(lines: Sequence[str], any_of: Sequence[str]) -> tuple[int, str] | None:
    """The index of the header among the first lines, and its delimiter."""
    lines = lines[:SEARCHED]
    tables = {delimiter: [split(line, delimiter) for line in lines] for delimiter in _DELIMITERS}
    found = [(index, key) for key, rows in tables.items() if (index := header_index(rows, any_of)) is not None]
    return min(found, key=lambda pair: (pair[0], -len(tables[pair[1]][pair[0]])), default=None)


def split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line.lstrip("\ufeff")], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a cell too long to be a name
        return []


def header_index(rows: Sequence[Sequence[str]], any_of: Sequence[str]) -> int | None:
    """The first row that names one of `any_of`, unless it is data: in a chat export, "text" is a type of message."""
    wanted = set(map(plain_name, any_of))
    widest = 0  # of the rows that could be a header, since the last empty one
    for index, row in enumerate(rows):
        cells = _filled(row)
        if wanted & set(map(plain_name, cells)):
            return None if widest >= max(2, len(cells)) else index
        widest = max(widest, len(cells) * all(map(_NAME.fullmatch, cells))) if cells else 0
    return None


def no_header(name: str, rows: Sequence[Sequence[str]], column: str) -> InputError:
    """Lists the names in the row that looks most like a header."""
    likeliest = max(map(_filled, rows), key=lambda cells: sum(map(bool, map(_NAME.fullmatch, cells))), default=[])
    return InputError(f"{name}: {unclear(column, likeliest)}")


def likeliest_cells(lines: Sequence[str]) -> list[list[str]]:
    """The lines, cut at the delimiter that most of them have."""
    delimiter = max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in lines))
    return [split(line, delimiter) for line in lines]


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


class Header:
    """A column with no heading, or with an earlier one's, is named for its position."""

    def __init__(self, headings: Sequence[str], place: str, any_of: Sequence[str]) -> None:
        self._stripped = _filled(headings)
        for column in any_of:
            if len(same := matching(column, headings)) == 1 and headings.count(same[0]) > 1:
                raise InputError(f"{place}: two columns are named {same[0]!r}")
            if len(same) > 1:
                raise InputError(f"{place}: {unclear(column, headings)}")
        self.columns: dict[str, str] = {}
        for heading in headings:
            self.add(heading)

    def add(self, heading: str) -> None:
        name = heading
        while not name.strip() or name in self.columns:
            name = f"{name} column {len(self.columns) + 1}".strip()
        self.columns[name] = heading

    def not_a_row(self, cells: Sequence[Any]) -> str | None:
        filled = _filled([to_text(cell).lstrip("\ufeff") for cell in cells])
        if not filled:
            return EMPTY
        return REPEATED_HEADER if filled == self._stripped and len(filled) > 1 else None

    def fields(self, cells: Sequence[Any], empty: Any) -> dict[str, Any]:
        """An empty cell under no heading is only a spreadsheet's padding."""
        padded = zip(self.columns.items(), [*cells, *[empty] * len(self.columns)], strict=False)
        return {name: cell for (name, heading), cell in padded if heading.strip() or cell != empty}
