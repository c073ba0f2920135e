"""The kinds of disguise that each language has. The names are those of `Edit.kinds`, where there is one."""

import re
from functools import cache, partial
from random import Random

from uncloak.attacks import chinese_words as han
from uncloak.attacks import english_words as latin
from uncloak.attacks import world_words as world
from uncloak.attacks.letters import Transformation, scripts, whole
from uncloak.attacks.pieces import Piece
from uncloak.hanzi.script import HAN_RANGES, HAN_RUN, simplified
from uncloak.languages import DEFAULT, pack
from uncloak.languages.packs import Pack
from uncloak.text.words import LETTERS


def _han_separator(word: str, rng: Random) -> str:
    return rng.choice([han.noise, han.noise, han.spaces])(word, rng)


# The order of each table is part of what a seed means to the adaptive attack.
_LATIN: dict[str, Transformation] = {
    "lookalike": latin.lookalike,
    "separator": latin.separator,
    "invisible": latin.invisible,
    "repeat": latin.repeat,
    "mask": latin.mask,
    "fullwidth": latin.fullwidth,
    "accent": latin.accent,
    "markup": latin.markup,
    "spelling": latin.spelling,
    "case": latin.case,
}
_HAN: dict[str, Transformation] = {
    "lookalike": han.lookalike,
    "separator": _han_separator,
    "invisible": han.invisible,
    "repeat": han.repeat,
    "mask": han.mask,
    "fullwidth": han.fullwidth,
    "homophone": han.homophone,
    "emoji": han.emoji,
    "pinyin": han.pinyin,
    "initials": han.initials,
    "sound": han.sound,
    "split": han.split,
    "swapped": han.swapped,
    "numeral": han.numerals,
}
_IN_ANY_SCRIPT = ("separator", "invisible", "repeat", "mask", "markup")
_OF_SCRIPTS: dict[str, dict[str, Transformation]] = {
    "LATIN": {kind: whole(_LATIN[kind]) for kind in ("lookalike", "fullwidth")},
    "HANGUL": {"split": world.jamo, "digits": world.digits},
    "ARABIC": {"tatweel": world.tatweel},
    "KATAKANA": {"halfwidth": world.halfwidth},
}
DISGUISES = tuple(dict.fromkeys(kind for ways in (_LATIN, _HAN, *_OF_SCRIPTS.values()) for kind in ways))
_BARE_LETTERS = re.compile(rf"[^\W\d_{HAN_RANGES}]+")


@cache
def disguises(language: str) -> dict[str, Transformation]:
    """By kind. No language, as of a piece that is not open to attack, has none."""
    if not language:
        return {}
    source = pack(language)
    return _HAN if source.settings.engine == "han" else _LATIN if language == DEFAULT else _from_data(source)


def _from_data(source: Pack) -> dict[str, Transformation]:
    ways = {kind: whole(_LATIN[kind]) for kind in _IN_ANY_SCRIPT}
    alphabet = source.settings.letters
    if world.glyphs(source):
        ways["lookalike"] = partial(world.lookalike, pack=source)
    if alphabet:
        ways["spelling"] = partial(world.spelling, pack=source)
    else:
        ways["mask"] = han.mask  # a word of two syllables is common, and bears one
    if alphabet != alphabet.upper():
        ways |= {"accent": partial(world.accent, pack=source), "case": whole(latin.case)}
    for script in sorted(scripts(source)):
        ways |= _OF_SCRIPTS.get(script, {})
    return ways


def obfuscation(language: str, rate: float) -> Transformation | None:
    """The first paper's attack. Beyond Latin letters, its look-alikes are the pack's."""
    if not language or (source := pack(language)).settings.engine == "han":
        return None
    glyphs = None if "LATIN" in scripts(source) else world.glyphs(source)
    return whole(partial(latin.obfuscation, rate=rate, glyphs=glyphs))


def disguised(piece: Piece, change: Transformation, rng: Random) -> str:
    """Changes whatever an earlier disguise has left of a word's letters or characters."""
    is_han = pack(piece.language).settings.engine == "han"

    def changed(run: re.Match[str]) -> str:
        plain = simplified(run[0]) if is_han else run[0]
        return run[0] if (new := change(plain, rng)) == plain else new

    return (HAN_RUN if is_han else _BARE_LETTERS if piece.language == DEFAULT else LETTERS).sub(changed, piece.written)
