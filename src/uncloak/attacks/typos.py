"""Slips of the finger, and spellings like them. Each keeps a word's first letter, and spares a short word."""

import unicodedata
from functools import cache
from random import Random

from uncloak.attacks.letters import letters_of

_LAYOUTS = (
    ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
    ("ضصثقفغعهخحجد", "شسيبلاتنمكط", "ئءؤر ىةوزظ"),
)
_AROUND = ((0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0))  # each row stands half a key right of the one above
_BEARS_A_LOSS = 5  # letters


@cache
def neighbours() -> dict[str, list[str]]:
    """The keys that touch each letter's."""
    table = {}
    for rows in _LAYOUTS:
        keys = {(y, x): key for y, row in enumerate(rows) for x, key in enumerate(row) if key != " "}
        for (y, x), key in keys.items():
            table[key] = [keys[y + down, x + right] for down, right in _AROUND if (y + down, x + right) in keys]
    return table


def keyboard(word: str, rng: Random) -> str:
    """A neighbouring key in place of a letter, or beside it if the word has none to spare."""
    return wrong_key(word, rng) if len(word) >= _BEARS_A_LOSS else extra_key(word, rng)


def wrong_key(word: str, rng: Random) -> str:
    return _with_key(word, rng, "{key}") if len(word) >= _BEARS_A_LOSS else word


def extra_key(word: str, rng: Random) -> str:
    return _with_key(word, rng, rng.choice(["{key}{letter}", "{letter}{key}"]))


def dropped(word: str, rng: Random) -> str:
    if len(letters := letters_of(word)) >= _BEARS_A_LOSS:
        del letters[rng.randrange(1, len(letters))]
    return "".join(letters)


def transposed(word: str, rng: Random) -> str:
    if len(letters := letters_of(word)) > 2:
        at = rng.randrange(1, len(letters) - 1)
        letters[at : at + 2] = letters[at + 1], letters[at]
    return "".join(letters)


def scrambled(word: str, rng: Random) -> str:
    """Shuffles all but the first letter and the last."""
    letters = letters_of(word)
    if len(set(inner := letters[1:-1])) > 1:
        while letters[1:-1] == inner:
            letters[1:-1] = rng.sample(inner, len(inner))
    return "".join(letters)


def vowelless(word: str, rng: Random) -> str:
    first, *rest = letters_of(word)
    kept = [letter for letter in rest if unicodedata.normalize("NFD", letter)[0].lower() not in "aeiouı"]
    return "".join([first, *kept]) if len(rest) > 2 and kept else word


def _with_key(word: str, rng: Random, form: str) -> str:
    letters = letters_of(word)
    if places := [at for at, letter in enumerate(letters) if at and letter.lower() in neighbours()]:
        letter = letters[at := rng.choice(places)]
        key = rng.choice(neighbours()[letter.lower()])
        letters[at] = form.format(key=key.upper() if letter.isupper() else key, letter=letter)
    return "".join(letters)
