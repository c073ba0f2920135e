"""Teachers fill in the attributes that a source does not label."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression

from uncloak.languages import pack
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.model import Model
from uncloak.scorers.tokens import Tokens
from uncloak.training.corpus import Row, rating_of

_WORDS, _PAIRS = 1 << 15, 1 << 18
_FOLDS = 3
_SOFTENING = 0.15
_IDENTITY = ATTRIBUTES.index("IDENTITY_ATTACK")


def ask_english_model(rows: Sequence[Row]) -> list[Row]:
    """The shipped English model answers for each row that is in English or has a translation."""
    texts = sorted({row.english for row in rows if row.english and not row.labels.keys() >= set(ATTRIBUTES)})
    model = Model(pack("en").folder / "model")
    chances = special.expit(model.logits(texts).astype(np.float64)).tolist()
    answers = {
        text: dict(zip(model.card.calibration, some, strict=True)) for text, some in zip(texts, chances, strict=True)
    }
    return [replace(row, labels=answers.get(row.english or "", {}) | row.labels) for row in rows]


def teach_linearly(corpus: Sequence[Row], tokens: Tokens, language: str) -> tuple[list[Row], list[Row]]:
    """A linear model over word pieces reads the whole corpus in a minute, where the encoder would take hours.

    It also finds the toxic part of a long text, and shows which rows are hard, so that the encoder's time goes to
    those. Returns the distinct rows as they were, and as taught.
    """
    distinct: dict[tuple[int, ...], Row] = {}
    for row in corpus:
        if encoded := tuple(tokens.encode(row.text, row.language)):
            distinct.setdefault(encoded, row)
    rows, sources = list(distinct.values()), np.array([row.source for row in distinct.values()])
    # Blind to the names of groups, the teacher cannot pass on the data's bias against them.
    names = {ids[0] for ids in map(tokens.encode, pack(language).terms["group"]) if len(ids) == 1}
    blind, full = _features(list(distinct), names), _features(list(distinct), set())
    labels = np.array([[row.labels.get(name, np.nan) for name in ATTRIBUTES] for row in rows])
    calm = labels[:, 0] < 0.1
    labels[calm] = np.nan_to_num(labels[calm])
    # A source with few harmless rows would teach that its topics and its style are toxic.
    natural = np.isin(sources, [name for name in set(sources) if calm[sources == name].mean() > 0.6])
    held_out, folds = np.array([row.held_out for row in rows]), np.arange(len(rows)) % _FOLDS
    guesses = np.empty_like(labels)
    for column in reversed(range(len(ATTRIBUTES))):
        features = full if column == _IDENTITY else blind
        usable = ~np.isnan(labels[:, column]) & ~held_out & (natural | (column == _IDENTITY))
        for fold in range(_FOLDS):
            chosen = usable & (folds != fold)
            weights, bias = _fit(features[chosen], labels[chosen, column] >= 0.5)
            guesses[folds == fold, column] = special.expit(features[folds == fold] @ weights + bias)

    targets = np.where(np.isnan(labels), guesses, labels)
    # Yes-or-no labels do not rank the harmless texts, nor the toxic ones. The teacher's doubt does.
    soften = natural | (targets[:, 0] < guesses[:, 0])
    targets[soften, 0] += _SOFTENING * (guesses[soften, 0] - targets[soften, 0])
    targets[:, 1:] = np.where(np.isnan(labels[:, 1:]), np.minimum(targets[:, 1:], targets[:, :1]), targets[:, 1:])
    difficulty = np.nan_to_num(np.abs(labels - guesses)).max(axis=1) + 0.3 * guesses[:, 0]

    taught = []
    for (ids, row), filled, hard in zip(distinct.items(), targets.tolist(), difficulty.tolist(), strict=True):
        windows = tokens.windows(ids)
        window = windows[int(np.argmax(_features(windows, names) @ weights))] if len(windows) > 1 else ids
        guessed = row.labels | dict(zip(ATTRIBUTES, filled, strict=True))
        taught.append(replace(row, labels=guessed, window=window, difficulty=hard))
    return rows, taught


def rated(rows: Sequence[Row], taught: Sequence[Row]) -> Iterator[Row]:
    """The source "ratings". A rating replaces the teacher's guess at toxicity, and meets people's label half-way."""
    for row, guessed in zip(rows, taught, strict=True):
        if rating := rating_of(row):
            toxicity = (row.labels.get("TOXICITY", rating["RATING"]) + rating["RATING"]) / 2
            source = "ratings/flagged" if "INSULT" in rating else "ratings/graded"
            yield replace(guessed, labels=guessed.labels | rating | {"TOXICITY": toxicity}, source=source)


def _features(texts: Sequence[Sequence[int]], hidden: set[int]) -> sparse.csr_matrix:
    """Which word pieces, and which neighbouring pairs of them, each text holds."""
    columns: list[int] = []
    starts = [0]
    for text in texts:
        ids = [piece for piece in text if piece not in hidden]
        columns += {
            *(piece % _WORDS for piece in ids),
            *(_WORDS + (a * 40503 + b * 7919) % _PAIRS for a, b in pairwise(ids)),
        }
        starts.append(len(columns))
    matrix = sparse.csr_matrix((np.ones(len(columns)), columns, starts), shape=(len(texts), _WORDS + _PAIRS))
    # Half-way normalised: one insult still counts in a long text.
    lengths = np.maximum(np.diff(starts), 8)[:, None]
    return sparse.csr_matrix(matrix.multiply(lengths**-0.25))


def _fit(features: sparse.csr_matrix, positive: NDArray[np.bool_]) -> tuple[NDArray[np.float64], float]:
    """Logistic regression on naive-Bayes ratios (Wang and Manning 2012)."""
    yes, no = (1 + np.asarray((features[side] > 0).sum(axis=0)).ravel() for side in (positive, ~positive))
    ratios = np.log(yes / yes.sum() / (no / no.sum()))
    model = LogisticRegression(C=0.7, solver="liblinear", dual=True, tol=0.05, random_state=0)
    model.fit(sparse.csr_matrix(features.multiply(ratios)), positive)
    return model.coef_[0] * ratios, float(model.intercept_[0])
