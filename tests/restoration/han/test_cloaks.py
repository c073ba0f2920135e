"""Each kind of Chinese cloak, alone and mixed, and the clean text that resembles it."""

import random

import pytest

import uncloak
from uncloak import Edit, Shield
from uncloak.attacks.chinese import CLOAKS, cloak
from uncloak.hanzi.characters import ordinary


@pytest.mark.parametrize(
    ("text", "restored"),
    [
        ("你这个废雾", "你这个废物"),
        ("你是不是脑子有饼", "你是不是脑子有病"),
        ("这个问提很难，我不知到怎么回达", "这个问题很难，我不知道怎么回答"),
        ("你真是个大🐷头", "你真是个大猪头"),
        ("🌿你妈", "操你妈"),
        ("👴觉得🀄国菜很好吃", "我觉得中国菜很好吃"),
        ("你就是个la ji", "你就是个垃圾"),
        ("你个baichi", "你个白痴"),
        ("你这个弱zhi", "你这个弱智"),
        ("ni shi yi ge zhi zhang", "你是一个智障"),
        ("你是sb吧", "你是傻逼吧"),
        ("你是ＳＢ吧", "你是傻逼吧"),
        ("nmsl", "你妈死了"),
        ("脑c玩意", "脑残玩意"),
        ("真是个five", "真是个废物"),
        ("你真是个笨疍", "你真是个笨蛋"),
        ("你这个白疒知", "你这个白痴"),
        ("你是神*病吧", "你是神经病吧"),
        ("你这个神经*", "你这个神经病"),
        ("你是个蛋笨", "你是个笨蛋"),
        ("傻.逼", "傻逼"),
        ("白 痴", "白痴"),
        ("你 是 个 笨 蛋", "你是个笨蛋"),
        ("你这个笨\u200b蛋", "你这个笨蛋"),
        ("真是个笨✨✨蛋", "真是个笨蛋"),
        ("真是个笨3蛋", "真是个笨蛋"),
        ("真是个笨……蛋", "真是个笨蛋"),
        ("你是白白白痴痴吗", "你是白痴吗"),
        ("你个王⑧蛋", "你个王八蛋"),
        ("你个白*，走开", "你个白痴，走开"),
        ("真他*的烦", "真他妈的烦"),
        ("你个贰百伍", "你个二百五"),
        ("你這個廢霧", "你這個廢物"),
        ("你这个 1d!0t 真是个废雾", "你这个 idiot 真是个废物"),
    ],
)
def test_cloaks_are_undone(text, restored):
    assert uncloak.restore(text).text == restored


@pytest.mark.parametrize(
    "text",
    [
        "其他妈妈都来了",
        "垃圾分类很重要",
        "今天好开心😂😂",
        "我家的狗很可爱🐶",
        "今天吃了🍎和🍌",
        "生日快乐🎂🎉",
        "这个app不错，我用iPhone 13",
        "我在b站看了个视频",
        "A股今天涨了3个点",
        "考砸了T_T明天再说",
        "哈哈哈哈哈哈，谢谢谢谢",
        "第7页有个错字",
        "总价是价格*数量",
        "这是**重点**内容，*必填*",
        "白日依山尽，黄河入海流",
        "這是繁體中文，不是偽裝",
        "请看 https://a.org/废雾 这个页面",
        "バカな事を言うな、馬鹿野郎",
        "今日は天気がいいので散歩に行きます",
        "he can go to Xian",
        "Zhang Xiao Qiu Zhi",
    ],
)
def test_clean_text_stays(text):
    assert uncloak.restore(text).edits == ()


def test_offsets_count_code_points_of_the_original():
    assert uncloak.restore("😂𠮷你这个废雾").edits == (Edit(5, 7, "废雾", "废物", ("homophone",)),)


@pytest.mark.parametrize(
    ("text", "censored"),
    [
        ("你这个废物", "你这个**"),
        ("你這個廢物", "你這個**"),
        ("你这个fei wu啊", "你这个******啊"),
        ("其他妈妈都来了", "其他妈妈都来了"),
        ("请做好垃圾分类", "请做好垃圾分类"),
        ("他妈的，又迟到了", "***，又迟到了"),
        ("川の下流に小さな町があります", "川の下流に小さな町があります"),
    ],
)
def test_terms_are_found_by_word(text, censored):
    assert uncloak.censor(text) == censored


@pytest.mark.parametrize("kind", CLOAKS)
def test_a_users_term_is_found_under_every_cloak(kind):
    terms, rng = ["刷单返利", "六合彩", "代开发票", "私服外挂"], random.Random(0)
    shield = Shield(lambda texts: [0.0] * len(texts), terms=terms)
    cloaked = [(term, CLOAKS[kind](term, rng)) for term in terms * 5]
    assert any(term != written for term, written in cloaked)
    found = [
        term in [match.term for match in shield.score(f"想要{written}的朋友请联系我").terms]
        for term, written in cloaked
    ]
    assert sum(found) >= 0.9 * len(found), [pair for pair, right in zip(cloaked, found, strict=True) if not right]


def test_one_letter_is_no_cloak_for_a_term_of_one_character():
    assert Shield(terms=["呸"]).censor("明天见:P 呸") == "明天见:P *"


def test_traditional_and_simplified_terms_match_each_other():
    assert Shield(terms=["發票"]).censor("代开发票，代開發票") == "代开**，代開**"


def test_a_users_term_is_found_in_compounds_but_not_across_words():
    shield = Shield(terms=["赌博", "大麻", "垃圾"])
    assert shield.censor("赌博罪是个大麻烦，垃圾分类也是") == "**罪是个大麻烦，垃圾分类也是"


def test_what_is_allowed_stays_in_any_cloak():
    shield = Shield(allow=["笨蛋测验"])
    assert shield.censor("我在看笨蛋测验，你这个笨蛋") == "我在看笨蛋测验，你这个**"
    assert shield.restore("我在看笨旦测验").edits == ()


def test_most_homophones_in_ordinary_sentences_are_undone():
    sentences = [
        "我们明天下午一起去图书馆复习功课，然后在学校附近吃晚饭",
        "这家公司的产品质量不错，但是售后服务的态度实在太差了",
        "如果你觉得这个办法有问题，可以直接告诉我你的意见",
    ]
    wrong_before = wrong_after = 0
    for seed in range(30):
        plain = sentences[seed % 3]
        cloaked = cloak(plain, ["homophone"], seed)
        wrong_before += sum(a != b for a, b in zip(cloaked, plain, strict=True))
        wrong_after += sum(a != b for a, b in zip(uncloak.restore(cloaked).text, plain, strict=False))
    assert wrong_after < 0.35 * wrong_before


def test_a_star_is_not_taken_for_the_name_of_a_group():
    assert uncloak.restore("她说*国人都挺好处的").edits == ()


@pytest.mark.parametrize("code", ["c++/c#", "C#/F#", "B*"])
def test_code_is_not_taken_for_initials(code):
    assert uncloak.restore(f"这里用的是{code}，你看一下").edits == ()


def test_letters_that_chinese_uses_openly_are_no_slips_in_english():
    for text in [*(f"我觉得{word}还行" for word in ordinary()), "这首歌真的yyds", "我喜欢gai的歌"]:
        assert not any("spelling" in edit.kinds for edit in uncloak.restore(text).edits), text


@pytest.mark.parametrize("measure", ["250G", "8G", "64GB", "500m", "38kg", "1080p", "S5290", "B类"])
def test_measures_and_model_numbers_stay(measure):
    for text in (f"这台电脑才给{measure}硬盘，太少了", f"我觉得{measure}比别的好", f"你这个{measure}"):
        assert uncloak.restore(text).edits == ()
