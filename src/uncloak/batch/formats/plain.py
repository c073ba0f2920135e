"""Plain lines: one text a line, and nothing else."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from uncloak.batch.files import Content
from uncloak.batch.formats.writer import Writer
from uncloak.batch.table import EMPTY, Row, Table
from uncloak.batch.values import to_text

_BREAK = re.compile(r"\r\n?|\n")


def read(content: Content, lines: Iterator[str], column: str) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines, 1):
            if line.strip() or table.keep_empty:
                yield Row(f"{content.name}, line {number}", {column: line.rstrip("\r\n")})
            else:
                table.skipped[EMPTY] += 1

    table = Table("lines", rows(), content.share_read, {column: column}, fixed=True)
    return table


class PlainWriter(Writer):
    """Writes our one field or, if there is none, the text."""

    def write(self, row: Row, added: Mapping[str, Any]) -> None:
        value = next(iter(added.values())) if added else row.text(self.layout.text)
        self._sink.write_text(_BREAK.sub(" ", to_text(value)) + "\n")
