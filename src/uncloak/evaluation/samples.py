"""Reads the texts of an audit, with their labels and groups where the file has them."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from uncloak.batch.table import Row, matching
from uncloak.batch.values import to_text
from uncloak.errors import InputError
from uncloak.evaluation.verdicts import read_verdicts

_MOST_GROUPS = 50


@dataclass(frozen=True)
class Sample:
    text: str
    toxic: bool | None = None
    group: str = ""


@dataclass(frozen=True)
class Columns:
    """A label or group of None is taken from the column of that name, if there is one that will do."""

    text: str = "text"
    label: str | None = None
    positive: Sequence[str] = ()
    group: str | None = None
    group_flag: str = "--group"


@dataclass
class Samples:
    rows: list[Sample]
    notes: list[str] = field(default_factory=list)


def read_samples(source: Iterable[Row], columns: Columns, most: int | None, seed: int) -> Samples:
    rows, total, empty = _drawn(source, columns.text, most, random.Random(seed))
    if not rows:
        raise InputError(f"no row has a text in {columns.text!r}")
    samples = Samples([Sample(row.text(columns.text)) for row in rows])
    if empty:
        samples.notes.append(f"Rows with no text were left out: {empty:,}.")
    if total > len(rows):
        samples.notes.append(f"{len(rows):,} of the {total:,} texts were drawn at random. --sample 0 takes them all.")
    if columns.label or columns.positive or (columns.label is None and _has(rows, "label")):
        _add_labels(samples, rows, columns)
    if columns.group or (columns.group is None and _has(rows, "group")):
        _add_groups(samples, rows, columns.group, columns.group_flag)
    return samples


def _drawn(source: Iterable[Row], column: str, most: int | None, rng: random.Random) -> tuple[list[Row], int, int]:
    """A reservoir sample in the file's order, and the counts of rows with and without a text."""
    kept: list[tuple[int, Row]] = []
    total = empty = 0
    for row in source:
        if row.get(column) is None or not row.text(column).strip():
            empty += 1
            continue
        total += 1
        if not most or len(kept) < most:
            kept.append((total, row))
        elif (at := rng.randrange(total)) < most:
            kept[at] = total, row
    return [row for _, row in sorted(kept, key=lambda each: each[0])], total, empty


def _has(rows: Sequence[Row], name: str) -> bool:
    return any(matching(name, row.fields) for row in rows)


def _holding(rows: Sequence[Row], name: str, flag: str) -> dict[int, Row]:
    """In JSON, a row may lack a field that others have."""
    if not _has(rows, name):
        rows[0].get(name, flag)
    return {at: row for at, row in enumerate(rows) if matching(name, row.fields)}


def _add_labels(samples: Samples, rows: Sequence[Row], columns: Columns) -> None:
    name = columns.label or "label"
    try:
        labelled = _holding(rows, name, "--label").values()
        verdicts = read_verdicts(labelled, columns.text, name, columns.positive, "TOXICITY", "--label")
    except InputError as error:
        if columns.label or columns.positive:
            raise
        samples.notes.append(f"The labels were not used: {error}.")
        return
    toxic = {verdict.place: verdict.value >= 0.5 for verdict in verdicts.rows}
    samples.rows = [replace(sample, toxic=toxic.get(row.place)) for sample, row in zip(samples.rows, rows, strict=True)]


def _add_groups(samples: Samples, rows: Sequence[Row], name: str | None, flag: str) -> None:
    grouped = _holding(rows, name or "group", flag)
    groups = {at: to_text(row.get(name or "group", flag)).strip() for at, row in grouped.items()}
    if (count := len(set(groups.values()))) > _MOST_GROUPS:
        if name:
            raise InputError(f"{name!r} has {count:,} different values, and {flag} takes at most {_MOST_GROUPS}")
        samples.notes.append(f"The groups were not used: there are {count:,}, and the limit is {_MOST_GROUPS}.")
        return
    samples.rows = [replace(sample, group=groups.get(at, "")) for at, sample in enumerate(samples.rows)]
