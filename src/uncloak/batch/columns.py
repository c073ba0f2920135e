"""Finds the columns of an input, which a table has to know before its first row."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from uncloak.batch.table import Row, Table

Kind = Any
"""What all the values of a column are: a Python type, [kind] for lists, {name: kind} for objects, None if unknown."""

LONG_INTEGER = "an integer that a float would round"
_MOST_KEYS, _DEEPEST = 256, 8  # an object beyond these is a lookup table or a tree, and is kept as JSON


@dataclass
class Columns:
    headings: dict[str, str] = field(default_factory=dict)  # each field's name, and its heading as written
    kinds: dict[str, Kind] = field(default_factory=dict)  # from the files that have no schema
    schemas: list[Any] = field(default_factory=list)  # the different ones, from the files that have

    def add(self, table: Table, rows: Iterable[Row]) -> None:
        """`rows` are read only if the table does not state its columns: in JSON, the last row may bring a new one."""
        if table.schema is not None:
            self.schemas += [] if table.schema in self.schemas else [table.schema]
        elif table.fixed:
            self.kinds.update(dict.fromkeys(table.columns, str))
        found: dict[str, str] = {}
        for row in () if table.fixed else rows:
            for name, value in row.fields.items():
                found[name] = name
                self.kinds[name] = _widened(self.kinds.get(name), value, 0)
        for name, heading in (*table.columns.items(), *found.items()):
            self.headings.setdefault(name, heading)


def _widened(kind: Kind, value: Any, depth: int) -> Kind:
    """A kind that also holds `value`. `str` holds anything."""
    if value is None or kind is str:
        return kind
    if depth > _DEEPEST:
        return str
    if isinstance(value, list) and (kind is None or isinstance(kind, list)):
        items = kind[0] if kind else None
        for item in value:
            items = _widened(items, item, depth + 1)
        return [items]
    if isinstance(value, dict) and (kind is None or isinstance(kind, dict)):
        members = kind or {}
        for name, item in value.items():
            members[name] = _widened(members.get(name), item, depth + 1)
        return members if len(members) <= _MOST_KEYS else str
    own: Kind = float if isinstance(value, float) else type(value)
    if own is int and abs(value) > 2**53:
        own = LONG_INTEGER if -(2**63) <= value < 2**63 else str
    if kind in (None, own):
        return own
    return next((wide for wide in (float, LONG_INTEGER) if (kind, own) in ((int, wide), (wide, int))), str)
