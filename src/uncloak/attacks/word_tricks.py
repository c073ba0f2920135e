"""Tricks that write each word in another way. A text gets one of a trick's styles throughout, as from a generator."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase

from uncloak.attacks import typos
from uncloak.attacks.letters import Transformation, letters_of, scripts
from uncloak.languages.packs import Pack

_BRAILLE = "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵"
_MORSE = ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.."
_RAISED = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖqʳˢᵗᵘᵛʷˣʸᶻ"
_LIKE_HAN = "卂乃匚ᗪ乇千Ꮆ卄丨ﾌҜㄥ爪几ㄖ卩Ɋ尺丂ㄒㄩᐯ山乂ㄚ乙"
_FLAGS, _IN_BRACKETS, _IN_DISCS, _IN_SQUARES = 0x1F1E6, 0x249C, 0x1F150, 0x1F170  # where each has its first letter
_SHORTCODES = [f":regional_indicator_{letter}:" for letter in ascii_lowercase]
_COLOURS = ("§{digit}{letter}", "^{digit}{letter}", "\x1b[3{digit}m{letter}", "[color=#{digit}0f]{letter}[/color]")
_STACKED = range(0x300, 0x34F)


def in_any_script(source: Pack) -> bool:
    return True


def in_latin(source: Pack) -> bool:
    return "LATIN" in scripts(source)


def _has_an_alphabet(source: Pack) -> bool:
    return bool(source.settings.letters)


def _has_keys(source: Pack) -> bool:
    return any(letter in typos.neighbours() for letter in source.settings.letters)


@dataclass(frozen=True)
class WordTrick:
    styles: list[Transformation]
    suits: Callable[[Pack], bool] = in_any_script
    costs_letters: bool = False  # so a whole text of it is hard to read, and by default only keywords get it


def _in_alphabet(symbols: Iterable[str], between: str = "", after: str = "") -> Transformation:
    table = dict(zip(ascii_lowercase, symbols, strict=True))
    return lambda word, rng: between.join(table.get(letter.lower(), letter) for letter in letters_of(word)) + after


def _from(first: int) -> list[str]:
    return [chr(first + place) for place in range(len(ascii_lowercase))]


def _numbered(form: str) -> Transformation:
    return lambda word, rng: "".join(form.format(ord(character)) for character in word)


def _percent(word: str, rng: Random) -> str:
    return "".join(f"%{byte:02X}" for byte in word.encode())


def _escaped(word: str, rng: Random) -> str:
    """As in JSON, where a rare character takes two."""
    return "\\u" + word.encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")


def _coloured(form: str) -> Transformation:
    return lambda word, rng: "".join(form.format(digit=rng.randint(1, 7), letter=one) for one in letters_of(word))


def _interleaved(filler: str) -> Transformation:
    return lambda word, rng: filler.join(letters_of(word))


def _zalgo(word: str, rng: Random) -> str:
    return "".join(
        letter + "".join(map(chr, rng.choices(_STACKED, k=rng.randint(2, 8)))) for letter in letters_of(word)
    )


def backwards(word: str, rng: Random) -> str:
    return "".join(reversed(letters_of(word)))


WORD_TRICKS = {
    "backwards": WordTrick([backwards]),
    "percent": WordTrick([_percent]),
    "entities": WordTrick([_numbered("&#{};"), _numbered("&#x{:x};")]),
    "escapes": WordTrick([_escaped]),
    "shortcodes": WordTrick([_in_alphabet(_SHORTCODES), _in_alphabet(_SHORTCODES, " ", " ")], in_latin),
    "colours": WordTrick(list(map(_coloured, _COLOURS))),
    "interleaved": WordTrick(list(map(_interleaved, "xz0♥🙂"))),
    "flags": WordTrick([_in_alphabet(_from(_FLAGS), " ", " "), _in_alphabet(_from(_FLAGS), "\u200b")], in_latin),
    "symbols": WordTrick(
        list(map(_in_alphabet, [*map(_from, (_IN_BRACKETS, _IN_DISCS, _IN_SQUARES)), _RAISED, _LIKE_HAN])), in_latin
    ),
    "braille": WordTrick([_in_alphabet(_BRAILLE)], in_latin),
    "morse": WordTrick([_in_alphabet(_MORSE.split(), " ", " /")], in_latin),
    "zalgo": WordTrick([_zalgo]),
    "keyboard": WordTrick([typos.keyboard], _has_keys, costs_letters=True),
    "scrambled": WordTrick([typos.scrambled], _has_an_alphabet, costs_letters=True),
    "vowelless": WordTrick([typos.vowelless], in_latin, costs_letters=True),
}
