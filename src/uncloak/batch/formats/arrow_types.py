"""Mends the types of a Parquet file where pyarrow's own reading would damage or refuse a value."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa


class NotUtf8(str):
    """A string whose stray bytes are spelled out."""


def with_instants(coerced: pa.Schema, usual: pa.Schema) -> pa.Schema:
    """Marks INT96 times, whose unit is all that differs between the two, as the moments in UTC that Spark means."""

    def leaf(type: pa.DataType, other: pa.DataType) -> pa.DataType:
        return type if type == other else pa.timestamp(type.unit, "UTC")

    fields = (one.with_type(_mapped(one.type, other.type, leaf)) for one, other in zip(coerced, usual, strict=True))
    return pa.schema(fields, coerced.metadata)


def python_values(column: pa.Array) -> list[Any]:
    """A time that is too fine or too far for Python becomes text."""
    try:
        return list(column.to_pylist())
    except (ValueError, OverflowError):
        return [_python_value(column.slice(index, 1)) for index in range(len(column))]


def _python_value(one: pa.Array) -> Any:
    try:
        return one[0].as_py()
    except (ValueError, OverflowError):
        return _decoded(one.cast(_mapped(one.type, one.type, _plainer))[0].as_py())


def _plainer(type: pa.DataType, _: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(type):
        return _plainer(type.value_type, _)
    if type in (pa.string(), pa.large_string(), pa.string_view()):
        return pa.large_binary()
    return pa.string() if pa.types.is_temporal(type) else type


def _decoded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _decoded(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_decoded, value))
    return decoded(value) if isinstance(value, bytes) else value


def decoded(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeError:
        return NotUtf8(content.decode(errors="backslashreplace"))


def _mapped(type: pa.DataType, twin: pa.DataType, leaf: Callable[[Any, Any], pa.DataType]) -> pa.DataType:
    """The type with each of its leaves replaced. `leaf` also gets the leaf in the same place of `twin`."""

    def field(one: pa.Field, other: pa.Field) -> pa.Field:
        return one.with_type(_mapped(one.type, other.type, leaf))

    if pa.types.is_struct(type):
        return pa.struct(map(field, type, twin))
    if pa.types.is_map(type):
        return pa.map_(field(type.key_field, twin.key_field), field(type.item_field, twin.item_field))
    if pa.types.is_list(type) or pa.types.is_large_list(type):
        return (pa.list_ if pa.types.is_list(type) else pa.large_list)(field(type.value_field, twin.value_field))
    return leaf(type, twin)
