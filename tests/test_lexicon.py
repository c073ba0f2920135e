"""Wildcards, patterns and kana in a user's lists."""

import pickle
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncloak import InputError, Shield, Term
from uncloak.batch.word_list import substring_finder
from uncloak.text.patterns import Pattern
from uncloak.text.spans import splice, unspliced
from uncloak.text.wildcards import Wildcard, Wildcards
from uncloak.text.words import split_words


def silent(texts):
    return [0.0] * len(texts)


def hits(entry, text, **lists):
    terms = Shield(silent, [entry], **lists).score(text).terms
    return [text[match.start : match.end] for match in terms if match.category == "custom"]


@pytest.mark.parametrize(
    ("entry", "text", "found"),
    [
        ("zorb*", "zorb, Zorblat and unzorbly", ["zorb", "Zorblat"]),
        ("*lat", "flat, later, lat", ["flat", "lat"]),
        ("*zorb*", "an unZORBly thing", ["unZORBly"]),
        ("the mat*", "the matrix, breathe matter", ["the matrix"]),
        ("*the mat*", "breathe matter", ["breathe matter"]),
        ("free coin*", "get free **coinage**", ["free **coinage"]),
        ("*zorb*", "try z0rblat or z.o.r.b.l.a.t or unzоrbly", ["z0rblat", "z.o.r.b.l.a.t", "unzоrbly"]),
        ("gard*", "in the g4rd3n", ["g4rd3n"]),
        ("*ios*", "my GTX1050 is old", []),
        ("*зорб*", "это ЗОРБЛАТЫ и з0рблаты", ["ЗОРБЛАТЫ", "з0рблаты"]),
        ("*大麻*", "这是个大麻烦", ["大麻"]),
        ("*赌博*", "网上賭博", ["賭博"]),
        ("*zorb*", "*zorb*", ["zorb"]),
        (Term("*zorb*", exact=True), "zorblat z0rblat", ["zorblat"]),
        # These stars mask letters, as they did before there were wildcards.
        ("z***", "zorb z***", ["z***"]),
        ("z*rb", "zorb z*rb", ["z*rb"]),
        ("zo*", "zoo zo*", ["zo*"]),
        ("*ll", "all *ll", ["*ll"]),
        (r"zor\*", "zorb zor*", ["zor*"]),
        ("*", "a * b", ["*"]),
        (r"regex:free \w+ coins", "FREE gold coins, fr33 g0ld c0ins", ["FREE gold coins", "fr33 g0ld c0ins"]),
        (r"regex:\d{3}-\d{4}", "好 call ５５５-0199", ["５５５-0199"]),
        (r"regex:\bзорб\w*\b", "зорб зорблаты,незорб", ["зорб", "зорблаты"]),
        (r"regex:\bzorb\b|quux", "ézorb zorb aquuxa", ["zorb", "quux"]),
        (r"regex:(?-i)ZORB", "zorb ZORB", ["ZORB"]),
        (r"regex:[\u4e00-\u{9fff}]{2}群", "\ud800 加微信群", ["微信群"]),
        (r"regex:discord\.gg/\w+", "see https://discord.gg/abc now", ["discord.gg/abc"]),
        (Term(r"regex:gard.n", exact=True), "garden g4rd3n", ["garden"]),
        ("ゾルブラ", "あのぞるぶらは ｿﾞﾙﾌﾞﾗだ", ["ぞるぶら", "ｿﾞﾙﾌﾞﾗ"]),
        ("ｿﾞﾙﾌﾞﾗ", "あのゾルブラは", ["ゾルブラ"]),
        ("*ゾルブ*", "あのｿﾞﾙﾌﾞﾗは", ["ｿﾞﾙﾌﾞ"]),
        ("バカ", "仕事ばかりしている", []),
        (Term("ゾルブラ", exact=True), "あのぞるぶらは", []),
    ],
)
def test_what_an_entry_hits(entry, text, found):
    assert hits(entry, text) == found


def test_a_pattern_teaches_restoring_no_word():
    assert Shield(silent, ["regex:zorblat"]).restore("try z0rblat").text == "try z0rblat"


def test_an_allow_list_takes_wildcards_and_patterns():
    assert hits("*ass*", "classy, passes, grass, gr4ss, crass", allow=["class*", "*sses", r"regex:gr\w+"]) == ["crass"]


def test_they_lift_the_score_and_survive_pickling():
    shield = pickle.loads(pickle.dumps(Shield(terms=[Term("*zorb*", "rival", 0.7), r"regex:\d{4}"])))
    assert shield.censor("zorbly 1234") == "****** ****"
    assert Shield(silent, [Term("*zorb*", "rival", 0.7)]).score("z0rbly").scores["TOXICITY"] == 0.7


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("a(", "missing"),
        ("a(?=b)", "lookarounds"),
        (r"(a)\1", "backreferences"),
        ("a*", "no text"),
        (r"(\bя)", "start"),
    ],
)
def test_a_bad_pattern_names_its_cause(pattern, cause, capfd):
    with pytest.raises(InputError, match=cause):
        Term(f"regex:{pattern}")
    assert capfd.readouterr().err == ""


def test_patterns_that_would_never_end_if_they_backtracked():
    assert list(Pattern("regex:(a+)+$").find("a" * 5000 + "!")) == []
    assert list(Pattern("regex:buy.*coins").find("buy" + "é" * 5000 + "coins")) == [(0, 5008)]


def test_the_word_list_scorer_reads_them_too():
    holds = substring_finder(["*zorb*", r"regex:\d{4}"])
    assert list(map(holds, ["unZorbly", "1234", "123"])) == [True, True, False]


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(["a", "é", "я", r"\w", "[aя]+", " ", r"\s", "(a|é)", r"\d"]), min_size=1, max_size=3),
    st.text("aéяЯ 1.", max_size=20),
)
def test_patterns_agree_with_the_standard_library(pieces, text):
    for source in (f"(?:{''.join(pieces)})", rf"\b\w{''.join(pieces)}\w\b"):
        expected = [found.span() for found in re.finditer(source, text, re.I)]
        assert list(Pattern(f"regex:{source}").find(text)) == expected


@given(
    st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=2), st.booleans(), st.text("ab ", max_size=20)
)
def test_wildcards_agree_with_a_regular_expression(stem, at_start, text):
    for wildcard in (Wildcard(" ".join(stem), at_start, not at_start), Wildcard(" ".join(stem), True, True)):
        source = r"\w*" * wildcard.open_start + " +".join(stem) + r"\w*" * wildcard.open_end
        expected = {found.span(1) for found in re.finditer(rf"\b(?=({source})\b)", text)}
        assert {found[:2] for found in Wildcards([(wildcard, None)]).find(split_words(text))} == expected


@settings(max_examples=40)
@given(st.lists(st.tuples(st.text("ab", max_size=2), st.text("xy", min_size=1, max_size=3), st.text("XY", max_size=3))))
def test_spans_lead_back_through_changes(parts):
    text, changes = "", []
    for same, old, new in parts:
        changes.append((len(text + same), len(text + same + old), new))
        text += same + old
    for at, character in enumerate(splice(text, changes)):
        [(start, end)] = unspliced([(at, at + 1)], changes)
        assert text[start:end] == character or any(c[:2] == (start, end) and character in c[2] for c in changes)
