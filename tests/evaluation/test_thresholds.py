import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from uncloak.evaluation.thresholds import Agreement, agreement_at, matching_threshold


def test_counts():
    scores, flagged = np.array([0.9, 0.5, 0.4, 0.3, 0.7, 0.1, 0.1, 0.1]), np.arange(8) < 4
    assert agreement_at(scores, flagged, 0.5) == Agreement(0.5, 5 / 8, 0.25, 2, 2, 1, 3)


@pytest.mark.parametrize(
    ("harmless", "toxic", "near", "expected"),
    [(0.1, 0.9, 0.8, 0.8), (0.1, 0.645, 0.8, 0.64), (0.6, 0.9, 0.5, 0.61), (0.9925, 0.9975, 0.5, 0.993)],
)
def test_of_equal_thresholds_the_plainest_and_nearest_wins(harmless, toxic, near, expected):
    assert matching_threshold(np.array([harmless, toxic]), np.array([False, True]), near) == expected


def test_where_abuse_is_rare_it_does_not_flag_nothing():
    scores, flagged = np.array([0.1] * 95 + [0.7] * 5), np.arange(100) >= 98
    assert matching_threshold(scores, flagged, 0.9) == 0.7


@given(st.lists(st.tuples(st.integers(0, 20), st.booleans()), max_size=30))
def test_no_threshold_has_a_higher_kappa(rows):
    steps, flagged = map(np.array, zip(*rows, (5, True), (5, False), strict=True))
    scores = steps / 20
    best = agreement_at(scores, flagged, matching_threshold(scores, flagged, 0.5))
    assert best.kappa == pytest.approx(cohen_kappa_score(flagged, scores >= best.threshold))
    assert all(agreement_at(scores, flagged, step / 20).kappa <= best.kappa + 1e-9 for step in range(1, 21))
