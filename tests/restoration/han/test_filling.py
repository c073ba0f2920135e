"""Initials, masks and moved characters, which only the scorer sees filled in."""

import random

import pytest

import uncloak
from uncloak.restoration.han.filling import around_holes
from uncloak.restoration.han.guesses import noise


def seen(text):
    texts = []
    uncloak.Shield(lambda batch: [texts.append(one) or 0.0 for one in batch]).score(text)
    return texts


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("你就是个*ji", "垃圾"),
        ("你真是个ｂｄ", "笨蛋"),
        ("你这个笨*别说话", "笨蛋"),
        ("你这个fei fei fei wu", "废物"),
        ("你真是个笨丨笨丨笨丨蛋", "笨蛋"),
        ("这垃种圾别来烦我", "垃圾"),
    ],
)
def test_the_scorer_is_offered_the_term(text, word):
    assert any(word in version for version in seen(text))


def test_what_fills_a_hole_is_not_shown():
    assert uncloak.restore("你真是个bd").text == "你真是个bd"


@pytest.mark.parametrize("text", ["这个app很好用", "谢谢你，妈妈看看就好", "今天真开心啊啊啊"])
def test_usual_letters_and_repeats_are_no_holes(text):
    assert (around_holes(text), noise(text)) == ([], [])


def test_any_mix_of_signs_has_a_reading_in_a_bounded_number_of_versions():
    rng = random.Random(0)
    bits = ["你", "是", "的", "废", "*", "6", "5\u20e3", "a", "sb", "丨", " ", "。", "🐶", "\u200b", "砳", "#\u20e3"]
    for _ in range(40):
        assert 1 <= len(seen("你" + "".join(rng.choices(bits, k=rng.randint(2, 14))))) <= 12


def test_a_digit_may_stand_before_a_keycap():
    assert [edit.replacement for edit in uncloak.restore("等了65\u20e3天，你个fei wu").edits][-1] == "废物"
