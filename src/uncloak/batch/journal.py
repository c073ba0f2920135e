"""What an unfinished run has done, so that it can be resumed.

The journal holds our answers, not the output. A resumed run reads its input from the start and writes the unfinished
file afresh, taking the answers from here for as long as they last. That works alike for every format, even those that
cannot be appended to, and SQLite sees to it that a kill or a full disk leaves no half of a record.
"""

import errno
import hashlib
import json
import shutil
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from uncloak.batch.fields import Answer
from uncloak.errors import InputError

FORMAT = 1
FILE = "journal.sqlite"
INPUT = "the input"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


class Journal:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self._database = folder, database
        self.files_done, summary = database.execute("SELECT files_done, summary FROM run").fetchone()
        self.summary: dict[str, Any] = json.loads(summary)  # of the files that are done
        self.has_work = bool(self.files_done or database.execute("SELECT 1 FROM chunks").fetchone())

    def staged(self, index: int) -> Path:
        """Where a complete output file waits for the others."""
        return self.folder / str(index)

    def staged_dropped(self, index: int) -> Path:
        """Likewise, the rows that were dropped from it."""
        return self.folder / f"{index}.dropped"

    def chunks(self) -> Iterator[tuple[int, str, list[Answer]]]:
        """For the unfinished file: each chunk's number of rows, the digest of its texts, and its answers."""
        for rows, texts, answers in self._database.execute("SELECT rows, texts, answers FROM chunks ORDER BY rowid"):
            yield rows, texts, json.loads(zlib.decompress(answers))

    def add_chunk(self, rows: int, texts: str, answers: Sequence[Answer]) -> None:
        packed = zlib.compress(json.dumps(answers).encode(), 1)
        with self._database:
            self._database.execute("INSERT INTO chunks VALUES (?, ?, ?)", (rows, texts, packed))
        self.has_work = True

    def finish_file(self, summary: Mapping[str, Any]) -> None:
        with self._database:
            self._database.execute("DELETE FROM chunks")
            self._database.execute("UPDATE run SET files_done = files_done + 1, summary = ?", (json.dumps(summary),))
        self.files_done, self.has_work = self.files_done + 1, True

    def refusal(self, reason: str) -> "CannotResumeError":
        return _refusal(self.folder, reason)


class CannotResumeError(InputError):
    """The unfinished run is not this one. It is left as it was."""


def _refusal(folder: Path, reason: str) -> CannotResumeError:
    return CannotResumeError(f"cannot resume the run in {folder}: {reason}. To start over, leave out --resume")


@contextmanager
def open_journal(folder: Path, settings: Mapping[str, Any], resume: bool) -> Iterator[Journal]:
    """Removes the folder when the run ends, unless it failed with work worth keeping."""
    journal = None
    try:
        with _storage_errors(folder):
            if not resume and folder.exists():
                _discard(folder)
            folder.mkdir(parents=True, exist_ok=True)
            with closing(_connect(folder)) as database:
                if not _continues(database, folder, settings):
                    _begin(database, settings)
                journal = Journal(folder, database)
                yield journal
    except BaseException as error:
        if journal and not journal.has_work:
            shutil.rmtree(folder, ignore_errors=True)
        elif journal and not isinstance(error, CannotResumeError):
            error.add_note(f"The work so far is kept in {folder}: add --resume to carry on")
        raise
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _storage_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, zlib.error) as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            raise InputError(f"another run is writing this output: it holds {folder}") from error
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise OSError(errno.ENOSPC if name == "SQLITE_FULL" else errno.EIO, str(error), str(folder)) from error
        raise _refusal(folder, f"its journal is damaged ({error})") from error


def _connect(folder: Path) -> sqlite3.Connection:
    """Holds the lock until it is closed, so that two runs cannot write one output."""
    database = sqlite3.connect(folder / FILE, timeout=1)
    try:
        database.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA secure_delete = OFF; BEGIN EXCLUSIVE; COMMIT"
        )
    except sqlite3.Error:
        database.close()
        raise
    return database


def _discard(folder: Path) -> None:
    """Removes an earlier run, even a damaged one, but not one that is still going."""
    try:
        _connect(folder).close()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise
    shutil.rmtree(folder)


def _continues(database: sqlite3.Connection, folder: Path, settings: Mapping[str, Any]) -> bool:
    """Whether there is a run to carry on. A setting that one side lacks counts as off."""
    if not (found := database.execute("PRAGMA user_version").fetchone()[0]):
        return False
    if found != FORMAT:
        raise _refusal(folder, f"it has format {found}, and this uncloak reads format {FORMAT}, so upgrade uncloak")
    before, now = (
        json.loads(database.execute("SELECT settings FROM run").fetchone()[0]),
        json.loads(json.dumps(settings)),
    )
    if changed := [name for name in {**before, **now} if (before.get(name) or None) != (now.get(name) or None)]:
        raise _refusal(folder, f"{' and '.join(changed)} {'has' if len(changed) == 1 else 'have'} changed")
    return True


def _begin(database: sqlite3.Connection, settings: Mapping[str, Any]) -> None:
    with database:
        database.execute("BEGIN")
        database.execute("CREATE TABLE run (settings TEXT, files_done INTEGER, summary TEXT)")
        database.execute("CREATE TABLE chunks (rows INTEGER, texts TEXT, answers BLOB)")
        database.execute("INSERT INTO run VALUES (?, 0, '{}')", (json.dumps(settings),))
        database.execute(f"PRAGMA user_version = {FORMAT}")
