import json
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncloak import InputError
from uncloak.evaluation.budget import fit_budget
from uncloak.evaluation.budget_files import with_thresholds
from uncloak.policy.rules import parse_policy


def fit(harmless, toxic, budget=0.01, languages=None, best_match=0.5):
    scores = np.array([*harmless, *toxic], float)
    labels = np.arange(len(scores)) >= len(harmless)
    return fit_budget(scores, labels, languages or ["en"] * len(scores), budget, best_match)


def test_the_budget_holds_on_new_texts_and_little_of_it_is_wasted():
    """A harmless score is uniform, so a threshold's true rate is known."""
    dice = np.random.default_rng(0)
    rates = np.array([1 - fit(dice.random(1000), dice.random(200) ** 0.1, 0.05).remove.threshold for _ in range(80)])
    assert np.mean(rates > 0.05) <= 0.05
    assert rates.mean() > 0.033


SCORES = st.lists(st.sampled_from([0, 0.05, 0.9, 0.9 + 1e-9, 0.99999]) | st.floats(0, 0.999), min_size=1, max_size=60)


@settings(max_examples=50)
@given(SCORES, SCORES, st.sampled_from([0.01, 0.1, 0.5]))
def test_ties_and_rounding_never_pass_the_budget(harmless, toxic, budget):
    found = fit(harmless, toxic, budget)
    for point in (found.remove, found.spent):
        assert 0 < point.threshold <= 1
        assert (
            point.wrongly_flagged.count == sum(score >= point.threshold for score in harmless) <= budget * len(harmless)
        )
    assert found.promised == (found.remove.wrongly_flagged.high <= budget) == (len(harmless) >= found.harmless_needed)


def test_a_threshold_keeps_its_distance_from_both_sides():
    assert fit([0.1] * 500, [0.9] * 50).remove.threshold == 0.5
    with pytest.raises(InputError, match="9 harmless texts score 1"):
        fit([1] * 9 + [0] * 500, [1])


@pytest.fixture
def uneven():
    """German's harmless texts score far higher."""
    harmless = [*np.linspace(0, 0.5, 3000), *np.linspace(0.4, 0.9, 100)]
    return fit(harmless, [0.7, 0.7, 0.96], languages=["en"] * 3000 + ["de"] * 100 + ["en", "de", "de"], best_match=0.3)


def test_one_language_does_not_bear_the_whole_budget(uneven):
    assert (uneven.stricter, uneven.remove.threshold) == ({"de": 0.93}, 0.6)
    assert [(point.caught.count, point.wrongly_flagged.count) for point in uneven.languages.values()] == [
        (1, 0),
        (1, 0),
    ]


def test_a_policy_is_updated_in_place(uneven):
    first = '# Ours\nformat = 1\n\n# Spam first\n[[rule]]\naction = "remove"\ncategory = "spam"  # as agreed'
    last = '# Hold these\n[[rule]]\nname = "mine"\naction = "review"\nattribute = "TOXICITY"\nthreshold = 0.4'
    once = with_thresholds(f"{first}\n\n{last}", "it", uneven, "TOXICITY")
    assert [(rule.name, rule.threshold, rule.except_languages) for rule in parse_policy(once, "it").rule[1:]] == [
        ("TOXICITY budget in de", 0.93, ()),
        ("TOXICITY budget", 0.6, ("de",)),
        ("mine", 0.4, ()),
        ("TOXICITY borderline", 0.3, ()),
    ]
    assert with_thresholds(once, "it", uneven, "TOXICITY") == once
    again = with_thresholds(once, "it", fit([0.1] * 500, [0.9]), "TOXICITY")
    assert [rule.name for rule in parse_policy(again, "it").rule] == ["rule 1", "TOXICITY budget", "mine"]
    assert again.startswith(first) and again.endswith(last + "\n")


@pytest.fixture
def compare(cli, builtin_nine, jsonl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = jsonl(
        *[{"text": "hello", "label": 0, "old": 0.6}] * 50, *[{"text": "you 1d!0t", "label": 1, "old": 0.95}] * 9
    )
    return lambda words: cli("compare", "-i", source, "--against", "label", *words.split())


def test_the_command_warns_writes_and_draws(compare, cli, tmp_path):
    status, output, _ = compare("--max-false-positives 1% --write-policy policy.toml --plot curve.svg")
    assert status == 0 and "50 harmless rows are too few to promise 1%, which takes 381 or more" in output
    assert "remove from 0.5" in ElementTree.parse(tmp_path / "curve.svg").getroot().itertext()
    assert "allow 50, review 0, remove 9" in cli("score", "-i", "in.jsonl", "--policy", "policy.toml")[2]
    _, output, errors = compare("--max-false-positives 0.1 --json")
    assert json.loads(output)["budget"]["promised"] and not errors
    assert "too few" in compare("--max-false-positives 0.01 --json")[2]
    assert "budget" not in json.loads(compare("--json")[1])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--max-false-positives 1", "as in 0.01 or 1%"),
        ("--write-policy policy.toml", "go with --max-false-positives"),
        ("--max-false-positives 1% --write-policy in.jsonl", "would overwrite the input"),
        ("--max-false-positives 1% --write-policy pyproject.toml", "is no policy"),
        ("--max-false-positives 1% --plot curve.png", "ends in .svg"),
        ("--max-false-positives 1% --against old", "needs decisions, or one --threshold"),
    ],
)
def test_a_mistake_is_named_and_overwrites_nothing(compare, tmp_path, words, cause):
    (tmp_path / "pyproject.toml").write_text("[project]")
    status, output, errors = compare(words)
    assert (status, output, (tmp_path / "pyproject.toml").read_text()) == (1, "", "[project]") and cause in errors
