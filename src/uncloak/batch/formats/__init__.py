"""One module for each kind of file, with its reader and its writer. The heavy ones are imported on first use."""

from pathlib import Path
from types import ModuleType

from uncloak.batch.compression import uncompressed_name
from uncloak.batch.table import Format
from uncloak.errors import InputError, to_install

SUFFIXES: dict[str, Format] = {  # a format's first suffix is the one that is written
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".txt": "lines",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
}


def named_format(path: Path) -> Format | None:
    return SUFFIXES.get(uncompressed_name(path).suffix.lower())


def binary_format(format: Format) -> ModuleType:
    if format == "xlsx":
        from uncloak.batch.formats import xlsx

        return xlsx
    try:
        from uncloak.batch.formats import parquet
    except ModuleNotFoundError as error:
        raise InputError(f"Parquet needs {error.name}: {to_install('parquet')}") from error
    return parquet
