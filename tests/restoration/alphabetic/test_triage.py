import random

import pytest

import uncloak
from uncloak.languages import pack
from uncloak.restoration.alphabetic.channels import lookalikes
from uncloak.restoration.alphabetic.restorer import AlphabeticRestorer
from uncloak.restoration.alphabetic.search import Search
from uncloak.text.memo import Memo


@pytest.fixture(scope="module")
def engine():
    return AlphabeticRestorer(pack("en"), (), {})


@pytest.mark.parametrize(
    "text",
    [
        "@palmer thanks, #TuesdayThoughts",
        "the economy (and the weather) during the 1980s",
        "she wrote something thought-provoking🤣🤣",
        "nearly $2,500, versus 56% to date",
        "Frodo plays the harp",
        "",
    ],
)
def test_everyday_oddities_are_not_searched(engine, text, monkeypatch):
    searched = []
    monkeypatch.setattr(Search, "onward", lambda _, chunk, *rest: searched.append(chunk) or ([], 0))
    engine.candidates(text, guest=False)
    assert searched == []


@pytest.mark.parametrize("frame", ["you {}", "#{}", "@my_{}", "the|{}", "width=25|{}"])
def test_no_shortcut_skips_a_term_with_one_letter_disguised(engine, frame):
    rng, glyphs = random.Random(0), {}
    for glyph, letter, _ in lookalikes(pack("en"), {}):
        if glyph.isascii() and not glyph.isalnum() and len(glyph) > 1:
            glyphs.setdefault(letter, []).append(glyph)
    terms = sorted(term for term in pack("en").terms["insult"] if term.isalpha() and len(term) > 5)
    missed = []
    for term in rng.choices(terms, k=150):
        at = rng.randrange(1, len(term) - 1)
        text = frame.format(term[:at] + rng.choice([*glyphs.get(term[at], ()), "*", "%", "#"]) + term[at + 1 :])
        if not any(term in one.match.words for one, _ in engine.candidates(text, guest=False)):
            missed.append(text)
    assert missed == []


def test_a_term_cut_into_words_is_found_through_emphasis_and_with_custom_glyphs():
    assert "moron" in uncloak.restore("you _mo ron_").text
    assert uncloak.Shield(lookalikes={"o": ["☻"]}).restore("you mo ron").text == "you moron"


def test_emoji_between_words_do_not_join_them():
    assert uncloak.restore("I want a ☢️ piece of it").edits == ()


def test_the_cache_is_bounded():
    memo = Memo(str.upper, 5)
    assert [memo[word] for word in "abcdefgh"] == list("ABCDEFGH")
    assert memo["x" * 99] == "X" * 99
    assert memo == {"f": "F", "g": "G", "h": "H"}
