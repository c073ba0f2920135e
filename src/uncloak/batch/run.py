"""Adds fields to every row of a file or a corpus."""

import codecs
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from uncloak.batch.fields import PREFIX, Fields
from uncloak.batch.files import is_stream, write_whole
from uncloak.batch.filling import Filling
from uncloak.batch.formats import named_format
from uncloak.batch.inputs import Input
from uncloak.batch.journal import FILE, FORMAT, INPUT, Journal, digest, open_journal
from uncloak.batch.options import Options, Summary
from uncloak.batch.outputs import Output, check_apart, is_folder, plan, plan_dropped, work_folder
from uncloak.batch.shards import FINISHED, Shards, find_shards
from uncloak.batch.table import ReadOptions, listed
from uncloak.batch.workers import Workers
from uncloak.errors import InputError

__all__ = ["PREFIX", "Options", "Summary", "add_fields"]


def add_fields(
    source: Path, target: Path, fields: Fields, column: str, encoding: str, options: Options | None = None
) -> Summary:
    """Streams the rows in order. With more than one worker, `fields` must survive pickling."""
    options = options or Options()
    if options.resume and is_stream(target):
        raise InputError("--resume needs an output file or folder: name one with -o")
    shards = find_shards(source, any_suffix=bool(options.input_format))
    one_frame = shards.root is None and (options.output_format or named_format(target)) == "parquet"
    positions = one_frame and bool(options.drop_above)
    reading = ReadOptions(encoding, [column], options.input_format, options.sheet, positions=positions)
    with ExitStack() as stack:
        inputs = [Input(path, reading, stack) for path in shards.paths]
        outputs = plan(inputs, shards.root, target, options.output_format)
        dropped = []
        if options.dropped:
            dropped = plan_dropped(outputs, shards.root, target, options.dropped, options.output_format)
        check_apart([*shards.paths, *options.also_read], [output.path for output in (*outputs, *dropped)])
        workers = stack.enter_context(Workers(fields, options.workers))
        filling = Filling([*outputs, *dropped], inputs, column, options, workers)
        if is_stream(target):
            filling.fill([(each, each.path) for each in (*outputs, *dropped)], None)
        else:
            folder = work_folder(target, shards.root)
            unfinished = (folder / FILE).exists()
            if unfinished and not options.resume:
                options.discarding(folder)
            settings = _settings(inputs, shards, outputs, reading, options) | _dropped_settings(dropped)
            marker = target / FINISHED if is_folder(target, shards.root) else None
            stamp = json.dumps({"format": FORMAT, "run": digest([settings, options.keep_bad])}) + "\n"
            if options.resume and not unfinished and marker and _is_finished([*outputs, *dropped], marker, stamp):
                return Summary(notes=[f"{target} is complete already."])
            with open_journal(folder, settings, options.resume) as journal:
                _fill_all(filling, outputs, dropped, journal)
                _publish_dropped(dropped, journal)
                _publish(outputs, journal, marker, stamp)
    filling.summary.add_notes(list(_notes(shards, outputs, options)))
    return filling.summary


def _is_finished(outputs: Sequence[Output], marker: Path, stamp: str) -> bool:
    """So that a job that is started again after its last row does not score a corpus twice."""
    return marker.is_file() and marker.read_bytes() == stamp.encode() and all(each.path.exists() for each in outputs)


def _fill_all(filling: Filling, outputs: Sequence[Output], dropped: Sequence[Output], journal: Journal) -> None:
    published = journal.files_done == len(outputs)  # in part, perhaps
    for index, output in enumerate(outputs[: journal.files_done]):
        if not journal.staged(index).exists() and not (published and output.path.exists()):
            raise journal.refusal(f"its copy of {output.path.name} is gone")
        if dropped and not journal.staged_dropped(index).exists():
            raise journal.refusal(f"its rows that were dropped from {output.path.name} are gone")
    done = Summary(**journal.summary)
    filling.summary = replace(done, resumed=done.rows + done.dropped)
    for index in range(journal.files_done, len(outputs)):
        also = [(dropped[index], journal.staged_dropped(index))] if dropped else []
        filling.fill([(outputs[index], journal.staged(index)), *also], journal)
        journal.finish_file(vars(filling.summary))


def _publish_dropped(dropped: Sequence[Output], journal: Journal) -> None:
    """By copying, since they may go to another disk. JSON Lines can be joined end to end, even compressed."""
    for path, indices in groupby(range(len(dropped)), lambda index: dropped[index].path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_whole(path) as file:
            for index in indices:
                with journal.staged_dropped(index).open("rb") as piece:
                    shutil.copyfileobj(piece, file)


def _dropped_settings(dropped: Sequence[Output]) -> dict[str, Any]:
    return {"--dropped": sorted({(each.format, each.path.suffix) for each in dropped})} if dropped else {}


def _publish(outputs: Sequence[Output], journal: Journal, marker: Path | None, stamp: str) -> None:
    """Nothing gets its name until everything is complete. A folder then gets a marker, as Spark's do."""
    if marker:
        marker.unlink(missing_ok=True)
    for index, output in enumerate(outputs):
        if (staged := journal.staged(index)).exists():
            output.path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # a file that was private stays so
                shutil.copymode(output.path, staged)
            staged.replace(output.path.resolve())
    if marker:
        marker.write_bytes(stamp.encode())


def _settings(
    inputs: Sequence[Input], shards: Shards, outputs: Sequence[Output], reading: ReadOptions, options: Options
) -> dict[str, Any]:
    """What must be the same for a run to resume. --on-error is not among them, so that a stopped run can go on."""
    files = []
    for index, each in enumerate(inputs):
        options.progress("Checking", index / len(inputs), 0)
        files.append([each.path.relative_to(shards.root).as_posix() if shards.root else "", each.digest()])
    encoding = reading.encoding
    with suppress(LookupError):  # the reader reports it
        encoding = codecs.lookup(encoding).name
    return {
        INPUT: digest(files),
        **options.settings,
        "--column": [*reading.any_of, *options.more_columns] if options.more_columns else reading.any_of[0],
        "--encoding": encoding,
        "--input-format": options.input_format,
        "--output-format": sorted({output.format for output in outputs}),
        "--sheet": options.sheet,
        "--fields": None if options.chosen is None else options.chosen or "none",
        "--drop-above": options.drop_above,
    }


def _notes(shards: Shards, outputs: Sequence[Output], options: Options) -> Iterator[str]:
    if shards.others:
        names = listed([path.name for path in shards.others[:3]])
        yield f"Not read: {len(shards.others):,} of the files, such as {names}."
    [first, *_] = outputs
    chosen_for_user = not (options.output_format or is_stream(first.path) or len(outputs) > 1)
    if chosen_for_user and first.format == "jsonl" != named_format(first.path):
        yield f"{first.path} holds JSON Lines; --output-format chooses another format."
