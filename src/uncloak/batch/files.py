"""Opens files and pipes. `-` is standard input or output."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from uncloak.errors import InputError

PIPE = Path("-")


def describe(path: Path) -> str:
    return "standard input" if path == PIPE else str(path)


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines with their endings as they are."""
    advice = "name its encoding with --encoding, such as cp1252, utf-16 or gbk"
    with ExitStack() as stack:
        raw = sys.stdin.buffer if path == PIPE else stack.enter_context(path.open("rb"))
        try:
            name = codecs.lookup(encoding).name
            file = io.TextIOWrapper(raw, "utf-8-sig" if name == "utf-8" else name, newline="")
        except LookupError as error:
            raise InputError(f"--encoding {encoding} is not a known text encoding") from error
        try:
            for line in file:
                if "\0" in line:
                    raise InputError(f"{describe(path)} holds NUL bytes, so it is not {encoding} text: {advice}")
                yield line
        except UnicodeError as error:
            raise InputError(f"{describe(path)} is not {encoding} text: {advice}") from error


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
        target = path.resolve()
        if not target.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
        partial = target.with_name(f".{target.name}.partial")
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
