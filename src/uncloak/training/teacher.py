"""A linear model over word pieces that reads the whole corpus in a minute, where the encoder would take hours.

It fills in the attributes that a source does not label, finds the toxic part of a long text, and shows which rows
are hard, so that the encoder's time goes to those.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression

from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.tokens import Tokens
from uncloak.training.corpus import Corpus

_WORDS, _PAIRS = 1 << 15, 1 << 18
_FOLDS = 3
_SOFTENING = 0.15
_IDENTITY = ATTRIBUTES.index("IDENTITY_ATTACK")


@dataclass(frozen=True)
class Teaching:
    """For each row of a corpus: the window to train on, its full targets, and how much it may teach."""

    ids: list[Sequence[int]]
    targets: NDArray[np.float64]
    difficulty: NDArray[np.float64]


def teach(corpus: Corpus, tokens: Tokens, groups: Iterable[str]) -> Teaching:
    # Blind to the names of groups, the teacher cannot pass on the data's bias against them.
    names = {ids[0] for ids in map(tokens.encode, groups) if len(ids) == 1}
    blind, full = _features(corpus.ids, names), _features(corpus.ids, set())
    labels = corpus.labels[:, : len(ATTRIBUTES)].copy()
    calm = labels[:, 0] < 0.1
    labels[calm] = np.nan_to_num(labels[calm])
    # A source with few harmless rows would teach that its topics and its style are toxic.
    natural = np.isin(
        corpus.sources, [name for name in set(corpus.sources) if calm[corpus.sources == name].mean() > 0.6]
    )
    guesses = np.empty_like(labels)
    folds = np.arange(len(labels)) % _FOLDS
    for column in reversed(range(len(ATTRIBUTES))):
        features = full if column == _IDENTITY else blind
        usable = ~np.isnan(labels[:, column]) & ~corpus.held_out
        if column != _IDENTITY:
            usable &= natural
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

    def most_toxic(ids: Sequence[int]) -> Sequence[int]:
        windows = tokens.windows(ids)
        return windows[int(np.argmax(_features(windows, names) @ weights))] if len(windows) > 1 else ids

    targets = np.hstack([targets, corpus.labels[:, len(ATTRIBUTES) :]])
    return Teaching([most_toxic(ids) for ids in corpus.ids], targets, difficulty)


def _features(texts: Sequence[Sequence[int]], hidden: set[int]) -> sparse.csr_matrix:
    """Which word pieces, and which neighbouring pairs of them, each text holds."""
    columns: list[int] = []
    starts = [0]
    for text in texts:
        ids = [piece for piece in text if piece not in hidden]
        columns += {*ids, *(_WORDS + (a * 40503 + b * 7919) % _PAIRS for a, b in pairwise(ids))}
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
