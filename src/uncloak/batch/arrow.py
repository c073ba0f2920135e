"""Arrow's types for our fields and for a user's values. Parquet and Spark share them."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from uncloak.batch.columns import LONG_INTEGER, Kind
from uncloak.batch.fields import ACTION, ERROR, RAW, REASON, SENTENCES, WORST
from uncloak.batch.values import to_text
from uncloak.scorers.attributes import with_usual

_TEXT, _SCORE = pa.string(), pa.float64()
_SPAN = [("start", pa.int32()), ("end", pa.int32())]
_FIELDS = {
    **dict.fromkeys(("restored", "censored", "language", "model", ACTION, REASON, WORST, ERROR, RAW), _TEXT),
    "edits": pa.list_(pa.struct([*_SPAN, ("original", _TEXT), ("replacement", _TEXT), ("kinds", pa.list_(_TEXT))])),
    "terms": pa.list_(pa.struct([*_SPAN, ("term", _TEXT), ("category", _TEXT)])),
}
_KINDS: dict[Any, pa.DataType] = {
    None: pa.null(),
    str: _TEXT,
    bool: pa.bool_(),
    int: pa.int64(),
    LONG_INTEGER: pa.int64(),
    float: pa.float64(),
    datetime.datetime: pa.timestamp("us"),
    datetime.date: pa.date32(),
    datetime.time: pa.time64("us"),
    datetime.timedelta: pa.duration("us"),
}


def field_type(name: str, attributes: tuple[str, ...] | None) -> pa.DataType:
    """`attributes` are those that the scorer declares. A field that is not listed here is a score."""
    if name == SENTENCES:
        scores = pa.struct([(attribute, _SCORE) for attribute in with_usual(attributes)])
        return pa.list_(pa.struct([*_SPAN, ("scores", scores)]))
    return _FIELDS.get(name, _SCORE)


def kind_type(kind: Kind) -> pa.DataType:
    """Text wherever the values are mixed, or are empty objects, which Parquet lacks."""
    if isinstance(kind, list):
        return pa.list_(kind_type(kind[0]))
    if isinstance(kind, dict):
        return pa.struct([(name, kind_type(item)) for name, item in kind.items()]) if kind else _TEXT
    return _KINDS.get(kind, _TEXT)


def array(values: Sequence[Any], type: pa.DataType) -> pa.Array:
    return pa.array([_fitted(value, type) for value in values], type)


def _fitted(value: Any, type: pa.DataType) -> Any:
    if value is None:
        return None
    if type == _TEXT:
        return to_text(value).encode(errors="backslashreplace")
    if pa.types.is_list(type):
        return [_fitted(item, type.value_type) for item in value]
    if pa.types.is_struct(type) and isinstance(value, Mapping):
        return {field.name: _fitted(value.get(field.name), field.type) for field in type}
    return value
