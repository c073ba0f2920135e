"""The forms that the search tries for a word: a slip or a cloak, often with a small disguise on top.

A form can still be read. It loses at most one letter, its slips keep the first, and it is no other common word.
"""

from dataclasses import replace
from functools import cache
from random import Random

from uncloak.attacks import chinese_words as han
from uncloak.attacks import typos
from uncloak.attacks.adaptive import is_word
from uncloak.attacks.disguises import disguised, disguises
from uncloak.attacks.letters import Transformation, letters_of
from uncloak.attacks.pieces import Piece
from uncloak.attacks.world_words import glyphs
from uncloak.languages import pack
from uncloak.languages.packs import REPORTED

_LOSING, _KEEPING = (typos.dropped, typos.wrong_key), (typos.transposed, typos.extra_key)
_BEARS_TWO_SLIPS = 7  # letters
_SEPARATORS = "   ..-_*,'/~+:;^"
_CLOAKS = {han.homophone: 10, han.pinyin: 3, han.lookalike: 2, han.emoji: 1, han.sound: 1, han.split: 1}
_AMBIGUOUS = ("mask", "initials", "spelling", "homophone", "swapped", "emoji", "sound")  # `sh*t` may have been `shot`


def candidate(piece: Piece, rng: Random, harmless: bool = False) -> str:
    """With `harmless`, no form that a reader could take for abuse."""
    ways, draw = disguises(piece.language), rng.random()
    is_han = pack(piece.language).settings.engine == "han"
    if draw < 0.15 or not (is_han or pack(piece.language).settings.letters):
        kinds = [kind for kind in ways if not (harmless and kind in _AMBIGUOUS) and kind != "spelling"]
        return disguised(piece, ways[rng.choice(kinds)], rng)
    if is_han:
        return disguised(piece, lambda word, rng: _cloaked(word, rng, piece.language, harmless), rng)
    slipped = disguised(piece, ways["spelling"] if draw < 0.25 else _slipped, rng) if draw < 0.85 else piece.written
    if is_word(slipped, piece.language) or (harmless and _resembles_abuse(slipped, piece.language)):
        slipped = piece.written
    if slipped != piece.written and rng.random() < 0.45:
        return slipped
    return disguised(replace(piece, written=slipped), _at_one_letter(piece.language), rng)


def _slipped(word: str, rng: Random) -> str:
    slipped = rng.choice([*_LOSING, *_KEEPING])(word, rng)
    again = slipped == word or (len(word) >= _BEARS_TWO_SLIPS and rng.random() < 0.35)
    return rng.choice(_KEEPING)(slipped, rng) if again else slipped


def _at_one_letter(language: str) -> Transformation:
    def changed(word: str, rng: Random) -> str:
        if len(letters := letters_of(word)) > 1:
            letter = letters[at := rng.randrange(1, len(letters))]
            glyph = rng.choice(glyphs(pack(language)).get(letter.lower()) or [letter * 2])
            parted = rng.choice(_SEPARATORS) + letter
            letters[at] = rng.choice([glyph, glyph, parted, parted, letter * rng.randint(2, 3)])
        return "".join(letters)

    return changed


def _cloaked(word: str, rng: Random, language: str, harmless: bool) -> str:
    """Each character may get a cloak of its own."""
    surely = rng.randrange(len(word))
    cloaks = rng.choices(list(_CLOAKS), list(_CLOAKS.values()), k=len(word))
    parts = [cloaks[at](one, rng) if at == surely or rng.random() < 0.4 else one for at, one in enumerate(word)]
    if harmless and any(pack(language).fold(part) in _abuse(language) for part in ["".join(parts), *parts]):
        parts = list(word)
    if "".join(parts) == word or rng.random() < 0.25:
        parts[rng.randrange(max(1, len(word) - 1))] += rng.choice(han.NOISE)
    return "".join(parts)


@cache
def _abuse(language: str) -> frozenset[str]:
    source = pack(language)
    return frozenset(source.fold(term) for category in REPORTED for term in source.terms[category])


def _resembles_abuse(word: str, language: str) -> bool:
    """Whether it is about one slip from a term."""
    return not _near_abuse(language).isdisjoint(_shortened(pack(language).fold(word)))


@cache
def _near_abuse(language: str) -> frozenset[str]:
    return frozenset(short for term in _abuse(language) for short in _shortened(term))


def _shortened(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word) + 1)]
