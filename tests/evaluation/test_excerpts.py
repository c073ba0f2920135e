import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncloak.evaluation.excerpts import against, visible

FILLER = "as I said before, "


def marks(text, other):
    return [stretch for stretch, differs in against(text, other) if differs]


@pytest.mark.parametrize("count", [0, 500, 3000])
def test_only_what_changed_is_marked_and_little_else_is_shown(count):
    text, variant = (f"{FILLER * count}you {word}, {FILLER * count}you {word}" for word in ("idiot", "id.i0t"))
    assert (marks(text, variant), marks(variant, text)) == (["idiot"] * 2, ["id.i0t"] * 2)
    assert sum(len(stretch) for stretch, _ in against(text, variant)) < 300


@pytest.mark.parametrize(
    ("text", "other", "marked"),
    [
        ("天气很好" * 3000 + "你个废物啊", "天气很好" * 3000 + "你个费雾啊", ["废物"]),
        ("你个废物啊", "你个废·物啊", ["废物"]),
        ("a" * 9000 + "b" + "a" * 500, "a" * 9000 + "8" + "a" * 500, ["a" * 12 + "b" + "a" * 12]),
        ("x" * 9000, "y" * 9000, ["x" * 132]),
        ("the same", "the same", []),
    ],
    ids=["chinese", "added", "one long word", "all of it", "nothing"],
)
def test_marks(text, other, marked):
    assert marks(text, other) == marked


@given(*[st.text("ab 你.", max_size=15)] * 2)
def test_a_short_text_is_shown_whole_and_a_difference_is_marked(text, other):
    assert "".join(stretch for stretch, _ in against(text, other)) == text
    assert any(marks(text, other)) == (text not in (other, ""))


def test_a_stack_of_accents_is_counted_and_real_ones_stay():
    assert visible("i" + "\u0301" * 40 + "diot, ज़िंदा") == "i\u0301‹+39›diot, ज़िंदा"
