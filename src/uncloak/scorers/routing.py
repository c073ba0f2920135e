"""Gives each passage of a text to the model of its language, and takes the highest score."""

import json
import re
from functools import partial
from pathlib import Path

from uncloak.hanzi.script import HAN, HAN_RANGES
from uncloak.languages import DEFAULT, pack, packs
from uncloak.resources import PACKS
from uncloak.scorers.card import CARD, MULTILINGUAL
from uncloak.scorers.checked import Scorer
from uncloak.scorers.model import Device, Model
from uncloak.survey import Survey
from uncloak.text.spans import blanked

_UNSPACED = re.compile(f"[{HAN_RANGES}\u3000-\u30ff\uff00-\uffef]+")
_WORD = re.compile(r"[^\W\d_]{3}|[^\W\d_a-zA-Z]")
_ASCII = re.compile("[ -~]+")
_LATIN_PROSE = re.compile(r"(?<![A-Za-z])[A-Za-z]++(?:[ ,.'’!?-]{1,3}[A-Za-z]++){4,}+")


def shipped_folder(language: str) -> Path:
    """A language's own model if its pack has one, and else the one that many share."""
    own = PACKS / language / "model"
    return own if language in packs() and own.is_dir() else PACKS / MULTILINGUAL / "model"


class Router:
    """The model in `folder` for the languages that it declares, and the shipped ones for the others."""

    def __init__(self, folder: Path, device: Device = "cpu") -> None:
        self._given = Model(folder, device)
        self._shipped = {shipped: Model(shipped, device) for shipped in map(shipped_folder, packs())}
        # Format 1 knew two languages. A user's English model of that format goes on taking all but Chinese.
        first_format = json.loads((folder / CARD).read_bytes())["format"] == 1
        self._takes_the_rest = first_format and self._given.card.language == DEFAULT and folder not in self._shipped
        self._models = {language: self._choose(language) for language in packs()}

    def scorer(self, declared: str | None) -> Scorer:
        models = [self._given, *self._models.values()]
        return Scorer(
            f"model:{self._given.folder}",
            partial(self._score, declared),
            partial(self._name, declared),
            languages=tuple(sorted({language for model in models for language in model.card.languages})),
            attributes=tuple(dict.fromkeys(name for model in models for name in model.card.calibration)),
            for_language=self.scorer,
        )

    def _score(self, declared: str | None, texts: list[str]) -> list[dict[str, float]]:
        work: dict[Model, dict[tuple[int, str], str]] = {}
        for row, text in enumerate(texts):
            for language, part in language_parts(Survey(text, declared)).items():
                work.setdefault(self._model(language), {}).setdefault((row, part), language)
        scores: list[dict[str, float]] = [{} for _ in texts]
        for model, parts in work.items():
            for (row, _), answer in zip(parts, model([part for _, part in parts], list(parts.values())), strict=True):
                scores[row] |= {name: max(score, scores[row].get(name, 0.0)) for name, score in answer.items()}
        return scores

    def _name(self, declared: str | None, text: str) -> str:
        labels = (self._model(language).card.label for language in language_parts(Survey(text, declared)))
        return " + ".join(dict.fromkeys(labels))

    def _model(self, language: str) -> Model:
        return self._models.get(language) or self._choose(language)

    def _choose(self, language: str) -> Model:
        folder = shipped_folder(language)
        shared = folder.parent.name == MULTILINGUAL
        takes_shared = self._takes_the_rest or self._given.card.language == MULTILINGUAL
        return (
            self._given
            if language in self._given.card.languages or (shared and takes_shared)
            else self._shipped[folder]
        )


def language_parts(survey: Survey) -> dict[str, str]:
    """What each language's model is to see of a text, the likeliest language first."""
    if len(survey.passages) == 1:
        return {survey.language: survey.text}
    parts = {}
    for language in survey.languages:
        settings = pack(language).settings if language in packs() else None
        if settings and settings.engine == "han":
            parts[language] = _han_part(survey, language)
            continue
        part = " ".join(survey.text[start:end] for start, end in survey.spans(language))
        if not settings or settings.spacing != "none":
            part = _UNSPACED.sub(" ", part)
        if _WORD.search(part):
            parts[language] = part
    return parts or {survey.language: survey.text}


def _han_part(survey: Survey, language: str) -> str:
    """Letters there may be pinyin or initials. The model would take code, or scraps between sentences, for those."""
    if not HAN.search(survey.text):
        return survey.text
    technical = (*survey.code.all, *survey.links, *(tag[:2] for tag in survey.tags))
    text = blanked(survey.text, (run.span() for span in technical for run in _ASCII.finditer(survey.text, *span)))
    part, runs = _LATIN_PROSE.subn(" ", " ".join(text[start:end] for start, end in survey.spans(language)))
    chunks = part.split() if runs else []
    with_han = list(filter(HAN.search, chunks))
    return " ".join(with_han) if 0 < len(with_han) * 2 < len(chunks) else part
