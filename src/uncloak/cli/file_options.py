"""The flags that are about files."""

from collections.abc import Sequence
from typing import Annotated, Literal

from typer import Option

from uncloak import InputError
from uncloak.batch.fields import choose
from uncloak.batch.table import Format

FILES = "Files"
_FORMATS = "csv, tsv, jsonl, json, lines, parquet or xlsx"

InputFormat = Annotated[
    Format | None, Option(metavar="FORMAT", help=f"If it is not clear: {_FORMATS}.", rich_help_panel=FILES)
]
OutputFormat = Annotated[
    Format | None, Option(metavar="FORMAT", help="By default, as -o is named, or jsonl.", rich_help_panel=FILES)
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.", rich_help_panel=FILES)]
FieldNames = Annotated[
    list[str] | None,
    Option("--fields", metavar="A,B", help="Which of our fields to write, or none.", rich_help_panel=FILES),
]
OnError = Annotated[
    Literal["stop", "keep"],
    Option(help="Stop at a bad row, or keep it with an error field.", rich_help_panel=FILES),
]
WorkerCount = Annotated[
    int | None, Option(min=1, metavar="N", help="How many cores to use. By default, all.", rich_help_panel=FILES)
]
Resume = Annotated[bool, Option("--resume", help="Carry on with a run that was cut short.", rich_help_panel=FILES)]


def field_names(given: Sequence[str] | None) -> list[str] | None:
    """From `--fields a,b --fields c`."""
    if given is None:
        return None
    names = [name.strip() for each in given for name in each.split(",") if name.strip()]
    return [] if [name.lower() for name in names] == ["none"] else names


def thresholds(given: Sequence[str], judged: Sequence[str] | None) -> dict[str, float]:
    """From `0.8`, which is about TOXICITY, or `INSULT=0.8`. A scorer that declares nothing may have any name."""
    limits: dict[str, float] = {}
    for each in given:
        name, _, number = each.rpartition("=")
        name = name or "TOXICITY"
        attribute = choose([name], judged or [name.strip().upper()], "--drop-above")[0]
        try:
            limit = float(number)
        except ValueError:
            limit = -1
        if not 0 <= limit <= 1:
            raise InputError(f"--drop-above takes a score from 0 to 1, as in 0.8 or INSULT=0.8, not {each!r}")
        limits[attribute] = min(limit, limits.get(attribute, 1))
    return limits
