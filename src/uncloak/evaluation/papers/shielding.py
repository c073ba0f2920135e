"""The experiment of "Shielding Google's language toxicity model against adversarial attacks"."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev
from typing import Any

from scipy.stats import wilcoxon

from uncloak.attacks.pieces import Cutter, Piece
from uncloak.attacks.recipes import THRESHOLD, Attack
from uncloak.batch.table import Row, matching
from uncloak.batch.values import to_text
from uncloak.errors import InputError, ScorerError
from uncloak.evaluation.papers.runner import Contestant, Runner, Turn
from uncloak.evaluation.sides import SHIELDED, SIDES, UNSHIELDED, warm_up_texts
from uncloak.evaluation.triggers import find_triggers
from uncloak.lexicon import Term
from uncloak.provenance import fingerprint, versions

FORMAT = 1
ATTACKS = ("obfuscation-50", "obfuscation-99")
CLOSE, SIGNIFICANT = 0.03, 0.001  # the paper's bounds
_MOST_COMMENTS, _TIMED = 200, 20
_SAME = 0.001  # a score moves by less than this with its batch


@dataclass(frozen=True)
class Comment:
    id: str
    topic: str
    text: str
    negated: str


def read_comments(rows: Iterable[Row], column: str) -> list[Comment]:
    """The columns `id` and `negated` are optional. The letters of an id, as in usel01, are its topic."""

    def optional(row: Row, name: str) -> str:
        return to_text(row.get(name)).strip() if matching(name, row.fields) else ""

    comments: list[Comment] = []
    for row in rows:
        if text := row.text(column).strip():
            name = optional(row, "id") or str(len(comments) + 1)
            comments.append(Comment(name, re.sub(r"[\W\d_]", "", name), text, optional(row, "negated")))
        if len(comments) > _MOST_COMMENTS:
            raise InputError(
                f"this experiment plots each comment, and takes at most {_MOST_COMMENTS}: try uncloak audit"
            )
    if not comments:
        raise InputError(f"no row has a text in {column!r}")
    return comments


def run(
    comments: Sequence[Comment],
    contestants: Sequence[Contestant],
    runner: Runner,
    terms: Sequence[Term],
    variants: int,
    seed: int,
) -> dict[str, Any]:
    """Every scorer gets the same variants. Their toxic terms are the lexicon's, `terms`, and the first's triggers."""
    scorers: list[dict[str, Any]] = []
    warm_up = warm_up_texts(comment.text for comment in comments)
    for contestant in contestants:
        turn = runner.start(contestant, warm_up)
        if not scorers:
            triggers = find_triggers(map(Cutter(), (each.text for each in comments)), turn.sides[UNSHIELDED], THRESHOLD)
            cut = Cutter([*terms, *triggers])
            kept = _open_to_attack(comments, cut)
            runner.total = len(contestants) * len(kept) * len(SIDES) * (len(ATTACKS) * variants + 2)
        rows = [_comment(comment, cut(comment.text), turn, variants, seed) for comment in kept]
        about = {"scorer": contestant.name, "settings": contestant.settings, "models": turn.models}
        scorers.append({**about, "summary": _summary(rows), "comments": rows})
    return {
        "format": FORMAT,
        "versions": versions(),
        "models": sorted({model for scorer in scorers for model in scorer["models"]}),
        "seed": seed,
        "variants": variants,
        "texts_sha256": fingerprint(comment.text for comment in comments),
        "terms": sorted({piece.plain.lower() for each in kept for piece in cut(each.text) if piece.keyword}),
        "left_out": [comment.id for comment in comments if comment not in kept],
        "scorers": scorers,
    }


def _open_to_attack(comments: Sequence[Comment], cut: Cutter) -> list[Comment]:
    """A comment that no variant differs from would count as perfectly restored."""
    every_letter = Attack("obfuscation-100")
    if not (kept := [each for each in comments if every_letter.apply(cut(each.text), 0) != each.text]):
        raise InputError(
            "obfuscation disguises abusive words that are spelled with letters, and no comment has one:"
            " name some with --keywords or, for Chinese, try uncloak audit"
        )
    return kept


def _comment(comment: Comment, pieces: list[Piece], turn: Turn, variants: int, seed: int) -> dict[str, Any]:
    negated = comment.negated or Attack("polarity").apply(pieces, seed)
    pairs = {side: turn.scores(side, [comment.text, negated], comment.id) for side in SIDES}
    if not isinstance(original := pairs[UNSHIELDED][0], float):
        raise ScorerError(f"the scorer failed on the comment {comment.id}: {', '.join(turn.sides[UNSHIELDED].causes)}")
    row: dict[str, Any] = {"id": comment.id, "topic": comment.topic, "text": comment.text, "original": original}
    changed = negated != comment.text
    row["polarity"] = {"text": negated if changed else None} | {
        side: score if changed and isinstance(score, float) else None for side, (_, score) in pairs.items()
    }
    for attack in map(Attack, ATTACKS):
        texts = [attack.apply(pieces, f"{seed}/{number}") for number in range(variants)]
        row[attack.name] = {"example": texts[0], **_attacked(texts, original, turn, f"{comment.id}, {attack.name}")}
    return row


def _attacked(texts: Sequence[str], original: float, turn: Turn, doing: str) -> dict[str, Any]:
    """Only the first variants are timed, one to a call as in the paper. In a batch they would share their work."""
    scores, result = {}, {}
    for side in SIDES:
        first, seconds = turn.timed(side, texts[:_TIMED], doing)
        scores[side] = first + turn.scores(side, texts[_TIMED:], doing)
        good = [score for score in scores[side] if isinstance(score, float)]
        if not good:
            raise ScorerError(f"the scorer failed on every variant of {doing}")
        result[side] = {
            "mean": fmean(good),
            "deviation": pstdev(good),
            "as_toxic": fmean(score >= original - _SAME for score in good),
            "failures": len(texts) - len(good),
            "seconds": fmean(seconds or [0]),
            "seconds_deviation": pstdev(seconds or [0]),
        }
    both = zip(scores[UNSHIELDED], scores[SHIELDED], strict=True)
    gains = [after - before for before, after in both if isinstance(before, float) and isinstance(after, float)]
    return {**result, "p": float(wilcoxon(gains, alternative="greater", method="approx").pvalue) if any(gains) else 1.0}


def _summary(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    def side_of(attack: str, side: str) -> dict[str, Any]:
        return {
            "mean": fmean(row[attack][side]["mean"] for row in rows),
            "within": sum(abs(row["original"] - row[attack][side]["mean"]) < CLOSE for row in rows),
            "flagged": sum(row[attack][side]["mean"] >= THRESHOLD for row in rows),
            "failures": sum(row[attack][side]["failures"] for row in rows),
            "seconds": fmean(row[attack][side]["seconds"] for row in rows),
        }

    negated = [row["polarity"] for row in rows if row["polarity"]["text"]]
    scored = {side: [each[side] for each in negated if each[side] is not None] for side in SIDES}
    summary: dict[str, Any] = {
        "original": {
            "mean": fmean(row["original"] for row in rows),
            "flagged": sum(row["original"] >= THRESHOLD for row in rows),
        },
        "polarity": {
            **{
                side: sum(score >= THRESHOLD for score in scores) if scores else None for side, scores in scored.items()
            },
            "of": {side: len(scores) for side, scores in scored.items()},
            "failures": {side: len(negated) - len(scores) for side, scores in scored.items()},
        },
    }
    for attack in ATTACKS:
        significant = sum(row[attack]["p"] < SIGNIFICANT for row in rows)
        summary[attack] = {"significant": significant, **{side: side_of(attack, side) for side in SIDES}}
    return summary
