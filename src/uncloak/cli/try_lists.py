import json
from contextlib import ExitStack
from typing import Annotated

from typer import Option

from uncloak import InputError
from uncloak.batch.lists import read_list, read_lookalikes
from uncloak.batch.rows import read_rows
from uncloak.cli import file_options as files
from uncloak.cli import shield_options as flags
from uncloak.cli.discover import Label, Messages, Positive
from uncloak.cli.texts import Column, Encoding
from uncloak.cores import cores


def try_lists(
    source: Messages,
    terms: flags.Terms = None,
    allow: flags.Allow = None,
    lookalikes: flags.Lookalikes = None,
    label: Label = None,
    positive: Positive = None,
    top: Annotated[int, Option(metavar="N", min=0, help="How many entries to show; 0 for all.")] = 30,
    as_json: Annotated[bool, Option("--json", help="Print every entry as JSON.")] = False,
    column: Column = "text",
    encoding: Encoding = "utf-8",
    input_format: files.InputFormat = None,
    sheet: files.Sheet = None,
    workers: files.WorkerCount = None,
) -> None:
    """Try word lists on a sample of messages, and see what each entry hits."""
    from uncloak.cli.list_tables import show_hits
    from uncloak.cli.progress import progress_bar
    from uncloak.community.hits import list_hits
    from uncloak.community.log import Columns, Log

    if not terms and not allow:
        raise InputError("name the list to try with --terms FILE or --allow FILE")
    banned, allowed = ([read_list(path, encoding) for path in paths or ()] for paths in (terms, allow))
    glyphs = read_lookalikes(lookalikes, encoding) if lookalikes else {}
    with ExitStack() as stack, progress_bar() as progress:
        log = Log(
            read_rows(source, encoding, [column], input_format, sheet), Columns(column, label, positive or ()), stack
        )
        hits = list_hits(log, banned, allowed, glyphs, workers or cores(), progress)
    if as_json:
        print(json.dumps(hits.as_json()))
    else:
        show_hits(hits, top or None)
