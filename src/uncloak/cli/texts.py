"""What `restore`, `score` and `censor` share: their flags, and running on one text or on a file."""

import gc
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from uncloak import InputError, Shield
from uncloak.batch.fields import SENTENCES, WORST, choose, giving, with_attributes
from uncloak.cli import file_options as files
from uncloak.cli import shield_options as flags
from uncloak.cli.display import console, visible
from uncloak.cores import cores
from uncloak.scorers import runs_alone
from uncloak.shield import asking, explainer, score_names
from uncloak.survey import declared_language

Column = Annotated[str, Option(metavar="NAME", help="The field that holds the text.")]
Source = Annotated[
    Path | None,
    Option("--input", "-i", metavar="FILE", help="CSV, JSON Lines, Parquet, xlsx and more; a folder, a pattern, or -."),
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the files that are read.")]
JobFields = Callable[[Shield, Iterable[str], str | None], Iterator[dict[str, Any]]]


@dataclass(frozen=True)
class Job:
    """One command. Each function takes a shield, the text or texts, and the declared language."""

    help: str
    fields: JobFields
    as_json: Callable[[Shield, str, str | None], dict[str, Any]]
    show: Callable[[Shield, str, str | None], None]
    name: str = ""
    names: Sequence[str] = ()  # of its fields, with the one for plain lines first
    with_sentences: "Job | None" = None  # if it scores


def text_command(job: Job) -> Callable[..., None]:
    scores = job.with_sentences is not None
    by_sentence = Option("--sentences", help="Score each sentence too.", hidden=not scores)
    scored = Option(metavar="A,B", help="The scores to give, or all.", hidden=not scores)
    rules = Option(metavar="FILE", help="Rules that allow, review or remove a text.", hidden=not scores)
    holding = "The field that holds the text." + " Repeatable: a row is judged by its worst." * scores
    keeping = Option(metavar="FILE", help="Where dropped rows go.", hidden=not scores, rich_help_panel=files.FILES)
    dropping = Option(
        metavar="[ATTRIBUTE=]SCORE", help="Drop rows that score higher.", hidden=not scores, rich_help_panel=files.FILES
    )

    def command(
        text: Annotated[str | None, Argument(help="One text. For a file, use -i.", show_default=False)] = None,
        source: Source = None,
        target: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Where the rows go.")] = None,
        as_json: Annotated[bool, Option("--json", help="Print one text's result as JSON.")] = False,
        column: Annotated[list[str] | None, Option(metavar="NAME", help=holding, show_default="text")] = None,
        encoding: Encoding = "utf-8",
        terms: flags.Terms = None,
        allow: flags.Allow = None,
        lookalikes: flags.Lookalikes = None,
        scorer: flags.Spec = "builtin",
        scorer_option: flags.ScorerOption = None,
        language: Annotated[str | None, Option(metavar="CODE", help="The texts' language, if known.")] = None,
        negation: flags.Negation = "remove",
        no_shield: flags.Bare = False,
        sentences: Annotated[bool, by_sentence] = False,
        attributes: Annotated[list[str] | None, scored] = None,
        policy: Annotated[Path | None, rules] = None,
        explain: Annotated[bool, Option("--explain", help="Ask a chat: scorer why.", hidden=not scores)] = False,
        input_format: files.InputFormat = None,
        output_format: files.OutputFormat = None,
        sheet: files.Sheet = None,
        fields: files.FieldNames = None,
        drop_above: Annotated[list[str] | None, dropping] = None,
        dropped: Annotated[Path | None, keeping] = None,
        on_error: files.OnError = "stop",
        workers: files.WorkerCount = None,
        resume: files.Resume = False,
    ) -> None:
        if (text is None) == (source is None):
            raise InputError("give either a text in quotes, or a file with -i FILE; a pattern goes in quotes too")
        if target and not source:
            raise InputError("-o goes with -i; for one text, use --json and redirect it")
        for_files = {"--input-format": input_format, "--output-format": output_format, "--sheet": sheet}
        for flag, given in {**for_files, "--fields": fields, "--drop-above": drop_above, "--resume": resume}.items():
            if given and not source:
                raise InputError(f"{flag} goes with -i FILE")
        if (sentences or drop_above or attributes or policy) and not scores:
            raise InputError("--attributes, --policy, --sentences and --drop-above go with uncloak score")
        if dropped and not drop_above:
            raise InputError("--dropped keeps the rows that --drop-above drops, so give that too")
        first, *more = dict.fromkeys(column or ["text"])
        if more and not scores:
            raise InputError(f"uncloak {job.name} takes one --column: run it again on its output for the next")
        if explain and (source or not scores):
            raise InputError("--explain goes with uncloak score, on one text")
        code = None if language is None else declared_language(language)
        setup = flags.ShieldFlags(
            scorer, scorer_option, terms, allow, lookalikes, negation, encoding, attributes, policy
        )
        shield = giving(setup.shield(bare=no_shield), files.field_names(fields) or ())
        limits = files.thresholds(drop_above or (), shield.attributes)
        shield = asking(shield, limits) if shield.attributes or attributes else shield
        explanation = explainer(shield)(text or "") if explain else None
        work, chosen = _work(job, shield, files.field_names(fields), sentences)
        if source:
            from uncloak.batch.files import PIPE
            from uncloak.batch.options import Options
            from uncloak.cli.file_run import run_file

            options = Options(
                input_format=input_format,
                output_format=output_format,
                sheet=sheet,
                names=(*with_attributes(work.names, shield), *[WORST] * bool(more)) if scores else work.names,
                chosen=chosen,
                plain=job.names[:1] if not scores else () if drop_above and not sentences else None,
                attributes=score_names(shield),
                languages=shield.languages,
                drop_above=limits,
                dropped=dropped,
                by_worst=scores,
                more_columns=more,
                keep_bad=on_error == "keep",
                workers=workers or (1 if runs_alone(scorer) else cores()),
                resume=resume,
                settings={
                    "the command": job.name,
                    **setup.settings(),
                    "--language": code,
                    "--no-shield": no_shield,
                    "--sentences": work is not job,
                    **({"--attributes": score_names(shield)} if attributes else {}),
                },
                also_read=setup.files(),
            )
            run_file(source, target or PIPE, partial(_fields, work.fields, shield, code), first, encoding, options)
            return
        if text and "." in text and os.path.isfile(text):  # noqa: PTH113 (Path fails on a long text)
            print(f"uncloak: {visible(text)} is taken as a text. To read that file, put -i before it", file=sys.stderr)
        with _uncollected():
            if as_json:
                answer = work.as_json(shield, text or "", code) | ({"explanation": explanation} if explain else {})
                line = json.dumps(answer, ensure_ascii=False) + "\n"
                sys.stdout.buffer.write(line.encode(errors="backslashreplace"))
            else:
                work.show(shield, text or "", code)
                if explanation:
                    console().print("", visible(explanation), sep="\n", soft_wrap=True)

    return command


@contextmanager
def _uncollected() -> Iterator[None]:
    """One text is mostly the loading of tables, which the collector would walk again and again as they grow."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _work(job: Job, shield: Shield, wanted: list[str] | None, sentences: bool) -> tuple[Job, Sequence[str] | None]:
    """The job and its fields to write. `--sentences` and `--fields sentences` each imply the other."""
    fullest = job.with_sentences or job
    names = (*with_attributes(fullest.names, shield), WORST) if job.with_sentences else job.names
    chosen = None if wanted is None else choose(wanted + [SENTENCES] * sentences, names, "--fields")
    return fullest if sentences or SENTENCES in (chosen or ()) else job, chosen


def _fields(fields: JobFields, shield: Shield, language: str | None, texts: Iterable[str]) -> Iterator[dict[str, Any]]:
    return fields(shield, texts, language)
