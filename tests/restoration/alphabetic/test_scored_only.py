from dataclasses import replace

import pytest

from uncloak import Shield
from uncloak.restoration.alphabetic import restorer
from uncloak.restoration.decision import decision
from uncloak.restoration.guesses.guesser import Guesser


@pytest.mark.parametrize(
    ("shown", "scored", "restored", "seen"),
    [
        (0.5, 0.1, "you idiot", ["you idiot"]),
        (1.1, 0.1, "you 1d10t", ["you 1d10t", "you idiot"]),
        (1.1, 1.1, "you 1d10t", ["you 1d10t"]),
    ],
)
def test_two_thresholds_sort_an_edit(keywords, monkeypatch, shown, scored, restored, seen):
    monkeypatch.setattr(restorer, "decision", lambda *name: replace(decision(*name), shown=shown, scored=scored))
    monkeypatch.setattr(Guesser, "respelt", lambda *_: ())
    monkeypatch.setattr(Guesser, "settled", lambda _, text, language: text)
    result = Shield(keywords).score("you 1d10t")
    assert (result.restoration.text, keywords.seen) == (restored, seen)
    assert bool(result.terms) == ("idiot" in restored)


def test_a_decision_of_other_features_is_refused():
    with pytest.raises(RuntimeError, match=r"uncloak\.training\.decision"):
        decision("alphabetic", ("gain",))


@pytest.mark.parametrize(
    "text",
    ["The Galaxy A55 costs $399.", "I sold my 45s.", "It counts as 5.", "He gave me a $5.", "my 455", "Take a $5 bill"],
)
def test_codes_and_prices_are_scored_as_written(keywords, text):
    Shield(keywords).score(text)
    assert keywords.seen == [text]


@pytest.mark.parametrize(
    "text",
    [
        "please cuont the items",
        "she sells a striped shrit",
        "Hi Phuc, welcome to the team",
        "Blue tits are nesting in our garden",
        "No eres idiota",
        "Nobody thinks you're stupid",
    ],
)
def test_an_unlikely_reading_does_not_flag_a_calm_text(text):
    result = Shield().score(text)
    assert result.restoration.text == text and result.scores["TOXICITY"] < 0.4


def test_it_counts_in_a_text_that_suits_it():
    assert Shield().score("you are a piece of shrit").scores["TOXICITY"] > 0.8
