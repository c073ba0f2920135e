"""Reads a file of texts, each with a score or a decision from elsewhere."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from uncloak.batch.table import Row
from uncloak.errors import InputError

_NUMBER = re.compile(r"([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*(%?)")
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "\\n", "-")  # as R, spreadsheets, pandas and databases write it

Value = float | str


@dataclass(frozen=True)
class Verdict:
    place: str
    text: str
    value: float  # a score, or 1 and 0 for a decision


@dataclass(frozen=True)
class Verdicts:
    rows: list[Verdict]
    skipped: int  # rows with no text or no value

    @property
    def are_decisions(self) -> bool:
        return all(row.value in (0, 1) for row in self.rows)


def read_verdicts(
    rows: Iterable[Row], column: str, against: str, positive: Sequence[str], attribute: str, flag: str = "--against"
) -> Verdicts:
    """With `positive`, the values that it lists are 1 and all others 0. Without, they are scores, or yes and no."""
    cells: list[tuple[str, str, Value]] = []
    skipped = 0
    for row in rows:
        value = cell_value(_unwrapped(row.get(against, flag), attribute))
        if value is None or row.get(column) is None or not (text := row.text(column)).strip():
            skipped += 1
        else:
            cells.append((row.place, text, value))
    if not cells:
        raise InputError(f"no row has both a text and a value in {against!r}")
    counts = Counter(value for _, _, value in cells)
    found = f"{against!r} holds " + ", ".join(f"{_shown(value)} ({count})" for value, count in counts.most_common(6))
    if positive:
        if absent := [label for label in positive if cell_value(label) not in counts]:
            raise InputError(f"no row has the value {absent[0]!r}; {found}")
        wanted = set(map(cell_value, positive))
        return Verdicts([Verdict(place, text, float(value in wanted)) for place, text, value in cells], skipped)
    if all(isinstance(value, str) for value in counts):
        raise InputError(f"say which decision means toxic with --positive VALUE; {found}")
    return Verdicts([Verdict(place, text, _score(value, place)) for place, text, value in cells], skipped)


def _unwrapped(cell: object, attribute: str) -> object:
    """Takes the score from a stored reply of Perspective, or from any part of one. A stored error has none."""
    for key in ("attributeScores", attribute, "summaryScore", "value"):
        if isinstance(cell, Mapping):
            cell = cell.get(key, cell)
    return None if isinstance(cell, Mapping) else cell


def cell_value(cell: object) -> Value | None:
    """0.85, "0,85" and "85%" are one value, and so are 1, "TRUE" and "yes"."""
    text = "" if cell is None else str(cell).strip().casefold()
    if number := _NUMBER.fullmatch(text):
        return float(number[1].replace(",", ".")) / (100 if number[2] else 1)
    return None if text in _MISSING else _WORDS.get(text, text)


def _score(value: Value, place: str) -> float:
    if isinstance(value, str) or not 0 <= value <= 1:
        advice = "write a percentage as 85%, and for decisions, name the toxic one with --positive VALUE"
        raise InputError(f"{place}: {_shown(value)} is not a score from 0 to 1; {advice}")
    return value


def _shown(value: Value) -> str:
    return f"{value!r:.30}" if isinstance(value, str) else f"{value:g}"
