"""Reads a user's lists: terms, allowed words and look-alikes."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import product
from pathlib import Path

from uncloak.batch.files import Content, describe, read_lines
from uncloak.batch.formats import delimited, named_format
from uncloak.batch.header import NoHeaderError, find_header, split
from uncloak.batch.list_lines import ADD_HEADER, REMARK, cell_entries, read_plain
from uncloak.batch.rows import open_table
from uncloak.batch.table import TITLE, ReadOptions, Row, plain_name
from uncloak.batch.values import to_text
from uncloak.errors import InputError
from uncloak.lexicon import Term
from uncloak.restoration.alphabetic.channels import parse_table
from uncloak.text.patterns import PREFIX, is_pattern
from uncloak.text.words import phrase_key

_TERM_COLUMNS = ("text", "term")
_KINDS = ("", "banned_", "blocked_", "bad_", "forbidden_", "sensitive_", "allowed_")
_ALSO_TERM_COLUMNS = (  # these may as well be terms, so they head only the first row, or a row of known names
    *map("".join, product(_KINDS, ("word", "keyword", "phrase", "term"), ("", "s"))),
    *map("".join, product(("black", "block", "deny", "white", "allow", "word"), ("", "_"), ("list",))),
    *("entry", "pattern", "patterns", "regex", "badword", "badwords"),
    *("词", "词语", "词条", "敏感词", "关键词", "关键字", "违禁词", "屏蔽词", "敏感詞", "關鍵詞", "單詞", "单词"),
    *("単語", "キーワード", "ngワード", "단어", "금칙어", "слово", "palabra", "palavra", "parola", "mot", "wort"),
)
_OTHER_COLUMNS = ("category", "min_score", "exact")
_YES, _NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0", "")
_ARRAY_OF_TEXTS = re.compile(r'\s*\[\s*"')


@dataclass
class WordList:
    entries: list[tuple[str, Term]] = field(default_factory=list)  # each with its file and line
    doubts: list[str] = field(default_factory=list)  # about lines that could mean something else

    @property
    def terms(self) -> list[Term]:
        return [term for _, term in self.entries]


def read_terms(path: Path, encoding: str = "utf-8") -> list[Term]:
    """The terms of a list. If a line could mean something else, a warning says how it was read."""
    found = read_list(path, encoding)
    if found.doubts:
        more = f" `uncloak try` shows {len(found.doubts) - 1:,} more." * (len(found.doubts) > 1)
        logging.getLogger(__name__).warning("%s.%s", found.doubts[0], more)
    return found.terms


def read_list(path: Path, encoding: str = "utf-8") -> WordList:
    """Entries as people type them, or a table in any format with the columns text, category, min_score and exact."""
    format = named_format(path)
    if format in ("xlsx", "parquet"):
        return _table(path, encoding)
    with ExitStack() as stack:
        content = Content(path, stack)
        lines = list(content.lines(encoding))
    if texts := _array(lines):
        return WordList([_entry(f"{content.name}, item {at}", text) for at, text in texts if phrase_key(text)])
    if format in ("json", "jsonl"):
        return _table(path, encoding)
    spreadsheet = format in ("csv", "tsv")
    if columns := _term_columns(lines, spreadsheet):
        return _rows(delimited.read(content, lines, iter(()), ReadOptions(encoding, columns, prose=False)).rows)
    if spreadsheet and find_header(lines[:1], ["min_score"]):
        raise InputError(f"{content.name} has no column named text, so {ADD_HEADER}")
    found = WordList()
    for number, entries, score, doubt in read_plain(lines, content.name, spreadsheet):
        place = f"{content.name}, line {number}"
        found.entries += (_entry(place, text, score=score) for text in entries if phrase_key(text))
        found.doubts += [f"{place}: {doubt}"] if doubt else []
    return found


def read_lookalikes(path: Path, encoding: str = "utf-8") -> dict[str, list[str]]:
    lines = list(read_lines(path, encoding))
    glyphs: dict[str, list[str]] = {}
    try:
        for glyph, letter, _ in parse_table(lines):
            glyphs.setdefault(letter, []).append(glyph)
    except InputError as error:
        raise InputError(f"{path}, {error}") from error
    return glyphs


def _array(lines: Sequence[str]) -> list[tuple[int, str]]:
    if _ARRAY_OF_TEXTS.match(whole := "".join(lines)):
        with suppress(ValueError, RecursionError):
            return [(at, to_text(item).strip()) for at, item in enumerate(json.loads(whole), 1)]
    return []


def _term_columns(lines: Sequence[str], spreadsheet: bool) -> Sequence[str]:
    """The names by which the header is found, if there is one."""
    for names in (_TERM_COLUMNS, _ALSO_TERM_COLUMNS):
        if not (header := find_header(lines, names)):
            continue
        index, delimiter = header
        if find_header(lines[index : index + 1], _OTHER_COLUMNS):
            return names
        cells = [cell for cell in split(lines[index], delimiter) if cell.strip()]
        above = [line for line in lines[:index] if line.strip('",; \t\r\n') and not REMARK.match(line)]
        titled = index > 0 and len(above) <= 2 and lines[index - 1] not in above  # a gap parts it from a title
        if spreadsheet and (names is _TERM_COLUMNS or not above or titled or len(cells) > 1):
            return names
    return ()


def _table(path: Path, encoding: str) -> WordList:
    for names in (_TERM_COLUMNS, _ALSO_TERM_COLUMNS):
        with ExitStack() as stack, suppress(NoHeaderError):
            table = open_table(path, ReadOptions(encoding, names, prose=False), stack)
            found = _rows(table.rows)
            if names is _TERM_COLUMNS or table.skipped[TITLE] <= 1 or len(table.columns) > 1:
                return found
    raise InputError(f"{describe(path)} has no column named text, so {ADD_HEADER}")


def _rows(rows: Iterable[Row]) -> WordList:
    return WordList([entry for row in rows for entry in _row(row)])


def _row(row: Row) -> Iterator[tuple[str, Term]]:
    row.check()
    cells = {plain_name(name): to_text(value).strip() for name, value in row.fields.items()}
    columns = [name for name in (*_TERM_COLUMNS, *_ALSO_TERM_COLUMNS) if name in cells]
    if not columns:
        raise InputError(f"{row.place}: no field is named text")
    # A notes column is harmless, but a mistyped name would silently drop a setting.
    for name in cells.keys() - {*columns, *_OTHER_COLUMNS}:
        if (meant := get_close_matches(name, _OTHER_COLUMNS, 1)) and meant[0] not in cells:
            raise InputError(f"{row.place}: rename the column {name!r} to {meant[0]!r}")
    column = next((name for name in columns if cells[name]), columns[0])
    if REMARK.match(text := cells[column]):
        return
    exact = cells.get("exact", "").lower()
    if exact not in _YES + _NO:
        raise InputError(f"{row.place}: exact must be true or false, not {exact!r}")
    for one in cell_entries(PREFIX + text if column == "regex" and not is_pattern(text) else text):
        yield _entry(row.place, one, cells.get("category", ""), cells.get("min_score", ""), exact in _YES)


def _entry(place: str, text: str, category: str = "", score: str = "", exact: bool = False) -> tuple[str, Term]:
    if "\x1b" in text:
        raise InputError(f"{place}: {text!r:.60} holds a terminal's colour codes: save the list as plain text")
    number = score.replace(",", ".")
    try:
        min_score = float(number.rstrip("% ")) / (100 if score.endswith("%") else 1) if score else Term.min_score
    except ValueError as error:
        raise InputError(f"{place}: min_score must be a number from 0 to 1, not {score!r}") from error
    try:
        return place, Term(text, category or Term.category, min_score, exact)
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
