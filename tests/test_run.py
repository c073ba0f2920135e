"""run.py installs what a command needs, and no more."""

import runpy
import shlex
from pathlib import Path

import pytest

extras = runpy.run_path(str(Path(__file__).parents[1] / "run.py"))["extras"]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("", ""),
        ("score 'said in the chat: you idiot'", ""),
        ("score --json 'gl hf: nice parquet floor'", ""),
        ("score -i in.csv -o out.parquet", "parquet"),
        ("score -i in.PQ.gz", "parquet"),
        ("score -i in.csv --output-format=parquet", "parquet"),
        ("score a --scorer hf:name", "hf"),
        ("score a --scorer=chat:name", "hf"),
        ("score a --scorer chat:name --scorer-option=url=http://127.0.0.1:8000/v1", ""),
        ("bench toxicloakcn --scorer chat:name --scorer-option 1:url=http://127.0.0.1:8000/v1", "papers"),
        ("train --baseline=lora -i in.csv", "train baselines"),
    ],
)
def test_extras(line, wanted):
    assert extras(shlex.split(line)) == wanted.split()
