"""CSV and TSV. Every cell is text, as it was written."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, takewhile
from typing import Any

from uncloak.batch.compression import Sink
from uncloak.batch.files import LONGEST_ROW, Content
from uncloak.batch.formats.writer import Layout, Writer
from uncloak.batch.header import Header, find_header, likeliest_cells, no_header, split
from uncloak.batch.table import EMPTY, TITLE, Format, ReadOptions, Row, Table
from uncloak.batch.values import to_text
from uncloak.errors import InputError

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_QUOTE_OR_ESCAPE = re.compile(r'"|\\["\\]')
_SAMPLED_LINES, _SAMPLED_SIZE = 1000, 1 << 20
_OWN_FORMULAS = (
    'Some of the input\'s own cells start with "=", and a spreadsheet would run them. In xlsx they stay text.'
)

_Parsed = tuple[list[str], int, str]  # a record's cells, how many lines it takes, and what is wrong with it


def as_text(cell: str) -> str:
    """So that a spreadsheet does not run it."""
    return "'" + cell if _FORMULA.match(cell) else cell


def read(content: Content, top: Sequence[str], rest: Iterator[str], options: ReadOptions) -> Table:
    csv.field_size_limit(LONGEST_ROW)
    if not (found := find_header(top, options.any_of)):
        if any(map(str.strip, chain(top, rest))):
            advice = "; if it has no header, add --input-format lines"
            raise no_header(content.name, likeliest_cells(top), options.any_of[0], advice)
        return Table("csv", iter(()), content.share_read, fixed=True)  # as Spark writes an empty shard
    index, delimiter = found
    lines = chain([top[index].lstrip("\ufeff")], top[index + 1 :], rest)
    records = _Records(lines, index, delimiter, content.name, options.prose)
    header = Header(records.header(), content.name, options)
    skipped = Counter(TITLE if any(map(str.strip, split(line, delimiter))) else EMPTY for line in top[:index])

    def rows() -> Iterator[Row]:
        for place, cells, problem, raw in records:
            if problem:
                yield Row(place, header.fields(cells, ""), problem=problem, raw=raw.rstrip("\r\n"))
            elif kind := header.not_a_row(cells):
                skipped[kind] += 1
            else:
                yield Row(place, header.fields(cells, ""))

    format: Format = "tsv" if delimiter == "\t" else "csv"
    return Table(format, rows(), content.share_read, header.columns, fixed=True, skipped=skipped)


class _Records:
    """Parses record by record, and knows the lines of each, so that a stray quote costs one line and no more."""

    def __init__(self, lines: Iterator[str], above: int, delimiter: str, name: str, prose: bool) -> None:
        self._lines, self._done, self._delimiter, self._name = lines, above, delimiter, name
        self._ahead: deque[str] = deque()
        self._prose, self._width, self._spaced = prose, 0, False
        self._backslashes = False  # whether the file is taken to write a quote as Spark does: \" and not ""

    def header(self) -> list[str]:
        """If it is typed as "id, text", the space belongs to the delimiter."""
        self._ahead.append(next(self._lines))
        first, *others = self._ahead[0].rstrip("\r\n").split(self._delimiter)
        typed = bool(others) and first == first.strip() and all(cell == f" {cell.strip()}" for cell in others)
        self._spaced = typed or not self._prose or f'{self._delimiter} "' in self._ahead[0]
        cells, used, problem = self._parse(self._spaced)
        if problem:
            raise InputError(f"{self._place()}: {problem}")
        self._take(used)
        self._width = len(cells)
        self._backslashes = self._starts_with_backslashes()
        return cells

    def _starts_with_backslashes(self) -> bool:
        """Asked before the first row, since a row with two backslashes and no quote is sound in either dialect."""
        size = 0
        while len(self._ahead) < _SAMPLED_LINES and size < _SAMPLED_SIZE and self._read_ahead():
            size += len(self._ahead[-1])
        escapes = any('\\"' in line for line in self._ahead)
        return escapes and self._sound_lines(_doubled(self._ahead)) > self._sound_lines(self._ahead)

    def _sound_lines(self, lines: Iterable[str]) -> int:
        """How many come before the first faulty record."""
        reader, sound = self._reader(lines, self._spaced), 0
        with suppress(csv.Error):
            for _ in takewhile(lambda cells: not self._too_many(cells), reader):
                sound = reader.line_num
        return sound

    def __iter__(self) -> Iterator[tuple[str, list[str], str, str]]:
        """Each record's place, its cells, what is wrong with it, and its text."""
        while self._ahead or self._read_ahead():
            place = self._place()
            cells, used, problem = self._record()
            yield place, cells, problem, self._take(used)

    def _record(self) -> _Parsed:
        first = self._ahead[0].rstrip("\r\n")
        if self._prose and self._width == 1 and not first.startswith('"'):  # nothing shows a lone column's delimiter
            return [first], 1, ""
        cells, used, problem = self._in_either_dialect()
        if self._delimiter == "\t" and (problem or used > 1) and self._unquoted(1 if problem else used):
            return first.split("\t"), 1, ""
        if problem:
            return [], 1, problem
        if self._too_many(cells) and f'{self._delimiter} "' in first:
            again = self._parse(spaced=True)
            if not again[2] and not self._too_many(again[0]):
                return again
        if self._too_many(cells):
            return cells, used, f"more cells than the header has; put quotes round a text with {self._delimiter!r}"
        return cells, used, ""

    def _too_many(self, cells: Sequence[str]) -> bool:
        return any(map(str.strip, cells[self._width :]))

    def _unquoted(self, count: int) -> bool:
        """Many TSV files give quotes no meaning. Then each line is a full row by itself."""
        return all(self._ahead[index].count("\t") == self._width - 1 for index in range(count))

    def _in_either_dialect(self) -> _Parsed:
        """The dialect that last had to be used is tried first."""
        cells, _, problem = parsed = self._parse(self._spaced)
        if problem or self._too_many(cells):
            self._backslashes = not self._backslashes
            if len((other := self._parse(self._spaced))[0]) == self._width:
                return other
            self._backslashes = not self._backslashes
        return parsed

    def _reader(self, lines: Iterable[str], spaced: bool) -> Any:
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=spaced, strict=True)

    def _parse(self, spaced: bool) -> _Parsed:
        reader = self._reader(_doubled(self._from_here()) if self._backslashes else self._from_here(), spaced)
        try:
            return next(reader), reader.line_num, ""
        except csv.Error as error:
            return [], 1, f"{error}; check its quotes"

    def _from_here(self) -> Iterator[str]:
        index = size = 0
        while index < len(self._ahead) or self._read_ahead():
            size += len(self._ahead[index])
            if size > LONGEST_ROW:
                raise InputError(f"{self._place()}: a row of over {LONGEST_ROW:,} characters; check its quotes")
            yield self._ahead[index]
            index += 1

    def _read_ahead(self) -> bool:
        if line := next(self._lines, ""):
            self._ahead.append(line)
        return bool(line)

    def _take(self, count: int) -> str:
        self._done += count
        return "".join(self._ahead.popleft() for _ in range(count))

    def _place(self) -> str:
        return f"{self._name}, line {self._done + 1}"


def _doubled(lines: Iterable[str]) -> Iterator[str]:
    """From Spark's escapes to the usual ones. The csv module's `escapechar` would also act outside quotes."""
    quoted = False

    def replacement(found: re.Match[str]) -> str:
        nonlocal quoted
        quoted ^= found[0] == '"'
        return found[0] if not quoted or found[0] == '"' else found[0][1].replace('"', '""')

    return (_QUOTE_OR_ESCAPE.sub(replacement, line) for line in lines)


class _Lines:
    """The csv module quotes a lone CR only if its rows end in CRLF. Ours end in LF."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink

    def write(self, line: str) -> None:
        self._sink.write_text(line[:-2] + "\n")


class CsvWriter(Writer):
    delimiter = ","

    def __init__(self, sink: Sink, layout: Layout) -> None:
        super().__init__(sink, layout)
        self._csv = csv.writer(_Lines(sink), delimiter=self.delimiter)
        self._csv.writerow(layout.headings())

    def write(self, row: Row, added: Mapping[str, Any]) -> None:
        theirs = [to_text(row.fields.get(name)) for name in self.layout.columns.headings]
        ours = [to_text(added.get(name)) for name in self.layout.added]
        self._csv.writerow(theirs + list(map(as_text, ours)))
        if not self.notes and any(cell.startswith("=") for cell in theirs):
            self.notes.append(_OWN_FORMULAS)


class TsvWriter(CsvWriter):
    delimiter = "\t"
