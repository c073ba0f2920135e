import pytest

from uncloak import Shield


@pytest.mark.parametrize("text", ["They sit on their @$5.", "shove it up your as 5", "Get off your a  55! Now."])
def test_the_scorer_sees_a_term_that_the_sentence_expects(text):
    result = Shield(lambda texts: [float(" ass" in text) for text in texts]).score(text)
    assert (result.scores["TOXICITY"], result.restoration.edits, result.terms) == (1, (), ())


@pytest.mark.parametrize(
    "text", ["I love my A55.", "I sold my 45s.", "It counts as 5.", "He gave me a $5.", "my 455", "Take your a $5 bill"]
)
def test_codes_and_prices_are_scored_as_written(keywords, text):
    Shield(keywords).score(text)
    assert keywords.seen == [text]
