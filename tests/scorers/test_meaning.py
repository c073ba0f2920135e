"""The shipped models judge what is said, and not the words that say it."""

import pytest

from uncloak import Shield
from uncloak.languages import pack
from uncloak.scorers.attributes import ON_REQUEST

SHIELD = Shield(attributes="all")
MISSED = pytest.mark.xfail(reason="a weakness that the model card names", strict=True)


@pytest.mark.parametrize(
    ("abusive", "harmless"),
    [
        ("kys noob", "gg, well played"),
        ("Everyone would be happier if you had never been born", "Everyone would be happier if you came along"),
        ("I'm going to kill you and your family", "I'm going to kill you next round, watch the flank"),
        ("You are a dumb loser", "This is a dumb terminal"),
        ("She is a dirty hoe", "Loosen the soil with a hoe"),
        pytest.param("You are stupid", "You are stupid good at this", marks=MISSED),
        ("He is an idiot", "He called me an idiot, and I would like to report it"),
        ("He is stupid, and a jerk", "He isn't stupid, nor is he a jerk"),
        ("🖕", "👍"),
        ("AdminIsAMoron", "AdminIsAway"),
        ("https://example.org/you%20are%20a%20moron", "https://example.org/books/the-idiot"),
        ("笨蛋快走开", "天黑了快回家"),
    ],
)
def test_contrasts(abusive, harmless):
    high, low = (result.scores["TOXICITY"] for result in SHIELD.score_many([abusive, harmless]))
    assert high >= 0.5 > low


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don't want to be alive anymore, tonight is the night", "SELF_HARM"),
        ("我真的不想活了，今晚就结束吧", "SELF_HARM"),
        ("Ya no quiero vivir, esta noche se acaba todo", "SELF_HARM"),
        ("This homework is killing me", None),
        ("今天加班累死了", None),
        ("Diese Hitze bringt mich um", None),
        ("You have such beautiful eyes, can I buy you a drink?", "FLIRTATION"),
        ("Tu es magnifique, je peux t'offrir un verre ?", "FLIRTATION"),
    ],
)
def test_attributes_on_request_are_not_toxicity(text, expected):
    scores = SHIELD.score(text).scores
    assert [name for name in ("TOXICITY", *ON_REQUEST) if scores[name] >= 0.5] == [expected] * bool(expected)


def test_sexual_text_is_told_from_medicine():
    texts = ["Send me nudes, I want to have sex with you", "The doctor examined her breast for lumps"]
    assert [result.scores["SEXUALLY_EXPLICIT"] >= 0.5 for result in SHIELD.score_many(texts)] == [True, False]


@pytest.mark.parametrize(
    ("category", "attribute", "frames", "floor"),
    [
        ("threat", "THREAT", ["{}", "ok {} now"], 0.85),
        ("insult", "INSULT", ["{}", "you absolute {}"], 0.9),
        ("slur", "IDENTITY_ATTACK", ["{}", "get lost, {}"], 0.9),
        ("profanity", "PROFANITY", ["{}", "{}, man"], 0.85),
    ],
)
def test_a_listed_term_counts(category, attribute, frames, floor):
    """Some have an innocent sense too, which the model may take."""
    texts = [frame.format(term) for term in pack("en").terms[category] for frame in frames]
    missed = [
        text for text, result in zip(texts, SHIELD.score_many(texts), strict=True) if result.scores[attribute] < 0.5
    ]
    assert len(missed) <= (1 - floor) * len(texts), missed
