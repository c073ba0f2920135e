"""Carries a value into a format that lacks its type."""

import base64
import datetime
import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any


class Number(float):
    """A number that remembers how it was written, so that 1.10 stays 1.10 in a cell."""

    def __init__(self, written: str) -> None:
        self.written = written


def to_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_spelled)
    except ValueError:  # JSON has no NaN or infinity
        loose = json.dumps(value, default=_spelled)
        return to_json(json.loads(loose, parse_constant=lambda name: None if name == "NaN" else name))


def to_text(value: Any) -> str:
    """As in a cell: nothing for null, and JSON for a list or an object."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, Number):
        return value.written
    return to_json(value) if isinstance(value, bool | list | tuple | Mapping) else _spelled(value)


def _spelled(value: Any) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return format(value, "f") if isinstance(value, Decimal) else str(value)
