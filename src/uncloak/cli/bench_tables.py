"""Shows the results of `uncloak bench` to a person."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.table import Table

from uncloak.batch.table import listed
from uncloak.cli.display import console, visible
from uncloak.evaluation.report import decimal, duration, out_of
from uncloak.evaluation.sides import SIDES

_SIDE_NAMES = dict(zip(SIDES, ("bare", "shielded"), strict=True))


def show_shielding(results: Mapping[str, Any], report: Path) -> None:
    for scorer in results["scorers"]:
        summary, count = scorer["summary"], len(scorer["comments"])
        rows: list[list[object]] = [
            ["original", decimal(summary["original"]["mean"]), "", summary["original"]["flagged"]]
        ]
        for attack in ("obfuscation-50", "obfuscation-99"):
            for side, name in _SIDE_NAMES.items():
                each = summary[attack][side]
                cells = [
                    decimal(each["mean"]),
                    each["within"],
                    each["flagged"],
                    duration(each["seconds"]),
                    each["failures"],
                ]
                rows.append([f"{attack}, {name}", *cells])
        for side, name in _SIDE_NAMES.items():
            negated = summary["polarity"]
            rows.append(
                [f"negated, {name}", "", "", out_of(negated[side], negated["of"][side]), "", negated["failures"][side]]
            )
        _say(f"{scorer['scorer']} on {count} comments, with {results['variants']:,} variants of each at each rate.")
        _table(["", "Mean", "Within 0.03", "Flagged", "Time", "Failures"], rows)
    if left_out := results["left_out"]:
        _say(f"Left out, with no word to disguise: {listed(left_out)}.")
    _say(f"Report: {report}")


def show_toxicloakcn(results: Mapping[str, Any], report: Path) -> None:
    def cell(scorer: Mapping[str, Any], name: str, side: str) -> str:
        drop = f" ({decimal(scorer['drop'][name][side], 3)})" * (name != "base")
        return decimal(scorer["macro_f1"][name][side], 3) + drop

    rows = [
        [
            f"{scorer['scorer']}, {shown}",
            *(cell(scorer, name, side) for name in results["macro_f1"]),
            sum(sum(each[side].values()) for each in scorer["failures"].values()),
        ]
        for scorer in results["scorers"]
        for side, shown in _SIDE_NAMES.items()
    ]
    _say(f"Macro-F1 on {results['rows']:,} rows, and its drop from the base set.")
    _table(["", *results["macro_f1"], "Failures"], rows)
    _say(*["For the errors by topic, add --topics FILE."] * (not results["rows_with_topic"]), f"Report: {report}")


def show_dataset(summary: Mapping[str, Any], notes: Sequence[str], folder: Path) -> None:
    counts = [*summary["topics"].items(), ("All", summary["all"])]
    rows = [[topic, sum(each.values()), each["harmless"], each["offensive"]] for topic, each in counts]
    _table(["Topic", "All", "Harmless", "Offensive"], rows)
    held = f"{summary['harmless_with_term']:,} of the harmless texts hold a term too."
    _say(held, *notes, f"Next: uncloak bench toxicloakcn --data {folder}")


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False)
    for number, heading in enumerate(headings):
        table.add_column(heading, justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else visible(str(cell)) for cell in row))
    console().print("", table, "")


def _say(*lines: str) -> None:
    console().print(*map(visible, lines), sep="\n", soft_wrap=True)
