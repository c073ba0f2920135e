"""A site's messages, with its moderators' decisions where it has them."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from uncloak.batch.fields import Answer, Fields
from uncloak.batch.table import Row, matching
from uncloak.batch.workers import Workers
from uncloak.errors import InputError
from uncloak.evaluation.verdicts import Value, cell_value
from uncloak.shield import batches

T = TypeVar("T")
Progress = Callable[[str, float], None]

_MOST_VALUES, _REPORT_EVERY = 100, 64


class Spool(Generic[T]):
    """Items that can be gone through many times. They wait in a file that has no name, until `stack` is closed."""

    def __init__(self, items: Iterable[T], stack: ExitStack) -> None:
        self._file, self._count = stack.enter_context(tempfile.TemporaryFile()), 0  # noqa: SIM115
        for item in items:
            pickle.dump(item, self._file)
            self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))


class Message(NamedTuple):
    text: str
    removed: bool | None = None  # None where nobody decided
    score: float | None = None
    language: str = ""


@dataclass(frozen=True)
class Columns:
    text: str = "text"
    label: str | None = None
    positive: Sequence[str] = ()
    score: str | None = None


class Log:
    """All of it is read and checked at once, so that a bad row does not end a long run."""

    def __init__(self, rows: Iterable[Row], columns: Columns, stack: ExitStack) -> None:
        if columns.positive and not columns.label:
            raise InputError("--positive goes with --label COLUMN")
        self._columns, self._values, self._empty = columns, Counter[Value | None](), 0
        self._positive = set(map(cell_value, columns.positive))
        self._unlabelled: Row | None = None
        self._cells = Spool(self._read(rows), stack)
        if not self._cells:
            raise InputError(f"no row has a text in {columns.text!r}")
        self.labelled = bool(columns.label)
        self._blank: bool | None = None  # whether a message with no decision was removed
        self.notes = [f"Rows with no text were left out: {self._empty:,}."] if self._empty else []
        if columns.label:
            self._check_labels(columns.label)

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[Message]:
        return (Message(text, self._is_removed(label), score) for text, label, score in self._cells)

    def _read(self, rows: Iterable[Row]) -> Iterator[tuple[str, Value | None, float | None]]:
        columns = self._columns
        for row in rows:
            if row.get(columns.text) is None or not (text := row.text(columns.text)).strip():
                self._empty += 1
            else:
                yield text, self._label(row), _score(row, columns.score) if columns.score else None

    def _label(self, row: Row) -> Value | None:
        """In JSON, a row may lack a field that others have."""
        name, value = self._columns.label, None
        if name and matching(name, row.fields):
            value = cell_value(row.get(name, "--label"))
        elif name:
            self._unlabelled = self._unlabelled or row
        if isinstance(value, float) and not self._positive:
            if not 0 <= value <= 1:
                raise InputError(
                    f"{row.place}: {value:g} is not from 0 to 1, so name what means removed with --positive"
                )
            value = float(value >= 0.5)
        if value in self._values or value in self._positive or len(self._values) < _MOST_VALUES:
            self._values[value] += 1
        return value

    def _check_labels(self, name: str) -> None:
        given = Counter({value: count for value, count in self._values.items() if value is not None})
        if not given and self._unlabelled:
            self._unlabelled.get(name, "--label")
        shown = (f"{value!r:.30} ({count:,})".replace(".0 (", " (") for value, count in given.most_common(6))
        holds = f"{name!r} holds {', '.join(shown) or 'nothing'}"
        if absent := [one for one in self._columns.positive if cell_value(one) not in given]:
            raise InputError(f"no row has the value {absent[0]!r}; {holds}")
        if not self._positive and any(isinstance(value, str) for value in given):
            raise InputError(f"say which decision means removed with --positive VALUE; {holds}")
        outcomes, blanks = set(map(self._is_removed, given)), self._values[None]
        if blanks and outcomes == {True}:  # many logs mark only what was removed
            self._blank = False
            self.notes.append(f"Messages with nothing in {name!r} count as kept: {blanks:,}.")
        elif len(outcomes) < 2:
            raise InputError(f"the log needs both removed and kept messages, or else no --label; {holds}")
        elif blanks:
            self.notes.append(f"Messages with nothing in {name!r} count as neither removed nor kept: {blanks:,}.")

    def _is_removed(self, label: Value | None) -> bool | None:
        return self._blank if label is None else label in (self._positive or {1.0})


def _score(row: Row, name: str) -> float | None:
    value = cell_value(row.get(name, "--scores"))
    if isinstance(value, str) or not 0 <= (value or 0) <= 1:
        raise InputError(f"{row.place}: {value!r:.30} in {name!r} is not a score from 0 to 1")
    return value


def answered(messages: Iterable[Message], function: Fields, workers: int) -> Iterator[tuple[Message, Answer]]:
    """Each message with what the function says of its text, in order."""
    with Workers(function, workers) as pool:
        some = batches(messages, lambda message: message.text)
        for batch, answers in pool.map((batch, [one.text for one in batch]) for batch in some):
            yield from zip(batch, answers, strict=True)


def tracked(items: Iterable[T], total: int, doing: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        if not done % _REPORT_EVERY:
            progress(doing, done / total)
        yield item
