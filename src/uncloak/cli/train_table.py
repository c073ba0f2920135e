"""Shows a person what fine-tuning has done."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.table import Table

from uncloak.cli.display import console
from uncloak.training.intervals import BETTER, SAME, UNSURE, WORSE

_SLIPS_SHOWN = 3  # of each group
_ON_YOUR_ROWS = {
    BETTER: "On your held-out rows, the new model is better.",
    WORSE: "On your held-out rows, the new model is worse.",
    SAME: "On your held-out rows, the new model is no different.",
    UNSURE: "Your {test:,} held-out rows are too few to tell whether the new model is better or worse. Label more.",
}


def show_training(report: Mapping[str, Any]) -> None:
    out = console()
    out.print(f"{report['attribute']} on {report['rows']['test']:,} held-out rows, with 95% intervals:")
    table = Table("", "before", "after", "change", box=None, pad_edge=False)
    for name in report["before"]:
        table.add_row(name, *(_figure(report, when, name) for when in ("before", "after", "change")))
    out.print(table, "")
    if report["suite"]:
        table = Table("Built-in suite", "lines", "slipped", "95% interval", "", box=None, pad_edge=False)
        for name, group in report["suite"].items():
            interval = " to ".join(f"{end:.0%}" for end in group["interval"])
            table.add_row(name, str(group["lines"]), str(len(group["slipped"])), interval, WORSE * group["worse"])
        out.print(table, *_slips(report["suite"]), "", sep="\n")
    out.print(
        _ON_YOUR_ROWS[report["held_out"]].format(**report["rows"]), _on_the_suite(report), sep="\n", soft_wrap=True
    )


def _figure(report: Mapping[str, Any], when: str, name: str) -> str:
    form = "{:+.2f}" if when == "change" else "{:.2f}"
    return f"{form} [{form}, {form}]".format(report[when][name], *report["intervals"][when][name])


def _slips(groups: Mapping[str, Any]) -> Iterator[str]:
    for group in groups.values():
        for slip in group["slipped"][:_SLIPS_SHOWN]:
            yield "  {attribute} {before:.2f} → {after:.2f}  {text}".format(**slip)


def _on_the_suite(report: Mapping[str, Any]) -> str:
    if not report["suite"]:
        return "The built-in suite has no lines in this model's languages."
    worse = [name for name, group in report["suite"].items() if group["worse"]]
    return (
        f"On the built-in suite, it is worse: {', '.join(worse)}."
        if worse
        else "On the built-in suite, it is no worse."
    )
