"""An input file of a run, which may have to be looked at before its rows are read."""

import hashlib
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from uncloak.batch.columns import Columns
from uncloak.batch.files import is_stream
from uncloak.batch.rows import open_table
from uncloak.batch.table import Format, ReadOptions, Row, Table


class Input:
    """A file is opened afresh each time. A pipe is opened once, and stays open until `stack` is closed."""

    def __init__(self, path: Path, options: ReadOptions, stack: ExitStack) -> None:
        self.path, self._options, self._stack = path, options, stack
        self.size = 0 if is_stream(path) else path.stat().st_size
        self._piped = open_table(path, options, stack) if is_stream(path) else None

    @contextmanager
    def open(self) -> Iterator[Table]:
        with ExitStack() as stack:
            yield self._piped or open_table(self.path, self._options, stack)

    def format(self) -> Format:
        with self.open() as table:
            return table.format

    def digest(self) -> str | None:
        if self._piped:
            return None
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def survey(self, columns: Columns) -> None:
        """Adds this file's columns. Rows that this takes from a pipe wait in a temporary file."""
        with self.open() as table:
            if not self._piped or table.fixed:
                columns.add(table, table.rows)
                return
            copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            columns.add(table, _stored(table.rows, copy))
            table.rows = _loaded(copy)


def _stored(rows: Iterator[Row], file: IO[bytes]) -> Iterator[Row]:
    for row in rows:
        pickle.dump(row, file)
        yield row


def _loaded(file: IO[bytes]) -> Iterator[Row]:
    file.seek(0)
    with suppress(EOFError):
        while True:
            yield pickle.load(file)
