import random

import pytest
from uncloak.restoration.english import triage
from uncloak.restoration.english.likeness import Likeness
from uncloak.restoration.english.lookalikes import Lookalikes, parse_table
from uncloak.restoration.english.vocabulary import built_in_targets

import uncloak
from uncloak.lexicon import english_terms
from uncloak.resources import ENGLISH


@pytest.fixture(scope="module")
def decoded():
    regions = triage.Triage(Likeness([built_in_targets()]), Lookalikes({})).regions
    return lambda text: [text[start:end] for start, end, _, _ in regions(text)]


@pytest.mark.parametrize(
    "text",
    [
        "@USER thanks, #science rocks",
        "@nick_palmer thanks, #TuesdayThoughts",
        "that's lovely🤣🤣 😂",
        "the U.S. economy (e.g. during the 1980s)",
        "she co-authored something non-negotiable",
        "nearly $2,500/month, versus 56%,to date",
        '|-\n|Certification: !align="center"',
        "Frodo plays the lyre",
        "",
    ],
)
def test_everyday_oddities_are_not_decoded(decoded, text):
    assert decoded(text) == []


def test_a_neighbour_is_decoded_only_if_it_may_be_a_piece(decoded):
    assert decoded("another |\\/|oron today") == ["|\\/|oron"]
    assert decoded("another @$$ hole today") == ["@$$ hole"]


@pytest.mark.parametrize("frame", ["you {}", "#{}", "@my_{}", "the|{}", "width=25|{}"])
def test_no_shortcut_skips_a_term_with_one_letter_disguised(decoded, frame):
    rng, glyphs = random.Random(0), {}
    for glyph, letter, _ in parse_table((ENGLISH / "lookalikes.txt").read_text(encoding="utf-8").splitlines()):
        if glyph.isascii() and not glyph.isalnum():
            glyphs.setdefault(letter, []).append(glyph)
    terms = sorted(term for term in english_terms()["insult"] if term.isalpha() and len(term) > 5)
    for term in rng.choices(terms, k=300):
        at = rng.randrange(1, len(term) - 1)
        disguised = (
            term[:at] + rng.choice([*(g for g in glyphs[term[at]] if len(g) > 1), "*", "%", "#"]) + term[at + 1 :]
        )
        assert disguised in " ".join(decoded(frame.format(disguised)))


def test_a_term_cut_into_words_is_found_through_emphasis_and_with_custom_glyphs():
    assert "moron" in uncloak.restore("you _mo ron_").text
    assert uncloak.Shield(lookalikes={"o": ["☻"]}).restore("you mo ron").text == "you moron"


def test_emoji_between_words_do_not_join_them():
    assert uncloak.restore("I want a ☢️ piece of it").edits == ()


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(triage, "_MOST_CACHED", 5)
    remembered = triage._Remembered(str.upper, {"z": "known"})
    assert [remembered[word] for word in "abcdefgh"] == list("ABCDEFGH")
    assert remembered["x" * 99] == "X" * 99
    assert remembered == {"z": "known", "f": "F", "g": "G", "h": "H"}
