"""`uncloak bench`: a command for each paper's experiment, and one that builds a set like the second's."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from uncloak import InputError
from uncloak.batch.lists import read_terms
from uncloak.batch.outputs import check_apart
from uncloak.batch.rows import read_rows
from uncloak.cli import file_options as files
from uncloak.cli.attack import Seed
from uncloak.cli.shield_options import ShieldFlags
from uncloak.cli.switches import Command, Group
from uncloak.cli.texts import Column, Encoding
from uncloak.errors import to_install
from uncloak.scorers import runs_alone, specs

if TYPE_CHECKING:
    from uncloak.evaluation.papers.runner import Contestant, Runner

app = Typer(cls=Group, help="Rerun a paper's experiment on any scorer.")

Target = Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where the results go.")]
Specs = Annotated[list[str] | None, Option(metavar="SPEC", help=f"Repeatable. {specs()}.")]
SpecOptions = Annotated[
    list[str] | None, Option(metavar="[N:]KEY=VALUE", help="A setting of the scorers, or of the Nth. Repeatable.")
]
Quick = Annotated[bool, Option("--quick", help="A much smaller run.")]
_VARIANTS, _QUICK_VARIANTS, _QUICK_ROWS = 1000, 20, 200


@app.command("shielding-perspective", cls=Command)
def shielding_perspective(
    data: Annotated[
        Path, Option(metavar="FILE", help="The comments, with the columns id and negated if you have them.")
    ],
    target: Target = Path("bench"),
    scorer: Specs = None,
    scorer_option: SpecOptions = None,
    keywords: Annotated[Path | None, Option(metavar="FILE", help="More words to disguise.")] = None,
    variants: Annotated[int | None, Option(metavar="N", min=1, help="Of each comment at each rate: 1,000.")] = None,
    seed: Seed = 0,
    quick: Quick = False,
    resume: files.Resume = False,
    column: Column = "text",
    encoding: Encoding = "utf-8",
) -> None:
    """Obfuscation and polarity: the scores, the times, and Figures 3 to 7."""
    with _needing_extra():
        from uncloak.cli.bench_tables import show_shielding
        from uncloak.evaluation.papers import figures, shielding
    comments = shielding.read_comments(read_rows(data, encoding, [column]), column)
    terms = read_terms(keywords, encoding) if keywords else []
    contestants = _contestants(scorer, scorer_option, None)
    with _running(target, resume, [data, *filter(None, [keywords])]) as runner:
        count = variants or (_QUICK_VARIANTS if quick else _VARIANTS)
        results = shielding.run(comments, contestants, runner, terms, count, seed)
        report = _write(target, "shielding.html", results, figures.of_shielding)
    show_shielding(results, report)


@app.command(cls=Command)
def toxicloakcn(
    data: Annotated[Path, Option(metavar="DIR", help="A clone of ToxiCloakCN, or a folder like it.")],
    target: Target = Path("bench"),
    scorer: Specs = None,
    scorer_option: SpecOptions = None,
    template: Annotated[list[str] | None, Option(metavar="NAME", help="For chat: scorers; or all. Repeatable.")] = None,
    topics: Annotated[Path | None, Option(metavar="FILE", help="ToxiCN's file, for the errors by topic.")] = None,
    sets: Annotated[
        list[str] | None, Option("--set", metavar="NAME", help="Besides base. By default, homophone and emoji.")
    ] = None,
    seed: Seed = 0,
    quick: Quick = False,
    resume: files.Resume = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Homophones and emoji, in Chinese: Table 3, Figure 2 and case studies."""
    with _needing_extra():
        from uncloak.cli.bench_tables import show_toxicloakcn
        from uncloak.evaluation.papers import cloaked_set, figures
        from uncloak.evaluation.papers import toxicloakcn as experiment
    rows = cloaked_set.read_set(data, sets or ["homophone", "emoji"], topics, encoding)
    if quick and len(rows.toxic) > _QUICK_ROWS:
        rows = rows.only(sorted(Random(seed).sample(range(len(rows.toxic)), _QUICK_ROWS)))
    contestants = _contestants(scorer, scorer_option, template)
    with _running(target, resume, [*filter(None, [topics])]) as runner:
        results = experiment.run(rows, contestants, runner, seed)
        report = _write(target, "toxicloakcn.html", results, figures.of_toxicloakcn)
    show_toxicloakcn(results, report)


@app.command("build-toxicloakcn", cls=Command)
def build_toxicloakcn(
    data: Annotated[Path, Option(metavar="FILE", help="Labelled Chinese texts.")],
    target: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new folder for the set.")],
    keywords: Annotated[Path | None, Option(metavar="FILE", help="The lexicon to sample by, if not ours.")] = None,
    column: Column = "text",
    label: Annotated[str, Option(metavar="COLUMN", help="Says which texts are offensive.")] = "label",
    positive: Annotated[list[str] | None, Option(metavar="VALUE", help="A label that means so. Repeatable.")] = None,
    topic: Annotated[str, Option(metavar="COLUMN", help="Holds each text's topic.")] = "",
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    input_format: files.InputFormat = None,
    sheet: files.Sheet = None,
) -> None:
    """Sample a balanced set, and write its homophone, emoji and pinyin forms for `bench toxicloakcn`."""
    from uncloak.cli.bench_tables import show_dataset
    from uncloak.cli.progress import progress_bar
    from uncloak.evaluation.papers import builder
    from uncloak.evaluation.report import prepare_folder
    from uncloak.evaluation.samples import Columns, read_samples

    if taken := [name for name in builder.OUTPUTS if (target / name).exists()]:
        raise InputError(f"{target} holds {taken[0]} already: name a new folder")
    rows = read_rows(data, encoding, [column], input_format, sheet)
    samples = read_samples(rows, Columns(column, label, positive or (), topic, "--topic"), None, seed)
    terms = read_terms(keywords, encoding) if keywords else []
    prepare_folder(target)
    with progress_bar() as progress:
        summary = builder.build(samples.rows, terms, target, seed, progress)
    show_dataset(summary, samples.notes, target)


def _contestants(
    given: Sequence[str] | None, options: Sequence[str] | None, templates: Sequence[str] | None
) -> list["Contestant"]:
    """An option with no number goes to each scorer that is remote or pretrained, or to the only one."""
    from uncloak.evaluation.papers.runner import Contestant
    from uncloak.scorers.chat.prompts import TEMPLATES

    named, contestants = given or ["builtin"], []
    templates = list(TEMPLATES) if "all" in (templates or ()) else [name.lower() for name in templates or ()]
    if unknown := [name for name in templates if name not in TEMPLATES]:
        raise InputError(f"--template takes all, {', '.join(TEMPLATES)}, not {unknown[0]!r}")
    if templates and not any(spec.startswith("chat:") for spec in named):
        raise InputError("--template goes with a chat: scorer")
    numbered = [
        (int(found[1]), found[2]) if (found := re.match(r"(\d+):(.*)", each)) else (0, each) for each in options or ()
    ]
    if max((number for number, _ in numbered), default=0) > len(named):
        raise InputError(f"a --scorer-option is for a scorer past the {len(named)} that are given")
    for number, spec in enumerate(named, 1):
        shares = len(named) == 1 or (runs_alone(spec) and not spec.startswith("python:"))
        own = [option for owner, option in numbered if owner == number or (shares and not owner)]
        for name in templates if templates and spec.startswith("chat:") else [""]:
            setup = ShieldFlags(spec, own + [f"template={name}"] * bool(name))
            shown = " ".join(filter(None, [spec, name, f"({number})" * (named.count(spec) > 1)]))
            contestants.append(Contestant(shown, setup.settings(), setup.shield))
    return contestants


@contextmanager
def _needing_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"the benchmarks need {error.name}: {to_install('papers')}") from error


@contextmanager
def _running(target: Path, resume: bool, sources: Sequence[Path]) -> Iterator["Runner"]:
    from uncloak.cli.progress import progress_bar
    from uncloak.evaluation.papers.runner import running
    from uncloak.evaluation.report import REPORT, RESULTS, prepare_folder

    check_apart(sources, [target / REPORT, target / RESULTS])
    prepare_folder(target)
    with progress_bar() as progress, running(target, resume, progress) as runner:
        yield runner


def _write(target: Path, template: str, results: dict[str, Any], drawings: Callable[[Any], Any]) -> Path:
    from uncloak.evaluation.papers.figures import render
    from uncloak.evaluation.report import REPORT, write_report

    figures = render(drawings(results))
    write_report(target, template, results, figures)
    if any(figure["lacks_font"] for figure in figures):
        print("No font here can draw some names, so the figures number them. The report has the key.", file=sys.stderr)
    return target / REPORT
