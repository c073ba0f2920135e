"""An allowed phrase excuses itself, and not the sentence around it."""

import pytest

from uncloak import Shield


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
