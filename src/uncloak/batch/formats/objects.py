"""JSON Lines and JSON arrays. An object that comes in as JSON goes out as it was written."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from uncloak.batch.files import LONGEST_ROW, Content
from uncloak.batch.formats.writer import Writer
from uncloak.batch.table import EMPTY, Row, Table
from uncloak.batch.values import Number, to_json
from uncloak.errors import InputError

_DECODER = json.JSONDecoder(parse_float=Number)
_EXPECTED = 'expected one object a line, as {"text": "…"}'
_SPACE = re.compile(r"[ \t\r\n]*")
_BREAKS = re.compile(r"[\r\n]+")
_REFILL = 1 << 16


def is_object(line: str) -> bool:
    return line.lstrip("\ufeff").lstrip().startswith("{") and not _line_row("", line).problem


def read_lines(content: Content, lines: Iterator[str]) -> Table:
    skipped: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines, 1):
            if line.lstrip("\ufeff").strip():
                yield _line_row(f"{content.name}, line {number}", line)
            else:
                skipped[EMPTY] += 1

    return Table("jsonl", rows(), content.share_read, skipped=skipped)


def _line_row(place: str, line: str) -> Row:
    raw, line = line.rstrip("\r\n"), line.lstrip("\ufeff").strip()
    try:
        fields = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        return Row(place, {}, problem=f"not JSON ({_reason(error)}); {_EXPECTED}", raw=raw)
    return Row(place, fields, line) if isinstance(fields, dict) else Row(place, {}, problem=_EXPECTED, raw=raw)


def _reason(error: Exception) -> str:
    return str(getattr(error, "msg", "too deep or too large"))


def read_array(content: Content, pieces: Iterator[str], column: str) -> Table:
    """An array of objects, or of bare texts."""

    def rows() -> Iterator[Row]:
        for place, item, written in _Items(pieces, content.name):
            if isinstance(item, dict):
                yield Row(place, item, " ".join(part.strip(" \t") for part in _BREAKS.split(written)))
            elif isinstance(item, str):
                yield Row(place, {column: item})
            else:
                yield Row(place, {}, problem='expected an object, as {"text": "…"}', raw=written)

    return Table("json", rows(), content.share_read)


class _Items:
    """Gives the json module one item of an array at a time. Streaming parsers do not keep an item's own text."""

    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces, self._name = pieces, name
        self._text, self._at = "", 0

    def __iter__(self) -> Iterator[tuple[str, Any, str]]:
        number, mark = 0, self._mark()
        if self._peek() == "]":
            mark = self._mark()
        while mark != "]":
            number += 1
            place = f"{self._name}, item {number}"
            yield place, *self._item(place)
            if (mark := self._mark()) not in (",", "]"):
                raise InputError(f"{place}: not JSON ({'no comma follows it' if mark else 'the file is cut short'})")
        if self._peek():
            raise InputError(f"{self._name}: not JSON (more follows the array)")

    def _item(self, place: str) -> tuple[Any, str]:
        self._peek()
        while True:
            try:
                item, end = _DECODER.raw_decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                if len(self._text) - self._at > LONGEST_ROW:
                    raise InputError(
                        f"{place}: not JSON ({_reason(error)}), or over {LONGEST_ROW:,} characters"
                    ) from error
                if not self._refill():
                    raise InputError(f"{place}: not JSON ({_reason(error)})") from error
            else:
                if end + 2 < len(self._text) or not self._refill():  # "1e+" may be the start of a number
                    start, self._at = self._at, end
                    return item, self._text[start:end]

    def _peek(self) -> str:
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._refill():
                return self._text[self._at : self._at + 1]

    def _mark(self) -> str:
        mark = self._peek()
        self._at += len(mark)
        return mark

    def _refill(self) -> bool:
        """At least doubles what is held, so that a long item is parsed only a few times."""
        more, wanted = [], max(_REFILL, len(self._text) - self._at)
        while wanted > 0 and (piece := next(self._pieces, "")):
            more.append(piece)
            wanted -= len(piece)
        if more:
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return bool(more)


def with_fields(row: Row, added: Mapping[str, Any]) -> str:
    """The row's own JSON, untouched, with more fields before its last brace."""
    theirs = row.line or to_json(dict(row.fields))
    if not added:
        return theirs
    return f"{theirs[:-1]}{', ' if row.fields else ''}{json.dumps(added, ensure_ascii=False)[1:]}"


class LinesWriter(Writer):
    def write(self, row: Row, added: Mapping[str, Any]) -> None:
        self._sink.write_text(with_fields(row, added) + "\n")


class ArrayWriter(Writer):
    def write(self, row: Row, added: Mapping[str, Any]) -> None:
        self._sink.write_text((",\n" if self._sink.tell() else "[\n") + with_fields(row, added))

    def finish(self) -> None:
        self._sink.write_text("\n]\n" if self._sink.tell() else "[]\n")
