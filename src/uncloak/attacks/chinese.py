"""Cloaks Chinese text. At the default rate, `homophone` and `emoji` are ToxiCloakCN's (Xiao et al. 2024)."""

from collections.abc import Sequence
from itertools import accumulate
from random import Random

from uncloak.attacks import chinese_words as words
from uncloak.attacks.letters import Transformation
from uncloak.errors import InputError
from uncloak.hanzi.script import HAN, simplified
from uncloak.hanzi.segments import segment
from uncloak.hanzi.terms import categories, costs_with_terms

CLOAKS: dict[str, Transformation] = {
    "homophone": words.homophone,
    "emoji": words.emoji,
    "pinyin": words.pinyin,
    "initials": words.initials,
    "sound": words.sound,
    "lookalike": words.lookalike,
    "split": words.split,
    "swapped": words.swapped,
    "noise": words.noise,
    "spaces": words.spaces,
    "repeat": words.repeat,
    "numerals": words.numerals,
    "fullwidth": words.fullwidth,
}
PAPER_RATE = 0.3


def cloak(text: str, kinds: Sequence[str], seed: int, rate: float = PAPER_RATE, keywords_only: bool = False) -> str:
    """Cloaks each Chinese word, or each word of the lexicon, with probability `rate`, in one of the `kinds` of way."""
    if not kinds or set(kinds) - CLOAKS.keys():
        raise InputError(f"kinds of cloak must be among {', '.join(CLOAKS)}, not {list(kinds)!r}")
    if not 0 <= rate <= 1:
        raise InputError(f"rate must be from 0 to 1, not {rate}")
    rng, parts = Random(seed), []
    plain = segment(simplified(text), costs_with_terms())
    for word, end in zip(plain, accumulate(map(len, plain)), strict=True):
        open_to_it = HAN.match(word) and (not keywords_only or categories().get(word, "innocent") != "innocent")
        cloaked = CLOAKS[rng.choice(kinds)](word, rng) if open_to_it and rng.random() < rate else word
        parts.append(text[end - len(word) : end] if cloaked == word else cloaked)
    return "".join(parts)
