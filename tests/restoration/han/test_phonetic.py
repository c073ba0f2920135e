"""The reading by sounds alone, which only the scorer sees."""

import random

import pytest

from uncloak import Shield
from uncloak.attacks.chinese import cloak
from uncloak.restoration.han.restorer import HanRestorer

DENSE = "妮闷这群百吃镇逃厌"


def seen(text, **options):
    texts = []
    Shield(lambda batch: [texts.append(one) or 0.0 for one in batch], **options).score(text)
    return texts


def spotting(word):
    return lambda texts: [float(word in text) for text in texts]


def test_the_scorer_hears_a_term_that_the_restoration_misses(monkeypatch):
    found = HanRestorer.candidates
    monkeypatch.setattr(
        HanRestorer, "candidates", lambda *given: [one for one in found(*given) if "痴" not in one[0].word]
    )
    result = Shield(spotting("白痴")).score(DENSE)
    assert "白痴" not in result.restoration.text
    assert (result.scores["TOXICITY"], result.scored_text) == (1.0, "你们这群白痴真讨厌")


@pytest.mark.parametrize("text", ["你就是个废.务", "你就是个fei_物", "你就是个 费-wu"])
def test_sounds_letters_and_separators_may_be_mixed_in_a_word(text):
    assert any("废物" in version for version in seen(text))


@pytest.mark.parametrize("sign", " _-.")
@pytest.mark.parametrize("text", ["别再浪废我的时间", "请你不要再骚饶我们"])
def test_a_sign_beside_a_homophone_does_not_keep_it_from_the_scorer(text, sign):
    restored = Shield().restore(text).text
    assert restored != text
    assert all(restored in seen(text[:at] + sign + text[at:]) for at in range(1, len(text)))


def test_a_sign_before_a_pause_is_noise():
    assert "别来烦我，走开" in seen("别来_烦我.，走开")


def test_a_text_with_two_plain_repairs_is_not_also_scored_as_garble():
    assert seen("谢谢ni的帮助，我们ming天见") == ["谢谢你的帮助，我们明天见"]


@pytest.mark.parametrize("text", ["他整天在这里白吃白喝", "今天天气很好，我们去公园散步。"])
def test_a_text_that_makes_sense_is_taken_at_its_word(text):
    assert seen(text) == [text]


def test_pinyin_is_retyped_across_its_spaces():
    versions = seen("你这个废雾，真是la ji")
    assert "你这个废物，真是垃圾" in versions and all("la ji" in one or " " not in one for one in versions)


def test_a_sign_between_words_is_also_read_away():
    assert "今天天气很好我们去公园散步" in seen("今天天气很好_我们 去公园散步")


def test_each_sentence_gets_its_own_share():
    result = Shield(spotting("白痴")).score(f"今天天气很好。{DENSE}！明天见。", sentences=True)
    assert [sentence.scores["TOXICITY"] for sentence in result.sentences] == [0.0, 1.0, 0.0]


def test_what_is_allowed_is_not_heard():
    assert "白痴" not in Shield(lambda texts: [0.0] * len(texts), allow=["百吃"]).score(DENSE).scored_text


def test_only_han_characters_are_retyped():
    rng = random.Random(0)
    for seed in range(15):
        kept = rng.choice(["https://a.org/baichi", "@baichi_9", "2026", "(*^o^*)"])
        first, second = (cloak(plain, ["homophone"], seed, 0.9) for plain in ("你们这群笨蛋", "真是没用的废物"))
        assert all(kept in version for version in seen(f"{first} {kept} {second}"))


def test_english_prose_is_not_retyped_as_pinyin():
    text = "Please send me the figures when you can. 今天天气很好，我们去公园散步。"
    assert seen(text) == [text]
