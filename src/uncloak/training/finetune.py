"""Fine-tunes a model on a user's labels."""

import json
import random
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table
from scipy import special
from sklearn import metrics

from uncloak.errors import InputError
from uncloak.languages import DEFAULT, packs
from uncloak.results import Result
from uncloak.scorers import model_folder
from uncloak.scorers.card import CARD, GRAPH, MULTILINGUAL, TOKENIZER, Card
from uncloak.scorers.model import Model
from uncloak.scorers.routing import language_parts, shipped_folder
from uncloak.scorers.tokens import Tokens
from uncloak.shield import Shield
from uncloak.survey import Survey
from uncloak.training import folder
from uncloak.training.calibration import fit_curve, half_and_half
from uncloak.training.checkpoint import Checkpoint
from uncloak.training.export import read_onnx
from uncloak.training.loop import Lesson, Schedule, fit
from uncloak.training.written import written_rows

REPORT, REPORT_FORMAT = "report.json", 1
_HELD_OUT, _MOST_HELD_OUT = 0.2, 2000
_MOST_SURVEYED = 2000
_RATE = 6e-5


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
    """Writes a model folder, and returns the figures on held-out rows before and after."""
    start = _starting_folder([text for text, _ in rows], settings)
    origin = "builtin" if settings.scorer == "builtin" else Card.read(start).label
    work = folder.begin(target, resume)
    # Defaults are left out, so that a new setting changes nothing.
    chosen = {name: value for name, value in asdict(settings).items() if value != getattr(Settings, name)}
    checkpoint = Checkpoint(work / "finetune.pt", {**chosen, "scorer": origin, "rows": rows})
    base = Model(_kept(start, work / "base", checkpoint.resumes))
    takes_the_rest = _takes_the_rest(base, settings)
    tokens, usable = base.tokens, list(_examples(rows, base.card, takes_the_rest, settings.language))
    if len(usable) < len(rows):
        console.print(f"{len(rows) - len(usable):,} rows are left out: {base.card.name} does not score their language")
    learn, held = _split(usable, tokens, settings.seed, checkpoint.choices.get("held_out"))
    checkpoint.choices["held_out"] = [row.number for row in held]
    console.print(f"{len(learn):,} rows for {base.card.name} to learn from, {len(held):,} held out")
    column = list(base.card.calibration).index(settings.attribute)

    # The other attributes, and general texts, are held to the old model's answers, so that it forgets little.
    general = [(row.text, code) for code in base.card.languages if code in packs() for row in written_rows(code)]
    general = random.Random(settings.seed).sample(general, min(len(general), len(learn) // 2))
    texts, languages = zip(*[(row.shown, row.language) for row in learn], *general, strict=True)
    targets = special.expit(base.logits(texts, languages).astype(np.float64))
    targets[: len(learn), column] = [0.95 if row.toxic else 0.02 for row in learn]
    lessons = [
        Lesson(tokens.frame(_telling_window(tokens.encode(text, language), base, column)), tuple(row))
        for text, language, row in zip(texts, languages, targets.tolist(), strict=True)
    ]
    encoder = read_onnx(base.folder / GRAPH)
    if base.card.language == MULTILINGUAL:
        encoder.freeze(0)  # its embeddings are many, and a site's rows would move few
    batch_tokens = min(1536, max(128, sum(len(lesson.ids) for lesson in lessons) // 40))
    schedule = Schedule(_RATE, 0.0, batch_tokens, settings.epochs, settings.seed)
    fit(encoder, lessons, schedule, checkpoint, console, tuple(base.card.calibration))

    # Calibration takes half of the held-out rows, and the figures take the other half.
    tuning, test = held[0::2], held[1::2]
    taught = {row.language for row in learn}

    def calibrated(model: Model) -> Card:
        logits = model.logits([row.shown for row in tuning], [row.language for row in tuning])
        toxic = np.array([row.toxic for row in tuning])
        curve = {settings.attribute: fit_curve(logits[:, column], toxic.astype(np.float64), half_and_half(toxic))}
        by_language = {
            code: curves | curve if code in taught else curves
            for code, curves in base.card.calibration_by_language.items()
        }
        return replace(model.card, calibration=base.card.calibration | curve, calibration_by_language=by_language)

    declared = tuple(sorted({*base.card.languages, *(taught & packs().keys())}))
    card = replace(base.card, name=target.resolve().name, languages=declared)
    before = _figures(base.folder, test, settings.attribute)
    folder.finish(target, encoder, base.folder / TOKENIZER, card, calibrated, dither=True)
    report = {
        "format": REPORT_FORMAT,
        "base": base.card.label,
        "attribute": settings.attribute,
        "epochs": settings.epochs,
        "seed": settings.seed,
        "rows": {"training": len(learn), "calibration": len(tuning), "test": len(test)},
        "before": before,
        "after": _figures(target, test, settings.attribute),
    }
    (target / REPORT).write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    return report


def show(report: dict[str, Any]) -> None:
    table = Table("", "before", "after", title=f"{report['attribute']} on {report['rows']['test']:,} held-out rows")
    for name, before in report["before"].items():
        table.add_row(name, f"{before:.3f}", f"{report['after'][name]:.3f}")
    Console(highlight=False).print(table)
    if report["after"]["AUC"] < report["before"]["AUC"]:
        print("The new model ranks these rows worse than the old one. More rows, or fewer --epochs, may help.")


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


def _figures(model: Path, rows: Sequence[Example], attribute: str) -> dict[str, float]:
    labels, shield = [row.toxic for row in rows], Shield(f"model:{model}")
    scores = np.array([shield.score(row.text, row.language).scores[attribute] for row in rows])
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        labels, scores >= 0.5, average="binary", zero_division=0
    )
    figures = {
        "AUC": metrics.roc_auc_score(labels, scores),
        "precision at 0.5": precision,
        "recall at 0.5": recall,
        "F1 at 0.5": f1,
    }
    return {name: round(float(value), 4) for name, value in figures.items()}
