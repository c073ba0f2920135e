import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Option

from uncloak.batch.rows import plain_name, read_rows
from uncloak.cli import file_options as files
from uncloak.cli import shield_options as flags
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
    """Find the thresholds that match your old scores, or your moderators' decisions."""
    from rich.progress import track

    from uncloak.cli.comparison import show_comparison
    from uncloak.evaluation import compare as evaluation
    from uncloak.evaluation.verdicts import read_verdicts

    shield = flags.ShieldFlags(scorer, scorer_option, terms, allow, lookalikes, negation, encoding).shield(no_shield)
    attribute = plain_name(attribute).upper() if attribute else _named_attribute(against, shield.attributes)
    rows = read_rows(source, encoding, [column], input_format, sheet)
    verdicts = read_verdicts(rows, column, against, positive or [], attribute)
    thresholds = evaluation.check_thresholds(verdicts, threshold or [])
    results, errors = attempts(asking(shield, [attribute]), (row.text for row in verdicts.rows)), Console(stderr=True)
    shown = track(
        results, "Scoring", len(verdicts.rows), console=errors, transient=True, disable=not errors.is_terminal
    )
    comparison = evaluation.compare(verdicts, shown, attribute, thresholds, worst, shield.languages)
    if as_json:
        print(json.dumps(asdict(comparison)))
    else:
        show_comparison(comparison, against)


def _named_attribute(column: str, judged: tuple[str, ...] | None) -> str:
    """A column such as `old_severe_toxicity` says which score it holds."""
    name = f"_{'_'.join(re.findall('[A-Z]+', column.upper()))}_"
    return max((each for each in with_usual(judged) if f"_{each}_" in name), key=len, default="TOXICITY")
