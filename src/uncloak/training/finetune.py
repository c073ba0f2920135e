"""Fine-tunes a model on a user's labels."""

import json
import random
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from scipy import special

from uncloak.errors import InputError
from uncloak.languages import DEFAULT, packs
from uncloak.results import Result
from uncloak.scorers import model_folder
from uncloak.scorers.card import CARD, GRAPH, MULTILINGUAL, TOKENIZER, Card
from uncloak.scorers.model import Model, calibrate
from uncloak.scorers.routing import language_parts, shipped_folder
from uncloak.scorers.tokens import Tokens
from uncloak.shield import Shield
from uncloak.survey import Survey
from uncloak.training import folder, suite
from uncloak.training.calibration import fit_curve, half_and_half
from uncloak.training.checkpoint import Checkpoint
from uncloak.training.export import read_onnx
from uncloak.training.intervals import WORSE, held_out_figures
from uncloak.training.loop import Lesson, Schedule, fit, label_loss
from uncloak.training.rehearsal import rehearsal

REPORT, REPORT_FORMAT = "report.json", 1
_HELD_OUT, _MOST_HELD_OUT = 0.2, 2000
_MOST_SURVEYED = 2000
_RATE = 6e-5
_FEWEST_TO_MOVE_WORDS = 1000  # rows
_TOXIC, _HARMLESS = 0.9, 0.05  # the scores that a label asks for, unless the old model is surer already
_FEWEST_TO_CALIBRATE, _PULL = 50, 10.0  # held-out rows of each label; and toward the old curve


@dataclass(frozen=True)
class Settings:
    scorer: str = "builtin"  # the model to start from
    attribute: str = "TOXICITY"
    epochs: int = 3
    seed: int = 0
    language: str | None = None  # of all the rows, if the user says so


class Example(NamedTuple):
    number: int  # of its row
    text: str
    toxic: bool
    shown: str  # what the model will be given in use: its part of the restored, neutralised text
    language: str


def finetune(
    rows: Sequence[tuple[str, bool]], settings: Settings, target: Path, resume: bool, console: Console
) -> dict[str, Any]:
    """Writes a model folder, and returns its report: how it compares with the model that it began as."""
    start = _starting_folder([text for text, _ in rows], settings)
    if settings.attribute not in (card := Card.read(start)).calibration:
        known = ", ".join(card.calibration)
        raise InputError(f"--attribute must be one of {known}, which {card.name} has, not {settings.attribute!r}")
    origin = "builtin" if settings.scorer == "builtin" else card.label
    work = folder.begin(target, resume)
    # Defaults are left out, so that a new setting changes nothing.
    chosen = {name: value for name, value in asdict(settings).items() if value != getattr(Settings, name)}
    checkpoint = Checkpoint(work / "finetune.pt", {**chosen, "scorer": origin, "rows": rows})
    if settings.scorer == "builtin" and checkpoint.set_aside_format_1(aside := target / "format-1.pt"):
        console.print(
            f"The run began from a built-in model that this release has replaced, so it starts again from {card.label}."
            f" Its checkpoint is kept as {aside}.",
            soft_wrap=True,
        )
    base = Model(_kept(start, work / "base", checkpoint.resumes))
    takes_the_rest = _takes_the_rest(base, settings)
    tokens, usable = base.tokens, list(_examples(rows, base.card, takes_the_rest, settings.language))
    if len(usable) < len(rows):
        console.print(f"{len(rows) - len(usable):,} rows are left out: {base.card.name} does not score their language")
    learn, held = _split(usable, tokens, settings.seed, checkpoint.choices.get("held_out"))
    checkpoint.choices["held_out"] = [row.number for row in held]
    console.print(f"{len(learn):,} rows for {base.card.name} to learn from, {len(held):,} held out")
    column = list(base.card.calibration).index(settings.attribute)
    every_case = suite.cases(base.card.languages, base.card.calibration)
    labelled = {text.strip().casefold() for text, _ in rows}  # the user's own word on a line counts for more
    cases = [case for case in every_case if case.text.casefold() not in labelled]

    lessons = _lessons(learn, base, column) * settings.epochs
    lessons += rehearsal(base, len(lessons), labelled | {case.text.casefold() for case in cases}, settings.seed)
    encoder = read_onnx(base.folder / GRAPH)
    if base.card.language == MULTILINGUAL or len(learn) < _FEWEST_TO_MOVE_WORDS:
        encoder.freeze(0)  # the embeddings are many, and these rows would move few
    batch_tokens = min(1536, max(128, sum(len(lesson.ids) for lesson in lessons) // 120))
    schedule = Schedule(_RATE, 0.0, batch_tokens, seed=settings.seed)
    fit(encoder, lessons, schedule, checkpoint, console, partial(label_loss, outputs=tuple(base.card.calibration)))

    # A curve that is fitted on a few rows moves every score. With enough, it takes half, and the figures the others.
    enough = min(Counter(row.toxic for row in held).values()) >= _FEWEST_TO_CALIBRATE
    tuning, test = (held[0::2], held[1::2]) if enough else ([], held)
    taught = {row.language for row in learn}

    def calibrated(model: Model) -> Card:
        if not tuning:
            return model.card
        logits = model.logits([row.shown for row in tuning], [row.language for row in tuning])
        toxic = np.array([row.toxic for row in tuning])
        old = base.card.curves(Counter(row.language for row in tuning).most_common(1)[0][0])[column]
        fitted = fit_curve(logits[:, column], toxic.astype(np.float64), half_and_half(toxic), old, _PULL)
        curve = {settings.attribute: fitted}
        by_language = {
            code: curves | curve if code in taught else curves
            for code, curves in base.card.calibration_by_language.items()
        }
        return replace(model.card, calibration=base.card.calibration | curve, calibration_by_language=by_language)

    declared = tuple(sorted({*base.card.languages, *(taught & packs().keys())}))
    card = replace(base.card, name=target.resolve().name, languages=declared)
    before = _scores(base.folder, test), _scores(base.folder, cases)
    folder.finish(target, encoder, base.folder / TOKENIZER, card, calibrated, dither=True)
    after = _scores(target, test), _scores(target, cases)
    old, new = ([scores[settings.attribute] for scores in each[0]] for each in (before, after))
    figures, groups = (
        held_out_figures([row.toxic for row in test], old, new),
        suite.compared(cases, before[1], after[1]),
    )
    report = {
        "format": REPORT_FORMAT,
        "base": base.card.label,
        "attribute": settings.attribute,
        "epochs": settings.epochs,
        "seed": settings.seed,
        "rows": {"training": len(learn), "calibration": len(tuning), "test": len(test)},
        **figures,
        "suite": groups,
        "worse": figures["held_out"] == WORSE or any(group["worse"] for group in groups.values()),
    }
    (target / REPORT).write_text(json.dumps(report, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return report


def _lessons(rows: Sequence[Example], base: Model, column: int) -> list[Lesson]:
    """The other attributes are held to the old model's answers, and so is a label that it agrees with already."""
    logits = base.logits([row.shown for row in rows], [row.language for row in rows]).astype(np.float64)
    curves = {code: np.array(base.card.curves(code)[column]) for code in {row.language for row in rows}}
    grid = np.linspace(-12, 12, 481)
    aims = {code: np.interp([_HARMLESS, _TOXIC], calibrate(grid, curve), grid) for code, curve in curves.items()}
    for row, own in zip(rows, logits, strict=True):
        low, high = aims[row.language]
        own[column] = max(own[column], high) if row.toxic else min(own[column], low)
    windows = (_telling_window(base.tokens.encode(row.shown, row.language), base, column) for row in rows)
    return [
        Lesson(base.tokens.frame(ids), tuple(special.expit(own).tolist()))
        for ids, own in zip(windows, logits, strict=True)
    ]


def _starting_folder(texts: Sequence[str], settings: Settings) -> Path:
    """Unless the user says which, the built-in model that would score most of the texts."""
    if settings.scorer != "builtin":
        return model_folder(settings.scorer)
    if settings.language:
        return shipped_folder(settings.language)
    results = _unscored(texts[:: len(texts) // _MOST_SURVEYED + 1], None)
    return Counter(shipped_folder(result.language) for result in results).most_common(1)[0][0]


def _kept(start: Path, copy: Path, resumes: bool) -> Path:
    """A run ends with the model that it began with, even if a release has replaced the built-in one since."""
    if not (resumes and (copy / CARD).exists()):
        shutil.rmtree(copy, ignore_errors=True)
        copy.mkdir()
        for name in (GRAPH, TOKENIZER, CARD):
            shutil.copyfile(start / name, copy / name)
    return start if Card.read(copy) == Card.read(start) else copy


def _unscored(texts: Sequence[str], language: str | None) -> Iterator[Result]:
    return Shield(lambda batch: [0.0] * len(batch)).score_many(texts, language)


def _takes_the_rest(model: Model, settings: Settings) -> bool:
    """Whether it scores the languages with no model of their own, as a user's English model of format 1 does too."""
    first_format = settings.scorer != "builtin" and json.loads((model.folder / CARD).read_bytes())["format"] == 1
    return model.card.language == MULTILINGUAL or (first_format and model.card.language == DEFAULT)


def _examples(
    rows: Sequence[tuple[str, bool]], card: Card, takes_the_rest: bool, language: str | None
) -> Iterator[Example]:
    """The rows that the model would be asked about."""

    def takes(code: str) -> bool:
        return code in card.languages or (takes_the_rest and shipped_folder(code).parent.name != code)

    declared = None if language == MULTILINGUAL else language
    results = _unscored([text for text, _ in rows], declared)
    for number, ((text, toxic), result) in enumerate(zip(rows, results, strict=True)):
        parts = language_parts(Survey(result.scored_text, declared))
        if spoken := next(filter(takes, parts), None):
            yield Example(number, text, toxic, parts[spoken], spoken)


def _split(
    rows: Sequence[Example], tokens: Tokens, seed: int, held_before: Sequence[int] | None
) -> tuple[list[Example], list[Example]]:
    """Holds out a share of each label, in order of label, or the rows that a resumed run began by holding out.

    Copies of a text stay on one side.
    """
    places = {number: place for place, number in enumerate(held_before or ())}
    copies: dict[tuple[int, ...], list[Example]] = defaultdict(list)
    for row in rows:
        copies[tuple(tokens.encode(row.text))].append(row)
    learn, held = [], []
    for side in (True, False):
        groups = [group for group in copies.values() if (2 * sum(row.toxic for row in group) >= len(group)) == side]
        if len(groups) < 5:
            raise InputError(
                "too few texts in the model's language differ in more than case and punctuation: add more rows"
            )
        random.Random(seed).shuffle(groups)
        count = min(_MOST_HELD_OUT, max(4, round(len(groups) * _HELD_OUT)))
        if places:
            groups.sort(key=lambda group: min(places.get(row.number, len(places)) for row in group))
            count = sum(any(row.number in places for row in group) for group in groups)
        held += [group[0]._replace(toxic=side) for group in groups[:count]]
        learn += [row for group in groups[count:] for row in group]
    return learn, held


def _telling_window(ids: Sequence[int], model: Model, column: int) -> Sequence[int]:
    """A text's score is its highest window's, so that window is the one to teach."""
    windows = model.tokens.windows(ids)
    if len(windows) == 1:
        return windows[0]
    return windows[int(model.window_logits([[window] for window in windows])[:, column].argmax())]


def _scores(model: Path, rows: Sequence[Example | suite.Case]) -> list[dict[str, float]]:
    """As a user would get them."""
    shield, scores = Shield(f"model:{model}", attributes="all"), {}
    for language in {row.language for row in rows}:
        texts = [row.text for row in rows if row.language == language]
        scores[language] = (result.scores for result in shield.score_many(texts, language))
    return [dict(next(scores[row.language])) for row in rows]
