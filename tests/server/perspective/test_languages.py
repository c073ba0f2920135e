import pytest

import uncloak
from uncloak.languages import packs
from uncloak.scorers.checked import Scorer

SUGGEST = "/v1alpha1/comments:suggestscore"
SENTENCES = {
    "ar": "شكرا جزيلا على مساعدتك في هذا الموضوع",
    "cs": "Děkuji moc za pomoc, už to zase funguje.",
    "de": "Vielen Dank für deine Hilfe, jetzt geht es wieder.",
    "en": "Thank you for your help, it works again now.",
    "es": "Muchas gracias por tu ayuda, ahora ya funciona.",
    "fr": "Merci beaucoup pour ton aide, ça marche maintenant.",
    "hi": "आपकी मदद के लिए बहुत धन्यवाद",
    "hi-Latn": "Aapki madad ke liye bahut shukriya, ab sab theek hai.",
    "id": "Terima kasih banyak atas bantuannya, sekarang sudah bisa.",
    "it": "Grazie mille per il tuo aiuto, adesso funziona.",
    "ja": "手伝ってくれて本当にありがとう。",
    "ko": "도와주셔서 정말 감사합니다.",
    "nl": "Heel erg bedankt voor je hulp, nu werkt het weer.",
    "pl": "Dziękuję bardzo za pomoc, teraz już działa.",
    "pt": "Muito obrigado pela sua ajuda, agora já funciona.",
    "ru": "Большое спасибо за помощь, теперь всё работает.",
    "sv": "Tack så mycket för hjälpen, nu fungerar det igen.",
    "tr": "Yardımın için çok teşekkür ederim, şimdi çalışıyor.",
    "zh": "非常感谢你的帮助，现在可以用了。",
}
TAGS = ["en-GB", "es-419", "pt-BR", "pt_br", "zh-Hant", "zh-Hans-CN", "hi-IN", "hi-latn", "hi-Latn-IN"]


def declaring(*languages):
    """Its score tells which language was the hint: 0.01 for the first, 0.02 for the second, 0 for none."""

    def scorer(hint):
        score = (languages.index(hint) + 1) / 100 if hint else 0
        return Scorer("declaring", lambda texts: [score] * len(texts), languages=languages, for_language=scorer)

    return scorer(None)


def value(answer):
    return answer.json["attributeScores"]["TOXICITY"]["summaryScore"]["value"]


def test_each_language_of_the_built_in_scorer_gets_the_librarys_score(server):
    languages = server.get("/openapi.json").json["info"]["x-languages"]
    assert languages == list(uncloak.Shield().languages)
    for code in languages:
        expected = uncloak.score(SENTENCES[code], code).scores["TOXICITY"]
        assert value(server.analyze(SENTENCES[code], languages=[code])) == pytest.approx(expected, abs=0.02)


def test_every_language_is_taken_alone_and_in_a_list_with_regions_and_scripts(serve):
    server = serve(scorer=declaring(*packs()))
    for tags in [*([tag] for tag in (*SENTENCES, *TAGS)), ["en", "es"], [*SENTENCES, *TAGS]]:
        reply = server.analyze(SENTENCES["en"], languages=tags).json
        assert (list(reply["attributeScores"]), reply["languages"]) == (["TOXICITY"], tags)
        assert reply["detectedLanguages"] == ["en"]


def test_each_language_is_detected_by_both_methods(serve, keywords):
    server = serve(scorer=keywords)
    assert list(SENTENCES) == list(packs())
    for code, text in SENTENCES.items():
        reply = server.analyze(text).json
        assert reply["languages"] == reply["detectedLanguages"] == [code]
        suggestion = {"comment": {"text": text}, "attributeScores": {"TOXICITY": {"summaryScore": {}}}}
        assert server.post(SUGGEST, suggestion).json["detectedLanguages"] == [code]


@pytest.mark.parametrize(
    ("text", "detected"),
    [
        (f"{SENTENCES['fr']} {SENTENCES['en']} {SENTENCES['en']}", ["en", "fr"]),
        (f"{SENTENCES['ko']} {SENTENCES['zh']} {SENTENCES['ru']}", ["zh", "ru", "ko"]),
        (f"{SENTENCES['ja']} Thank you very much.", ["ja", "en"]),
        ("我的 iPhone 又坏了，真麻烦", ["zh"]),
        (f'<a href="https://example.org/read/this">{SENTENCES["zh"]}</a>', ["zh"]),
        ("Ты полный дyp@к", ["ru"]),
        ("уоu аrе аn 1d!0t", ["en"]),
        ("123 :-)", ["en"]),
    ],
)
def test_mixed_languages_are_listed_and_loans_markup_and_disguises_are_not(server, text, detected):
    assert server.analyze(text).json["detectedLanguages"] == detected


def test_the_scorer_says_which_languages_are_taken_and_one_alone_is_its_hint(serve):
    server = serve(scorer=declaring("es", "hi-Latn", "fi"))
    asked = [["es-MX"], ["hi-Latn-IN"], ["FI"], ["es", "es-ES"], ["es", "fi"], []]
    expected = [0.01, 0.02, 0.03, 0.01, 0, 0]
    assert [value(server.analyze("hola", languages=tags)) for tags in asked] == expected
    parts = server.batch(*(server.comment("hola", languages=tags) for tags in asked)).parts
    assert [value(parts[f"<response-{number}>"]) for number in range(len(asked))] == expected
    assert server.post("/v1/score", {"text": "hola", "language": "fi"}).json["scores"] == {"TOXICITY": 0.03}
    refused = server.analyze("hola", languages=["en", "es", "hi"])
    assert refused.error["message"] == "Attribute TOXICITY does not support request languages: en, hi"


def test_a_plain_function_is_asked_about_any_language_unless_an_option_names_its_own(serve, keywords):
    server = serve(scorer=keywords)
    assert {server.analyze("hola", languages=[tag]).status for tag in ("es", "sw", *TAGS)} == {200}
    assert server.analyze("hola", languages=["Spanish"]).status == 400
    assert server.metric('uncloak_texts_total{language="sw"}') == 0
    spanish = serve(scorer=keywords, scorer_options={"languages": "es"})
    assert [spanish.analyze("hola", languages=[tag]).status for tag in ("es", "en")] == [200, 400]
