import csv
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.escape import unescape


@pytest.fixture
def save(tmp_path):
    """Writes rows in the format of the name, with the usual library and none of our code."""

    def write(name, rows):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".parquet":
            pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=100)
        elif path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            for cells in [list(rows[0]), *(list(row.values()) for row in rows)]:
                book.active.append(cells)
            book.save(path)
        elif path.suffix in (".csv", ".tsv"):
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, rows[0], delimiter="," if path.suffix == ".csv" else "\t")
                writer.writeheader()
                writer.writerows(rows)
        elif path.suffix == ".json":
            path.write_text(json.dumps(rows, indent=2))
        else:
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture
def load():
    """Reads rows back in the same way."""

    def read(path):
        if path.suffix == ".parquet":
            return pq.read_table(path).to_pylist()
        if path.suffix == ".xlsx":
            header, *rows = openpyxl.load_workbook(path).active.values
            rows = [[unescape(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
            return [dict(zip(header, row, strict=True)) for row in rows]
        with path.open(encoding="utf-8", newline="") as file:
            if path.suffix in (".csv", ".tsv"):
                return list(csv.DictReader(file, delimiter="," if path.suffix == ".csv" else "\t"))
            return json.load(file) if path.suffix == ".json" else [json.loads(line) for line in file]

    return read
