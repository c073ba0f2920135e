"""Writes the output files of a run, one at a time: each row with its answer, or with what is wrong with it."""

from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from pathlib import Path
from typing import BinaryIO

from uncloak.batch.chunks import Chunk, Item, answered
from uncloak.batch.columns import Columns
from uncloak.batch.compression import Sink
from uncloak.batch.fields import ACTION, ERROR, RAW, REMARK, Answer, free_name
from uncloak.batch.files import PIPE, pipe_is_silent, write_whole
from uncloak.batch.formats.writer import Layout, Writer
from uncloak.batch.inputs import Input
from uncloak.batch.journal import Journal
from uncloak.batch.options import Options, Summary
from uncloak.batch.outputs import TABLES, Output
from uncloak.batch.table import Row, matching
from uncloak.batch.workers import Workers
from uncloak.batch.worst import Texts, row_texts
from uncloak.errors import InputError

_FLAG = "add --on-error keep"
_PATIENCE = 0.1  # seconds that a chunk waits for more rows from a pipe


@dataclass(frozen=True)
class _Target:
    writer: Writer
    file: BinaryIO
    names: Sequence[str]  # the fields that every row gets
    only: bool  # and no others


class Filling:
    def __init__(
        self, outputs: Sequence[Output], inputs: Sequence[Input], column: str, options: Options, workers: Workers
    ) -> None:
        self.summary = Summary()
        self._columns, self._options, self._workers = (column, *options.more_columns), options, workers
        *starts, self._size = accumulate((each.size for each in inputs), initial=0)
        self._starts = dict(zip(inputs, starts, strict=True))
        for output in outputs:
            self._chosen(output)

    def fill(self, files: Sequence[tuple[Output, Path]], journal: Journal | None) -> None:
        """Writes to each path what is to become its output: the first for the rows, and any second for dropped ones."""
        outputs, columns = [output for output, _ in files], Columns()
        for each in outputs[0].inputs if any(output.format in TABLES for output in outputs) else ():
            self._options.progress("Finding columns", self._share(self._starts[each]), 0)
            each.survey(columns)
        chosen = [self._chosen(output) for output in outputs]
        wanted = {name for some in chosen for name in some or ()}
        needed = None if None in chosen else {*wanted, *self._options.drop_above, "language", ACTION, ERROR, REMARK}
        chunks = answered(self._items(outputs[0]), self._workers, journal, needed, self._options)
        first = next(chunks, Chunk([]))
        self._check_columns(first)
        with ExitStack() as stack:
            targets = [stack.enter_context(self._writing(*file, columns, first)) for file in files]
            for chunk in chain([first], chunks):
                self._write(chunk, *targets)
                for target in targets:
                    target.file.flush()

    @contextmanager
    def _writing(self, output: Output, path: Path, columns: Columns, first: Chunk) -> Iterator[_Target]:
        chosen, columns = self._chosen(output), columns if output.format in TABLES else Columns()
        # A scorer may give attributes that it does not declare.
        scored = [answer for answer in first.answers if ERROR not in answer]
        names = list(dict.fromkeys(chain(self._options.names, *scored)) if chosen is None else chosen)
        names = [name for name in names if name != REMARK]
        extra = (ERROR, RAW) if self._options.keep_bad else ()
        added = {free_name(name, columns.headings): name for name in (*names, *extra)}
        with write_whole(path) as file:
            sink = Sink(file, output.path)
            writer = output.writer(sink, Layout(self._columns[0], columns, added, self._options.attributes))
            try:
                yield _Target(writer, file, names, only=chosen is not None)
                writer.finish()
                sink.finish()
            except BaseException:
                sink.abandon()
                writer.abandon()
                raise
        self.summary.add_notes(writer.notes)

    def _chosen(self, output: Output) -> Sequence[str] | None:
        chosen = self._options.chosen
        if output.format != "lines":
            return chosen
        chosen = self._options.plain if chosen is None else chosen
        if self._options.keep_bad:
            raise InputError("plain lines have no room for an error: with --on-error keep, write another format")
        if self._columns[1:] and not chosen:
            raise InputError("plain lines hold one text: for several columns, write another format, such as csv")
        if chosen is None or len(chosen) > 1:
            raise InputError("plain lines hold one field: name it with --fields, or write another format, such as csv")
        return chosen

    def _items(self, output: Output) -> Iterator[Item]:
        for each in output.inputs:
            live, pause = each.path == output.path == PIPE, False  # as in `tail -f chat.jsonl | uncloak …`
            with each.open() as table:
                table.keep_empty = output.format == "lines"  # so that the lines of the two files match
                for row in table.rows:
                    pause = live and pipe_is_silent(0 if pause else _PATIENCE)
                    yield Item(row, *self._text(row), self._starts[each] + each.size * table.share_read(), pause)
                self.summary.skipped += table.skipped
                self.summary.add_notes(table.notes)

    def _text(self, row: Row) -> tuple[Texts | None, str | None]:
        """The row's text, or else what is wrong with it."""
        try:
            return row_texts(row, self._columns) if self._options.by_worst else row.text(self._columns[0]), None
        except InputError as error:
            if not self._options.keep_bad:
                raise InputError(f"{error}; to keep such rows, {_FLAG}") from error
            return None, str(error)

    def _check_columns(self, chunk: Chunk) -> None:
        """If none of a run's first rows has a column, the fault is not theirs."""
        rows = [item.row for item in chunk.items if not item.row.problem]
        for column in self._columns if rows and not self._rows_done() else ():
            if not any(matching(column, row.fields) for row in rows):
                rows[0].get(column)

    def _write(self, chunk: Chunk, kept: _Target, dropped: _Target | None = None) -> None:
        answers = iter(chunk.answers)
        for item in chunk.items:
            answer = {} if item.error else next(answers)
            if ERROR in answer:
                item = replace(item, error=f"{item.row.place}: {answer[ERROR]}")
            if REMARK in answer:
                self.summary.remarks[answer.pop(REMARK)] += 1
            if "language" in answer:
                self.summary.languages[answer["language"]] += 1
            if ACTION in answer:
                self.summary.actions[answer[ACTION]] += 1
            if not item.error and self._is_above(answer):
                self.summary.dropped += 1
                if dropped:
                    self._write_row(item, answer, dropped)
            else:
                self._write_row(item, answer, kept)
                self.summary.rows += 1
        self.summary.resumed += len(chunk.items) * chunk.resumed
        if chunk.items:
            stage = "Catching up" if chunk.resumed else "Working"
            self._options.progress(stage, self._share(chunk.items[-1].position), self._rows_done())

    def _write_row(self, item: Item, answer: Answer, target: _Target) -> None:
        ours = {name: answer.get(name) for name in target.names} if target.only or item.error else answer
        ours = {**ours, **self._trouble(item, ours, target.writer)}
        target.writer.write(item.row, self._named(ours, target.writer.layout.columns.headings or item.row.fields))

    def _trouble(self, item: Item, ours: Answer, writer: Writer) -> Answer:
        """The fields that say what is wrong with a row, in a run that keeps bad ones."""
        error, raw = item.error, {RAW: item.row.raw} if item.row.problem else {}
        if misfit := writer.misfit(item.row, {**ours, **raw}):
            if not self._options.keep_bad:
                raise InputError(f"{item.row.place}: {misfit}; write another format or, to have it cut, {_FLAG}")
            error = f"{error}; {misfit}, and was cut" if error else f"{item.row.place}: {misfit}, and was cut"
        if error:
            self.summary.add_bad(error)
        return {ERROR: error, **raw} if self._options.keep_bad else {}

    def _is_above(self, answer: Answer) -> bool:
        for attribute in self._options.drop_above:
            if answer.get(attribute) is None:
                raise InputError(f"--drop-above needs {attribute}, which this scorer does not judge")
        return any(answer[attribute] > limit for attribute, limit in self._options.drop_above.items())

    def _named(self, ours: Answer, taken: Container[str]) -> Answer:
        names = {name: free_name(name, taken) for name in ours}
        self.summary.renamed.update((name, new) for name, new in names.items() if name != new)
        return {names[name]: value for name, value in ours.items()}

    def _rows_done(self) -> int:
        return self.summary.rows + self.summary.dropped

    def _share(self, position: float) -> float | None:
        return position / self._size if self._size else None
