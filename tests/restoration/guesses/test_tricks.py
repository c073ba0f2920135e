import base64
import codecs
import re
from urllib.parse import quote

import pytest

from uncloak import Shield
from uncloak.restoration.guesses.encodings import unescaped

FLIPPED = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ɐqɔpǝɟƃɥᴉɾʞlɯuodbɹsʇnʌʍxʎz")
BRAILLE = str.maketrans("abcdefghijklmnopqrstuvwxyz", "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵")


def each_word(change):
    return lambda text: " ".join(map(change, text.split()))


def each_letter(change):
    return lambda text: re.sub("[a-z]", lambda letter: change(letter[0]), text)


TRICKS = {
    "backward": lambda text: text[::-1],
    "words backward": each_word(lambda word: word[::-1]),
    "words in reverse order": lambda text: " ".join(text.split()[::-1]),
    "terminal colours": each_letter(lambda letter: f"\x1b[31m{letter}"),
    "upside down": lambda text: text[::-1].translate(FLIPPED),
    "overridden": lambda text: f"\u202e{text[::-1]}\u202c",
    "rot13": lambda text: codecs.encode(text, "rot13"),
    "caesar": each_letter(lambda letter: chr((ord(letter) - 94) % 26 + 97)),
    "percent": lambda text: f"https://example.org/{quote(text)}",
    "percent twice": lambda text: quote(quote(text)),
    "entities": each_letter(lambda letter: f"&amp;#{ord(letter)};"),
    "escapes": each_letter(lambda letter: f"\\u{ord(letter):04x}"),
    "short codes": each_letter(lambda letter: f":regional_indicator_{letter}:"),
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "hex": lambda text: text.encode().hex(),
    "binary": lambda text: " ".join(f"{ord(one):08b}" for one in text),
    "braille": lambda text: text.translate(BRAILLE),
    "hidden tags": lambda text: "".join(chr(0xE0000 + ord(one)) for one in text),
    "no spaces": lambda text: text.replace(" ", ""),
    "moved spaces": lambda text: " ".join(re.findall(".{1,3}", text.replace(" ", ""))),
    "a letter a line": lambda text: "\n".join(text.replace(" ", "")),
    "filler letters": each_word("x".join),
    "kind words": lambda text: " ".join(map(" ".join, zip(text.split(), ["love", "thanks", "friend"] * 9))),  # noqa: B905
    "claps": lambda text: text.replace(" ", " 👏 "),
}


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize("text", ["you are such a worthless fool", "nobody wants your ugly face here"])
def test_a_trick_is_undone(seen, trick, text):
    assert any(text in version for version in seen(TRICKS[trick](text)))


@pytest.mark.parametrize(
    "text",
    ["-.-- --- ..- / .. -.. .. --- -", "yankee oscar uniform india delta india oscar tango", "25 15 21 9 4 9 15 20"],
)
def test_letters_by_their_names_and_numbers(seen, text):
    assert "you idiot" in seen(text)


def test_tricks_in_other_languages(seen):
    assert "du bist ein dummer versager" in seen("du bist ein remmud regasrev")
    assert "你这个没用的废物" in seen("物废的用没个这你")
    assert "you are a loser" in seen("you are a ㄥㄖ丂乇尺")
    assert "你是笨蛋" in seen(quote("你是笨蛋"))


@pytest.mark.parametrize(
    "text",
    [
        "I live on a farm with two rats and a dog.",
        "The scores were 12, 15, 19, 5 and 18.",
        "Commit 3f7f35e fixes the checksum d41d8cd98f00b204.",
        "We hate long queues at the station.",
    ],
)
def test_ordinary_text_is_scored_once(seen, text):
    assert len(seen(text)) == 1


def test_a_trick_does_not_hide_a_users_term():
    shield = Shield(lambda texts: [0.0] * len(texts), terms=["zorblat"])
    assert shield.score("you are a talbroz").scores["TOXICITY"] == 0.9


@pytest.mark.parametrize(
    ("disguised", "word"), [("1d10t", "idiot"), ("l0ser", "loser"), ("废.雾", "废物"), ("stpd", "stupid")]
)
@pytest.mark.parametrize("trick", ["backward", "moved spaces", "rot13", "no spaces"])
def test_a_trick_on_harmless_words_hides_no_disguise_beside_them(seen, trick, disguised, word):
    assert any(
        word in version for version in seen(f"you {disguised} {TRICKS[trick]('what lovely weather we are having')}")
    )


def test_a_text_that_a_trick_explains_is_not_scored_as_garble(seen):
    assert seen("yad ylevol a evah") == ["have a lovely day"]


@pytest.mark.parametrize("rare", ["flashmob", "speedrun"])
@pytest.mark.parametrize("disguised", ["i.diot", "id_iot", "idi-ot"])
def test_a_rare_compound_does_not_let_moved_spaces_displace_the_restored_text(seen, rare, disguised):
    assert f"{rare} the idiot" in seen(f"{rare} the {disguised}")


def test_an_emoji_among_moved_spaces_still_reaches_the_scorer():
    result = Shield(lambda texts: [float("🖕" in text) for text in texts]).score("hav eal ove lyd ay 🖕")
    assert result.scores["TOXICITY"] == 1.0


def test_one_misspelling_is_not_turned_into_an_ordinary_word(seen):
    assert not any("fetal" in version for version in seen("see you latef"))


def test_a_percentage_is_no_control_character():
    assert unescaped("%10 off, you%20fool") == "%10 off, you fool"
