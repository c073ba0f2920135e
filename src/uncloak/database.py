"""An SQLite file that threads and processes share, marked with what it holds and with its format."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from uncloak.errors import InputError


class Schema(NamedTuple):
    holds: str  # as a message names it
    mark: bytes  # four, for the file's header
    format: int
    table: str


class Database:
    def __init__(self, path: Path, schema: Schema) -> None:
        self._path, self._holds, self._lock = path, schema.holds, threading.Lock()
        with self._guarded():
            self._file = sqlite3.connect(path, 60, check_same_thread=False)
            self.close = weakref.finalize(self, self._file.close)
        with self.transaction() as file:
            file.execute("BEGIN IMMEDIATE")
            if not file.execute("SELECT 1 FROM sqlite_master").fetchone():
                file.execute(schema.table)
                file.execute(f"PRAGMA application_id = {int.from_bytes(schema.mark)}")
                file.execute(f"PRAGMA user_version = {schema.format}")
            owner, format = file.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        if owner != int.from_bytes(schema.mark):
            raise InputError(f"{path} is some other database: name a new file for the {schema.holds}")
        if format > schema.format:
            raise InputError(f"{path} has {schema.holds} format {format}, and this uncloak reads {schema.format}")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._guarded(), self._file:
            yield self._file

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise InputError(f"cannot keep the {self._holds} in {self._path}: {error}") from error
