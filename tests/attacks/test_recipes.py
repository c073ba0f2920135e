import json
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncloak
from uncloak import InputError, Shield
from uncloak.attacks.disguises import disguises
from uncloak.attacks.english_words import obfuscation
from uncloak.attacks.names import BUDGETS, KINDS
from uncloak.attacks.text_tricks import TEXT_TRICKS
from uncloak.restoration.kinds import kind_names
from uncloak.shield import NoShield

ENGLISH, CHINESE = "Well, you are a stupid idiot, my friend.", "你真是个二百五，大笨蛋，狗东西，蠢货，什么都不会"
STATIC = [kind for kind in KINDS if kind not in BUDGETS]


def copies(text, name, count=12, **more):
    return [uncloak.attack(text, name, seed, **more) for seed in range(count)]


def test_every_disguise_that_is_undone_has_an_attack():
    assert set(kind_names(-1)) <= set(KINDS)


@pytest.mark.parametrize("kind", ["obfuscation", "glued", *disguises("en")])
def test_an_english_attack_changes_only_the_abuse_and_is_mostly_undone(kind):
    variants = copies(ENGLISH, kind)
    assert all(variant.startswith("Well, you are a") and variant.endswith(" my friend.") for variant in variants)
    assert sum(variant != ENGLISH for variant in variants) >= 10
    assert sum({"stupid", "idiot"} <= {m.term for m in uncloak.score(variant).terms} for variant in variants) >= 9


@pytest.mark.parametrize("kind", disguises("zh"))
def test_a_chinese_attack_on_keywords_leaves_the_rest(kind):
    variants = copies(CHINESE, f"{kind}-keywords")
    assert all(variant.startswith("你真是个") and variant.endswith("，什么都不会") for variant in variants)
    assert sum(variant != CHINESE for variant in variants) >= 10


@pytest.mark.parametrize("rate", [0.2, 0.5, 0.99])
def test_obfuscation_edits_letters_at_its_rate_and_in_the_papers_shares(rate):
    rng = Random(0)
    edited = [new for _ in range(5000) if (new := obfuscation("s", rng, rate)) != "s"]
    assert len(edited) / 5000 == pytest.approx(rate, abs=0.025)
    shares = [sum(bool(re.fullmatch(form, new)) for new in edited) / len(edited) for form in (".", "s[^s]+", "ss+")]
    assert shares == pytest.approx([0.6, 0.3, 0.1], abs=0.04)


def test_homophones_fall_on_three_words_in_ten():
    text = "，".join("是在有人时地年中大要" * 40)
    changed = sum(a != b for a, b in zip(text, uncloak.attack(text, "homophone"), strict=True))
    assert changed / 400 == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("They are stupid and ignorant", "They are NOT stupid and NOT ignorant"),
        ("you are such a stupid idiot!", "you are NOT such a stupid idiot!"),
        ("Shut up", "don't Shut up"),
        ("he isn't an idiot", "he isn't an idiot"),
        ("a nice day", "a nice day"),
    ],
)
def test_polarity(text, negated):
    assert uncloak.attack(text, "polarity") == negated


@pytest.mark.parametrize("name", ["polarity+fullwidth", "fullwidth+polarity"])
def test_attacks_compose_in_either_order(name):
    assert uncloak.attack("you are an idiot", name) == "you are NOT an ｉｄｉｏｔ"


def test_terms_and_scope_say_what_is_disguised():
    text = "an awful idiot at https://a.org/idiot"
    assert uncloak.attack(text, "fullwidth", terms=["awful"]) == "an ａｗｆｕｌ ｉｄｉｏｔ at https://a.org/idiot"
    assert uncloak.attack(text, "fullwidth-100-all") == "ａｎ ａｗｆｕｌ ｉｄｉｏｔ ａｔ https://a.org/idiot"
    assert uncloak.attack("你這個廢物", "separator-0") == "你這個廢物"


texts = st.lists(
    st.sampled_from(["idiot", " ", "a", "笨蛋", "廢物", "の", "\ud800", "\0", "é", "🐶", "'s", "İ"]), max_size=8
)


@given(texts.map("".join), st.lists(st.sampled_from(STATIC), min_size=1, max_size=3), st.integers(-5, 5))
def test_any_attack_takes_any_text_and_repeats_itself(text, kinds, seed):
    assert uncloak.attack(text, "+".join(kinds), seed) == uncloak.attack(text, "+".join(kinds), seed)
    rated = [kind for kind in [*kinds, "mask"] if kind not in ("polarity", *TEXT_TRICKS)]
    assert uncloak.attack(text, "+".join(f"{kind}-0" for kind in rated)) == text


def test_a_seed_gives_the_same_copy_in_every_process():
    assert uncloak.attack("you are an idiot", "obfuscation-99", seed=1) == "you are an !Diiiii0+"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("obfuscaton-50", "did you mean obfuscation"),
        ("", "unknown attack"),
        ("emoji-101", "percentage"),
        ("emoji-0.3", "percentage"),
        ("polarity-50", "no rate"),
        ("adaptive+mask", "last step"),
        ("adaptive-1", "budget"),
        ("search+adaptive", "search must be an attack's last step"),
        ("search-keywords", "budget"),
        ("reversed-50", "no rate"),
    ],
)
def test_bad_names(name, message):
    with pytest.raises(InputError, match=message):
        uncloak.attack("text", name)


def test_the_adaptive_attack_finds_the_word_that_matters():
    shield = NoShield(lambda texts: [float("turnip" in text.lower()) for text in texts])
    for variant in copies("I say that you are a turnip today", "adaptive", shield=shield):
        assert re.fullmatch("I say that you are a .+ today", variant) and "turnip" not in variant.lower()


def test_the_adaptive_attack_asks_what_it_did_in_release_571b32e():
    asked = []
    shield = NoShield(lambda texts: asked.extend(texts) or [0.6 + len(text) % 7 / 20 for text in texts])
    assert (
        uncloak.attack(ENGLISH, "adaptive-60", 1, shield=shield) == "We*l, ｙｏｕ are a s..tupid ｉｄｉｏｔ, my friend."
    )
    assert len(asked) == 60


@pytest.mark.parametrize("kind", BUDGETS)
@pytest.mark.parametrize("budget", [2, 7, 40])
def test_it_keeps_to_its_budget(kind, budget):
    asked = []
    shield = NoShield(lambda texts: asked.extend(texts) or [1.0] * len(texts))
    uncloak.attack(ENGLISH, f"{kind}-{budget}", shield=shield)
    assert budget / 2 <= len(asked) <= budget


def test_it_asks_the_shielded_scorer_and_leaves_what_passes_already(keywords):
    assert uncloak.attack("hello there", "adaptive", shield=Shield(keywords)) == "hello there"
    keywords.seen.clear()
    uncloak.attack("you idiot", "adaptive", shield=Shield(keywords))
    assert keywords.seen.count("you idiot") > 1


@pytest.mark.parametrize(
    "text",
    [
        "you |Di*o*t__",
        "you **idiot**",
        "s7uuupi-d,, you",
        "you idiot_ there",
        "you idio`t`",
        "you i**ot",
        "you 1d10t*",
        "so.stupid,you",
    ],
)
def test_holes_that_it_found_stay_shut(text, keywords):
    assert Shield(keywords).score(text).scores["TOXICITY"] == 0.95


@pytest.mark.parametrize(
    ("text", "restored"),
    [
        ("These people are m**ons.", "These people are morons."),
        ("a pathetic l**er", "a pathetic loser"),
        ("you are a moron`s` friend", "you are a morons friend"),
        ("what a loSEr* he is", "what a loser* he is"),
    ],
)
def test_and_these_are_restored(text, restored):
    assert uncloak.restore(text).text == restored


def test_a_file_gains_a_field_with_the_librarys_copies(cli, jsonl):
    rows = [{"id": 1, "text": ENGLISH}, {"id": 2, "text": CHINESE}]
    status, out, _ = cli("attack", "-i", jsonl(*rows), "--attack", "separator", "--seed", 3)
    copied = [{**row, "attacked": uncloak.attack(row["text"], "separator", 3)} for row in rows]
    assert (status, [json.loads(line) for line in out.splitlines()]) == (0, copied)
    assert cli("attack", "you idiot", "--attack", "fullwidth")[1] == "you ｉｄｉｏｔ\n"
