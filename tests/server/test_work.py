import pytest

from uncloak.server.lanes import Lanes
from uncloak.server.work import work

SMALL = Lanes(0).small.largest


@pytest.mark.parametrize(
    ("sentence", "length"),
    [
        ("I don't think that's a \"well-known\" FACT (see page 12), is it?! ", 1500),
        ("Dziękuję, w końcu działa i już. ", 1500),
        ("Спасибо, я в порядке. ", 500),
        ("شكرا جزيلا، هل أنت بخير؟ ", 500),
        ("आपकी मदद के लिए धन्यवाद। ", 500),
        ("도와주셔서 정말 감사합니다. ", 500),
        ("非常感谢你的帮助，现在可以用了。", 200),
        ("手伝ってくれてありがとう。", 200),
    ],
)
def test_an_ordinary_comment_in_any_script_is_small_work(sentence, length):
    assert work(sentence * (length // len(sentence))) <= SMALL


@pytest.mark.parametrize("piece", ["你🐶🐴🌿", "$*|1", "a b ", "бaвe ", "你ni是b"])
def test_a_few_characters_with_many_readings_are_not(piece):
    assert work(piece * (120 // len(piece))) > SMALL
