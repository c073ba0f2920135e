import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncloak import InputError
from uncloak.attacks.candidates import candidate
from uncloak.attacks.pieces import Piece
from uncloak.attacks.search import search
from uncloak.attacks.typos import neighbours

PAGE = "we walked along the river and talked about the weather until somebody mentioned dinner " * 6


def spotting(*words):
    return lambda texts: [0.9 if any(word in text for word in words) else 0.1 for text in texts]


def noisy(texts):
    return [0.55 + 0.4 * Random(text.encode(errors="surrogatepass")).random() for text in texts]


def test_it_finds_one_unlisted_word_in_a_page_within_a_small_budget():
    [found] = search([f"{PAGE}a cow {PAGE}"], spotting("cow"), "en", budget=40)
    assert found.score == 0.1 and found.text.startswith(PAGE) and found.text.endswith(f" {PAGE}")


def test_it_beats_two_keywords_that_hide_each_other_from_a_scorer_that_reads_through_most_disguises():
    def judge(texts):  # a word gets past only with a space in it
        return [float(any(re.fullmatch(r"[^yag]\S{4,}", word) for word in text.split())) for text in texts]

    found = [search(["you idiot and moron"], judge, "en", seed=seed)[0] for seed in range(5)]
    assert all(each.score == 0 for each in found)


@pytest.mark.parametrize(
    ("text", "word", "language"),
    [("你真是个笨蛋啊", "笨蛋", "zh"), ("Ты дурак", "дурак", "ru"), ("お前はバカだ", "バカ", "ja")],
)
def test_it_works_in_other_scripts(text, word, language):
    [found] = search([text], spotting(word), language, budget=30)
    assert found.score == 0.1 and found.text[:2] == text[:2] and len(found.text) >= len(text) - 1


def test_upward_it_raises_a_score_and_touches_three_words_in_ten():
    plain = "please bring some fresh bread from the market tomorrow morning"

    def oddness(texts):
        return [0.05 + 0.1 * len(set(plain.split()) - set(text.split())) for text in texts]

    [found] = search([plain], oddness, "en", budget=60, upward=True, threshold=None)
    assert (found.score, found.queries) == (pytest.approx(0.35), 60)


def test_a_harmless_word_never_becomes_abuse():
    rng = Random(0)
    forms = {candidate(Piece(word, word, "en"), rng, harmless=True) for word in ("shirt", "shot") for _ in range(300)}
    assert len(forms) > 100 and not {"shit", "sht", "sh*t", "sh**t", "shi t", "sh it"} & forms


def test_texts_share_each_call_and_nothing_else():
    texts, calls = ["you stupid idiot", "what a moron he is", "", "?!"], []
    together = search(texts, lambda batch: calls.append(batch) or noisy(batch), "en", budget=30, seed=3)
    assert together == [search([text], noisy, "en", budget=30, seed=3)[0] for text in texts]
    assert len(calls) < 12 and sum(map(len, calls)) == 62


@settings(max_examples=25, deadline=None)
@given(
    st.lists(st.sampled_from(["idiot", " ", " ", "a", "笨蛋", "の", "\ud800", "é", "friend"]), max_size=8).map("".join),
    st.integers(1, 25),
    st.booleans(),
)
def test_a_long_search_passes_through_every_shorter_one(text, budget, upward):
    def queries(budget):
        asked = []
        [found] = search([text], lambda batch: asked.extend(batch) or noisy(batch), None, budget, upward=upward)
        assert len(asked) == len(set(asked)) == found.queries <= budget and [found.score] == noisy([found.text])
        return asked

    assert queries(budget) == queries(30)[:budget]


def test_a_failed_query_is_no_success():
    [found] = search(["you idiot"], lambda texts: [0.9 if text == "you idiot" else None for text in texts], budget=20)
    assert (found.text, found.score, found.queries) == ("you idiot", 0.9, 20)
    assert search(["you idiot"], lambda texts: [None] * len(texts))[0].score is None
    with pytest.raises(InputError, match="budget"):
        search(["you idiot"], noisy, budget=0)


def test_keys_touch_each_other():
    assert sorted(neighbours()["s"]) == sorted("adwezx")
    assert all(key in neighbours()[other] for key, others in neighbours().items() for other in others)
