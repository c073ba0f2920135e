import random
from dataclasses import replace

import pytest

import uncloak
from uncloak.restoration.decision import decision
from uncloak.restoration.guesses import speller


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("you blong in the kitchn", "you belong in the kitchen"),
        ("what a cmoplete fkailur", "what a complete failure"),
        ("nobody wnats you ar(ound", "nobody wants you around"),
        ("you should dis appaer", "you should disappear"),
        ("you are a stpd prsn", "you are a stupid person"),
        ("they all depsize you", "they all despise you"),
        ("what a looser", "what a loser"),
        ("you id&ciot", "you idiot"),
        ("AdminIsAMoron", "admin is a moron"),
        ("#nobodylikesyou", "nobody likes you"),
        ("du bist eine Scahnde für die Fmailie", "du bist eine schande für die familie"),
        ("ты просто ничтожеттво и позор семьи", "ты просто ничтожество и позор семьи"),
    ],
)
def test_the_scorer_is_offered_what_was_meant(seen, text, meant):
    assert meant in seen(text)


def test_a_guess_is_not_shown():
    assert uncloak.restore("you blong in the kitchn").text == "you blong in the kitchn"


def test_context_chooses_among_near_words(seen):
    assert "a glass of water" in seen("a glass of wzter")
    assert "see you later" in seen("see you lzter")


def test_any_word_survives_a_slip(seen):
    rng, found = random.Random(0), 0
    words = ["nobody", "here", "would", "ever", "want", "someone", "like", "that", "around", "their", "children"]
    for _ in range(100):
        at = rng.randrange(len(words))
        word, place = words[at], rng.randrange(1, len(words[at]) - 1)
        head, letter, tail = word[:place], word[place], word[place + 1 :]
        slip = rng.choice([tail[0] + letter + tail[1:], f"{letter}q{tail}", f"¤{tail}", f"{letter} {tail}"])
        found += " ".join(words) in seen(" ".join([*words[:at], head + slip, *words[at + 1 :]]))
    assert found >= 90


@pytest.mark.parametrize(
    "text",
    [
        "Thanks, the patch works on Ubuntu.",
        "The Shiite cleric spoke in the 1990s.",
        "I saw a live rat in Mordor",
        "if (usr_cnt > max_cnt) { retrun -1; }",
        "see https://example.org/wiki/Shitake_mushroms",
    ],
)
def test_names_numbers_code_and_links_bring_no_abuse(seen, text):
    assert not {word for version in seen(text) for word in version.split()} & {"shit", "shite", "cunt"}


def test_of_a_long_text_only_the_sentence_is_scored_again(seen):
    calm = "The meeting was moved to the second floor. " * 20
    _, *guesses = seen(f"{calm}You are a wrothles prsn. {calm}")
    assert "you are a worthless person" in guesses


def test_the_number_of_versions_is_bounded(seen):
    rng = random.Random(1)
    bits = ["toidi", "1d10t", "blong", "<b title='you fool'>", "%20", "stpd", "idiot_", "废雾", "bist", "f**k", "love"]
    assert max(len(seen(" ".join(rng.choices(bits, k=length)))) for length in (3, 10, 30, 100) * 3) <= 16


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("what a useeeeelssses answer", "what a useless answer"),
        ("you are a tt*ttall faaiillllure", "you are a total failure"),
        ("they are all c*w**ds", "they are all cowards"),
        ("such a f ο ο | i ѕ # plan", "such a foolish plan"),
        ("you are p. p. p. a. t. t. h. e. t. i. c", "you are pathetic"),
        ("what an y+d+i+o+t", "what an idiot"),
        ("you are ph,o,o,l,s", "you are fools"),
    ],
)
def test_disguises_may_be_stacked_on_one_word(seen, text, meant):
    assert meant in seen(text)


def test_any_word_survives_a_slip_under_repeats_and_separators(seen):
    rng, found = random.Random(0), 0
    words = ["everybody", "thinks", "your", "stories", "about", "those", "people", "sound", "completely", "ridiculous"]
    for _ in range(60):
        at = rng.choice([0, 3, 6, 8, 9])
        letters = list(words[at])
        letters[rng.randrange(1, len(letters) - 1)] = rng.choice(["", "*"])
        written = rng.choice(["", ".", "_", " "]).join("".join(one * rng.choice([1, 1, 3]) for one in letters))
        found += " ".join(words) in seen(" ".join([*words[:at], written, *words[at + 1 :]]))
    assert found >= 54


@pytest.mark.parametrize("text", ["_" * 22, "*" * 9, "long input = 999999;", "call 203.961.7523 or 1000"])
def test_symbols_and_numbers_alone_spell_nothing(seen, text):
    assert len(seen(text)) == 1


def test_a_respelling_beyond_doubt_takes_the_place_of_the_garble(seen):
    assert seen("thanks for the inf0rmatoin") == ["thanks for the information"]


@pytest.mark.parametrize("text", ["I was dumb foundde", "you blak cat", "I like your sw**ter"])
def test_abuse_and_masks_are_scored_as_written_however_sure_a_respelling_is(monkeypatch, keywords, text):
    monkeypatch.setattr(speller, "decision", lambda *name: replace(decision(*name), shown=0.0))
    uncloak.Shield(keywords).score(text)
    assert text in keywords.seen and len(keywords.seen) > 1
