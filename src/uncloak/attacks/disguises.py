"""Each kind of disguise, in each language that has it. The names are those of `Edit.kinds`, where there is one."""

from collections.abc import Callable
from random import Random

from uncloak.attacks import chinese_words as zh
from uncloak.attacks import english_words as en
from uncloak.attacks.pieces import LETTERS, Piece
from uncloak.hanzi.script import HAN_RUN, simplified

Transformation = Callable[[str, Random], str]


def _chinese_separator(word: str, rng: Random) -> str:
    return rng.choice([zh.noise, zh.noise, zh.spaces])(word, rng)


DISGUISES: dict[str, dict[str, Transformation]] = {
    "lookalike": {"en": en.lookalike, "zh": zh.lookalike},
    "separator": {"en": en.separator, "zh": _chinese_separator},
    "invisible": {"en": en.invisible, "zh": zh.invisible},
    "repeat": {"en": en.repeat, "zh": zh.repeat},
    "mask": {"en": en.mask, "zh": zh.mask},
    "fullwidth": {"en": en.fullwidth, "zh": zh.fullwidth},
    "accent": {"en": en.accent},
    "markup": {"en": en.markup},
    "spelling": {"en": en.spelling},
    "case": {"en": en.case},
    "homophone": {"zh": zh.homophone},
    "emoji": {"zh": zh.emoji},
    "pinyin": {"zh": zh.pinyin},
    "initials": {"zh": zh.initials},
    "sound": {"zh": zh.sound},
    "split": {"zh": zh.split},
    "swapped": {"zh": zh.swapped},
    "numeral": {"zh": zh.numerals},
}


def disguised(piece: Piece, change: Transformation, rng: Random) -> str:
    """Changes whatever an earlier disguise has left of a word's letters or characters."""

    def changed(run: str) -> str:
        plain = simplified(run) if piece.language == "zh" else run
        return run if (new := change(plain, rng)) == plain else new

    return (HAN_RUN if piece.language == "zh" else LETTERS).sub(lambda run: changed(run[0]), piece.written)
