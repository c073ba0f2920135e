"""gzip and zstd. An input is known by its first bytes, an output by its name."""

import gzip
import io
import sys
import zlib
from pathlib import Path
from typing import IO, Any

from uncloak.errors import InputError

SUFFIXES = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_GZIP, _ZSTD, _ZSTD_SKIPPED = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\x2a\x4d\x18"  # pzstd starts with a frame to skip
_START = 8


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def uncompressed_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in SUFFIXES else path


class _Source(io.RawIOBase):
    """A stream whose first bytes can be looked at, even if they come through a pipe one by one."""

    def __init__(self, file: Any, name: str, damage: tuple[type[Exception], ...] = ()) -> None:
        self._file, self._name, self._damage = file, name, damage
        self.start = self._unread = self._checked(file.read, _START)

    def _checked(self, read: Any, size: int) -> bytes:
        try:
            return bytes(read(size))
        except self._damage as error:
            raise InputError(f"{self._name} is damaged or cut short: {error}") from error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread[: len(buffer)] or self._checked(self._file.read1, len(buffer))
        self._unread = self._unread[len(data) :]
        buffer[: len(data)] = data
        return len(data)


def decompress(file: IO[bytes], name: str) -> tuple[bytes, IO[bytes], bool]:
    """The first bytes of the content, the whole content, and whether it was compressed."""
    outer = inner = _Source(file, name)
    if outer.start.startswith(_GZIP):
        inner = _Source(gzip.GzipFile(fileobj=io.BufferedReader(outer)), name, (EOFError, gzip.BadGzipFile, zlib.error))
    elif outer.start.startswith(_ZSTD) or outer.start[1:4] == _ZSTD_SKIPPED:
        zstd = _zstd()
        window = zstd.DecompressionParameter.window_log_max  # dumps made with `zstd --long` need the largest
        content = zstd.ZstdFile(io.BufferedReader(outer), options={window: window.bounds()[1]})
        inner = _Source(content, name, (EOFError, zstd.ZstdError))
    return inner.start, io.BufferedReader(inner), inner is not outer


class Sink(io.RawIOBase):
    """Compresses as `path` says. Once abandoned it takes nothing, so no library can put a valid end on half a file."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self._file: IO[bytes] | None = file
        self._written = 0
        self._compressor: Any = None
        if (kind := SUFFIXES.get(path.suffix.lower())) == "gzip":
            self._compressor = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
        elif kind == "zstd":
            self._compressor = _zstd().ZstdCompressor(options={_zstd().CompressionParameter.checksum_flag: 1})

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._written

    def write(self, data: Any) -> int:
        if self._file:
            self._file.write(self._compressor.compress(data) if self._compressor else data)
        self._written += len(data)
        return len(data)

    def write_text(self, text: str) -> None:
        """UTF-8 cannot hold a lone surrogate, so one is spelled out."""
        self.write(text.encode(errors="backslashreplace"))

    def finish(self) -> None:
        if self._file and self._compressor:
            self._file.write(self._compressor.flush())

    def abandon(self) -> None:
        self._file = None
