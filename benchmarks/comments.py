"""Reads the comments that a benchmark runs on."""

import csv
import gzip
from pathlib import Path


def read_comments(path: Path) -> list[dict[str, str]]:
    """The rows of a UTF-8 CSV file, gzipped or not, that has a `text` column."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
