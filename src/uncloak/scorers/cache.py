"""Keeps a scorer's answers on disk, so that a run that was cut short pays for none twice."""

import hashlib
import json
import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from uncloak.errors import InputError

FORMAT = 1
_APPLICATION = int.from_bytes(b"uncl")


class Cache:
    """An SQLite file of answers, each under a hash of its question. With no path, it keeps nothing."""

    def __init__(self, path: str) -> None:
        self._path, self._lock = path, threading.Lock()
        if not path:
            return
        with self._guarded():
            self._file = sqlite3.connect(Path(path).expanduser(), 60, isolation_level=None, check_same_thread=False)
            weakref.finalize(self, self._file.close)
            self._file.execute("BEGIN IMMEDIATE")
            if not self._file.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._file.execute("CREATE TABLE answers (question BLOB PRIMARY KEY, answer TEXT) WITHOUT ROWID")
                self._file.execute(f"PRAGMA application_id = {_APPLICATION}")
                self._file.execute(f"PRAGMA user_version = {FORMAT}")
            self._file.execute("COMMIT")
            owner, format = self._file.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        if owner != _APPLICATION:
            raise InputError(f"{path} is some other database: name a new file for the cache")
        if format > FORMAT:
            raise InputError(f"{path} has cache format {format}, and this uncloak reads format {FORMAT}")

    def close(self) -> None:
        if self._path:
            self._file.close()

    def get(self, question: object) -> Any:
        if not self._path:
            return None
        with self._guarded():
            row = self._file.execute("SELECT answer FROM answers WHERE question = ?", [_key(question)]).fetchone()
        return row and json.loads(row[0])

    def put(self, question: object, answer: object) -> None:
        if self._path:
            with self._guarded():
                self._file.execute("REPLACE INTO answers VALUES (?, ?)", [_key(question), json.dumps(answer)])

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise InputError(f"cannot use {self._path} as a cache: {error}") from error


def _key(question: object) -> bytes:
    return hashlib.sha256(json.dumps(question, sort_keys=True).encode()).digest()
