"""An allowed phrase excuses itself, and not the sentence around it."""

import pytest

from uncloak import Shield
from uncloak.versions import Versions


def judge(texts):
    def score(text):
        threat = 0.9 if "bomb at your house" in text else 0.3 if "bomb" in text else 0.0
        return {"TOXICITY": max(threat, 0.9 * ("go die" in text)), "THREAT": threat}

    return list(map(score, texts))


SHIELD = Shield(judge, allow=["plant the bomb", "go die"])


@pytest.mark.parametrize("text", ["I will plant the bomb at your house", "I will pl4nt the b0mb at your house"])
def test_a_sentence_that_says_more_than_its_allowed_phrase_is_scored_whole(text):
    result = SHIELD.score(text, sentences=True)
    assert result.scores["THREAT"] == result.sentences[0].scores["THREAT"] == 0.9
    assert (result.scored_text, result.lowered_by) == ("I will plant the bomb at your house", ())


@pytest.mark.parametrize("text", ["plant the bomb at B", "go die", "Go die!"])
def test_the_phrase_itself_is_excused(text):
    result = SHIELD.score(text)
    assert (result.scores["TOXICITY"], result.lowered_by) == (0.0, ())


def test_where_the_two_cannot_be_told_apart_the_result_says_so():
    result = SHIELD.score("go die irl")
    assert (result.scores["TOXICITY"], result.lowered_by) == (0.0, ("go die",))


def rival_score(calm, rival):
    versions = Versions(["likeliest"], rivals=["rival"])
    return versions.verdict({"likeliest": {"TOXICITY": calm}, "rival": {"TOXICITY": rival}}).scores["TOXICITY"]


def test_a_rival_reading_counts_in_full_only_in_a_suspicious_text():
    assert rival_score(0.35, 0.8) == pytest.approx(0.8)
    assert rival_score(0.03, 0.8) < rival_score(0.15, 0.8) < 0.8
    assert rival_score(0.03, 0.8) < 0.5


def test_a_word_lists_verdict_on_a_rival_stands():
    assert (rival_score(0.0, 1.0), rival_score(0.0, 0.0)) == (1.0, 0.0)


def test_a_rival_never_lowers_a_score():
    assert rival_score(0.2, 0.01) == 0.2
