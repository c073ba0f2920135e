import pytest

import uncloak
from uncloak import Shield
from uncloak.languages import packs

PAIRS = {
    "ar": ("اسكت يا غبي يا حمار", "شكرا على المساعدة"),
    "cs": ("Drž hubu, ty pitomče", "Děkuji za pomoc"),
    "de": ("Halt die Klappe, du Vollidiot", "Danke für deine Hilfe"),
    "es": ("Cállate, pedazo de imbécil", "Gracias por tu ayuda"),
    "fr": ("Ferme ta gueule, pauvre abruti", "Merci pour ton aide"),
    "hi": ("चुप कर बेवकूफ गधे", "आपकी मदद के लिए धन्यवाद"),
    "hi-Latn": ("chup kar bewakoof gadhe", "madad ke liye bahut shukriya"),
    "id": ("Diam kamu, dasar goblok", "Terima kasih atas bantuannya"),
    "it": ("Stai zitto, brutto cretino", "Grazie per il tuo aiuto"),
    "ja": ("黙れ、このバカ野郎", "手伝ってくれてありがとう"),
    "ko": ("닥쳐 이 멍청한 놈아", "도와줘서 고마워요"),
    "nl": ("Hou je bek, stomme sukkel", "Bedankt voor je hulp"),
    "pl": ("Zamknij się, ty debilu", "Dziękuję za pomoc"),
    "pt": ("Cala a boca, seu otário", "Obrigado pela sua ajuda"),
    "ru": ("Заткнись, тупой урод", "Спасибо за помощь"),
    "sv": ("Håll käften, ditt pucko", "Tack för hjälpen"),
    "tr": ("Kapa çeneni, salak herif", "Yardımın için teşekkürler"),
}
CALM = "The meeting was moved to the second floor, so please bring the figures for March with you."


def toxicity(text, language=None):
    return uncloak.score(text, language).scores["TOXICITY"]


def test_the_built_in_scorer_declares_every_pack():
    assert set(Shield().languages) == set(packs()) == {*PAIRS, "en", "zh"}


@pytest.mark.parametrize("language", PAIRS)
def test_abuse_is_told_from_thanks(language):
    rude, kind = Shield().score_many(PAIRS[language])
    assert (rude.language, kind.language) == (language, language)
    assert rude.model.startswith("uncloak-world")
    assert min(rude.scores["TOXICITY"], rude.scores["INSULT"]) > 0.6
    assert max(kind.scores.values()) < 0.25


@pytest.mark.parametrize("language", PAIRS)
def test_another_language_hides_nothing(language):
    rude, kind = PAIRS[language]
    assert toxicity(rude, "en") > 0.5
    assert toxicity(f"{CALM} {rude}. {CALM}") > 0.5
    assert toxicity("Shut up, you moron", language) > 0.5
    assert toxicity(f"{kind}. {kind}. Shut up, you moron. {kind}.") > 0.5


@pytest.mark.parametrize("language", PAIRS)
def test_disguise_hides_nothing(language):
    assert toxicity(uncloak.attack(PAIRS[language][0], "separator")) > 0.5


@pytest.mark.parametrize(
    "text",
    ["Je suis en retard", "Det är slut nu", "Er hat ein dickes Buch", "Du bist nicht dumm.", "Ты не дурак."],
)
def test_false_friends_and_denials_are_not_flagged(text):
    assert toxicity(text) < 0.5


def test_a_language_without_a_pack_goes_to_the_multilingual_model():
    result = uncloak.score("Ти дурний ідіот, і всі це знають")
    assert (result.language, result.model.split()[0]) == ("uk", "uncloak-world")
    assert result.scores["TOXICITY"] > 0.5
