"""The search, whose short cuts must lose nothing, and which of its guesses are worth a score."""

import random
from itertools import pairwise, product
from math import inf
from types import SimpleNamespace

import numpy as np
import pytest

from uncloak import Shield
from uncloak.hanzi.segments import SCALE
from uncloak.resources import CHINESE
from uncloak.restoration.han import restorer
from uncloak.restoration.han.bigrams import UNPAIRED, Bigrams, read_pairs
from uncloak.restoration.han.decoder import decode
from uncloak.restoration.han.lattice import Edge

BIGRAMS = Bigrams(read_pairs(CHINESE / "pairs.npz"))


def test_lifts_are_those_of_the_table():
    with np.load(CHINESE / "pairs.npz") as tables:
        keys, lifts = np.cumsum(tables["steps"].T.copy().view("<u4").ravel()), tables["lifts"]
    for at in [0, len(keys) - 1, *random.Random(0).sample(range(len(keys)), 500)]:
        first, second = divmod(int(keys[at]), 1 << 16)
        assert BIGRAMS.lift(first, second) == lifts[at] / SCALE <= BIGRAMS.greatest_lifts[second]
        assert BIGRAMS.lift(first, UNPAIRED) == BIGRAMS.lift(UNPAIRED, second) == 0


@pytest.mark.parametrize("seed", range(30))
def test_the_search_finds_the_cheapest_path(seed):
    rng, language = random.Random(seed), BIGRAMS
    columns = [[Edge(at, at + 1, "", n, rng.uniform(3, 7)) for n in rng.sample(range(300), 4)] for at in range(5)]

    def price(path):
        pairs = pairwise([language.pause, *(piece.number for piece in path), language.pause])
        return sum(piece.cost for piece in path) + sum(language.backoffs[a] - language.lift(a, b) for a, b in pairs)

    total, path = decode(BIGRAMS, 0, len(columns), language.pause, language.pause, columns.__getitem__)
    best = min(product(*columns), key=price)
    assert (total, tuple(path)) == (pytest.approx(price(best)), best)


def test_a_stretch_that_no_path_crosses_has_no_reading():
    assert decode(BIGRAMS, 0, 2, 0, 0, lambda at: [Edge(at, at + 3, "", 5, 1.0)]) == (inf, [])


@pytest.mark.parametrize(("text", "guess"), [("你这个废雾", "你这个废物"), ("你這個廢霧", "你這個廢物")])
@pytest.mark.parametrize(("chance", "shown", "scored"), [(0.9, True, True), (0.4, False, True), (0.1, False, False)])
def test_two_thresholds_sort_a_guess(monkeypatch, text, guess, chance, shown, scored):
    def probabilities(rows):
        return [chance * (row.abusive and not row.runner_up) for row in rows]

    fitted = SimpleNamespace(probabilities=probabilities, shown=0.6, scored=0.2)
    monkeypatch.setattr(restorer, "decision", lambda *_: fitted)
    monkeypatch.setattr(restorer.HanRestorer, "retyped", lambda *_: [])
    seen = []
    result = Shield(lambda batch: [seen.append(one) or 0.0 for one in batch]).score(text)
    assert result.restoration.text == (guess if shown else text)
    assert set(seen) == ({text, guess} if scored else {text})
