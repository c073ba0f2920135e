"""What every format is read into."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from uncloak.batch.values import to_json
from uncloak.errors import InputError
from uncloak.shield import MAX_LENGTH

Format = Literal["csv", "tsv", "jsonl", "json", "lines", "parquet", "xlsx"]
EMPTY, TITLE, REPEATED_HEADER = "empty row", "title row", "repeated header"  # what a table holds besides its rows
_MOST_LISTED = 40


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    any_of: Sequence[str] = ("text",)  # names for the text's column, by which the header is found
    format: Format | None = None
    sheet: str | None = None
    prose: bool = True  # the texts are comments, in which every space and comma counts, and not a list of words
    positions: bool = False  # rows will be dropped, so an index of pandas that only counts them needs a column too


@dataclass(frozen=True)
class Row:
    place: str  # the file and line, for messages
    fields: Mapping[str, Any]
    line: str = ""  # the fields as they were written, if that was in JSON
    problem: str = ""  # why the row could not be parsed, in which case `raw` is all of it
    raw: str = ""

    def get(self, column: str, flag: str = "--column") -> Any:
        """A field by its name, in any case and with any spaces around it."""
        if len(names := matching(column, self.fields)) != 1:
            raise InputError(f"{self.place}: {unclear(column, self.fields, flag)}")
        return self.fields[names[0]]

    def text(self, column: str) -> str:
        self.check()
        value = self._as_text(self.get(column))
        if not isinstance(value, str):
            raise InputError(f"{self.place}: field {column!r} must be text, not {to_json(value):.40}")
        if len(value) > MAX_LENGTH:
            raise InputError(f"{self.place}: {len(value):,} characters is over the limit of {MAX_LENGTH:,}")
        return value

    def check(self) -> None:
        if self.problem:
            raise InputError(f"{self.place}: {self.problem}")

    def size(self) -> int:
        """Roughly the memory that it takes."""
        return len(self.line or self.raw) or sum(len(value) for value in self.fields.values() if isinstance(value, str))

    def _as_text(self, value: Any) -> Any:
        return value


@dataclass
class Table:
    """One open file."""

    format: Format
    rows: Iterator[Row]
    share_read: Callable[[], float]
    columns: Mapping[str, str] = field(default_factory=dict)  # each field's name, and its heading as written
    fixed: bool = False  # the columns and their types are known without reading the rows
    schema: Any = None  # in Arrow's terms, if the file has one
    keep_empty: bool = False  # set it before reading plain lines, to have the empty ones too
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def plain_name(name: str) -> str:
    return "_".join(name.casefold().split())


def matching(column: str, names: Iterable[str]) -> list[str]:
    """The name that is `column` exactly or, failing that, those that differ from it in case and spaces."""
    names = names if isinstance(names, Mapping) else list(names)
    return [column] if column in names else [name for name in names if plain_name(name) == plain_name(column)]


def unclear(column: str, names: Iterable[str], flag: str = "--column") -> str:
    """Says that `column` is not exactly one of `names`."""
    names = list(names)
    what = f"several fields could be {column!r}" if matching(column, names) else f"no field {column!r}"
    return f"{what}; name one with {flag} (the fields are {listed(names)})"


def listed(names: Sequence[str]) -> str:
    shown = [f"{name!r:.60}" for name in names[:_MOST_LISTED]] + ["…"] * (len(names) > _MOST_LISTED)
    return ", ".join(shown) or "none"
