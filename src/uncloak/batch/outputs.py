"""Decides which files a run writes, and in which formats, and keeps them off its inputs."""

import os
import stat
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from uncloak.batch.compression import Sink, uncompressed_name
from uncloak.batch.files import PIPE, check_folder, describe, is_stream
from uncloak.batch.formats import SUFFIXES, binary_format, delimited, named_format, objects, plain
from uncloak.batch.formats.writer import Layout, Writer
from uncloak.batch.inputs import Input
from uncloak.batch.shards import FINISHED
from uncloak.batch.table import Format
from uncloak.errors import InputError

TABLES = ("csv", "tsv", "parquet", "xlsx")  # the formats that need their columns before their first row
_WORK = ".uncloak"
_TEXT_WRITERS: dict[Format, type[Writer]] = {
    "csv": delimited.CsvWriter,
    "tsv": delimited.TsvWriter,
    "jsonl": objects.LinesWriter,
    "json": objects.ArrayWriter,
    "lines": plain.PlainWriter,
}


@dataclass(frozen=True)
class Output:
    """One file, and the inputs whose rows go into it."""

    path: Path
    format: Format
    inputs: Sequence[Input]

    def writer(self, sink: Sink, layout: Layout) -> Writer:
        return _writer_class(self.format)(sink, layout)


def _writer_class(format: Format) -> type[Writer]:
    if format in _TEXT_WRITERS:
        return _TEXT_WRITERS[format]
    module = binary_format(format)
    found: type[Writer] = module.XlsxWriter if format == "xlsx" else module.ParquetWriter
    return found


def is_folder(target: Path, root: Path | None) -> bool:
    """Many files go into a folder, unless the target is a file or is named like one."""
    like_file = named_format(target) or uncompressed_name(target) != target or target.exists()
    return root is not None and target != PIPE and (target.is_dir() or not like_file)


def work_folder(target: Path, root: Path | None) -> Path:
    """Where an unfinished run is kept: hidden, and on the disk that the output goes to."""
    return target / _WORK if is_folder(target, root) else target.resolve().with_name(f".{target.resolve().name}{_WORK}")


def plan(inputs: Sequence[Input], root: Path | None, target: Path, format: Format | None) -> list[Output]:
    if not is_stream(target):
        check_folder(target)
    if root is not None and is_folder(target, root):
        outputs = [_mirrored(each, target / each.path.relative_to(root), format) for each in inputs]
        _check_folder_is_ours(target, outputs)
    elif target != PIPE and target.is_dir():
        raise InputError(f"{target} is a folder: for one input file, name one output file")
    else:
        outputs = [Output(target, format or _format_for(target, inputs[0]), inputs)]
    for output in outputs:
        _writer_class(output.format)  # a missing library is reported before any work is done
    return outputs


def plan_dropped(
    outputs: Sequence[Output], root: Path | None, target: Path, dropped: Path, format: Format | None
) -> list[Output]:
    """One for each output. Several may have one path, and are then joined."""
    if dropped.resolve().is_relative_to(target.resolve()) or target.resolve().is_relative_to(dropped.resolve()):
        raise InputError("--dropped must lie apart from the output: name another file or folder")
    inputs = [each for output in outputs for each in output.inputs]
    planned = plan(inputs, root, dropped, None if named_format(dropped) else format)
    if len(planned) == len(outputs):
        return planned
    if len(planned) > 1:
        raise InputError("-o names one file, so --dropped must too, such as dropped.jsonl")
    if planned[0].format != "jsonl":
        raise InputError("-o names a folder, so --dropped takes another folder, or one .jsonl file")
    return [Output(dropped, "jsonl", output.inputs) for output in outputs]


def _format_for(target: Path, first: Input) -> Format:
    """JSON Lines is often named .json or .txt, so from JSON Lines those names change nothing."""
    named = named_format(target)
    return "jsonl" if named is None or (named in ("json", "lines") and first.format() == "jsonl") else named


def _mirrored(source: Input, path: Path, format: Format | None) -> Output:
    if format is None:
        found, named = source.format(), named_format(path)
        return Output(path, named if found == "csv" and named == "tsv" else found, [source])
    bare = uncompressed_name(path)
    stem = bare.stem if named_format(path) else bare.name
    compression = "" if format in ("parquet", "xlsx") else path.name.removeprefix(bare.name)
    suffix = next(suffix for suffix, named in SUFFIXES.items() if named == format)
    return Output(path.with_name(stem + suffix + compression), format, [source])


def _check_folder_is_ours(folder: Path, outputs: Sequence[Output]) -> None:
    """Whoever reads the folder would take any other file for a part of the result."""
    sources: dict[Path, Path] = {}
    for output in outputs:
        source = output.inputs[0].path
        if source.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"the output would overwrite the input, {source}: name another folder")
        if sources.setdefault(output.path, source) != source:
            raise InputError(f"{sources[output.path]} and {source} would both be written to {output.path}")
    for path in folder.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden and path not in sources and path != folder / FINISHED:
            raise InputError(f"{folder} holds other files, such as {path.name}: name a new or empty folder")


def check_apart(sources: Iterable[Path], targets: Iterable[Path]) -> None:
    """Also where a link or the shell's redirection hides that two are one file."""
    read = {identity: path for path in sources if (identity := _identity(path, sys.stdin))}
    for target in targets:
        if (identity := _identity(target, sys.stdout)) and identity in read:
            raise InputError(f"the output would overwrite the input, {describe(read[identity])}: name another file")


def _identity(path: Path, pipe: TextIO) -> tuple[int, int] | None:
    with suppress(OSError, ValueError, AttributeError):  # no such file yet, or no pipe
        found = os.fstat(pipe.fileno()) if path == PIPE else path.stat()
        return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None
    return None
