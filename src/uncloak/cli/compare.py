import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from rich.console import Console
from typer import Option

from uncloak import Shield
from uncloak.batch.lists import read_lookalikes, read_terms
from uncloak.batch.rows import plain_name
from uncloak.cli.texts import Column, Encoding
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.shield import NoShield


def compare(
    source: Annotated[Path, Option("--input", "-i", metavar="FILE", help="CSV or JSON Lines; - is a pipe.")],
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
    terms: Annotated[list[Path] | None, Option(metavar="FILE", help="Words to ban, as the server will.")] = None,
    allow: Annotated[list[Path] | None, Option(metavar="FILE", help="Words to exempt, as the server will.")] = None,
    lookalikes: Annotated[Path | None, Option(metavar="FILE", help="More glyphs for letters.")] = None,
    scorer: Annotated[str, Option(metavar="SPEC", help="builtin, or model:DIR.")] = "builtin",
    negation: Annotated[Literal["remove", "replace", "off"], Option(help='For "not stupid".')] = "remove",
    no_shield: Annotated[bool, Option("--no-shield", help="The scorer alone sees the text as written.")] = False,
) -> None:
    """Find the thresholds that match your old scores, or your moderators' decisions."""
    from rich.progress import track

    from uncloak.cli.comparison import show_comparison
    from uncloak.evaluation import compare as evaluation
    from uncloak.evaluation.verdicts import read_verdicts

    attribute = plain_name(attribute).upper() if attribute else _named_attribute(against)
    verdicts = read_verdicts(source, encoding, column, against, positive or [], attribute)
    thresholds = evaluation.check_thresholds(verdicts, threshold or [])
    shield = (NoShield if no_shield else Shield)(
        scorer,
        [term for path in terms or () for term in read_terms(path, encoding)],
        [term.text for path in allow or () for term in read_terms(path, encoding)],
        negation,
        lookalikes=read_lookalikes(lookalikes, encoding) if lookalikes else None,
    )
    results, errors = shield.score_many(row.text for row in verdicts.rows), Console(stderr=True)
    shown = track(
        results, "Scoring", len(verdicts.rows), console=errors, transient=True, disable=not errors.is_terminal
    )
    comparison = evaluation.compare(verdicts, shown, attribute, thresholds, worst)
    if as_json:
        print(json.dumps(asdict(comparison)))
    else:
        show_comparison(comparison, against)


def _named_attribute(column: str) -> str:
    """A column such as `old_severe_toxicity` says which score it holds."""
    name = f"_{'_'.join(re.findall('[A-Z]+', column.upper()))}_"
    return max((attribute for attribute in ATTRIBUTES if f"_{attribute}_" in name), key=len, default="TOXICITY")
