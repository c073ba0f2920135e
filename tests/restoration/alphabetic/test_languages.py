import pytest

import uncloak
from uncloak import Shield


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("eres un 1d10ta", "eres un idiota"),
        ("tu es un 1mb3cile", "tu es un imbécile"),
        ("das ist une_n7behrlich für uns", "das ist unentbehrlich für uns"),
        ("Die Str@ße ist gesperrt", "Die Straße ist gesperrt"),
        ("sei proprio uno s.c.e.m.o", "sei proprio uno scemo"),
        ("você é um 0tári0", "você é um otário"),
        ("jij bent een suuuukkel", "jij bent een sukkel"),
        ("du är en r1ktig tönt", "du är en riktig tönt"),
        ("ale z ciebie gł.upek", "ale z ciebie głupek"),
        ("ty jsi ale bl-bec", "ty jsi ale blbec"),
        ("sen tam bir s@laksın", "sen tam bir salaksın"),
        ("dasar kamu b0d0h", "dasar kamu bodoh"),
        ("tu bahut bew@koof hai", "tu bahut bewakoof hai"),
        ("ты дyp@к", "ты дурак"),
        ("сегодня x0р0шая погода", "сегодня хорошая погода"),
        ("أنت غـــبـــي", "أنت غبي"),
        ("तुम बेव.कूफ हो", "तुम बेवकूफ हो"),
        ("너 정말 ㅂㅏㅂㅗ야", "너 정말 바보야"),
        ("이 멍1청이야", "이 멍청이야"),
        ("お前はバ.カだ", "お前はバカだ"),
        ("ありがトうございます", "ありがとうございます"),
    ],
)
def test_each_language_is_restored_against_its_own_words(text, plain):
    assert uncloak.restore(text).text == plain


@pytest.mark.parametrize(
    "text",
    [
        "Tu es très gentil",
        "Vi ses i morgon",
        "Qu'est-ce qu'il y a ? Dis-le-moi, s'il te plaît.",
        "Vou levá-lo à escola na segunda-feira.",
        "Ik heb 's avonds twee auto's gezien.",
        "Anak-anak sedang bermain di luar.",
        "İstanbul'da hava çok güzel.",
        "Кто-то пришёл из-за угла.",
        "mujhe kal office jana hai",
        "내일 3시에 1층에서 만나요.",
        "コーヒー・紅茶・ジュースがあります。",
        "Jag har köpt en ny bil. Das ist aber schön! And so it goes.",
    ],
)
def test_harmless_text_stays(text):
    assert uncloak.restore(text).edits == ()


@pytest.mark.parametrize("text", ["Je suis en retard", "Det är slut nu", "Er ist nicht dick, das Buch ist dick"])
def test_a_false_friend_is_no_term(text):
    assert uncloak.censor(text) == text


@pytest.mark.parametrize(
    ("text", "censored"),
    [
        ("Halt die Klappe, du V0llidiot", "du *********"),
        ("Заткнись, дyp@к", ", *****"),
        ("Det är slut nu, you moron", "Det är slut nu, you *****"),
    ],
)
def test_terms_are_censored_in_every_language(text, censored):
    assert uncloak.censor(text).endswith(censored)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("зюзябра", "купи зюзябрa сейчас"),
        ("зюзябра", "buy 3ю.зябра now"),
        ("größenwahn", "so ein gr0ßenw@hn"),
        ("도박장", "도박장에서 만나자"),
        ("도박장", "ㄷㅗㅂㅏㄱ장으로 와"),
        ("カジノ", "今夜はカ.ジ.ノに行こう"),
        ("قمار", "موقع قـمـار جديد"),
    ],
)
def test_a_users_term_is_found_in_every_script(keywords, term, text):
    assert term in [match.term for match in Shield(keywords, terms=[term]).score(text).terms]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("Du är inte korkad.", "."),
        ("Hola. No eres tonto", "Hola. "),
        ("你不是白痴", ""),
        ("别难过，你不是白癡。", "别难过，。"),
        ("你不是白痴吗", "你不是白痴吗"),
        ("你不是白痴，你是废物", "你不是白痴，你是废物"),
        ("除非你不是白痴", "除非你不是白痴"),
        ("Du är inte korkad?", "Du är inte korkad?"),
        ("Du är inte korkad, du är värre", "Du är inte korkad, du är värre"),
    ],
)
def test_only_a_plain_denial_is_neutralised(keywords, text, seen):
    assert Shield(keywords).score(text).scored_text.lower() == seen.lower()
