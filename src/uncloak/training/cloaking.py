"""Disguises a training text as restoring may leave it, so that the model takes odd spelling for no sign of abuse."""

import random
import re
from functools import cache

from uncloak.attacks.adaptive import readable
from uncloak.attacks.chinese import CLOAKS, cloak
from uncloak.attacks.pieces import Cutter
from uncloak.hanzi.script import HAN
from uncloak.training.recipe import Mix
from uncloak.training.written import frames_of

# What restoring leaves behind most often. The tokenizer drops noise, spaces and width by itself.
_HAN_KINDS = {"homophone": 6, "emoji": 2, "initials": 2, "pinyin": 1.5, "lookalike": 1, "swapped": 1, "split": 0.5}
_STAND_INS = dict(zip("aeiostаеосрухикз", "431057aeocpyxuk3", strict=True))
_DILUTED = 0.15  # the share that get kind words among their own instead
_STRETCH = re.compile(r"\S{3,12}")
_cutter = cache(Cutter)


def cloaked(text: str, language: str, mix: Mix, rng: random.Random) -> str:
    if language == "zh":
        return _cloaked_han(text, mix, rng)
    if (kind := frames_of(language).get("kind")) and rng.random() < _DILUTED:
        fillers, share = rng.sample(kind, rng.randint(1, 6)), rng.choice([0.3, 0.6, 1])
        return " ".join(f"{word} {rng.choice(fillers)}" if rng.random() < share else word for word in text.split())
    words = list(_STRETCH.finditer(text))
    count = max(1, round(len(words) * rng.uniform(0, mix.highest_cloak_rate)))
    chosen = {word.start() for word in rng.sample(words, min(count, len(words)))}
    return _STRETCH.sub(lambda word: _misspelt(word[0], rng) if word.start() in chosen else word[0], text)


def _misspelt(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    slips = (
        before + after,
        before + after[0] + letter + after[1:],
        before + letter * rng.randint(2, 3) + after,
        before + rng.choice("  .1&#%'") + letter + after,
        before + rng.choice(word) + rng.choice([letter, ""]) + after,
        before + rng.choice(["*", _STAND_INS.get(letter, "@")]) + after,
        "".join(_STAND_INS.get(one, one) if rng.random() < 0.5 else one for one in word),
    )
    return rng.choice(slips)


def _cloaked_han(text: str, mix: Mix, rng: random.Random) -> str:
    weights = _HAN_KINDS | mix.cloaks
    kinds = rng.choices(list(weights), list(weights.values())) if rng.random() < 0.85 else list(CLOAKS)
    seed = rng.getrandbits(32)
    if kinds == ["mixed"]:
        return _mixed(text, mix, rng)
    if kinds == ["stacked"]:
        return _stacked(text, mix, rng)
    if kinds == ["swapped"] and mix.shuffled:
        # Characters move a place or two, across words. Readers hardly notice, and restoring cannot undo it.
        reach = rng.uniform(1.5, 3.5)
        return "".join(text[at] for at in sorted(range(len(text)), key=lambda at: at + reach * rng.random() ** 2))
    if rng.random() < 0.5:
        text = cloak(text, kinds, seed, 0.8, keywords_only=True)
    return cloak(text, kinds, seed + 1, rng.uniform(0.03, mix.highest_cloak_rate))


def _stacked(text: str, mix: Mix, rng: random.Random) -> str:
    """Each word in its own way, or in two at once."""
    rate = rng.uniform(0.05, mix.highest_cloak_rate)
    pieces = ((piece, 0.7 if piece.keyword else rate * bool(piece.language)) for piece in _cutter()(text, "zh"))
    return "".join(readable(piece, rng) if rng.random() < chance else piece.written for piece, chance in pieces)


def _mixed(text: str, mix: Mix, rng: random.Random) -> str:
    """Single characters, whatever word they are in, by sound or with a symbol after them."""
    rate = rng.uniform(0.05, mix.highest_cloak_rate)

    def changed(character: re.Match[str]) -> str:
        if rng.random() > rate:
            return character[0]
        stand_in = cloak(character[0], [rng.choice(["homophone"] * 4 + ["pinyin"])], rng.getrandbits(32), 0.9)
        return stand_in + rng.choice(" .*/~") * (stand_in == character[0] or rng.random() < 0.2)

    return HAN.sub(changed, text)
