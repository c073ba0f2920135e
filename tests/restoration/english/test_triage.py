import pytest

import uncloak
from uncloak.restoration.english import triage
from uncloak.restoration.english.lookalikes import Lookalikes
from uncloak.restoration.english.looks import Looks
from uncloak.restoration.english.vocabulary import built_in_targets


@pytest.fixture(scope="module")
def decoded():
    regions = triage.Triage(Looks([built_in_targets()], Lookalikes({}).custom)).regions
    return lambda text: [text[start:end] for start, end, _, _ in regions(text)]


@pytest.mark.parametrize(
    "text", ["@USER thanks, #science rocks", "that's lovely🤣🤣 😂", "the U.S. economy (e.g. during the 1980s)", ""]
)
def test_everyday_oddities_are_not_decoded(decoded, text):
    assert decoded(text) == []


def test_a_neighbour_is_decoded_only_if_it_may_be_a_piece(decoded):
    assert decoded("another |\\/|oron today") == ["|\\/|oron"]
    assert decoded("another @$$ hole today") == ["@$$ hole"]


def test_emoji_between_words_do_not_join_them():
    assert uncloak.restore("I want a ☢️ piece of it").edits == ()


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(triage, "_MOST_CACHED", 5)
    remembered = triage._Remembered(str.upper)
    assert [remembered[word] for word in "abcdefgh"] == list("ABCDEFGH")
    assert remembered["x" * 99] == "X" * 99
    assert list(remembered) == list("fgh")
