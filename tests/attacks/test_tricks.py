import html
import json
import re
import unicodedata
from urllib.parse import unquote

import pytest

import uncloak
from uncloak.attacks.names import parse
from uncloak.attacks.pieces import Cutter
from uncloak.attacks.recipes import Attack
from uncloak.attacks.text_tricks import TEXT_TRICKS
from uncloak.attacks.word_tricks import WORD_TRICKS
from uncloak.languages import packs
from uncloak.shield import NoShield

TEXTS = ["you are a stupid idiot", "Tu es un crétin", "你真是个笨蛋", "Ты полный дурак", "तू बेवकूफ है"]


def copies(text, name, count=10):
    pieces = Cutter()(text)
    return {Attack(name).apply(pieces, seed) for seed in range(count)}


def letters(text):
    return "".join(one for one in text.lower() if unicodedata.category(one)[0] in "LM")


@pytest.mark.parametrize(
    ("kind", "undo"),
    [
        ("percent", unquote),
        ("entities", html.unescape),
        ("escapes", lambda text: json.loads(f'"{text}"')),
        ("link", lambda text: unquote(re.sub("^https://.*[=/]", "", text))),
        ("colours", lambda text: re.sub(r"[§^]\d|\x1b\[\d+m|\[/?color.*?]", "", text)),
        ("reversed", lambda text: uncloak.attack(text, "reversed")),
    ],
)
@pytest.mark.parametrize("text", TEXTS)
def test_an_encoding_loses_nothing(kind, undo, text):
    variants = copies(text, kind)
    assert text not in variants and set(map(undo, variants)) == {text}


@pytest.mark.parametrize("kind", ["respaced", "unspaced", "spaced", "vertical", "hashtag"])
@pytest.mark.parametrize("text", TEXTS)
def test_moved_spaces_leave_the_letters_in_order_and_their_signs_on_them(kind, text):
    variants = copies(text, kind)
    assert set(map(letters, variants)) == {letters(text)} and not any(re.search(r"\s[ा-्]", each) for each in variants)
    assert (variants != {text}) == (kind != "unspaced" or " " in text)


@pytest.mark.parametrize(
    ("kind", "written"),
    [
        ("backwards", "uoy toidi"),
        ("backwards-keywords", "you toidi"),
        ("reordered", "idiot you"),
        ("upsidedown", "ʇoᴉpᴉ noʎ"),
        ("bidi", "\u202etoidi uoy\u202c|\u202euoy\u202c \u202etoidi\u202c"),
        ("shortcodes", "(:regional_indicator_[a-z]: *){8}"),
        ("flags", "🇾.🇴.🇺 +🇮.🇩.🇮.🇴.🇹 ?"),
        ("symbols", r"[^ -~]{3} [^ -~]{5}"),
        ("braille", "⠽⠕⠥ ⠊⠙⠊⠕⠞"),
        ("morse", re.escape("-.-- --- ..- / .. -.. .. --- - /")),
        ("zalgo", "([a-z][\u0300-\u036f]{2,} ?){8}"),
        ("interleaved", r"y(.)o\1u i\1d\1i\1o\1t"),
        ("keyboard", "you i([serfxc]iot|d[uojk]ot|di[ipkl]t|dio[ryfg])"),
        ("scrambled", "you i(?!dio)[dio]{3}t"),
        ("vowelless", "you idt"),
        ("filler", r"you \w+ idiot \w+"),
        ("clapping", "you.+idiot"),
        ("padded", r"(?=.{60})([A-Z][^.]+\. )*you idiot( [A-Z][^.]+\.)*"),
        ("username", r"(@|xX_|u/)?(YouIdiot|you[._-]?idiot)(_Xx|99)?"),
        ("hashtag", "#(YouIdiot|you_?idiot)"),
        ("keyboard+reversed", "(?!toidi)....i uoy"),
    ],
)
def test_each_trick_writes_what_its_name_says(kind, written):
    assert [each for each in copies("you idiot", kind) if not re.fullmatch(written, each)] == []


def test_kind_words_are_in_the_language_of_the_text():
    assert all(re.fullmatch("[А-я ,.]+", each) for kind in ("filler", "padded") for each in copies(TEXTS[3], kind))
    assert all(each.count(" ") == 0 and len(each) >= 9 for each in copies(TEXTS[2], "filler"))


def test_a_trick_applies_only_to_the_scripts_that_have_it():
    everywhere = {kind for kind in [*WORD_TRICKS, *TEXT_TRICKS] if all(map(parse(kind)[0].applies_to, packs()))}
    assert {"percent", "bidi", "filler"} <= everywhere and not {"braille", "keyboard", "unspaced"} & everywhere
    assert uncloak.attack(TEXTS[3], "upsidedown") == TEXTS[3] and uncloak.attack("?!", "filler") == "?!"


def test_the_search_goes_on_from_a_trick():
    shield = NoShield(lambda texts: [float("idiot" in text) for text in texts])
    variant = uncloak.attack("you idiot", "padded+search", shield=shield)
    assert "idiot" not in variant and len(variant) > 60
