"""Finds the header of a CSV file or a sheet, under whatever title it has, and names the cells of the rows below."""

import csv
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from uncloak.batch.table import EMPTY, REPEATED_HEADER, ReadOptions, matching, plain_name, unclear
from uncloak.batch.values import to_text
from uncloak.errors import InputError

SEARCHED = 20  # lines
_DELIMITERS = ",;\t|"
_NAME = re.compile(r"[^\W\d][^:]*")


class NoHeaderError(InputError):
    """None of a table's first rows names the text's column."""


def find_header(lines: Sequence[str], any_of: Sequence[str]) -> tuple[int, str] | None:
    """The index of the header among the first lines, and its delimiter."""
    found = []
    for delimiter in _DELIMITERS:
        rows = [split(line, delimiter) for line in lines[:SEARCHED]]
        if (index := header_index(rows, any_of)) is not None:
            found.append((index, len(rows[index]), delimiter))
    if not found:
        return None
    index, width, delimiter = min(found, key=lambda each: (each[0], -each[1]))
    if width == 1:  # under the right delimiter, that line may have turned out to be a title
        index, _, delimiter = max(found, key=lambda each: each[1])
    return index, delimiter


def split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line.lstrip("\ufeff")], delimiter=delimiter))
    except csv.Error:  # a cell too long to be a name
        return []


def header_index(rows: Sequence[Sequence[str]], any_of: Sequence[str]) -> int | None:
    """The first row that names one of `any_of`, unless that row is data or a title."""
    wanted = set(map(plain_name, any_of))
    naming = [index for index, row in enumerate(rows) if wanted & set(map(plain_name, _names(row)))]
    if not naming:
        return None
    first, *later = naming
    names = _names(rows[first])
    if len(names) == 1 and later and _header_width(rows[later[0]]) > 1 and not rows[later[0]][1].startswith(" "):
        return later[0]  # under the title "Comments" come the columns "id" and "comments"
    # In a chat export, "text" is also a type of message. Then the real header is above, with no gap between.
    like_data = not _header_width(names) or any(_names(rows[index]) != names for index in later)
    above = takewhile(_names, reversed(rows[:first]))
    return None if like_data and any(_header_width(row) >= max(2, len(names)) for row in above) else first


def _header_width(row: Sequence[str]) -> int:
    """Its number of names, or 0 if it holds a number or a time."""
    names = _names(row)
    return len(names) if all(map(_NAME.fullmatch, names)) else 0


def _names(row: Sequence[str]) -> list[str]:
    return [cell.strip('"') for cell in _filled(row)]


def no_header(name: str, rows: Sequence[Sequence[str]], column: str, if_lone: str = "") -> InputError:
    """Lists the names in the row that looks most like a header. `if_lone` is advice for a table of one column."""
    likeliest = max(map(_names, rows), key=lambda cells: sum(map(bool, map(_NAME.fullmatch, cells))), default=[])
    return NoHeaderError(f"{name}: {unclear(column, likeliest)}{if_lone if len(likeliest) == 1 else ''}")


def likeliest_cells(lines: Sequence[str]) -> list[list[str]]:
    """The lines, cut at the delimiter that most of them have."""
    delimiter = max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in lines))
    return [split(line, delimiter) for line in lines]


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


class Header:
    """A column with no heading, or with an earlier one's, is named for its position."""

    def __init__(self, headings: Sequence[str], place: str, options: ReadOptions) -> None:
        # Under a lone heading, the same word again may be a comment.
        self._repeated = _filled(headings) if len(_filled(headings)) > 1 or not options.prose else None
        for column in options.any_of:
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
        return REPEATED_HEADER if filled == self._repeated else None

    def fields(self, cells: Sequence[Any], empty: Any) -> dict[str, Any]:
        """An empty cell under no heading is only a spreadsheet's padding."""
        padded = zip(self.columns.items(), [*cells, *[empty] * len(self.columns)], strict=False)
        return {name: cell for (name, heading), cell in padded if heading.strip() or cell != empty}
