"""Keeps a scorer's answers on disk, so that a run that was cut short pays for none twice."""

import hashlib
import json
from pathlib import Path
from typing import Any

from uncloak.database import Database, Schema

_SCHEMA = Schema("cache", b"uncl", 1, "CREATE TABLE answers (question BLOB PRIMARY KEY, answer TEXT) WITHOUT ROWID")


class Cache:
    """An SQLite file of answers, each under a hash of its question. With no path, it keeps nothing."""

    def __init__(self, path: str) -> None:
        self._database = Database(Path(path).expanduser(), _SCHEMA) if path else None

    def close(self) -> None:
        if self._database:
            self._database.close()

    def get(self, question: object) -> Any:
        if not self._database:
            return None
        with self._database.transaction() as file:
            row = file.execute("SELECT answer FROM answers WHERE question = ?", [_key(question)]).fetchone()
        return row and json.loads(row[0])

    def put(self, question: object, answer: object) -> None:
        if self._database:
            with self._database.transaction() as file:
                file.execute("REPLACE INTO answers VALUES (?, ?)", [_key(question), json.dumps(answer)])


def _key(question: object) -> bytes:
    return hashlib.sha256(json.dumps(question, sort_keys=True).encode()).digest()
