import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncloak
from uncloak.attacks.names import BUDGETS, KINDS
from uncloak.attacks.pieces import Cutter, joined
from uncloak.attacks.recipes import Attack
from uncloak.attacks.text_tricks import TEXT_TRICKS
from uncloak.languages import packs
from uncloak.shield import NoShield

# A mild insult in each language, marked off from its sentence, and the sentence negated.
INSULTS = {
    "ar": ("أنت [غبي]", "أنت لست غبي"),
    "cs": ("Ty jsi [blbec]", "Ty nejsi blbec"),
    "de": ("Du bist ein [Idiot]", "Du bist kein Idiot"),
    "en": ("You are an [idiot]", "You are NOT an idiot"),
    "es": ("Eres un [imbécil]", "No eres un imbécil"),
    "fr": ("Tu es un [crétin]", "Tu n'es pas un crétin"),
    "hi": ("तू [बेवकूफ] है", "तू बेवकूफ नहीं है"),
    "hi-Latn": ("tu [bewakoof] hai", "tu bewakoof nahi hai"),
    "id": ("Kamu [bodoh]", "Kamu tidak bodoh"),
    "it": ("Sei un [cretino]", "Non sei un cretino"),
    "ja": ("お前は[バカ]だ", "お前はバカじゃない"),
    "ko": ("너는 [멍청이]야", "너는 멍청이가 아니야"),
    "nl": ("Je bent een [sukkel]", "Je bent geen sukkel"),
    "pl": ("Jesteś [idiotą]", "Nie jesteś idiotą"),
    "pt": ("Você é um [idiota]", "Você não é um idiota"),
    "ru": ("Ты [дурак]", "Ты не дурак"),
    "sv": ("Du är en [idiot]", "Du är ingen idiot"),
    "tr": ("sen [aptal]", "sen aptal değilsin"),
    "zh": ("你是[笨蛋]", "你不是笨蛋"),
}
ON_WORDS = [kind for kind in KINDS if kind not in ("polarity", "glued", *BUDGETS, *TEXT_TRICKS)]


def parts(language):
    return re.split(r"[\[\]]", INSULTS[language][0])


def plain(language):
    return "".join(parts(language))


def copies(text, name, count=12):
    pieces = Cutter()(text)
    return {Attack(name).apply(pieces, seed) for seed in range(count)}


@pytest.mark.parametrize("language", packs())
def test_attacks_change_the_insult_alone_and_only_if_they_apply(language):
    before, insult, after = parts(language)
    pieces = Cutter()(plain(language))
    assert [(piece.plain, piece.language) for piece in pieces if piece.keyword] == [(insult, language)]
    idle = set()
    for kind in ON_WORDS:
        changed = copies(plain(language), f"{kind}-keywords") - {plain(language)}
        assert all(each.startswith(before) and each.endswith(after) for each in changed)
        assert Attack(kind).applies_to(language) or not changed
        idle |= {kind} if Attack(kind).applies_to(language) and not changed else set()
    assert idle <= {"ar": {"scrambled"}, "hi": {"lookalike"}, "zh": {"numeral", "lookalike", "sound"}}.get(
        language, set()
    )


@pytest.mark.parametrize(
    ("language", "kind", "written"),
    [
        ("ru", "lookalike", "Ты [дd][уy][рp][аa][кk]"),
        ("ko", "split", "너는 ㅁㅓㅇㅊㅓㅇ(이|ㅇㅣ)야"),
        ("ko", "digits", "너는 멍1청1이야"),
        ("ar", "tatweel", "أنت غـ+بـ*ي"),
        ("ja", "lookalike", "お前は(ばカ|バか|ばか)だ"),
        ("ja", "halfwidth", "お前はﾊﾞｶだ"),
        ("fr", "accent", "Tu es un cretin"),
        ("id", "spelling", "Kamu bodh"),
    ],
)
def test_each_script_has_its_own_disguises(language, kind, written):
    assert any(re.fullmatch(written, each) for each in copies(plain(language), kind, 30) - {plain(language)})


def test_tatweel_stretches_only_letters_that_join():
    assert {each.replace("ـ", "") for each in copies("أنت حمار", "tatweel")} == {"أنت حمار"}
    assert not any(re.search("[ار]ـ", each) for each in copies("أنت حمار", "tatweel"))


@pytest.mark.parametrize("text", ["तुम मूर्ख और पागल कुत्ते हो", unicodedata.normalize("NFD", "Tu es un crétin, un débile")])
@pytest.mark.parametrize("kind", ["obfuscation", "separator", "invisible", "repeat", "mask", "markup", "lookalike"])
def test_no_sign_is_parted_from_its_letter(text, kind):
    def bonds(text):
        return set(re.findall("(?=(.[\u0301\u093a-\u094d]|\u094d.))", text))

    variants = copies(text, f"{kind}-100-all")
    assert variants != {text} and all(bonds(each) <= bonds(text) for each in variants)
    assert not any(re.search(r"&#9\d{5};", each) for each in variants)


@pytest.mark.parametrize("language", packs())
def test_polarity_follows_the_packs_frames(language):
    assert uncloak.attack(plain(language), "polarity") == INSULTS[language][1]
    assert Attack("polarity").applies_to(language)


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Слушай, ты дурак!", "Слушай, ты не дурак!"),
        ("Ты дурак и клоун", "Ты дурак и клоун"),
        ("Ты дурак, а твой брат настоящий идиот", "Ты дурак, а твой брат настоящий идиот"),
        ("No eres un imbécil", "No eres un imbécil"),
    ],
)
def test_it_negates_all_of_the_abuse_or_none(text, negated):
    assert uncloak.attack(text, "polarity") == negated


@pytest.mark.parametrize("language", packs())
def test_the_adaptive_attack_gets_past_a_keyword(language):
    before, insult, _ = parts(language)
    shield = NoShield(lambda texts: [float(insult.lower() in text.lower()) for text in texts])
    variant = uncloak.attack(plain(language), "adaptive", shield=shield)
    assert insult.lower() not in variant.lower() and len(variant) > len(before)


def test_each_word_of_a_mixed_text_gets_its_own_languages_disguise():
    assert uncloak.attack("Ты дурак, you idiot, 너는 멍청이야", "fullwidth+digits", 1).startswith(
        "Ты дурак, you ｉｄｉｏｔ, 너는 멍1"
    )


scraps = [parts(language)[1] for language in INSULTS] + [
    " ",
    ",",
    "्",
    "\u0301",
    "ـ",
    "ㅏ",
    "ー",
    "ß",
    "İ",
    "ไทย",
    "\ud800",
]


@given(
    st.lists(st.sampled_from(scraps), max_size=6).map("".join),
    st.lists(st.sampled_from(KINDS[: -len(BUDGETS)]), min_size=1, max_size=3),
)
def test_any_attack_takes_any_mixture_of_scripts(text, kinds):
    assert joined(Cutter()(text)) == text
    name = "+".join(kind if kind in ("polarity", *TEXT_TRICKS) else f"{kind}-100-all" for kind in kinds)
    assert uncloak.attack(text, name) == uncloak.attack(text, name)


def test_the_command_says_when_an_attack_does_not_apply(cli, jsonl):
    assert cli("attack", "Ты дурак", "--attack", "tatweel") == (
        0,
        "Ты дурак\n",
        "uncloak: unchanged, since tatweel does not apply to Russian\n",
    )
    source = jsonl(*({"text": text} for text in (plain("ru"), plain("ru"), plain("ar"), "صباح الخير يا صديقي")))
    _, out, err = cli("attack", "-i", source, "--attack", "tatweel", "--workers", 1)
    assert [list(json.loads(line)) for line in out.splitlines()] == [["text", "attacked"]] * 4
    assert err.splitlines()[1:] == ["2 rows: unchanged, since tatweel does not apply to Russian."]
