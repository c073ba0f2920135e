"""pandas keeps an index that counts evenly, such as consecutive ids, only as a range in a Parquet file's metadata."""

import json

import pyarrow as pa

_UNNAMED = "__index_level_0__"  # as pandas names the column of any other index


def as_column(schema: pa.Schema, rows: int, positions_too: bool) -> tuple[pa.Schema, range | None]:
    """The schema with a last column for that index, and its values. Mere positions get one only if it is asked for."""
    try:
        metadata = json.loads(schema.metadata[b"pandas"])
        [index] = metadata["index_columns"]
        name, values = index["name"], range(index["start"], index["stop"], index["step"])
        column = _UNNAMED if name is None or str(name) in schema.names else str(name)
        described = {"name": name, "field_name": column, "pandas_type": "int64", "numpy_type": "int64"}
        metadata |= {"index_columns": [column], "columns": [*metadata["columns"], {**described, "metadata": None}]}
        if (
            len(values) != rows
            or column in schema.names
            or (name is None and values == range(rows) and not positions_too)
        ):
            return schema, None
    except (LookupError, TypeError, ValueError, OverflowError):  # it has no such index
        return schema, None
    schema = schema.append(pa.field(column, pa.int64()))
    return schema.with_metadata({**schema.metadata, b"pandas": json.dumps(metadata)}), values
