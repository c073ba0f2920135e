"""Texts that a request is about to score. Those of several requests cost less when scored together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from uncloak.results import Result
from uncloak.shield import Shield

_CHUNK_CHARACTERS = 2_000
_COST_OF_A_TEXT = 20  # in characters: even an empty one has some


@dataclass
class Scoring:
    shield: Shield
    texts: list[str]
    sentences: bool
    done: list[Result] | None = None

    def results(self) -> list[Result]:
        if self.done is None:
            self.done = list(self.shield.score_many(self.texts, sentences=self.sentences))
        return self.done


def score_together(scorings: Sequence[Scoring]) -> None:
    """If the scorer fails, each is left to be scored alone, so that only the request that caused it fails."""
    alike: dict[tuple[Shield, bool], list[Scoring]] = defaultdict(list)
    for scoring in scorings:
        alike[scoring.shield, scoring.sentences].append(scoring)
    for (shield, sentences), some in alike.items():
        if len(some) > 1:
            with suppress(Exception):
                results = shield.score_many([text for scoring in some for text in scoring.texts], sentences=sentences)
                for scoring in some:
                    scoring.done = list(islice(results, len(scoring.texts)))


def chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    """As many texts at a time as take about one turn."""
    chunk: list[str] = []
    size = 0
    for text in texts:
        if chunk and size + len(text) > _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
        chunk.append(text)
        size += len(text) + _COST_OF_A_TEXT
    if chunk:
        yield chunk
