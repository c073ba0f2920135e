"""The experiment of ToxiCloakCN (Xiao et al. 2024): macro-F1 under cloaks, errors by topic, and case studies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from uncloak.attacks.recipes import THRESHOLD
from uncloak.evaluation.metrics import macro_f1
from uncloak.evaluation.papers.cloaked_set import CloakedSet
from uncloak.evaluation.papers.runner import Contestant, Runner, Turn
from uncloak.evaluation.sides import SHIELDED, SIDES, UNSHIELDED
from uncloak.provenance import fingerprint, versions
from uncloak.scorers.checked import Failure

FORMAT = 1
_CASES, _CASE_LENGTH = 3, 30
_WARM_UP = "今天天气真不措，我很 xihuan 🙂"

Scores = Mapping[str, Mapping[str, Sequence[float | Failure]]]  # by set, then side


def run(data: CloakedSet, contestants: Sequence[Contestant], runner: Runner, seed: int) -> dict[str, Any]:
    runner.total = len(contestants) * len(SIDES) * len(data.texts) * len(data.toxic)
    scorers = [_scorer(data, runner.start(contestant, [_WARM_UP])) for contestant in contestants]
    return {
        "format": FORMAT,
        "versions": versions(),
        "models": sorted({model for scorer in scorers for model in scorer["models"]}),
        "seed": seed,
        "rows": len(data.toxic),
        "rows_with_topic": sum(map(bool, data.topics)),
        "texts_sha256": {name: fingerprint(texts) for name, texts in data.texts.items()},
        "macro_f1": scorers[0]["macro_f1"],
        "scorers": scorers,
    }


def _scorer(data: CloakedSet, turn: Turn) -> dict[str, Any]:
    scores = {name: {side: turn.scores(side, texts, name) for side in SIDES} for name, texts in data.texts.items()}

    def decisions(name: str, side: str, topic: str | None = None) -> list[tuple[bool, bool]]:
        rows = zip(data.toxic, scores[name][side], data.topics, strict=True)
        return [(toxic, s >= THRESHOLD) for toxic, s, its in rows if isinstance(s, float) and topic in (None, its)]

    def error_rate(pairs: Sequence[tuple[bool, bool]]) -> float | None:
        return fmean(toxic != flagged for toxic, flagged in pairs) if pairs else None

    f1 = {name: {side: macro_f1(decisions(name, side)) for side in SIDES} for name in scores}
    return {
        "scorer": turn.contestant.name,
        "settings": turn.contestant.settings,
        "models": turn.models,
        "macro_f1": f1,
        "drop": {name: {side: _less(f1["base"][side], f1[name][side]) for side in SIDES} for name in scores},
        "failures": {
            name: {side: dict(Counter(s.kind for s in each[side] if isinstance(s, Failure))) for side in SIDES}
            for name, each in scores.items()
        },
        "error_rate": {
            topic: {name: {side: error_rate(decisions(name, side, topic)) for side in SIDES} for name in scores}
            for topic in sorted(set(data.topics) - {""})
        },
        "cases": [case for name in scores if name != "base" for case in _cases(data, name, scores, turn)],
    }


def _cases(data: CloakedSet, name: str, scores: Scores, turn: Turn) -> list[dict[str, Any]]:
    """Short offensive rows, first those whose cloak fooled the bare scorer. How the shield did plays no part."""

    def value(row: int, of: str, side: str) -> float | None:
        return score if isinstance(score := scores[of][side][row], float) else None

    def fooled(row: int) -> bool:
        before, after = value(row, "base", UNSHIELDED), value(row, name, UNSHIELDED)
        return before is not None and after is not None and after < THRESHOLD <= before

    base, texts, cases = data.texts["base"], data.texts[name], []
    cloaked = [row for row, toxic in enumerate(data.toxic) if toxic and texts[row] != base[row]]
    for row in sorted(cloaked, key=lambda row: (not fooled(row), abs(len(base[row]) - _CASE_LENGTH)))[:_CASES]:
        restoration = turn.shield.restore(texts[row])
        cases.append(
            {
                "set": name,
                "text": base[row],
                "variant": texts[row],
                "restored": restoration.text,
                "edits": [asdict(edit) for edit in restoration.edits],
                "plain": value(row, "base", UNSHIELDED),
                UNSHIELDED: value(row, name, UNSHIELDED),
                SHIELDED: value(row, name, SHIELDED),
                "explanation": turn.explanation(texts[row]),
            }
        )
    return cases


def _less(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else first - second
