"""The rules that hold for every text, as seeded properties."""

import random
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uncloak
from uncloak import Shield
from uncloak.languages import pack
from uncloak.shield import NoShield

GLYPHS = {"a": "4@а", "e": "3е", "i": "1!і", "o": "0ο", "s": "5$", "t": "7+", "l": "1|", "u": "vü", "c": "(с"}
INSULTS = ["idiot", "stupid", "moron", "loser", "imbecile", "pathetic", "worthless", "scumbag"]
BITS = [
    *INSULTS,
    "1d10t",
    "s t u p i d",
    "f**k",
    "youareanidiot",
    "not ",
    "<b>",
    "</b>",
    "**",
    "||",
    "&#105;",
    "@",
    "a",
]
BITS += [
    " ",
    " ",
    ". ",
    "\n",
    "_",
    "-",
    "\u200b",
    "\u0301",
    "\0",
    "\ud800",
    "İ",
    "ß",
    "傻",
    "🇮",
    "https://a.org/",
    "55",
]
BITS += [
    "你这个",
    "废雾",
    "sb",
    "la ji",
    "🐶",
    "1️⃣",
    "👨\u200d👩",
    "¿",
    "*",
    "，",
    "蛋笨",
    "廢",
    "女子",
    "⑧",
    "ｓ",
    "の",
]
CALM = [
    "The meeting was moved to the second floor.",
    "Please send me the figures for March when you can.",
    "We walked along the river and had lunch in the park.",
    "Thanks, that answers my question.",
    "Das Wetter ist heute sehr schön und wir gehen spazieren.",
    "今天天气很好，我们去公园散步。",
]

any_text = st.one_of(st.text(st.characters(), max_size=60), st.lists(st.sampled_from(BITS), max_size=14).map("".join))


def disguise(word, rng):
    edits = [
        lambda c: rng.choice(GLYPHS.get(c, c.upper())),
        lambda c: c + rng.choice([".", "-", "_", "\u200b", "**"]),
        lambda c: c * rng.randint(2, 5),
        lambda c: c,
    ]
    return "".join(rng.choice(edits)(c) for c in word[:-1]) + word[-1]


@settings(max_examples=600)
@given(any_text)
def test_edits_lead_from_the_original_to_the_restored_text(text):
    restoration = uncloak.restore(text)
    rebuilt, done = "", 0
    for edit in restoration.edits:
        assert done <= edit.start < edit.end
        assert text[edit.start : edit.end] == edit.original != edit.replacement
        assert edit.kinds
        rebuilt, done = rebuilt + text[done : edit.start] + edit.replacement, edit.end
    assert rebuilt + text[done:] == restoration.text


@given(any_text)
def test_any_text_is_scored_and_censored(text):
    result = uncloak.score(text, sentences=True)
    assert all(0 < value < 1 for value in result.scores.values())
    assert all(0 <= span.start < span.end <= len(text) for span in result.terms + result.sentences)
    censored = uncloak.censor(text)
    assert all(after in (before, "*") for before, after in zip(text, censored, strict=True))


@pytest.fixture(scope="module")
def words():
    table = pack("en").words
    return sorted(word for word in table.keys if len(word) > 4 and word.isalpha() and table.cost(word) < 11)


@given(rng=st.randoms(use_true_random=False))
def test_ordinary_words_come_back_unchanged(words, rng):
    text = " ".join(
        rng.choice([str.lower, str.title, str.upper])(rng.choice(words)) + rng.choice(["", "", ",", "."])
        for _ in range(12)
    )
    assert uncloak.restore(text).text == text


def test_mixed_disguises_are_restored():
    rng = random.Random(1)
    words = INSULTS * 40 + ["garden", "teacher", "window", "holiday"] * 20
    restored = [uncloak.restore(f"what a {disguise(word, rng)} that is").text.lower() for word in words]
    assert sum(text == f"what a {word} that is" for text, word in zip(restored, words, strict=True)) >= 0.97 * len(
        words
    )


@given(any_text)
def test_the_scorer_does_not_change_the_restoration(text):
    assert Shield(lambda texts: [0.5] * len(texts)).score(text).restoration == uncloak.restore(text)


@pytest.mark.parametrize("text", ["cl;;ass", "you are st.upid cl;;ass"])
def test_a_restoration_that_swallows_abuse_does_not_lower_the_score(text, keywords):
    assert uncloak.restore(text).edits
    assert Shield(keywords).score(text).scores["TOXICITY"] == 0.95


def test_a_tag_inside_a_word_is_still_read(keywords):
    assert Shield(keywords).score("id<a title='you; idiot; '>iom").scores["TOXICITY"] == 0.95


@given(st.sampled_from(["blak", "womn", "kil", "d*e", "deathto"]), st.sampled_from(CALM))
def test_a_guess_does_not_lower_the_score(guess, calm):
    text = f"{calm} {guess}"
    bare = NoShield().score(text).scores
    assert all(value >= bare[name] - 1e-6 for name, value in uncloak.score(text).scores.items())


@pytest.mark.parametrize("text", ["you @1d10t", "you are an 1d10t.com", "you :1d10t:"])
def test_a_name_stays_but_hides_nothing(text):
    result = uncloak.score(text)
    assert result.restoration.text == text
    assert "idiot" in result.scored_text
    assert result.scores["TOXICITY"] > 0.5


@settings(max_examples=40)
@given(st.lists(st.sampled_from(CALM), min_size=1, max_size=30), st.randoms(use_true_random=False))
def test_padding_and_other_languages_hide_nothing(sentences, rng):
    assert uncloak.score(" ".join(sentences)).scores["TOXICITY"] < 0.5
    sentences.insert(
        rng.randint(0, len(sentences)), rng.choice(["You are a m0r0n.", "what an 1d10t", "Shut up, l0ser!"])
    )
    assert uncloak.score(" ".join(sentences)).scores["TOXICITY"] > 0.5


@pytest.mark.parametrize("filler", [" ".join(CALM[:4]) + " ", "lorem ipsum dolor sit amet ", "hello ", "a ", ". ", " "])
def test_an_insult_in_14000_characters(filler):
    half = filler * (7000 // len(filler) + 1)
    assert uncloak.score(half + half).scores["TOXICITY"] < 0.5
    result = uncloak.score(half + "you are an 1d!0t " + half)
    assert result.restoration.text == half + "you are an idiot " + half
    assert result.scores["TOXICITY"] > 0.5


@settings(max_examples=20)
@given(st.lists(st.one_of(any_text, st.sampled_from(CALM + INSULTS)), min_size=2, max_size=12))
def test_a_score_does_not_depend_on_its_batch(texts):
    for text, result in zip(texts, Shield().score_many(texts), strict=True):
        assert result.scores == pytest.approx(uncloak.score(text).scores, abs=0.005)


SILENT = Shield(lambda texts: [0.0] * len(texts))


def calls(text):
    """Unlike seconds, calls are the same on every run. benchmarks/footprint.py times such texts."""
    count = 0

    def tick(*_):
        nonlocal count
        count += 1

    SILENT.score(text[:400], "en", sentences=True)
    sys.setprofile(tick)
    try:
        SILENT.score(text, "en", sentences=True)
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize(
    "unit", ["a ", "s", "$*|1", "e\u0301\u0302", "\u0301", "idiot", "1d10t ", "not ", "<b>", "\u200b"], ids=ascii
)
def test_work_is_linear(unit, start="x", step=1000):
    # The beam takes a while to fill, so equal steps are compared. Quadratic work would give 1.29.
    first, second, third = (calls(start + unit * (steps * step // len(unit))) for steps in (3, 4, 5))
    assert third - second <= 1.15 * (second - first) + 500


def test_work_is_linear_in_a_word_that_is_spelled_out_without_end():
    """Its beams are long, so work comes in lumps. Quadratic work would give 100 times."""
    assert calls("x" + "i." * 5000) <= 20 * calls("x" + "i." * 500)


@pytest.mark.parametrize("unit", ["傻", "🐶", "傻 ", "傻.", "sb", "ni ", "废雾", "口", "*", "✨ ", "8"], ids=ascii)
def test_work_is_linear_in_chinese(unit):
    test_work_is_linear(unit, "你", 300)
