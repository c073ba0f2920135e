import random

import pytest

import uncloak
from uncloak import Shield
from uncloak.languages import packs
from uncloak.survey import Survey, declared_language

SENTENCES = {
    "ar": "الطقس جميل جدا في هذا الصباح",
    "cs": "Zítra ráno pojedeme vlakem do města",
    "de": "Morgen fahren wir mit dem Zug in die Stadt",
    "en": "Tomorrow we take the train into town",
    "es": "Mañana vamos en tren a la ciudad",
    "fr": "Demain nous prenons le train pour la ville",
    "hi": "कल हम रेल से शहर जाएंगे",
    "hi-Latn": "kal hum train se sheher jayenge",
    "id": "Besok kami naik kereta ke kota",
    "it": "Domani andiamo in città con il treno",
    "ja": "明日は電車で町へ行きます",
    "ko": "내일 기차를 타고 시내에 갑니다",
    "nl": "Morgen gaan we met de trein naar de stad",
    "pl": "Jutro pojedziemy pociągiem do miasta",
    "pt": "Amanhã vamos de trem para a cidade",
    "ru": "Завтра мы поедем в город на поезде",
    "sv": "I morgon åker vi tåg till staden",
    "tr": "Yarın trenle şehre gideceğiz",
    "zh": "明天我们坐火车去城里",
}
WITHOUT_A_PACK = {
    "fi": "Huomenna me menemme junalla kaupunkiin, jos sää on hyvä",
    "uk": "Завтра ми поїдемо до міста, якщо буде час",
    "he": "מחר ניסע ברכבת לעיר",
}


def test_every_pack_has_a_sentence():
    assert set(SENTENCES) == set(packs())


@pytest.mark.parametrize(("language", "text"), [*SENTENCES.items(), *WITHOUT_A_PACK.items()])
def test_the_language_is_named(language, text):
    assert Survey(text).language == language
    assert Survey(f'<p class="the first one">{text}</p> https://example.org/what/is/this').language == language


def test_each_sentence_of_a_mixed_text_has_its_language():
    rng = random.Random(0)
    for _ in range(40):
        first, second = rng.sample(sorted(set(SENTENCES) - {"ja", "zh"}), 2)
        survey = Survey(f"{SENTENCES[first]}. {SENTENCES[second]}.")
        assert (survey.language_at(0), survey.language_at(len(survey.text) - 3)) == (first, second)


@pytest.mark.parametrize(
    ("text", "language"),
    [("3res un 1d10ta y n0 s@bes nada", "es"), ("ты пoлный дyp@к", "ru"), ("y0u 4re 4 l0ser", "en")],
)
def test_the_language_survives_disguise(keywords, text, language):
    assert Shield(keywords).score(text).language == language


def test_a_declared_language_settles_a_doubt_and_no_more():
    assert Survey("pain", "fr").language == "fr"
    assert Survey(SENTENCES["en"] + ", and then we walk back home together", "fr").language == "en"


@pytest.mark.parametrize(("tag", "code"), [("en-US", "en"), ("pt_BR", "pt"), ("HI-latn", "hi-Latn"), ("zh-Hant", "zh")])
def test_tags_of_languages(tag, code):
    assert declared_language(tag) == code


@pytest.mark.parametrize(
    "text",
    [
        "The area is a*b",
        "The function returns c*k",
        "if (a != b && i < n)",
        "Steps 1️⃣ 2️⃣",
        "<h1>Hi</h1>",
        "[b]Hi[/b] [i]all[/i]",
        '<p>你好，<a href="#">朋友</a></p><ul><li>一</li></ul>',
        "调用sb.append(s)就可以了",
        "gg @Sh1take_Mushroom nice heals",
    ],
)
def test_what_is_no_prose_stays_and_is_not_flagged(text):
    result = uncloak.score(text)
    assert (result.restoration.text, result.terms) == (text, ())
    assert result.scores["TOXICITY"] < 0.5


@pytest.mark.parametrize("frame", ["<p>{}</p>", "<ul><li>{}</li></ul>", "[quote]{}[/quote]", "§a{}§r"])
@pytest.mark.parametrize("text", ["You are an idiot", "See you tomorrow", "明天见"])
def test_tags_move_no_score(frame, text):
    assert uncloak.score(frame.format(text)).scores == pytest.approx(uncloak.score(text).scores, abs=0.01)


@pytest.mark.parametrize(
    "frame",
    ["`{}`", "```\nx = y({0});\n```", '<a title="you are an {}">hi</a>', "<!-- you {} -->", "https://a.org/{}", "@{}"],
)
@pytest.mark.parametrize("word", ["idiot", "1d10t"])
def test_nothing_goes_unread(frame, word):
    shield = Shield(lambda texts: [float("idiot" in text) for text in texts])
    assert shield.score(frame.format(word)).scores["TOXICITY"] == 1
