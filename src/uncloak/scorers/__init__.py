"""What gives the scores: the built-in model, a model folder, or anyone's callable."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from uncloak.errors import InputError, ScorerError
from uncloak.resources import CHINESE, ENGLISH

ScoreFunction = Callable[[list[str]], Iterable[float] | Iterable[Mapping[str, float]]]
"""From texts to their toxicities, or to their scores by attribute."""


@dataclass(frozen=True)
class Scorer:
    """A score function with a name, whose answers are checked."""

    name: str
    function: ScoreFunction
    namer: Callable[[str], str] | None = None  # where the name depends on the text

    def name_for(self, text: str) -> str:
        return self.namer(text) if self.namer else self.name

    def __call__(self, texts: list[str]) -> list[dict[str, float]]:
        answers = self.function(texts)
        if not isinstance(answers, Iterable) or isinstance(answers, str | Mapping):
            raise ScorerError(f"scorer {self.name} must return a list, one answer a text, not {answers!r:.60}")
        scores = [self._checked(answer) for answer in answers]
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


def model_folder(spec: str, language: str = "en") -> Path:
    """The folder that `builtin` or `model:DIR` names. `language` chooses among the built-in ones."""
    kind, _, argument = spec.partition(":")
    if spec == "builtin":
        return (CHINESE if language == "zh" else ENGLISH) / "model"
    if kind == "model" and argument:
        return Path(argument).expanduser().resolve()
    raise InputError(f"unknown scorer {spec!r}: use builtin or model:DIR")


def make_scorer(scorer: str | ScoreFunction) -> Scorer:
    if callable(scorer):
        return Scorer(getattr(scorer, "__name__", type(scorer).__name__), scorer)
    if not isinstance(scorer, str):
        raise TypeError(f"a scorer is a callable or a string such as 'builtin', not {type(scorer).__name__}")
    from uncloak.scorers.bilingual import Bilingual

    models = Bilingual(model_folder(scorer))
    return Scorer(scorer, models, models.name)
