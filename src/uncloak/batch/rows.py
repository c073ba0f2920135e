"""The one reader: the rows of a file, a pipe, a folder or a pattern, in any format."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from uncloak.batch.files import Content, whole_lines
from uncloak.batch.formats import binary_format, delimited, named_format, objects, plain
from uncloak.batch.header import SEARCHED, find_header, split
from uncloak.batch.shards import FROM_DATASETS, find_shards
from uncloak.batch.table import Format, ReadOptions, Row, Table, plain_name
from uncloak.errors import InputError

__all__ = ["Row", "find_header", "open_table", "plain_name", "read_rows"]

_SIGNATURES: dict[bytes, Format] = {b"PAR1\x15": "parquet", b"PK\x03\x04": "xlsx"}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ARROW = (b"\xff\xff\xff\xff", b"ARROW1\0\0")
_ARRAY_OF_ROWS = re.compile(r"\[\s*[{\]]")


def read_rows(
    path: Path,
    encoding: str = "utf-8",
    any_of: Sequence[str] = ("text",),
    format: Format | None = None,
    sheet: str | None = None,
) -> Iterator[Row]:
    """A header is the first row that names a column in `any_of`. A row that cannot be parsed raises an error."""
    for shard in find_shards(path, any_suffix=bool(format)).paths:
        with ExitStack() as stack:
            for row in open_table(shard, ReadOptions(encoding, any_of, format, sheet), stack).rows:
                row.check()
                yield row


def open_table(path: Path, options: ReadOptions, stack: ExitStack) -> Table:
    """Where no format is given, the content decides it, then the name. The table is open until `stack` is closed."""
    content = Content(path, stack)
    if content.start.startswith(_OLD_EXCEL):
        raise InputError(f"{content.name} is an old or password-protected workbook: save it as a plain .xlsx")
    if content.start.startswith(_ARROW):
        raise InputError(f"{content.name} is an Arrow file, as datasets saves them. {FROM_DATASETS}")
    signed = next((format for start, format in _SIGNATURES.items() if content.start.startswith(start)), None)
    format = options.format or signed or named_format(path)
    if format in ("parquet", "xlsx"):
        table: Table = binary_format(format).read(content, options)
        return table
    return _open_text(content, format, options)


def _open_text(content: Content, format: Format | None, options: ReadOptions) -> Table:
    pieces = content.pieces(options.encoding)
    first: list[str] = []  # an array may be one endless line, and a pipe may be slow, so little is read at first
    while len(first) < SEARCHED and "".join(first).strip() in ("", "[") and (piece := next(pieces, "")):
        first.append(piece)
    start, pieces, column = "".join(first).lstrip(), chain(first, pieces), options.any_of[0]
    if start.startswith("[") if format == "json" else format in (None, "jsonl") and _ARRAY_OF_ROWS.match(start):
        return objects.read_array(content, pieces, column)
    lines = whole_lines(pieces, content.name)
    if options.format == "lines":
        return plain.read(content, lines, column)
    if options.format not in ("csv", "tsv") and objects.is_object(start):
        return objects.read_lines(content, lines)
    top = list(islice(lines, SEARCHED))
    named, format = format, options.format or _text_format(top, format, options.any_of, content.name)
    if format in ("csv", "tsv"):
        table = delimited.read(content, top, lines, options)
        if named == "lines":
            table.notes.append(f"{content.name} was read as a table; --input-format lines takes each line as a text.")
        return table
    if format == "lines":
        return plain.read(content, chain(top, lines), column)
    if start.strip() == "{":
        raise InputError(
            f"{content.name} holds an object that spans lines; expected an array of objects, or one object a line."
            " If the rows are inside it, pipe them in: jq -c '.messages[]' FILE | uncloak … -i -"
        )
    return objects.read_lines(content, chain(top, lines))


def _text_format(top: Sequence[str], named: Format | None, any_of: Sequence[str], name: str) -> Format:
    """JSON Lines goes by any name, and Excel saves a table as .txt."""
    filled = [line.strip() for line in top if line.strip()]
    if named in ("json", "jsonl") or (filled and objects.is_object(filled[0])):
        return "jsonl"
    if named in ("csv", "tsv"):
        return named
    if found := find_header(top, any_of):
        index, delimiter = found
        below = next((line for line in top[index + 1 :] if line.strip()), top[index])
        if named is None or 1 < len(split(top[index], delimiter)) <= len(split(below, delimiter)) + ('"' in below):
            return "csv"
    if named:
        return named
    if not filled or filled[0].startswith("{") or any(map(objects.is_object, filled)):
        return "jsonl"
    raise InputError(
        f"{name} starts with {filled[0]!r:.80}, which is neither a JSON object nor a header with {any_of[0]!r}:"
        " name the text's field with --column, or use --input-format lines"
    )
