"""What every format's writer does."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from uncloak.batch.columns import Columns
from uncloak.batch.compression import Sink
from uncloak.batch.table import Row


@dataclass(frozen=True)
class Layout:
    text: str  # the text's column
    columns: Columns  # the input's; empty for a format that needs no header
    added: Mapping[str, str]  # each field of ours as it is named in this file, and its usual name
    attributes: tuple[str, ...] | None = None  # those that the scorer declares

    def headings(self) -> list[str]:
        return [*self.columns.headings.values(), *self.added]


class Writer(ABC):
    def __init__(self, sink: Sink, layout: Layout) -> None:
        self._sink, self.layout = sink, layout
        self.notes: list[str] = []

    def misfit(self, row: Row, added: Mapping[str, Any]) -> str | None:
        """Why the format cannot hold this row whole."""
        return None

    @abstractmethod
    def write(self, row: Row, added: Mapping[str, Any]) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Ends a complete file."""

    def abandon(self) -> None:  # noqa: B027
        """Frees what an incomplete one holds."""
