"""Shows a run over a file to a person: its progress, how it ended, and how to carry on if it was cut short."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import get_args

import typer
from rich.console import Console

from uncloak import InputError, ScorerError
from uncloak.batch.fields import ERROR, Fields
from uncloak.batch.files import PIPE
from uncloak.batch.options import Options, Progress, Summary
from uncloak.batch.run import add_fields
from uncloak.cli.display import visible
from uncloak.results import Action
from uncloak.scorers.checked import lacks


def run_file(source: Path, target: Path, fields: Fields, column: str, encoding: str, options: Options) -> None:
    start = time.monotonic()
    try:
        with _progress_bar(sys.stderr.isatty() and not (target == PIPE and sys.stdout.isatty())) as progress:
            options = replace(options, progress=progress, discarding=_discarding)
            summary = add_fields(source, target, fields, column, encoding, options)
    except KeyboardInterrupt as error:
        print("Stopped.", *getattr(error, "__notes__", ()), file=sys.stderr)
        raise
    except (InputError, ScorerError, OSError) as error:
        if not (notes := getattr(error, "__notes__", ())):
            raise
        cause = f"{error.filename or target}: {error.strerror or error}" if isinstance(error, OSError) else str(error)
        raise InputError(". ".join([cause, *notes])) from error
    for line in _report(summary, options.languages, time.monotonic() - start):
        print(visible(line), file=sys.stderr)


def _discarding(folder: Path) -> None:
    """One forgotten flag should not cost days of work. A script is not asked."""
    if sys.stdin.isatty() and sys.stderr.isatty():
        question = f"{folder} holds an unfinished run, which --resume would carry on. Start over instead?"
        typer.confirm(visible(question), abort=True, err=True)


@contextmanager
def _progress_bar(shown: bool) -> Iterator[Progress]:
    if not shown:
        yield Options.progress
        return
    from rich import progress as bars

    console = Console(stderr=True)
    columns = ("{task.description}", bars.BarColumn(), bars.TaskProgressColumn(), "{task.fields[rows]}")
    bar = bars.Progress(*columns, bars.TimeRemainingColumn(), console=console, transient=True, redirect_stdout=False)
    bar.live.refresh_per_second = 4

    def update(stage: str, share: float | None, rows: int) -> None:
        if not bar.tasks or bar.tasks[0].description != stage:  # each stage has a speed of its own
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(stage, total=None if share is None else 1, completed=share or 0, rows="")  # type: ignore[arg-type]
            bar.start()
        bar.update(bar.task_ids[0], completed=share, rows=_count(rows, "row") if rows else "")

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()


def _report(summary: Summary, judged: tuple[str, ...] | None, seconds: float) -> Iterator[str]:
    notes = [f"{_count(summary.rows, 'row')} written."]
    if summary.dropped:
        notes.append(f"{summary.dropped:,} dropped by --drop-above.")
    if summary.actions:
        notes.append(f"The policy says: {', '.join(f'{name} {summary.actions[name]:,}' for name in get_args(Action))}.")
    if foreign := [(code, count) for code, count in summary.languages.most_common() if lacks(judged, code)]:
        counts = ", ".join(f"{code} {count:,}" for code, count in foreign[:5])
        total = sum(count for _, count in foreign)
        notes.append(f"{total:,} in another language ({counts}), whose abuse the scorer may miss.")
    notes += [f"The input has its own {name!r}, so ours is {new!r}." for name, new in sorted(summary.renamed.items())]
    if summary.skipped:
        notes.append(f"Left out: {', '.join(_count(count, kind) for kind, count in summary.skipped.items())}.")
    if summary.resumed:
        notes.append(f"Resumed after {_count(summary.resumed, 'row')}.")
    if seconds >= 5:
        speed = (summary.rows + summary.dropped - summary.resumed) / seconds
        notes.append(f"It took {timedelta(seconds=round(seconds))}, at {speed:,.0f} rows a second.")
    yield " ".join(notes)
    yield from summary.notes
    yield from (f"{_count(count, 'row')}: {remark}." for remark, count in summary.remarks.most_common())
    if summary.bad:
        yield f"{_count(summary.bad, 'bad row')} kept, with the cause in {summary.renamed.get(ERROR, ERROR)!r}:"
        yield from (f"  {message}" for message in summary.first_bad)
        yield from ["  …"] * (summary.bad > len(summary.first_bad))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
