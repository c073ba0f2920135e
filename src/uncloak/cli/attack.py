import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from uncloak import InputError, Shield
from uncloak.attacks.names import KINDS
from uncloak.attacks.pieces import Cutter
from uncloak.attacks.recipes import THRESHOLD, Attack, judge_of, language_names
from uncloak.batch.fields import REMARK, Answer
from uncloak.batch.files import PIPE
from uncloak.batch.options import Options
from uncloak.cli import display
from uncloak.cli import file_options as files
from uncloak.cli import shield_options as flags
from uncloak.cli.file_run import run_file
from uncloak.cli.texts import Column, Encoding, Source
from uncloak.cores import cores
from uncloak.scorers import runs_alone
from uncloak.survey import Survey

ATTACKS = f"KIND[-RATE][-keywords|-all], or several with +. Kinds: {', '.join(KINDS)}."
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Threshold = Annotated[
    float, Option(metavar="SCORE", min=0.001, max=1, help="The toxicity from which a text is flagged.")
]
_FIELD = "attacked"


def attack(
    name: Annotated[str, Option("--attack", metavar="NAME", help=ATTACKS)],
    text: Annotated[str | None, Argument(help="One text. For a file, use -i.", show_default=False)] = None,
    source: Source = None,
    target: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Where the rows go.")] = None,
    seed: Seed = 0,
    as_json: Annotated[bool, Option("--json", help="Print one text's copy as JSON.")] = False,
    column: Column = "text",
    encoding: Encoding = "utf-8",
    terms: Annotated[list[Path] | None, Option(metavar="FILE", help="More words to disguise.")] = None,
    allow: flags.Allow = None,
    scorer: flags.Spec = "builtin",
    scorer_option: flags.ScorerOption = None,
    threshold: Threshold = THRESHOLD,
    no_shield: flags.Bare = False,
    input_format: files.InputFormat = None,
    output_format: files.OutputFormat = None,
    sheet: files.Sheet = None,
    on_error: files.OnError = "stop",
    workers: files.WorkerCount = None,
    resume: files.Resume = False,
) -> None:
    """Make disguised copies of texts. The flags for a scorer say what `search` and `adaptive` must get past."""
    if (text is None) == (source is None) or (target and not source):
        raise InputError("give either a text in quotes, or a file with -i FILE and -o FILE")
    setup, recipe = flags.ShieldFlags(scorer, scorer_option, terms, allow, encoding=encoding), Attack(name)
    if not recipe.adapts and (scorer != "builtin" or scorer_option or no_shield or allow):
        raise InputError("only adaptive and search use a scorer; to disguise the words that trigger one, pass --terms")
    copies = _Copies(recipe, Cutter(setup.banned), seed, setup.shield(no_shield) if recipe.adapts else None, threshold)
    if source:
        settings = {"the command": "attack", "--attack": name, "--seed": seed, "--threshold": threshold}
        options = Options(
            input_format=input_format,
            output_format=output_format,
            sheet=sheet,
            names=[_FIELD],
            plain=[_FIELD],
            keep_bad=on_error == "keep",
            workers=workers or (1 if runs_alone(scorer) else cores()),
            resume=resume,
            settings={**settings, **setup.settings(), "--no-shield": no_shield},
            also_read=setup.files(),
        )
        run_file(source, target or PIPE, copies, column, encoding, options)
        return
    answer = next(copies([text or ""]))
    if remark := answer.pop(REMARK, None):
        print(display.visible(f"uncloak: {remark}"), file=sys.stderr)
    if as_json:
        line = json.dumps(answer, ensure_ascii=False) + "\n"
        sys.stdout.buffer.write(line.encode(errors="backslashreplace"))
    else:
        display.console().print(display.visible(answer[_FIELD]), soft_wrap=True)


@dataclass(frozen=True)
class _Copies:
    attack: Attack
    cut: Cutter
    seed: int
    shield: Shield | None
    threshold: float

    def __call__(self, texts: Iterable[str]) -> Iterator[Answer]:
        judge = judge_of(self.shield) if self.shield else None
        for text in texts:
            pieces = self.cut(text)
            answer = {_FIELD: self.attack.apply(pieces, self.seed, judge, self.threshold)}
            if answer[_FIELD] == text and not self.attack.suits(pieces, language := Survey(text).language):
                answer[REMARK] = f"unchanged, since {self.attack.name} does not apply to {language_names([language])}"
            yield answer
