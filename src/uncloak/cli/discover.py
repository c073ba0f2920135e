import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

import uncloak
from uncloak import InputError
from uncloak.batch.files import PIPE, check_folder, describe, is_stream, write_whole
from uncloak.batch.outputs import check_apart
from uncloak.batch.rows import read_rows
from uncloak.cli import file_options as files
from uncloak.cli import shield_options as flags
from uncloak.cli.texts import Column, Encoding
from uncloak.cores import cores
from uncloak.scorers import runs_alone

Messages = Annotated[Path, Option("--input", "-i", metavar="FILE", help="Messages, in any format; - is a pipe.")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="Your moderators' decisions.")]
Positive = Annotated[list[str] | None, Option(metavar="VALUE", help="A decision that means removed. Repeatable.")]


def discover(
    source: Messages,
    target: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The CSV of terms, best first.")] = Path(
        "found.csv"
    ),
    label: Label = None,
    positive: Positive = None,
    scores: Annotated[str | None, Option(metavar="COLUMN", help="Scores that the log has already.")] = None,
    threshold: Annotated[float, Option(metavar="SCORE", min=0, max=1, help="From which a message is flagged.")] = 0.5,
    min_count: Annotated[int, Option(metavar="N", min=2, help="The fewest messages that a term is in.")] = 3,
    top: Annotated[int, Option(metavar="N", min=1, help="The most terms to give.")] = 100,
    report: Annotated[Path | None, Option(metavar="FILE", help="The page. By default, beside -o, as .html.")] = None,
    write_allow: Annotated[Path | None, Option(metavar="FILE", help="A CSV of the terms that are kept.")] = None,
    column: Column = "text",
    encoding: Encoding = "utf-8",
    input_format: files.InputFormat = None,
    sheet: files.Sheet = None,
    workers: files.WorkerCount = None,
    terms: flags.Terms = None,
    allow: flags.Allow = None,
    lookalikes: flags.Lookalikes = None,
    scorer: flags.Spec = "builtin",
    scorer_option: flags.ScorerOption = None,
    negation: flags.Negation = "remove",
) -> None:
    """Find code words and new spellings in a log of messages, and terms that your moderators allow."""
    from uncloak.batch.shards import find_shards
    from uncloak.cli.list_tables import show_discovery
    from uncloak.cli.progress import progress_bar
    from uncloak.community import discovery
    from uncloak.community.found import as_list, as_page
    from uncloak.community.log import Columns, Log

    if write_allow and not label:
        raise InputError("--write-allow needs decisions: name their column with --label")
    report = report or (None if is_stream(target) else target.with_name(f"{target.stem or 'found'}.html"))
    setup = flags.ShieldFlags(scorer, scorer_option, terms, allow, lookalikes, negation, encoding)
    written = [path for path in (target, write_allow, report) if path]
    _check_outputs(written, report)
    check_apart([*find_shards(source, any_suffix=bool(input_format)).paths, *setup.files()], written)
    shield, count = setup.shield(), workers or (1 if runs_alone(scorer) and not scores else cores())
    plan = discovery.Plan(setup.banned, setup.allowed, setup.glyphs, threshold, min_count, top, bool(scores), count)
    with ExitStack() as stack, progress_bar() as progress:
        rows = read_rows(source, encoding, [column], input_format, sheet)
        result = discovery.discover(
            Log(rows, Columns(column, label, positive or (), scores), stack), shield, plan, progress
        )
    for path, findings in ((target, result.to_ban), (write_allow, result.to_allow)):
        if path:
            with write_whole(path) as file:
                file.write(as_list(findings, bool(label), "\t" if path.suffix.lower() == ".tsv" else ","))
    if report:
        about = {"source": describe(source if source == PIPE else Path(source.name)), "version": uncloak.__version__}
        with write_whole(report) as file:
            file.write(as_page(result, labelled=bool(label), threshold=threshold, **about))
    show_discovery(result, bool(label), written, sys.stderr if PIPE in written else sys.stdout)


def _check_outputs(paths: list[Path], report: Path | None) -> None:
    """So that a long run does not find out at its end that it cannot write."""
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("-o, --report and --write-allow must name different files, and the first ends in .csv")
    for path in (path for path in paths if not is_stream(path)):
        if path.is_dir():
            raise InputError(f"{path} is a folder: name a file")
        if path != report and path.suffix.lower() not in (".csv", ".tsv"):
            raise InputError(f"a list of terms is written as .csv or .tsv, not as {path.name}")
        check_folder(path)
