"""Letters as a reader sees them: each with its accents or vowel signs, and a conjunct as one."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from random import Random

from uncloak.languages.packs import REPORTED, Pack
from uncloak.languages.tables import script_of
from uncloak.text.hangul import JAMO
from uncloak.text.words import BY_CHARACTER

Transformation = Callable[[str, Random], str]

SYLLABLE = re.compile(rf"(?=\w){BY_CHARACTER.pattern}|[{JAMO}]")  # of a script in which no space marks a word's end
_VIRAMA = 9  # the combining class of a sign that joins two consonants
_PRIVATE_USE, _MOST_STAND_INS = 0xF0000, 0xFFFE


def letters_of(word: str) -> list[str]:
    letters: list[list[str]] = []
    for character in word:
        if letters and (is_mark(character) or unicodedata.combining(letters[-1][-1]) == _VIRAMA):
            letters[-1].append(character)
        else:
            letters.append([character])
    return list(map("".join, letters))


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def whole(change: Transformation) -> Transformation:
    """Has a transformation that counts code points take each letter for one."""

    def changed(word: str, rng: Random) -> str:
        letters = letters_of(word)
        long = list(dict.fromkeys(letter for letter in letters if len(letter) > 1))[:_MOST_STAND_INS]
        meant = dict(enumerate(long, _PRIVATE_USE))
        stand_ins = {letter: chr(code) for code, letter in meant.items()}
        written = change("".join(stand_ins.get(letter, letter) for letter in letters), rng).translate(meant)
        return re.sub(r"&#(\d+);", lambda entity: _entities(meant.get(int(entity[1]), "")) or entity[0], written)

    return changed


def _entities(text: str) -> str:
    return "".join(f"&#{ord(character)};" for character in text)


@cache
def scripts(pack: Pack) -> frozenset[str]:
    """Those of its alphabet or, where it lists none, of its lexicon's syllables."""
    abuse = "".join(term for category in REPORTED for term in pack.terms[category])
    return frozenset(map(script_of, pack.settings.letters or SYLLABLE.findall(abuse)))


def writes(pack: Pack, letter: str) -> bool:
    alphabet = pack.settings.letters
    return pack.fold(letter)[0] in alphabet if alphabet else script_of(letter) in scripts(pack)
