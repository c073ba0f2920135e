import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncloak import Term
from uncloak.community import phrases
from uncloak.community.evidence import Count, cutoff
from uncloak.community.phrases import frequent_phrases, phrases_in, runs_of
from uncloak.community.spellings import Spellings


@settings(max_examples=50)
@given(st.integers(1, 60), st.integers(0, 60), st.floats(0.01, 0.9))
def test_evidence_never_overstates_a_binomial_test(observed, rest, chance):
    total, null = observed + rest, 1.5 * chance / (1 + 0.5 * chance)
    tail = sum(math.comb(total, k) * null**k * (1 - null) ** (total - k) for k in range(observed, total + 1))
    evidence = Count(total, observed, chance * total).evidence
    assert evidence <= -math.log(tail) + 1e-6
    assert tail > 0.001 or evidence > -math.log(tail) - 0.2


def test_the_cutoff_steps_up():
    evidences = [-math.log(p) for p in (0.001, 0.012, 0.014, 0.3)]
    assert sum(one >= cutoff(evidences, 10) for one in evidences) == 3
    assert cutoff(evidences, 1000) == math.inf


@settings(max_examples=50)
@given(st.lists(st.lists(st.lists(st.sampled_from("abc"), max_size=6), max_size=2), max_size=8))
def test_frequent_phrases_are_those_that_counting_all_gives(messages):
    def every(runs):
        return {
            " ".join(run[at : at + size]) for run in runs for size in range(1, 5) for at in range(len(run) - size + 1)
        }

    found = frequent_phrases(messages, 2).phrases
    assert found == {one for one, n in Counter(one for runs in messages for one in every(runs)).items() if n >= 2}
    assert all(phrases_in(runs, found) == every(runs) & found for runs in messages)


def test_counting_is_bounded_and_keeps_what_is_frequent(monkeypatch):
    monkeypatch.setattr(phrases, "_MOST_COUNTED", 50)
    found = frequent_phrases([[[f"w{n}"], ["code"] * (n % 10 == 0)] for n in range(1000)], 3).phrases
    assert "code" in found and len(found) <= 50


def test_runs():
    assert runs_of("@bob don't <b>z0rb-like</b>, qu0xl3s 好🐸 ｿﾞﾙ") == [
        ["don't"],
        ["z0rb", "like"],
        ["quoxles", "好", "🐸", "ゾ", "ル"],
    ]


@pytest.mark.parametrize(
    ("language", "text", "found"),
    [
        ("en", "zorblet zrorblat zorblats sorblat zorb morning", ["zorblet", "zrorblat", "zorblats", "sorblat"]),
        ("ru", "эти зорблаты и зорблят", ["зорблаты", "зорблят"]),
        ("zh", "你这个桌布啦", ["桌布啦"]),
        ("zh", "一个餐桌布啦", []),
        ("hi", "ये ज़ोरबलाटी लोग", ["ज़ोरबलाटी"]),
        ("ko", "저 조르뷸 들", ["조르뷸"]),
    ],
)
def test_spellings(language, text, found):
    spellings = Spellings(map(Term, ["zorblat", "зорблат", "卓布拉", "조르블", "ज़ोरबलाट"]), built_in=False)
    assert set(spellings.find(text, [token for run in runs_of(text) for token in run], language)) == set(found)
