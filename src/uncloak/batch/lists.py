"""Reads a user's lists: terms, allowed words and look-alikes."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from difflib import get_close_matches
from pathlib import Path

from uncloak.batch.files import Content, read_lines
from uncloak.batch.formats import delimited, named_format
from uncloak.batch.header import NoHeaderError, find_header
from uncloak.batch.rows import open_table
from uncloak.batch.table import ReadOptions, Row, plain_name
from uncloak.batch.values import to_text
from uncloak.errors import InputError
from uncloak.lexicon import Term
from uncloak.restoration.alphabetic.channels import parse_table
from uncloak.text.words import phrase_key

_TERM_COLUMNS = ("text", "term")
_OTHER_COLUMNS = ("category", "min_score", "exact")
_ADD_HEADER = "add a header: text,category,min_score,exact"
_REMARK = re.compile(r"\s*(?:#\s|```)")  # a comment, or the fence round a list that was pasted from a chat
_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0", "")


def read_terms(path: Path, encoding: str = "utf-8") -> list[Term]:
    """One term a line, or a table in any format with the columns text, category, min_score and exact."""
    format, options = named_format(path), ReadOptions(encoding, _TERM_COLUMNS, prose=False)
    with ExitStack() as stack:
        if format in ("xlsx", "parquet", "json", "jsonl"):
            try:
                return _terms(open_table(path, options, stack).rows)
            except NoHeaderError as error:
                raise InputError(f"{path} has no column named text, so {_ADD_HEADER}") from error
        content = Content(path, stack)
        lines = list(content.lines(encoding))
    header = find_header(lines, _TERM_COLUMNS)
    spreadsheet = format in ("csv", "tsv")
    if header and (spreadsheet or find_header(lines[header[0] : header[0] + 1], _OTHER_COLUMNS)):
        return _terms(delimited.read(content, lines, iter(()), options).rows)
    entries = [line.strip() for line in lines if not _REMARK.match(line)]
    if spreadsheet:
        entries = [entry.rstrip(",;").strip('"') for entry in entries]
        if several := [entry for entry in entries if set(entry) & set(",;\t")]:
            raise InputError(f"{path}: {several[0]!r:.60} has several cells, so {_ADD_HEADER}")
    return [Term(entry) for entry in entries if phrase_key(entry)]


def _terms(rows: Iterable[Row]) -> list[Term]:
    return [term for row in rows if (term := _term(row))]


def read_lookalikes(path: Path, encoding: str = "utf-8") -> dict[str, list[str]]:
    lines = list(read_lines(path, encoding))
    glyphs: dict[str, list[str]] = {}
    try:
        for glyph, letter, _ in parse_table(lines):
            glyphs.setdefault(letter, []).append(glyph)
    except InputError as error:
        raise InputError(f"{path}, {error}") from error
    return glyphs


def _term(row: Row) -> Term | None:
    row.check()
    cells = {plain_name(name): to_text(value).strip() for name, value in row.fields.items()}
    # A notes column is harmless, but a mistyped name would silently drop a setting.
    for name in cells.keys() - {*_TERM_COLUMNS, *_OTHER_COLUMNS}:
        if (meant := get_close_matches(name, _OTHER_COLUMNS, 1)) and meant[0] not in cells:
            raise InputError(f"{row.place}: rename the column {name!r} to {meant[0]!r}")
    text = cells.get("text") or cells.get("term") or ""
    if _REMARK.match(text):
        return None
    exact, score = cells.get("exact", "").lower(), cells.get("min_score", "").replace(",", ".")
    if exact not in _YES + _NO:
        raise InputError(f"{row.place}: exact must be true or false, not {exact!r}")
    try:
        min_score = float(score.rstrip("% ")) / (100 if score.endswith("%") else 1) if score else Term.min_score
    except ValueError as error:
        raise InputError(f"{row.place}: min_score must be a number from 0 to 1, not {score!r}") from error
    try:
        return Term(text, cells.get("category") or Term.category, min_score, exact in _YES)
    except InputError as error:
        raise InputError(f"{row.place}: {error}") from error
