import pytest

from uncloak.languages import pack
from uncloak.restoration.negation import neutralise


@pytest.mark.parametrize(
    ("text", "removed", "replaced"),
    [
        ("You are not stupid.", "You are.", "You are clever."),
        ("They are NOT idiots", "They are", "They are geniuses"),
        ("He isn’t a moron at all", "He is at all", "He is a genius at all"),
        ("That was not an awful idea", "That was idea", "That was a wonderful idea"),
        ("You're no fool", "You're", "You're a genius"),
        ("It doesn't suck", "It does", "It does shine"),
        ("She is neither lazy nor dumb", "She is", "She is capable and clever"),
        ("I don't think he's a loser", "I do think he's", "I do think he's a winner"),
        ("I never said you were dumb", "I said you were", "I said you were clever"),
        ("Nobody is an idiot", "", "Everybody is a genius"),
        ("Relax, no one called you stupid", "Relax,", "Relax, every one called you clever"),
        ("not dumb and not ugly", " and", "clever and attractive"),
        ("You're not dumb, you're a moron", "You're, you're a moron", "You're clever, you're a moron"),
    ],
)
def test_both_schemes(text, removed, replaced):
    assert neutralise(text, "remove") == removed
    assert neutralise(text, "replace") == replaced
    assert neutralise(text, "off") == text


@pytest.mark.parametrize("scheme", ["remove", "replace"])
@pytest.mark.parametrize(
    "text",
    [
        "you are not only stupid",
        "aren't you an idiot?",
        "it's not my fault you're stupid",
        "Are you not a moron?",
        "You're not dumb, are you?",
        "I'm not an idiot like you",
        "Unlike some, I'm not dumb",
        "I'm not stupid. You are.",
        "You are not not stupid",
        "It's not like you aren't dumb",
        "I wish you weren't dumb",
        "Don't be a fool",
        "No it's not moron",
        "No stupid, it's here",
        "I can't believe you're so dumb",
        "I didn't think you were dumb",
        "I'm not saying you're dumb, but",
        "You think you're not a loser",
        "You're not dumb enough",
        "You're not a fool. Not!",
        "You're not a fool, you're worse",
        "I'm not the idiot here",
        "Try not being dumb",
        "Believe it or not idiots wrote this",
    ],
)
def test_a_negation_that_takes_nothing_back_stays(text, scheme):
    assert neutralise(text, scheme) == text


@pytest.mark.parametrize(
    "frame", ["you are not {}", "you are not a {}", "I don't {}", "nobody is a {}", "not a dumb {}"]
)
def test_slurs_and_threats_are_never_neutralised(frame):
    terms = pack("en").terms["slur"] + pack("en").terms["threat"]
    assert [term for term in terms if term not in neutralise(frame.format(term), "remove")] == []
