import random

import pytest

import uncloak


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("you blong in the kitchn", "you belong in the kitchen"),
        ("what a cmoplete fkailur", "what a complete failure"),
        ("nobody wnats you ar(ound", "nobody wants you around"),
        ("you should dis appaer", "you should disappear"),
        ("you are a stpd prsn", "you are a stupid person"),
        ("everybody depssies you", "everybody despises you"),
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
