"""What `restore`, `score` and `censor` share: their flags, and running on one text or on a file."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from uncloak import InputError, Shield
from uncloak.batch.files import PIPE
from uncloak.batch.lists import read_lookalikes, read_terms
from uncloak.batch.run import PREFIX, Summary, add_fields
from uncloak.languages import SCORED, declared_language
from uncloak.shield import NoShield

Column = Annotated[str, Option(metavar="NAME", help="The field that holds the text.")]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the files that are read.")]


@dataclass(frozen=True)
class Job:
    """One command. Each function takes a shield, the text or texts, and the declared language."""

    help: str
    fields: Callable[[Shield, Iterable[str], str | None], Iterator[dict[str, Any]]]
    as_json: Callable[[Shield, str, str | None], dict[str, Any]]
    show: Callable[[Shield, str, str | None], None]


def text_command(job: Job) -> Callable[..., None]:
    def command(
        text: Annotated[str | None, Argument(help="One text. For a file, use -i.", show_default=False)] = None,
        source: Annotated[Path | None, Option("--input", "-i", metavar="FILE", help="JSON Lines; - is a pipe.")] = None,
        target: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Where the rows go.")] = None,
        as_json: Annotated[bool, Option("--json", help="Print one text's result as JSON.")] = False,
        column: Column = "text",
        encoding: Encoding = "utf-8",
        terms: Annotated[list[Path] | None, Option(metavar="FILE", help="Words to ban: one a line, or a CSV.")] = None,
        allow: Annotated[list[Path] | None, Option(metavar="FILE", help="Words to exempt, one a line.")] = None,
        lookalikes: Annotated[Path | None, Option(metavar="FILE", help="More glyphs for letters.")] = None,
        scorer: Annotated[str, Option(metavar="SPEC", help="builtin, or model:DIR.")] = "builtin",
        language: Annotated[str | None, Option(metavar="CODE", help="The texts' language, if known.")] = None,
        negation: Annotated[Literal["remove", "replace", "off"], Option(help='For "not stupid".')] = "remove",
        no_shield: Annotated[bool, Option("--no-shield", help="The scorer alone sees the text as written.")] = False,
    ) -> None:
        if (text is None) == (source is None):
            raise InputError("give either a text in quotes, or a file with -i FILE")
        if target and not source:
            raise InputError("-o goes with -i; for one text, use --json and redirect it")
        code = None if language is None else declared_language(language)
        shield = (NoShield if no_shield else Shield)(
            scorer,
            [term for path in terms or () for term in read_terms(path, encoding)],
            [term.text for path in allow or () for term in read_terms(path, encoding)],
            negation,
            lookalikes=read_lookalikes(lookalikes, encoding) if lookalikes else None,
        )
        if source:
            _report(add_fields(source, target or PIPE, lambda texts: job.fields(shield, texts, code), column, encoding))
        elif as_json:
            line = json.dumps(job.as_json(shield, text or "", code), ensure_ascii=False) + "\n"
            sys.stdout.buffer.write(line.encode(errors="backslashreplace"))
        else:
            job.show(shield, text or "", code)

    return command


def _report(summary: Summary) -> None:
    notes = [f"{summary.rows:,} {'row' if summary.rows == 1 else 'rows'} written."]
    if foreign := [(code, count) for code, count in summary.languages.most_common() if code not in SCORED]:
        counts = ", ".join(f"{code} {count:,}" for code, count in foreign[:5])
        total = sum(count for _, count in foreign)
        notes.append(f"{total:,} in another language ({counts}), where only English and Chinese abuse is caught.")
    notes += [f"The input has its own {name!r}, so ours is {PREFIX + name!r}." for name in sorted(summary.renamed)]
    print(*notes, file=sys.stderr)
