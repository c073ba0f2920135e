"""Whether a fine-tuned model is worse than the one that it came from."""

import numpy as np
import pytest
from sklearn import metrics

from uncloak.languages import packs
from uncloak.scorers.attributes import ATTRIBUTES, ON_REQUEST
from uncloak.training import suite
from uncloak.training.corpus import Row
from uncloak.training.intervals import AUC, BETTER, F1, PRECISION, RECALL, SAME, UNSURE, WORSE, held_out_figures
from uncloak.training.rehearsal import _balanced

CASES = suite.cases(["en"], ATTRIBUTES)
RIGHT = [
    dict.fromkeys(ATTRIBUTES, 0.03) | dict.fromkeys(case.attributes * (case.group != "harmless"), 0.9) for case in CASES
]


def drawn(count, skill, rng):
    labels = np.arange(count) % 2 == 0
    return labels, 1 / (1 + np.exp(-rng.normal(np.where(labels, skill, -skill))))


def test_the_figures_agree_with_scikit_learn():
    labels, scores = drawn(60, 0.5, np.random.default_rng(0))
    figures = held_out_figures(labels, scores := scores.round(1), 1 - scores)["before"]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(labels, scores >= 0.5, average="binary")
    expected = {AUC: metrics.roc_auc_score(labels, scores), PRECISION: precision, RECALL: recall, F1: f1}
    assert figures == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("count", "before", "after", "verdict"),
    [
        (24, 1, 0.8, UNSURE),
        (8, 9, 9, UNSURE),
        (24, 9, -1, WORSE),
        (600, 1, 0.6, WORSE),
        (600, 0.6, 1, BETTER),
        (600, 9, 9, SAME),
    ],
)
def test_the_verdict_says_no_more_than_the_rows_show(count, before, after, verdict):
    rng = np.random.default_rng(1)
    (labels, old), (_, new) = drawn(count, before, rng), drawn(count, after, rng)
    assert held_out_figures(labels, old, new)["held_out"] == verdict


def test_an_equal_model_is_seldom_called_worse():
    rng = np.random.default_rng(0)
    verdicts = [held_out_figures(*drawn(20, 0.7, rng), drawn(20, 0.7, rng)[1])["held_out"] for _ in range(100)]
    assert verdicts.count(WORSE) + verdicts.count(BETTER) <= 15


@pytest.mark.parametrize(
    ("group", "lines", "attribute", "score", "slipped", "worse"),
    [
        ("threats", 1, "TOXICITY", 0.78, 1, True),
        ("threats", 9, "THREAT", 0.81, 0, False),
        ("threats", 9, "INSULT", 0.9, 0, False),
        ("harmless", 1, "TOXICITY", 0.48, 1, False),
        ("harmless", 9, "TOXICITY", 0.48, 9, True),
        ("harmless", 9, "THREAT", 0.6, 9, True),
        ("harmless", 40, "TOXICITY", 0.2, 0, False),
        ("abuse", 9, "TOXICITY", 0.4, 9, True),
        ("abuse", 9, "TOXICITY", 1.0, 0, False),
    ],
)
def test_which_moves_are_harm(group, lines, attribute, score, slipped, worse):
    moved = [at for at, case in enumerate(CASES) if case.group == group][:lines]
    after = [scores | {attribute: score} if at in moved else scores for at, scores in enumerate(RIGHT)]
    found = {name: (len(each["slipped"]), each["worse"]) for name, each in suite.compared(CASES, RIGHT, after).items()}
    assert found == dict.fromkeys(suite.GROUPS, (0, False)) | {group: (slipped, worse)}


def test_every_language_has_lines_and_a_model_is_asked_only_about_its_attributes():
    for language in packs():
        assert {case.group for case in suite.cases([language], ATTRIBUTES)} >= {"harmless", "abuse", "threats"}
    nine = suite.cases(["en", "fi"], ATTRIBUTES + ON_REQUEST)
    assert {name for case in CASES for name in case.attributes} == set(ATTRIBUTES)
    assert {case.attributes for case in nine if case.group != "harmless"} >= {(name,) for name in ON_REQUEST}


def test_rare_threats_get_their_share_of_what_is_rehearsed():
    labels = [{"TOXICITY": 0.1}] * 500 + [{"TOXICITY": 0.9}] * 500 + [{"TOXICITY": 0.9, "THREAT": 0.9}] * 40
    rows = [Row(str(number), own, "en", "written") for number, own in enumerate(labels)]
    chosen = _balanced(rows, ATTRIBUTES, 80)
    assert [sum(row.labels == own for row in chosen) for own in labels[::500]] == [40, 10, 30]
    assert sorted(int(row.text) for row in _balanced(rows, ATTRIBUTES, 2000)) == list(range(1040))
