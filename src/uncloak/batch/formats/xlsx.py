"""Excel workbooks, through openpyxl. A cell keeps its value, its type and its number format."""

import datetime
import math
import re
import shutil
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from uncloak.batch.compression import Sink
from uncloak.batch.files import Content
from uncloak.batch.formats.writer import Layout, Writer
from uncloak.batch.header import SEARCHED, Header, header_index, no_header
from uncloak.batch.table import EMPTY, TITLE, ReadOptions, Row, Table, listed, matching
from uncloak.batch.values import to_text
from uncloak.errors import InputError

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
_DIGITS = 15  # that a spreadsheet keeps of a number
_NOT_XML = re.compile("[\0-\b\v-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

# They are about styles and extensions, which are not read.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")


@dataclass(frozen=True)
class SheetRow(Row):
    number_formats: Mapping[str, str] = field(default_factory=dict)

    def _as_text(self, value: Any) -> str:
        """A spreadsheet turns the comment "42" into a number."""
        return to_text(value)


@contextmanager
def _damage(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets through whatever zipfile and its XML parser raise
        raise InputError(f"{name} is not an xlsx workbook, or is damaged: {error}") from error


def read(content: Content, options: ReadOptions) -> Table:
    file = content.seekable()
    with _damage(content.name):
        values, formulas = (load_workbook(file, read_only=True, data_only=only) for only in (True, False))
        lengths = {sheet.title: sheet.max_row for sheet in values.worksheets}

    def cells(title: str) -> Iterator[list[tuple[Any, str]]]:
        with _damage(content.name):
            for book in (values, formulas):
                book[title].reset_dimensions()  # some programs state a size that leaves rows out
            for results, written in zip(values[title].iter_rows(), formulas[title].iter_rows(), strict=True):
                yield list(map(_read_cell, results, written))

    tops = {
        title: [[to_text(value) for value, _ in row] for row in islice(cells(title), SEARCHED)] for title in lengths
    }
    title, index = _choose_sheet(tops, content.name, options)
    name = f"{content.name}, sheet {title!r}" if len(tops) > 1 else content.name
    headings = tops[title][index]
    while not headings[-1].strip():
        headings.pop()
    header = Header(headings, name, options)
    skipped = Counter(TITLE if any(map(str.strip, row)) else EMPTY for row in tops[title][:index])
    number = 0

    def rows() -> Iterator[Row]:
        nonlocal number
        for number, row in islice(enumerate(cells(title), 1), index + 1, None):
            found = [value for value, _ in row]
            if kind := header.not_a_row(found):
                skipped[kind] += 1
                continue
            while any(value is not None for value in found[len(header.columns) :]):
                header.add("")
            formats = {column: style for column, (_, style) in zip(header.columns, row, strict=False) if style}
            yield SheetRow(f"{name}, row {number}", header.fields(found, None), number_formats=formats)

    table = Table("xlsx", rows(), lambda: min(1.0, number / (lengths[title] or MOST_ROWS)), header.columns)
    table.skipped = skipped
    if options.sheet is None and sum(map(bool, tops.values())) > 1:
        table.notes.append(f"Of {content.name}, only the sheet {title!r} was read.")
    return table


def _choose_sheet(tops: Mapping[str, list[list[str]]], name: str, options: ReadOptions) -> tuple[str, int]:
    """The one sheet that has the text's column, and the index of its header."""
    titles = list(tops) if options.sheet is None else matching(options.sheet, tops)
    if not titles:
        raise InputError(f"{name} has no sheet {options.sheet!r} (the sheets are {listed(list(tops))})")
    found = {title: index for title in titles if (index := header_index(tops[title], options.any_of)) is not None}
    if not found:
        raise no_header(name, [row for title in titles for row in tops[title]], options.any_of[0])
    if len(found) > 1:
        raise InputError(f"{name}: name a sheet with --sheet ({listed(list(found))} each have {options.any_of[0]!r})")
    return found.popitem()


def _read_cell(result: Any, written: Any) -> tuple[Any, str]:
    """A cell's value and number format. A formula gives its result or, if it was never calculated, its own text."""
    value = result.value
    if value is None and written.data_type == "f" and result.data_type != "str":
        value = getattr(written.value, "text", written.value)
    if isinstance(value, str):
        return unescape(value), ""
    style = "" if value is None or result.number_format == "General" else result.number_format
    if type(value) is int and len(style) > 1 and not style.strip("0"):  # 7, shown as 007
        return str(value).zfill(len(style)), ""
    return value, style


class _Spool(WorksheetWriter):  # type: ignore[misc]
    """Keeps the rows in a file with no name. openpyxl's own has one, and outlives a process that is killed."""

    def __init__(self, sheet: Any) -> None:
        super().__init__(sheet, tempfile.TemporaryFile())  # noqa: SIM115
        self.write_top()

    def cleanup(self) -> None:
        self.out.close()


class _Archive(ZipFile):
    def write(self, spool: Any, name: Any) -> None:  # type: ignore[override]
        with self.open(name, "w", force_zip64=spool.tell() > ZIP64_LIMIT * 0.9) as member:
            spool.seek(0)
            shutil.copyfileobj(spool, member)


class XlsxWriter(Writer):
    def __init__(self, sink: Sink, layout: Layout) -> None:
        super().__init__(sink, layout)
        if len(layout.headings()) > MOST_COLUMNS:
            raise InputError(f"a sheet holds {MOST_COLUMNS:,} columns at most: write another format")
        self._book = Workbook(write_only=True)
        self._sheet = self._book.create_sheet("Sheet1")
        self._sheet.freeze_panes = "A2"
        self._spool = self._sheet._writer = _Spool(self._sheet)
        self._sheet.append([self._cell(heading) for heading in layout.headings()])
        self._rows = 1

    def misfit(self, row: Row, added: Mapping[str, Any]) -> str | None:
        for name, value in (*row.fields.items(), *added.items()):
            if len(text := to_text(value)) != len(_fitted(text)):
                return f"{name!r} is over the {LONGEST_CELL:,} characters that an xlsx cell holds"
        return None

    def write(self, row: Row, added: Mapping[str, Any]) -> None:
        self._rows += 1
        if self._rows > MOST_ROWS:
            raise InputError(f"{row.place}: a sheet holds {MOST_ROWS:,} rows at most, so write another format")
        formats = row.number_formats if isinstance(row, SheetRow) else {}
        theirs = [self._cell(row.fields.get(name), formats.get(name)) for name in self.layout.columns.headings]
        self._sheet.append(theirs + [self._cell(added.get(name)) for name in self.layout.added])

    def _cell(self, value: Any, number_format: str | None = None) -> Any:
        if value is None or value == "":
            return None
        cell = WriteOnlyCell(self._sheet)
        if isinstance(value, bool) or _is_plain_time(value):
            cell.value = value
        else:
            # Past openpyxl's setter, which would make a formula of "=1", round a float, and cut an escaped text.
            cell._value = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", _fitted(to_text(value)))
            cell.data_type = "n" if _is_plain_number(value) else "s"
        if number_format:
            cell.number_format = number_format
        return cell

    def finish(self) -> None:
        ExcelWriter(self._book, _Archive(self._sink, "w", ZIP_DEFLATED)).save()

    def abandon(self) -> None:
        with suppress(Exception):  # or it is closed when it is collected, with its errors printed
            self._sheet.close()
        with suppress(OSError):
            self._spool.cleanup()


def _fitted(text: str) -> str:
    """As much as a cell holds, which is counted in UTF-16."""
    if 2 * len(text) <= LONGEST_CELL:
        return text
    return text.encode("utf-16-le", "surrogatepass")[: 2 * LONGEST_CELL].decode("utf-16-le", "ignore")


def _is_plain_number(value: Any) -> bool:
    """A long id is written as text, or a spreadsheet would round it."""
    if isinstance(value, int | Decimal):
        return len(Decimal(value).as_tuple().digits) <= _DIGITS
    return isinstance(value, float) and math.isfinite(value)


def _is_plain_time(value: Any) -> bool:
    """A spreadsheet has no time zones, and no dates before 1900."""
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    return is_time and not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900
