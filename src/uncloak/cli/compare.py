import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Option

from uncloak import InputError
from uncloak.batch.files import PIPE, check_folder, write_whole
from uncloak.batch.outputs import check_apart
from uncloak.batch.rows import plain_name, read_rows
from uncloak.cli import file_options as files
from uncloak.cli import shield_options as flags
from uncloak.cli.display import visible
from uncloak.cli.texts import Column, Encoding
from uncloak.scorers.attributes import with_usual
from uncloak.shield import asking, attempts


def compare(
    source: Annotated[Path, Option("--input", "-i", metavar="FILE", help="Texts with old scores; - is a pipe.")],
    against: Annotated[str, Option(metavar="COLUMN", help="The column of old scores, or of decisions.")],
    threshold: Annotated[
        list[float] | None, Option(metavar="SCORE", help="One that you use today. Repeatable.")
    ] = None,
    positive: Annotated[
        list[str] | None, Option(metavar="VALUE", help="A decision that means toxic. Repeatable.")
    ] = None,
    attribute: Annotated[str | None, Option(metavar="NAME", help="The score of ours to compare.")] = None,
    max_false_positives: Annotated[
        str | None, Option(metavar="SHARE", help="Of harmless texts that may be removed, such as 0.01 or 1%.")
    ] = None,
    write_policy: Annotated[
        Path | None, Option(metavar="FILE", help="Put that budget's thresholds in this policy.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw that budget's curve in this .svg file.")] = None,
    worst: Annotated[int, Option(metavar="N", min=0, help="How many disagreements to show each way.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print the comparison as JSON.")] = False,
    column: Column = "text",
    encoding: Encoding = "utf-8",
    input_format: files.InputFormat = None,
    sheet: files.Sheet = None,
    terms: flags.Terms = None,
    allow: flags.Allow = None,
    lookalikes: flags.Lookalikes = None,
    scorer: flags.Spec = "builtin",
    scorer_option: flags.ScorerOption = None,
    negation: flags.Negation = "remove",
    no_shield: flags.Bare = False,
) -> None:
    """Find the thresholds that match your old scores, or your moderators' decisions, or that keep a budget."""
    from rich.progress import track

    from uncloak.cli.budget import shortfall
    from uncloak.cli.comparison import show_comparison
    from uncloak.evaluation import budget_files
    from uncloak.evaluation import compare as evaluation
    from uncloak.evaluation.verdicts import read_verdicts

    setup = flags.ShieldFlags(scorer, scorer_option, terms, allow, lookalikes, negation, encoding)
    share = None if max_false_positives is None else _share(max_false_positives)
    _check_targets([source, *setup.files()], write_policy, plot, share)
    if write_policy:
        budget_files.existing_policy(write_policy)
    shield = setup.shield(no_shield)
    attribute = plain_name(attribute).upper() if attribute else _named_attribute(against, shield.attributes)
    rows = read_rows(source, encoding, [column], input_format, sheet)
    verdicts = read_verdicts(rows, column, against, positive or [], attribute)
    thresholds = evaluation.check_thresholds(verdicts, threshold or [])
    if share and len(thresholds) > 1:
        raise InputError("--max-false-positives needs decisions, or one --threshold from which an old score is toxic")
    results, errors = attempts(asking(shield, [attribute]), (row.text for row in verdicts.rows)), Console(stderr=True)
    shown = track(
        results, "Scoring", len(verdicts.rows), console=errors, transient=True, disable=not errors.is_terminal
    )
    comparison = evaluation.compare(verdicts, shown, attribute, thresholds, worst, shield.languages, share)
    if as_json:
        print(json.dumps({name: value for name, value in asdict(comparison).items() if value is not None}))
    else:
        show_comparison(comparison, against)
    if not (budget := comparison.budget):
        return
    if as_json and not budget.promised:
        print(shortfall(budget), file=sys.stderr)
    if write_policy:
        policy = budget_files.existing_policy(write_policy)  # again, since scoring may take long
        _write(write_policy, budget_files.with_thresholds(policy, str(write_policy), budget, attribute))
    if plot:
        _write(plot, budget_files.plot(budget, attribute))


def _share(written: str) -> float:
    from uncloak.evaluation.verdicts import cell_value

    if not isinstance(share := cell_value(written), float) or not 1e-6 <= share < 1:
        raise InputError(f"--max-false-positives takes a share above 0 and below 1, as in 0.01 or 1%, not {written!r}")
    return share


def _check_targets(sources: list[Path], policy: Path | None, plot: Path | None, share: float | None) -> None:
    """Before the scoring, which may take long."""
    targets = [path for path in (policy, plot) if path]
    if targets and not share:
        raise InputError("--write-policy and --plot go with --max-false-positives")
    if plot and plot.suffix.lower() != ".svg":
        raise InputError(f"--plot draws SVG: name a file that ends in .svg, not {plot}")
    for path in targets:
        check_folder(path)
        if path == PIPE or path.is_dir() or policy == plot:
            raise InputError(f"--write-policy and --plot each take a file of their own, not {path}")
    check_apart(sources, targets)


def _write(path: Path, text: str) -> None:
    with write_whole(path) as file:
        file.write(text.encode())
    print(f"Wrote {visible(str(path))}.", file=sys.stderr)


def _named_attribute(column: str, judged: tuple[str, ...] | None) -> str:
    """A column such as `old_severe_toxicity` says which score it holds."""
    name = f"_{'_'.join(re.findall('[A-Z]+', column.upper()))}_"
    return max((each for each in with_usual(judged) if f"_{each}_" in name), key=len, default="TOXICITY")
