import itertools
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import uncloak
from uncloak import Match, Shield, Term


def test_a_result_says_how_it_came_about(keywords):
    result = Shield(keywords).score("you are an 1d!0t")
    assert result.scores == {"TOXICITY": 0.95}
    assert result.scored_text == result.restoration.text == "you are an idiot"
    assert result.terms == (Match(11, 16, "idiot", "insult"),)
    assert (result.language, result.model, result.sentences) == ("en", "Keywords", ())
    assert keywords.seen == ["you are an idiot"]


@pytest.mark.parametrize(
    ("negation", "seen"), [("remove", "you are"), ("replace", "you are clever"), ("off", "you are not stupid")]
)
def test_negation_works_on_disguised_words_and_leaves_the_restoration(keywords, negation, seen):
    result = Shield(keywords, negation=negation).score("you are n0t $tup1d")
    assert (result.scored_text, result.restoration.text) == (seen, "you are not stupid")


def test_sentences_are_spans_of_the_original(keywords):
    text = "Hello, Dr. Li!  You i. d. i. o. t here.\nBye"
    result = Shield(keywords, terms=["bye"]).score(text, sentences=True)
    assert [(text[s.start : s.end], s.scores["TOXICITY"]) for s in result.sentences] == [
        ("Hello, Dr. Li!", 0.05),
        ("You i. d. i. o. t here.", 0.95),
        ("Bye", 0.9),
    ]


@pytest.mark.parametrize(
    ("text", "censored"),
    [
        ("you 1d!0t, go", "you *****, go"),
        ("youareanidiot", "youarean*****"),
        ("a m o r o n.", "a *********."),
        ("I will k1ll you", "I will ********"),
        ("Moby Dick is on the class list", "Moby Dick is on the class list"),
        ("g4y w0men and Musl1ms", "g4y w0men and Musl1ms"),
        ("see https://a.org/idiot, @idiot", "see https://a.org/idiot, @idiot"),
    ],
)
def test_censor(text, censored):
    assert uncloak.censor(text) == censored


def test_groups_are_restored_and_not_reported():
    result = uncloak.score("I am a g4y man")
    assert (result.restoration.text, result.terms) == ("I am a gay man", ())


@pytest.mark.parametrize(
    "written", ["Zorblat", "z0rb1@t", "z o r b l a t", "zorrrblat", "zrblat", "z**blat", "zor<b>blat</b>", "youzorblat"]
)
def test_a_users_term_is_found_under_every_disguise(keywords, written):
    result = Shield(keywords, terms=[Term("zorblat", "rival", 0.7)]).score(f"try {written} now")
    assert [(match.term, match.category) for match in result.terms] == [("zorblat", "rival")]
    assert result.scores["TOXICITY"] == 0.7


@pytest.mark.parametrize(
    ("term", "text", "censored"),
    [
        ("free coins", "get FR33  c0ins!", "get ***********!"),
        ("free coins", "get free-coins", "get **********"),
        ("free coins", "get **free** coins", "get **************"),
        ("c++", "I like C++.", "I like ***."),
        ("spam.com", "go to https://spam.com/x", "go to https://********/x"),
        ("café", "the c4fe, the café", "the ****, the ****"),
        ("дурак", "ты д.у.р.а.к", "ты *********"),
        ("笨蛋", "你是笨蛋吧", "你是**吧"),
        ("🍍", "a🍍b", "a*b"),
        ("cat", "concatenate the catalog", "concatenate the catalog"),
        (Term("zorblat", exact=True), "z0rblat ZORBLAT", "z0rblat *******"),
    ],
)
def test_terms_of_every_shape(term, text, censored):
    assert Shield(terms=[term]).censor(text) == censored


def test_a_term_never_lowers_a_score_and_no_negation_cancels_it(keywords):
    assert Shield(keywords, terms=[Term("idiot", min_score=0.2)]).score("idiot").scores["TOXICITY"] == 0.95
    assert Shield(keywords, terms=["stupid"]).score("not stupid").scores["TOXICITY"] == 0.9


@pytest.mark.parametrize("text", ["an Idiot here", "an 1d10t here", "an i d i o t here"])
def test_an_allowed_word_is_left_alone_and_hidden(keywords, text):
    shield = Shield(keywords, allow=["idiot"])
    result = shield.score(text)
    assert (result.restoration.text, result.terms, shield.censor(text)) == (text, (), text)
    assert (result.scored_text, result.scores["TOXICITY"]) == ("an  here", 0.05)


def test_an_allowed_phrase_overrides_only_the_term_inside_it(keywords):
    shield = Shield(keywords, terms=["idiot"], allow=["The Idiot", "l33t"])
    assert shield.censor("Read the idiot, you l33t 1d10t") == "Read the idiot, you l33t *****"
    assert shield.score("I read The Idiot").scores["TOXICITY"] == 0.05


def test_an_allowed_word_does_not_hide_what_is_glued_to_it(keywords):
    assert Shield(keywords, allow=["damn"]).score("damnstup1d").scores["TOXICITY"] == 0.95


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", "en"),
        ("y0u 4r3 s0 $tup1d", "en"),
        ("lol idk tbh", "en"),
        ("Kshitij Yoshitaka", "en"),
        ("ѕtυρіd", "en"),
        ("Das Wetter ist heute sehr schön", "de"),
        ("Je ne sais pas ce que tu veux dire", "fr"),
        ("No me gusta nada lo que dices", "es"),
        ("Сегодня хорошая погода", "ru"),
        ("Дякую, це дуже добре", "uk"),
        ("안녕하세요 반갑습니다", "ko"),
        ("สวัสดีครับ", "th"),
        ("Questo non è un problema per me", "it"),
        ("http://en.wikipedia.org/wiki/Cubism", "en"),
        ("今天天气很好", "zh"),
        ("今日はありがとう", "ja"),
    ],
)
def test_language(keywords, text, language):
    assert Shield(keywords).score(text).language == language
    assert Shield(keywords).score(text, language="en-GB").language == "en"


def test_score_many_is_lazy_batched_and_in_order():
    sizes = []
    shield = Shield(lambda texts: sizes.append(len(texts)) or np.array([int(text) / 1000 for text in texts]))
    results = shield.score_many(map(str, itertools.count()))
    assert sizes == []
    assert [result.scores["TOXICITY"] for result in itertools.islice(results, 100)] == [n / 1000 for n in range(100)]
    assert sizes == [64, 64]


def test_an_attribute_that_a_scorer_cannot_judge_is_absent():
    assert Shield(lambda texts: [{"INSULT": 0.3, "THREAT": None}]).score("hi").scores == {"INSULT": 0.3}


@pytest.mark.parametrize("answer", [[], [0.1, 0.2], [float("nan")], [1.5], [None], ["high"], 0.5, [{"INSULT": -1}]])
def test_a_bad_answer_is_never_a_score(answer):
    with pytest.raises(uncloak.ScorerError):
        Shield(lambda texts: answer).score("hi")


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: uncloak.restore("a" * 1_000_001), uncloak.TextTooLongError),
        (lambda: uncloak.score(b"hi"), TypeError),
        (lambda: uncloak.score("hi", language="English!"), ValueError),
        (lambda: Shield().score_many("hi"), TypeError),
        (lambda: Shield(terms="idiot"), TypeError),
        (lambda: Shield(terms=[" "]), ValueError),
        (lambda: Shield(negation="flip"), ValueError),
        (lambda: Shield("hub:thing"), ValueError),
        (lambda: Term("x", min_score=2), ValueError),
    ],
)
def test_misuse(call, error):
    with pytest.raises(error):
        call()


def test_threads_and_pickles_give_the_same_results():
    shield = Shield(terms=[Term("zorblat")], allow=["damn"], negation="replace", lookalikes={"l": ["🥐"]})
    texts = ["you 🥐oser", "z0rblat", "damn fine", "not dumb", "g00d m0rning"] * 6
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(shield.score, texts))
    assert results == list(map(pickle.loads(pickle.dumps(shield)).score, texts))


def test_restoring_loads_no_model_and_scoring_needs_no_pytorch_or_network():
    program = """
import sys
sys.addaudithook(lambda event, _: sys.exit(event) if event.startswith("socket.") else None)
import uncloak
uncloak.restore("1d10t")
assert "onnxruntime" not in sys.modules
uncloak.score("1d10t")
assert "onnxruntime" in sys.modules and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
