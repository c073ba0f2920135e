"""Carries a value into a format that lacks its type."""

import base64
import datetime
import json
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any


class Number(float):
    """A number that remembers how it was written, so that 1.10 stays 1.10 in a cell."""

    def __init__(self, written: str) -> None:
        self.written = written


def to_json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False)


def to_text(value: Any) -> str:
    """As in a cell: nothing for null, and JSON for a list or an object."""
    if isinstance(value, Number):
        return value.written
    if isinstance(value, float):
        return repr(value)
    plain = _plain(value)
    return plain if isinstance(plain, str) else "" if plain is None else json.dumps(plain, ensure_ascii=False)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return format(value, "f") if isinstance(value, Decimal) else str(value)
