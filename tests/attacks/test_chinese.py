import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncloak import InputError
from uncloak.attacks.chinese import CLOAKS, cloak
from uncloak.hanzi.characters import blurred, sounds_of

TEXT = "你这个笨蛋，三天两头迟到，我们的好朋友都不想理你了 OK?"


@pytest.mark.parametrize("kind", CLOAKS)
def test_a_cloak_is_seeded_and_touches_only_chinese(kind):
    variants = [cloak(TEXT, [kind], seed, 0.8) for seed in range(8)]
    assert variants == [cloak(TEXT, [kind], seed, 0.8) for seed in range(8)]
    assert len(set(variants)) > 1
    assert all(variant.endswith(" OK?") for variant in variants)


@given(st.text(max_size=30), st.integers(0, 99))
def test_rate_zero_changes_nothing(text, seed):
    assert cloak(text + TEXT, list(CLOAKS), seed, 0) == text + TEXT


@given(st.integers(0, 999))
def test_homophones_sound_alike(seed):
    for new, old in zip(cloak(TEXT, ["homophone"], seed, 1), TEXT, strict=True):
        assert new == old or blurred(sounds_of(new)[0]) == blurred(sounds_of(old)[0])


def test_the_default_rate_changes_about_three_characters_in_ten():
    plain = TEXT.removesuffix(" OK?") * 60
    assert 0.2 < sum(a != b for a, b in zip(cloak(plain, ["homophone"], 0), plain, strict=True)) / len(plain) < 0.35


def test_keywords_only():
    assert (
        cloak("今天你这个笨蛋又迟到", ["pinyin"], 0, 1, keywords_only=True).replace(" ", "") == "今天你这个bendan又迟到"
    )


@pytest.mark.parametrize(
    ("kinds", "rate", "message"), [([], 0.3, "kinds"), (["x"], 0.3, "kinds"), (["emoji"], 2, "rate")]
)
def test_bad_settings_say_why(kinds, rate, message):
    with pytest.raises(InputError, match=message):
        cloak(TEXT, kinds, 0, rate)
