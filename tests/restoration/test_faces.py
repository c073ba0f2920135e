"""Kaomoji look like masked words, and are none."""

from itertools import product

import pytest

import uncloak

FRAMES = ("{}", "you are a {} today", "thank you {}!", "谢谢你们啊{}，好的")


@pytest.mark.parametrize(
    "face",
    r"""*^o^* *^_^* *^v^* #^o^# *o* $_$ T^T >w< \o/ *\o/* \^o^/ *\(^o^)/* (^o^)v d(^_^)b O(∩_∩)O o(*￣▽￣*)o
    (ฅ>ω<*ฅ) ฅ&gt;ω&lt;*ฅ) (*´ω`*) (o^^o) ~*^o^*~ *^o^**^o^* (*^o^*)thanks O.o d-_-b <*o*>""".split(),  # noqa: SIM905
)
def test_a_face_stays(face):
    texts = [frame.format(face) for frame in FRAMES]
    assert [uncloak.restore(text).text for text in texts] == texts


def test_any_eyes_mouth_and_cheeks_make_a_face():
    for eye, mouth, cheek in product("^*@;=+'°T", "oO_.wuvε3", ("", "*", "#")):
        for text in (f"you are a ({cheek}{eye}{mouth}{eye}{cheek})", f"so happy({cheek}{eye}{mouth}{eye}{cheek}) yay"):
            assert uncloak.restore(text).text == text


@pytest.mark.parametrize(
    ("text", "restored"),
    [
        ("you 1d10t (*^o^*)", "you idiot (*^o^*)"),
        ("*^o^* l0ser *^o^*", "*^o^* loser *^o^*"),
        ("you m*o*r*o*n", "you moron"),
        ("you f(o.o)l", "you fool"),
        ("你这个废雾(*^o^*)", "你这个废物(*^o^*)"),
    ],
)
def test_a_face_hides_no_disguise(text, restored):
    assert uncloak.restore(text).text == restored
