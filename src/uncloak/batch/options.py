"""What a run is told, and what it reports."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from uncloak.batch.table import Format

Progress = Callable[[str, float | None, int], None]
"""Is told the stage, the share of it that is done if that is known, and the rows so far."""

_BAD_ROWS_NAMED = 3


@dataclass(frozen=True)
class Options:
    input_format: Format | None = None
    output_format: Format | None = None
    sheet: str | None = None
    names: Sequence[str] = ()  # the fields that every answer has
    chosen: Sequence[str] | None = None  # those to write, if not all
    plain: Sequence[str] | None = None  # those for plain lines, if none are chosen
    attributes: tuple[str, ...] | None = None  # this and the next: those that the scorer declares
    languages: tuple[str, ...] | None = None
    drop_above: Mapping[str, float] = field(default_factory=dict)
    dropped: Path | None = None  # where the dropped rows go
    by_worst: bool = False  # the answers are scores, so a row may have several texts
    more_columns: Sequence[str] = ()  # that hold those
    keep_bad: bool = False
    workers: int = 1
    resume: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)  # whatever else decides the answers, by its flag
    also_read: Sequence[Path] = ()  # other files that the output must not replace
    progress: Progress = lambda stage, share, rows: None
    discarding: Callable[[Path], None] = lambda folder: None  # is told before an unfinished run is thrown away


@dataclass
class Summary:
    rows: int = 0  # that were written
    dropped: int = 0
    bad: int = 0
    resumed: int = 0  # rows that an earlier run had done
    first_bad: list[str] = field(default_factory=list)
    languages: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    renamed: dict[str, str] = field(default_factory=dict)  # our fields that the input had already, and their new names
    notes: list[str] = field(default_factory=list)
    remarks: Counter[str] = field(default_factory=Counter)  # each with the rows that it was made of

    def __post_init__(self) -> None:
        # JSON gives plain dicts.
        self.languages, self.skipped, self.remarks = map(Counter, (self.languages, self.skipped, self.remarks))
        self.actions = Counter(self.actions)

    def add_bad(self, message: str) -> None:
        self.bad += 1
        self.first_bad = [*self.first_bad, message][:_BAD_ROWS_NAMED]

    def add_notes(self, notes: Sequence[str]) -> None:
        self.notes += [note for note in notes if note not in self.notes]
