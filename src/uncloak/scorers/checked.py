"""A score function with a name, whose answers are checked."""

import math
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from uncloak.errors import ScorerError
from uncloak.scorers.attributes import ON_REQUEST

ScoreFunction = Callable[[list[str]], Iterable[float] | Iterable[Mapping[str, float]]]
"""From texts to their toxicities, or to their scores by attribute."""


class Failure(ScorerError):
    """Stands in place of one text's answer. A fault that would fail every text is raised instead."""

    kind = "error"


class Refused(Failure):
    kind = "refused"


class Unparseable(Failure):
    kind = "unparseable"


Attempt = dict[str, float] | Failure


def lacks(declared: Container[str] | None, language: str) -> bool:
    """Whether a scorer that declares these languages was not made for that one."""
    return declared is not None and language not in declared


@dataclass(frozen=True)
class Scorer:
    name: str
    function: Callable[[list[str]], Iterable[Any]]
    namer: Callable[[str], str] | None = None  # where the name depends on the text
    explainer: Callable[[str], str] | None = None
    # What it says that it can judge. A scorer that declares nothing is asked about everything.
    languages: tuple[str, ...] | None = None
    attributes: tuple[str, ...] | None = None
    for_language: "Callable[[str], Scorer] | None" = None  # where a declared language changes the scores
    origin: tuple[Any, Mapping[str, object]] | None = None  # the spec and options that it can be made from again
    on_request: tuple[str, ...] = ON_REQUEST  # if it declares one of these, a caller gets it only by asking
    # Where a service has to be asked for them: the function that gives those as well.
    function_for: Callable[[tuple[str, ...]], Callable[[list[str]], Iterable[Any]]] | None = None

    @cached_property
    def withheld(self) -> tuple[str, ...]:
        return tuple(name for name in self.attributes or () if name in self.on_request)

    def asked_for(self, names: Container[str]) -> "Scorer":
        if not self.function_for:
            return self
        return replace(self, function=self.function_for(tuple(name for name in self.withheld if name in names)))

    def name_for(self, text: str) -> str:
        return self.namer(text) if self.namer else self.name

    def __call__(self, texts: list[str]) -> list[Attempt]:
        answers = self.function(texts)
        if not isinstance(answers, Iterable) or isinstance(answers, str | Mapping):
            raise ScorerError(f"scorer {self.name} must return a list, one answer a text, not {answers!r:.60}")
        scores = [answer if isinstance(answer, Failure) else self._checked(answer) for answer in answers]
        if len(scores) != len(texts):
            raise ScorerError(f"scorer {self.name} gave {len(scores)} answers for {len(texts)} texts")
        return scores

    def _checked(self, answer: Any) -> dict[str, float]:
        given = answer if isinstance(answer, Mapping) else {"TOXICITY": answer}
        scores = {}
        for attribute, value in given.items():
            if value is None and given is answer:
                continue
            try:
                score = float(value)
            except (TypeError, ValueError):
                score = math.nan
            if not 0 <= score <= 1:
                raise ScorerError(f"scorer {self.name} gave {value!r:.60} for {attribute}, not a number from 0 to 1")
            scores[str(attribute).upper()] = score
        return scores
