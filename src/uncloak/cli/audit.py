import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from uncloak import InputError
from uncloak.attacks.names import parse
from uncloak.attacks.recipes import THRESHOLD
from uncloak.batch.outputs import check_apart
from uncloak.batch.rows import read_rows
from uncloak.cli import file_options as files
from uncloak.cli import shield_options as flags
from uncloak.cli.attack import ATTACKS, Seed, Threshold
from uncloak.cli.texts import Column, Encoding
from uncloak.shield import explainer

_TRIGGERS = "triggers.csv"
_GATE_FAILED = 3


def audit(
    source: Annotated[Path, Option("--input", "-i", metavar="FILE", help="Your texts, in any format; - is a pipe.")],
    target: Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where the report goes.")] = Path("audit"),
    scorer: flags.Spec = "builtin",
    scorer_option: flags.ScorerOption = None,
    attack: Annotated[list[str] | None, Option(metavar="NAME", help=f"Repeatable. By default, all. {ATTACKS}")] = None,
    seed: Seed = 0,
    threshold: Threshold = THRESHOLD,
    fail_under: Annotated[
        float | None, Option(metavar="SHARE", min=0, max=100, help="Fail if less stays flagged behind the shield.")
    ] = None,
    sample: Annotated[int, Option(metavar="N", min=0, help="The most texts to draw from the file; 0 for all.")] = 1000,
    variants: Annotated[int | None, Option(metavar="N", min=1, help="Copies of each text for each attack.")] = None,
    no_triggers: Annotated[bool, Option("--no-triggers", help="Do not score each word alone.")] = False,
    explain: Annotated[bool, Option("--explain", help="Ask a chat: scorer about the texts that fooled it.")] = False,
    column: Column = "text",
    label: Annotated[
        str | None, Option(metavar="COLUMN", help="Says which texts are toxic. By default, label.")
    ] = None,
    positive: Annotated[list[str] | None, Option(metavar="VALUE", help="A label that means toxic. Repeatable.")] = None,
    group: Annotated[str | None, Option(metavar="COLUMN", help="To break results down by. By default, group.")] = None,
    encoding: Encoding = "utf-8",
    input_format: files.InputFormat = None,
    sheet: files.Sheet = None,
    terms: flags.Terms = None,
    allow: flags.Allow = None,
    lookalikes: flags.Lookalikes = None,
    negation: flags.Negation = "remove",
) -> None:
    """Measure how easily a scorer is fooled, and how much the shield mends."""
    from uncloak.cli.audit_table import show_audit
    from uncloak.cli.progress import progress_bar
    from uncloak.evaluation.audit import Audit, Plan
    from uncloak.evaluation.gate import shortfalls, worst_first
    from uncloak.evaluation.report import REPORT, RESULTS, prepare_folder, write_file, write_report
    from uncloak.evaluation.samples import Columns, read_samples
    from uncloak.evaluation.triggers import as_terms

    names = [name.strip() for each in attack or () for name in each.split(",")]
    if fail_under is not None and names and all("polarity" in name.lower() for name in names):
        raise InputError("--fail-under judges disguises, and polarity is none: add an attack")
    for name in names:
        parse(name)
    setup = flags.ShieldFlags(scorer, scorer_option, terms, allow, lookalikes, negation, encoding)
    written = [REPORT, RESULTS] if no_triggers else [REPORT, RESULTS, _TRIGGERS]
    check_apart([source, *setup.files()], [target / name for name in written])
    rows = read_rows(source, encoding, [column], input_format, sheet)
    samples, shield = read_samples(rows, Columns(column, label, positive or (), group), sample, seed), setup.shield()
    plan = Plan(names, seed, threshold, variants, setup.banned, not no_triggers, explainer(shield) if explain else None)
    run = Audit(samples.rows, shield, plan)
    prepare_folder(target)
    with progress_bar() as progress:
        results = run.run(progress)
    results |= {"scorer": scorer, "settings": setup.settings(), "notes": samples.notes + results["notes"]}
    write_report(target, "audit.html", results, order=worst_first(results["attacks"]))
    if not no_triggers:
        write_file(target / _TRIGGERS, as_terms(results["triggers"]))
    show_audit(results, target / REPORT)
    if fail_under is not None and (faults := shortfalls(results, fail_under / (100 if fail_under > 1 else 1))):
        print(f"uncloak: under {fail_under:g} behind the shield: {'; '.join(faults)}", file=sys.stderr)
        raise Exit(_GATE_FAILED)
