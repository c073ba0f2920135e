"""Gives each part of a text to the model of its language, and takes the higher score."""

import re
from functools import cached_property
from pathlib import Path

from uncloak.hanzi.script import HAN, HAN_RANGES, chinese_spans
from uncloak.resources import CHINESE, ENGLISH
from uncloak.scorers.checked import Scorer
from uncloak.scorers.model import Model
from uncloak.scorers.options import Options

_NOT_ENGLISH = re.compile(f"[{HAN_RANGES}\u3000-\u30ff\uff00-\uffef]+")
_ENGLISH_WORD = re.compile("[A-Za-z]{3}")
_ENGLISH_PROSE = re.compile(r"(?<![A-Za-z])[A-Za-z]++(?:[ ,.'’!?-]{1,3}[A-Za-z]++){4,}+")


def build(argument: str, options: Options) -> Scorer:
    models = Bilingual(Path(argument).expanduser().resolve())
    return Scorer(f"model:{argument}", models, models.name)


class Bilingual:
    """The model in `folder` for its own language, and the shipped one for the other."""

    def __init__(self, folder: Path) -> None:
        self._given = Model(folder)

    def __call__(self, texts: list[str]) -> list[dict[str, float]]:
        parts = [language_parts(text) for text in texts]
        scores: list[dict[str, float]] = [{} for _ in texts]
        for language in ("en", "zh"):
            if rows := [row for row, part in enumerate(parts) if language in part]:
                answers = self._model(language)([parts[row][language] for row in rows])
                for row, answer in zip(rows, answers, strict=True):
                    scores[row] = {name: max(score, scores[row].get(name, 0.0)) for name, score in answer.items()}
        return scores

    def name(self, text: str) -> str:
        return " + ".join(self._model(language).card.label for language in language_parts(text))

    def _model(self, language: str) -> Model:
        return self._given if (language == "zh") == (self._given.card.language == "zh") else self._other

    @cached_property
    def _other(self) -> Model:
        return Model((ENGLISH if self._given.card.language == "zh" else CHINESE) / "model")


def language_parts(text: str) -> dict[str, str]:
    """What each language's model is to see of a text. Any text with no Chinese in it is all the English model's."""
    if not (spans := chinese_spans(text)):
        return {"en": text}
    chinese, runs = _ENGLISH_PROSE.subn(" ", " ".join(text[start:end] for start, end in spans))
    chunks = chinese.split() if runs else []
    with_han = list(filter(HAN.search, chunks))
    if 0 < len(with_han) * 2 < len(chunks):
        chinese = " ".join(with_han)  # the model would take the scraps between English sentences for initials
    parts = {"zh": chinese}
    if _ENGLISH_WORD.search(text):
        parts["en"] = _NOT_ENGLISH.sub(" ", text)
    return parts
