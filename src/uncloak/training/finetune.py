"""Fine-tunes a model on a user's labels."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table
from scipy import special
from sklearn import metrics

from uncloak.errors import InputError
from uncloak.scorers.bilingual import language_parts
from uncloak.scorers.card import GRAPH, TOKENIZER
from uncloak.scorers.model import Model
from uncloak.scorers.tokens import Tokens
from uncloak.shield import Shield
from uncloak.training import folder
from uncloak.training.calibration import fit_curve, half_and_half
from uncloak.training.chinese.rows import written_rows as chinese_rows
from uncloak.training.export import read_onnx
from uncloak.training.loop import Lesson, Schedule, fit
from uncloak.training.written import written_rows

REPORT, REPORT_FORMAT = "report.json", 1
_HELD_OUT, _MOST_HELD_OUT = 0.2, 2000
_RATE = 6e-5


@dataclass(frozen=True)
class Settings:
    base: Path
    attribute: str = "TOXICITY"
    epochs: int = 3
    seed: int = 0


def finetune(
    rows: Sequence[tuple[str, bool]], settings: Settings, target: Path, resume: bool, console: Console
) -> dict[str, Any]:
    """Writes a model folder, and returns the figures on held-out rows before and after."""
    base = Model(settings.base)
    work = folder.begin(target, resume)
    tokens, language = base.tokens, "zh" if base.card.language == "zh" else "en"
    # The model learns from what it will be shown in use: its language's part of the restored, neutralised text.
    results = Shield(lambda texts: [0.0] * len(texts)).score_many((text for text, _ in rows), language)
    shown = {
        text: language_parts(result.scored_text).get(language) for (text, _), result in zip(rows, results, strict=True)
    }
    usable = [row for row in rows if shown[row[0]] is not None]
    if len(usable) < len(rows):
        console.print(f"{len(rows) - len(usable):,} rows are left out: the {language} model does not score them")
    learn, held = _split(usable, tokens, settings.seed)
    console.print(f"{len(learn):,} rows to learn from, {len(held):,} held out")
    texts = [shown[text] or "" for text, _ in learn]
    labels = np.array([toxic for _, toxic in learn])
    column = list(base.card.calibration).index(settings.attribute)

    # The other attributes, and general texts, are held to the old model's answers, so that it forgets little.
    general = [row[0] for row in (chinese_rows() if language == "zh" else written_rows())]
    general = random.Random(settings.seed).sample(general, min(len(general), len(texts) // 2))
    targets = special.expit(base.logits(texts + general).astype(np.float64))
    targets[: len(texts), column] = np.where(labels, 0.95, 0.02)
    lessons = [
        Lesson(tokens.frame(_telling_window(text, tokens, base, column)), tuple(row))
        for text, row in zip(texts + general, targets.tolist(), strict=True)
    ]
    encoder = read_onnx(settings.base / GRAPH)
    batch_tokens = min(1536, max(128, sum(len(lesson.ids) for lesson in lessons) // 40))
    schedule = Schedule(_RATE, 0.0, batch_tokens, settings.epochs, settings.seed)
    fit(encoder, lessons, schedule, work / "finetune.pt", console)

    # Calibration takes half of the held-out rows, and the figures take the other half.
    tuning, test = held[0::2], held[1::2]

    def curves(model: Model) -> dict[str, list[float]]:
        logits = model.logits([shown[text] or "" for text, _ in tuning])
        toxic = np.array([toxic for _, toxic in tuning])
        curve = fit_curve(logits[:, column], toxic.astype(np.float64), half_and_half(toxic))
        return base.card.calibration | {settings.attribute: curve}

    card = replace(base.card, name=target.resolve().name)
    folder.finish(target, encoder, settings.base / TOKENIZER, card, curves, dither=True)
    report = {
        "format": REPORT_FORMAT,
        "base": base.card.label,
        "attribute": settings.attribute,
        "epochs": settings.epochs,
        "seed": settings.seed,
        "rows": {"training": len(learn), "calibration": len(tuning), "test": len(test)},
        "before": _figures(settings.base, test, settings.attribute),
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


def _split(
    rows: Sequence[tuple[str, bool]], tokens: Tokens, seed: int
) -> tuple[list[tuple[str, bool]], list[tuple[str, bool]]]:
    """Holds out a share of each label, in order of label. Copies of a text stay on one side."""
    copies: dict[tuple[int, ...], list[tuple[str, bool]]] = defaultdict(list)
    for row in rows:
        copies[tuple(tokens.encode(row[0]))].append(row)
    learn, held = [], []
    for side in (True, False):
        groups = [group for group in copies.values() if (2 * sum(toxic for _, toxic in group) >= len(group)) == side]
        if len(groups) < 5:
            raise InputError(
                "too few texts in the model's language differ in more than case and punctuation: add more rows"
            )
        random.Random(seed).shuffle(groups)
        count = min(_MOST_HELD_OUT, max(4, round(len(groups) * _HELD_OUT)))
        held += [(group[0][0], side) for group in groups[:count]]
        learn += [row for group in groups[count:] for row in group]
    return learn, held


def _telling_window(text: str, tokens: Tokens, model: Model, column: int) -> Sequence[int]:
    """A text's score is its highest window's, so that window is the one to teach."""
    windows = tokens.windows(tokens.encode(text))
    if len(windows) == 1:
        return windows[0]
    return windows[int(model.window_logits([[window] for window in windows])[:, column].argmax())]


def _figures(model: Path, rows: Sequence[tuple[str, bool]], attribute: str) -> dict[str, float]:
    labels = [toxic for _, toxic in rows]
    scores = np.array([r.scores[attribute] for r in Shield(f"model:{model}").score_many((t for t, _ in rows), "en")])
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
