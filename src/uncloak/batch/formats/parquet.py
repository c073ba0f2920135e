"""Parquet, through pyarrow. From Parquet to Parquet, a column is passed on without leaving Arrow."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from uncloak.batch.arrow import array, field_type, kind_type
from uncloak.batch.columns import Columns
from uncloak.batch.compression import Sink
from uncloak.batch.files import Content
from uncloak.batch.formats import pandas_index
from uncloak.batch.formats.arrow_types import NotUtf8, decoded, python_values, with_instants
from uncloak.batch.formats.writer import Layout, Writer
from uncloak.batch.table import ReadOptions, Row, Table, matching, unclear
from uncloak.errors import InputError

_BATCH_ROWS, _BATCH_BYTES, _GROUP_BYTES = 1024, 1 << 22, 1 << 24
# Spark's own copy of the schema would hide our columns from it.
_KEPT_METADATA = (b"pandas", b"huggingface")


class _Batch:
    """Turns a column into Python's values only if it is asked for."""

    def __init__(self, arrow: pa.RecordBatch, name: str) -> None:
        self.arrow, self._name = arrow, name
        self.values: dict[str, list[Any] | None] = dict.fromkeys(arrow.schema.names)
        self.row_size = arrow.nbytes // max(1, arrow.num_rows)

    def column(self, name: str) -> list[Any]:
        if (values := self.values[name]) is None:
            with _damage(self._name):
                values = self.values[name] = python_values(self.arrow[name])
        return values


@dataclass(frozen=True, eq=False)
class _Fields(Mapping[str, Any]):
    batch: _Batch
    index: int

    def __getitem__(self, name: str) -> Any:
        return self.batch.column(name)[self.index]

    def __contains__(self, name: object) -> bool:
        return name in self.batch.values

    def __iter__(self) -> Iterator[str]:
        return iter(self.batch.values)

    def __len__(self) -> int:
        return len(self.batch.values)


@dataclass(frozen=True)
class _ArrowRow(Row):
    fields: _Fields

    def size(self) -> int:
        return int(self.fields.batch.row_size)

    def _as_text(self, value: Any) -> Any:
        """Null is Parquet's empty cell. Some writers do not mark their strings as such."""
        value = decoded(value) if isinstance(value, bytes) else value
        if isinstance(value, NotUtf8):
            raise InputError(f"{self.place}: the text is not UTF-8")
        return "" if value is None else value


@contextmanager
def _damage(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{name} is not a Parquet file, or is damaged: {error}") from error


def read(content: Content, options: ReadOptions) -> Table:
    source = content.seekable()
    with _damage(content.name):
        # In nanoseconds, which pyarrow takes by default, a date after 2262 wraps round.
        file = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us")
        stored = file.schema_arrow
        if b"ARROW:schema" not in (file.metadata.metadata or {}):  # which would have said whether a time has a zone
            stored = with_instants(stored, pq.read_schema(source))
    schema, pandas_ids = pandas_index.as_column(stored, file.metadata.num_rows, options.positions)
    names = schema.names
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{content.name}: two columns are named {twice[0]!r}")
    if not any(len(matching(column, names)) == 1 for column in options.any_of):
        raise InputError(f"{content.name}: {unclear(options.any_of[0], names)}")
    total, number = max(1, file.metadata.num_rows), 0
    size = sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups))

    def rows() -> Iterator[Row]:
        nonlocal number
        with _damage(content.name):
            for arrow in file.iter_batches(min(_BATCH_ROWS, 1 + _BATCH_BYTES * total // (size + 1)), use_threads=False):
                arrays = [
                    one if one.type == type else one.view(type)
                    for one, type in zip(arrow.columns, stored.types, strict=True)
                ]
                if pandas_ids is not None:
                    arrays.append(pa.array(pandas_ids[number : number + arrow.num_rows], pa.int64()))
                batch = _Batch(pa.RecordBatch.from_arrays(arrays, schema=schema), content.name)
                for index in range(arrow.num_rows):
                    number += 1
                    yield _ArrowRow(f"{content.name}, row {number}", _Fields(batch, index))

    columns = {name: name for name in names}
    return Table("parquet", rows(), lambda: number / total, columns, fixed=True, schema=schema)


class ParquetWriter(Writer):
    def __init__(self, sink: Sink, layout: Layout) -> None:
        super().__init__(sink, layout)
        with _unfit():
            self._theirs = [_field(name, layout.columns) for name in layout.columns.headings]
        self._ours = [pa.field(name, field_type(usual, layout.attributes)) for name, usual in layout.added.items()]
        given = (layout.columns.schemas[0].metadata or {}) if len(layout.columns.schemas) == 1 else {}
        self._schema = pa.schema(self._theirs + self._ours, {key: given[key] for key in _KEPT_METADATA if key in given})
        self._file = pq.ParquetWriter(sink, self._schema, compression="zstd")
        self._rows: list[tuple[Row, Mapping[str, Any]]] = []
        self._group: list[pa.Table] = []
        self._rows_size = self._group_size = 0

    def write(self, row: Row, added: Mapping[str, Any]) -> None:
        if self._rows and (
            len(self._rows) == _BATCH_ROWS
            or self._rows_size > _BATCH_BYTES
            or _batch(row) is not _batch(self._rows[0][0])
        ):
            self._convert()
        if self._group_size > _GROUP_BYTES:
            self._write_group()
        self._rows.append((row, added))
        self._rows_size += row.size()

    def _convert(self) -> None:
        rows = [row for row, _ in self._rows]
        with _unfit():
            theirs = [_column(rows, field) for field in self._theirs]
        ours = [array([added.get(field.name) for _, added in self._rows], field.type) for field in self._ours]
        self._group.append(pa.Table.from_arrays(theirs + ours, schema=self._schema))
        self._group_size += self._group[-1].get_total_buffer_size()
        self._rows, self._rows_size = [], 0

    def _write_group(self) -> None:
        self._file.write_table(pa.concat_tables(self._group))
        self._group, self._group_size = [], 0

    def finish(self) -> None:
        if self._rows:
            self._convert()
            self._write_group()
        self._file.close()

    def abandon(self) -> None:
        with suppress(pa.ArrowException, OSError):
            self._file.close()


@contextmanager
def _unfit() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, UnicodeError, OverflowError) as error:
        raise InputError(f"the input does not fit one Parquet table ({error}): write another format") from error


def _batch(row: Row) -> _Batch | None:
    return row.fields.batch if isinstance(row, _ArrowRow) else None


def _field(name: str, columns: Columns) -> pa.Field:
    """The type that holds the column's values from every file. Failing all else, that is text."""
    given = [schema.field(name) for schema in columns.schemas if name in schema.names]
    if given and len(columns.schemas) == 1 and not columns.kinds:
        return given[0]
    types = [field.type for field in given] + ([kind_type(columns.kinds[name])] if name in columns.kinds else [])
    try:
        schemas = [pa.schema([("value", type)]) for type in types or [pa.null()]]
        type = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        type = pa.string()
    rounded = pa.types.is_floating(type) and any(map(pa.types.is_integer, types))
    return pa.field(name, pa.string() if rounded else type)


def _column(rows: Sequence[Row], field: pa.Field) -> Any:
    """`rows` are all of one batch, or of none."""
    batch = _batch(rows[0])
    if not batch or field.name not in batch.values or batch.arrow[field.name].type != field.type:
        return array([row.fields.get(field.name) for row in rows], field.type)
    indices = [row.fields.index for row in rows if isinstance(row, _ArrowRow)]
    runs = [[index for _, index in run] for _, run in groupby(enumerate(indices), lambda pair: pair[1] - pair[0])]
    return pa.chunked_array([batch.arrow[field.name].slice(run[0], len(run)) for run in runs])
