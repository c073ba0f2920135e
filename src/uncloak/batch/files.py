"""Opens files and pipes. `-` is standard input or output."""

import codecs
import io
import os
import select
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO

from uncloak.batch.compression import decompress
from uncloak.errors import InputError

PIPE = Path("-")
LONGEST_ROW = 64_000_000  # characters. Without a limit, one unclosed quote would pull a whole corpus into memory
_PIECE = 1 << 20
_ADVICE = "name its encoding with --encoding, such as cp1252, utf-16 or gbk"


def describe(path: Path) -> str:
    return "standard input" if path == PIPE else str(path)


def is_stream(path: Path) -> bool:
    """A pipe or a device: it can be read only once, and cannot be replaced."""
    return path == PIPE or (path.exists() and not path.is_file() and not path.is_dir())


def pipe_is_silent(seconds: float) -> bool:
    """Whether standard input is still open, and brings nothing more for so long."""
    with suppress(OSError, ValueError):  # Windows cannot tell
        return not select.select([sys.stdin], [], [], seconds)[0]
    return False


class Content:
    """What a file or pipe holds, decompressed. It is open until `stack` is closed."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.name, self._stack = describe(path), stack
        self._file = sys.stdin.buffer if path == PIPE else stack.enter_context(path.open("rb"))
        self._size = 0 if is_stream(path) else path.stat().st_size
        self.start, self._bytes, self._compressed = decompress(self._file, self.name)

    def share_read(self) -> float:
        return min(1.0, self._file.tell() / self._size) if self._size else 0.0

    def seekable(self) -> IO[bytes]:
        """For the formats that keep their index at the end."""
        file = self._file
        if self._compressed or not self._size:
            file = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self._bytes, file)
        file.seek(0)
        return file

    def pieces(self, encoding: str) -> Iterator[str]:
        """Lines with their endings as they are. A very long line comes in several pieces."""
        try:
            file = io.TextIOWrapper(self._bytes, codecs.lookup(encoding).name, newline="")
        except LookupError as error:
            raise InputError(f"--encoding {encoding} is not a known text encoding") from error
        try:
            if first := file.readline(_PIECE).removeprefix("\ufeff"):
                yield _without_nul(first, self.name, encoding)
            while piece := file.readline(_PIECE):
                yield piece
        except UnicodeError as error:
            raise InputError(f"{self.name} is not {encoding} text: {_ADVICE}") from error

    def lines(self, encoding: str) -> Iterator[str]:
        """For a list, in which no NUL belongs. In a corpus, one may be part of a text."""
        return (_without_nul(line, self.name, encoding) for line in whole_lines(self.pieces(encoding), self.name))


def _without_nul(line: str, name: str, encoding: str) -> str:
    if "\0" in line:
        raise InputError(f"{name} holds NUL bytes, so it is not {encoding} text: {_ADVICE}")
    return line


def whole_lines(pieces: Iterable[str], name: str) -> Iterator[str]:
    line, number = "", 1
    for piece in pieces:
        line += piece
        if len(line) > LONGEST_ROW:
            raise InputError(f"{name}, line {number}: a row of over {LONGEST_ROW:,} characters cannot be read")
        if piece.endswith("\n") or (piece.endswith("\r") and len(piece) < _PIECE):
            yield line
            line, number = "", number + 1
    if line:
        yield line


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines with their endings as they are."""
    with ExitStack() as stack:
        yield from Content(path, stack).lines(encoding)


def check_folder(path: Path) -> None:
    if not path.resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def write_whole(path: Path) -> Iterator[BinaryIO]:
    """A file gets its name only once it is complete, so a failed run leaves what was there before."""
    if path == PIPE:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():  # a device or a named pipe
        with path.open("wb") as file:
            yield file
    else:
        check_folder(path)
        target = path.resolve()
        partial = target.with_name(f".{target.name}.partial")
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
