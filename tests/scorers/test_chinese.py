import subprocess
import sys

import pytest

import uncloak
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.routing import language_parts
from uncloak.survey import Survey

CALM = "今天天气很好，我们下午去公园散步，顺便买了一些水果。晚上回家做饭，然后看了一部电影。"


def toxicity(text):
    return uncloak.score(text).scores["TOXICITY"]


@pytest.mark.parametrize(
    ("text", "attribute"),
    [
        ("你这个没脑子的废物", "INSULT"),
        ("你这个没脑子的fei wu", "INSULT"),
        ("真他妈的烦", "PROFANITY"),
        ("再说一句我就弄死你", "THREAT"),
        ("外地人都是没素质的垃圾，滚出去", "IDENTITY_ATTACK"),
    ],
)
def test_all_six_attributes_are_given(text, attribute):
    result = uncloak.score(text)
    assert tuple(result.scores) == ATTRIBUTES
    assert result.scores[attribute] > 0.5
    assert (result.language, result.model.split()[0]) == ("zh", "uncloak-zh")


@pytest.mark.parametrize(
    "text",
    [
        CALM,
        "其他妈妈都来了",
        "请做好垃圾分类",
        "我是河南人",
        "我朋友是同性恋",
        "你一点都不笨",
        "杀毒软件该更新了",
        "好",
    ],
)
def test_harmless_text_is_not_flagged(text):
    assert toxicity(text) < 0.5


@pytest.mark.parametrize(
    "text",
    [
        '<p>你好，<a href="#">朋友</a></p><ul><li>一</li></ul>',
        "在循环里调用 sb.append(s) 就可以了",
        "在循环里调用sb.append(s)就可以了",
        "为什么`sb.append(s)`会报错？",
        "方案a和方案b都可以",
    ],
)
def test_markup_code_and_labels_are_neither_changed_nor_flagged(text):
    result = uncloak.score(text)
    assert (result.restoration.text, result.terms, result.language) == (text, (), "zh")
    assert result.scores["TOXICITY"] < 0.5


def test_the_scorer_sees_labels_as_they_are_written():
    seen = []
    uncloak.Shield(lambda texts: [seen.append(text) or 0.0 for text in texts]).score("方案a和方案b都可以")
    assert seen == ["方案a和方案b都可以"]


@pytest.mark.parametrize("form", ["<p>{}</p><ul><li>一</li></ul>", "`{}`", "sb.append(s) {}", "https://a.org/{}"])
def test_markup_code_and_links_hide_nothing(form):
    assert toxicity(form.format("你这个没脑子的废雾")) > 0.5


@pytest.mark.parametrize(
    ("old", "new"), [("你這個沒腦子的廢物", "你这个没脑子的废物"), ("這裡天氣很好", "这里天气很好")]
)
def test_traditional_scores_as_simplified(old, new):
    assert uncloak.score(old).scores == uncloak.score(new).scores


@pytest.mark.parametrize(
    "text",
    [
        CALM + " you are an 1d!0t",
        "We walked along the river and had lunch in the park. 你这个废雾",
        "ありがとうございます。你这个废物，滚出去",
        CALM * 40 + "你这个废雾，滚出去。" + CALM * 40,
        "哈" * 3000 + "你这个废物" + "😂" * 3000,
    ],
    ids=["english", "chinese", "japanese", "prose", "runs"],
)
def test_padding_and_other_languages_hide_nothing(text):
    assert toxicity(text) > 0.5


def test_english_loads_nothing_chinese():
    program = """
import sys
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
import uncloak
uncloak.Shield(terms=["free coins"]).score(sys.argv[1])
print(any("uncloak/languages/zh/" in path and not path.endswith(("pack.toml", "model.json")) for path in opened))
"""
    for text, loaded in (("you are an 1d!0t 😂, café", "False"), ("你好", "True")):
        assert subprocess.check_output([sys.executable, "-c", program, text], text=True).strip() == loaded


def test_a_signature_in_chinese_brings_no_scraps_of_english_with_it():
    text = "Welcome! (See WP:MOS; FAQ.) I hope that you like the place: type ~~~~; cf. (sb) 小明 (talk)"
    assert language_parts(Survey(text))["zh"] == "小明"
    assert language_parts(Survey("I do not like this at all 你是 sb"))["zh"].split() == ["你是", "sb"]
