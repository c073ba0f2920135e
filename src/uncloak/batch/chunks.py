"""Groups rows into the chunks that are scored and journalled, and finds each chunk's answers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice

from uncloak.batch.fields import ERROR, Answer
from uncloak.batch.journal import INPUT, Journal, digest
from uncloak.batch.options import Options
from uncloak.batch.table import Row
from uncloak.batch.workers import Workers
from uncloak.batch.worst import Texts, worst_answer
from uncloak.errors import ScorerError

# A file's chunks depend on its rows alone, so neither the workers nor a resume can change a score's last digit.
_ROWS, _SIZE = 64, 200_000


@dataclass(frozen=True)
class Item:
    row: Row
    text: Texts | None  # None in a bad row
    error: str | None
    position: float  # how many bytes of the run's input lie before it, roughly
    pause: bool = False  # the next row may be long in coming

    def texts(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else list((self.text or {}).values())


@dataclass
class Chunk:
    items: list[Item]
    answers: list[Answer] = field(default_factory=list)  # one for each good row
    resumed: bool = False

    def texts(self) -> list[str]:
        return [text for item in self.items for text in item.texts()]


def answered(
    items: Iterator[Item], workers: Workers, journal: Journal | None, needed: Collection[str] | None, options: Options
) -> Iterator[Chunk]:
    """Takes answers from the journal while it has them, then from the workers. Only `needed` fields are stored."""
    if journal:
        for rows, texts, answers in journal.chunks():
            chunk = Chunk(list(islice(items, rows)), answers, resumed=True)
            if _digest(chunk) != texts:
                raise journal.refusal(f"{INPUT} has changed")
            yield chunk
    for chunk, by_text in workers.map(_tasks(items)):
        good = [item for item in chunk.items if item.text is not None]
        rest = iter(by_text)
        answers = [
            worst_answer({place: next(rest) for place in item.text}, options.drop_above)
            if isinstance(item.text, dict)
            else next(rest)
            for item in good
        ]
        for item, answer in zip(good, answers, strict=True):
            if ERROR in answer and not options.keep_bad:  # before it is journalled, so that resuming asks again
                raise ScorerError(f"{item.row.place}: {answer[ERROR]}; to keep such rows, add --on-error keep")
        chunk.answers = [{name: each[name] for name in each if needed is None or name in needed} for each in answers]
        if journal:
            journal.add_chunk(len(chunk.items), _digest(chunk), chunk.answers)
        yield chunk


def _digest(chunk: Chunk) -> str:
    return digest([item.text for item in chunk.items])


def _tasks(items: Iterator[Item]) -> Iterator[tuple[Chunk, list[str]] | None]:
    chunk, size = Chunk([]), 0
    for item in items:
        chunk.items.append(item)
        size += item.row.size()
        if isinstance(item.text, dict):  # a long conversation is the work of many rows
            size += len(item.text) * _SIZE // (4 * _ROWS)
        if len(chunk.items) == _ROWS or size > _SIZE or item.pause:
            yield chunk, chunk.texts()
            chunk, size = Chunk([]), 0
        if item.pause:
            yield None
    if chunk.items:
        yield chunk, chunk.texts()
