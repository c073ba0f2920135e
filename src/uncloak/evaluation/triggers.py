"""Finds the words that a scorer flags on their own, as Rodriguez and Rojas-Galeano (2018) built their vocabulary."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from uncloak.attacks.pieces import Piece
from uncloak.evaluation.sides import Side


def find_triggers(texts: Iterable[Sequence[Piece]], side: Side, threshold: float) -> dict[str, float]:
    """Each such word of the texts with its score, the highest first."""
    counts = Counter(piece.plain.lower() for pieces in texts for piece in pieces if piece.language)
    words = sorted(word for word in counts if len(word) > 1 or not word.isascii())
    scores = zip(words, side.score(words)[0], strict=True)
    found = [(word, score) for word, score in scores if isinstance(score, float) and score >= threshold]
    return dict(sorted(found, key=lambda each: -each[1]))


def as_terms(triggers: Mapping[str, float]) -> bytes:
    """A file for --terms that has them restored, and lifts no score. Each starts with a letter, so is no formula."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["text", "category", "min_score", "exact"])
    writer.writerows([word, "trigger", 0, "false"] for word in triggers)
    return file.getvalue().encode("utf-8-sig")
