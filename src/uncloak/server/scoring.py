"""Texts that a request is about to score. Those of several requests cost less when scored together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from uncloak.results import Result
from uncloak.scorers.selection import Selection
from uncloak.server.communities import Community
from uncloak.shield import Shield, selecting

_CHUNK_WORK = 2_000


class Manner(NamedTuple):
    """How a text is to be scored. Only texts of one manner can be scored together."""

    language: str | None = None  # as declared
    sentences: bool = False
    attributes: Selection = Selection()
    community: Community | None = None
    quotes: bool = False  # the caller will see the decision's reason

    def score(self, shield: Shield, texts: Iterable[str]) -> list[Result]:
        return list(selecting(shield, self.attributes, self.quotes).score_many(texts, self.language, self.sentences))


class Question(NamedTuple):
    text: str
    manner: Manner = Manner()


@dataclass
class Scoring:
    shield: Shield
    texts: list[str]
    manner: Manner
    request_work: int = 0  # of all the texts of its request
    done: list[Result] | None = None

    def results(self) -> list[Result]:
        if self.done is None:
            self.done = self.manner.score(self.shield, self.texts)
        return self.done


def score_together(scorings: Sequence[Scoring], in_time: Callable[[], bool]) -> None:
    """Those that there is no time to begin are left undone.

    So are all if the scorer fails: each is then scored alone, and only the request that caused it fails.
    """
    alike: dict[tuple[Shield, Manner], list[Scoring]] = defaultdict(list)
    for scoring in scorings:
        alike[scoring.shield, scoring.manner].append(scoring)
    for (shield, manner), some in alike.items():
        if len(some) > 1:
            with suppress(Exception):
                # The shield restores each text as it takes it, so the time is read between them.
                begun = (scoring for scoring in some if scoring is scorings[0] or in_time())
                results = manner.score(shield, (text for scoring in begun for text in scoring.texts))
                for scoring in some:
                    if len(results) >= (count := len(scoring.texts)):
                        scoring.done, results = results[:count], results[count:]


def chunks(questions: Sequence[Question], works: Sequence[int]) -> Iterator[list[Question]]:
    """As many of one manner at a time as take about one turn."""
    chunk: list[Question] = []
    size = 0
    for question, more in zip(questions, works, strict=True):
        if chunk and (size + more > _CHUNK_WORK or question.manner != chunk[0].manner):
            yield chunk
            chunk, size = [], 0
        chunk.append(question)
        size += more
    if chunk:
        yield chunk
