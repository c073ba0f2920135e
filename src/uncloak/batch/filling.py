"""Writes the output files of a run, one at a time: each row with its answer, or with what is wrong with it."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path

from uncloak.batch.chunks import Chunk, Item, answered
from uncloak.batch.columns import Columns
from uncloak.batch.compression import Sink
from uncloak.batch.fields import ACTION, ERROR, RAW, REMARK, Answer, free_name
from uncloak.batch.files import PIPE, pipe_is_silent, write_whole
from uncloak.batch.formats.writer import Layout, Writer
from uncloak.batch.journal import Journal
from uncloak.batch.options import Options, Summary
from uncloak.batch.outputs import TABLES, Output
from uncloak.batch.table import Row, matching
from uncloak.batch.workers import Workers
from uncloak.errors import InputError

_FLAG = "add --on-error keep"
_PATIENCE = 0.1  # seconds that a chunk waits for more rows from a pipe


class Filling:
    def __init__(self, outputs: Sequence[Output], column: str, options: Options, workers: Workers) -> None:
        self.summary = Summary()
        self._column, self._options, self._workers = column, options, workers
        inputs = [each for output in outputs for each in output.inputs]
        *starts, self._size = accumulate((each.size for each in inputs), initial=0)
        self._starts = dict(zip(inputs, starts, strict=True))
        for output in outputs:
            self._chosen(output)

    def fill(self, output: Output, path: Path, journal: Journal | None) -> None:
        """Writes to `path` what is to become `output`."""
        chosen = self._chosen(output)
        columns = Columns()
        for each in output.inputs if output.format in TABLES else ():
            self._options.progress("Finding columns", self._share(self._starts[each]), 0)
            each.survey(columns)
        needed = None if chosen is None else {*chosen, *self._options.drop_above, "language", ACTION, ERROR, REMARK}
        chunks = answered(self._items(output), self._workers, journal, needed, self._options.keep_bad)
        first = next(chunks, Chunk([]))
        self._check_column(first)
        # A scorer may give attributes that it does not declare.
        scored = [answer for answer in first.answers if ERROR not in answer]
        names = list(dict.fromkeys(chain(self._options.names, *scored)) if chosen is None else chosen)
        names = [name for name in names if name != REMARK]
        extra = (ERROR, RAW) if self._options.keep_bad else ()
        added = {free_name(name, columns.headings): name for name in (*names, *extra)}
        with write_whole(path) as file:
            sink = Sink(file, output.path)
            writer = output.writer(sink, Layout(self._column, columns, added, self._options.attributes))
            try:
                for chunk in chain([first], chunks):
                    self._write(chunk, writer, names, only=chosen is not None)
                    file.flush()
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

    def _text(self, row: Row) -> tuple[str | None, str | None]:
        """The row's text, or else what is wrong with it."""
        try:
            return row.text(self._column), None
        except InputError as error:
            if not self._options.keep_bad:
                raise InputError(f"{error}; to keep such rows, {_FLAG}") from error
            return None, str(error)

    def _check_column(self, chunk: Chunk) -> None:
        """If none of a run's first rows has the column, the fault is not theirs."""
        rows = [item.row for item in chunk.items if not item.row.problem]
        if rows and not self._rows_done() and not any(matching(self._column, row.fields) for row in rows):
            rows[0].get(self._column)

    def _write(self, chunk: Chunk, writer: Writer, names: Sequence[str], only: bool) -> None:
        """`names` are the fields that every row gets. With `only`, a row gets no others."""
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
                continue
            ours = {name: answer.get(name) for name in names} if only or item.error else answer
            ours = {**ours, **self._trouble(item, ours, writer)}
            writer.write(item.row, self._named(ours, writer.layout.columns.headings or item.row.fields))
            self.summary.rows += 1
        self.summary.resumed += len(chunk.items) * chunk.resumed
        if chunk.items:
            stage = "Catching up" if chunk.resumed else "Working"
            self._options.progress(stage, self._share(chunk.items[-1].position), self._rows_done())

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
