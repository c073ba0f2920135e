"""Ways to disguise one word by what its language's pack says, or by its script. Each may return the word itself."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache
from random import Random

from uncloak.attacks import english_words
from uncloak.attacks.letters import is_mark, letters_of
from uncloak.languages.packs import Pack
from uncloak.restoration.alphabetic.channels import lookalikes
from uncloak.text.hangul import decomposed

_TATWEEL = "\u0640"
_HALFWIDTH = {
    plain: narrow + mark
    for narrow in map(chr, range(0xFF66, 0xFF9E))
    for mark in ("", "\uff9e", "\uff9f")
    if len(plain := unicodedata.normalize("NFKC", narrow + mark)) == 1
}
_TO_KATAKANA = {code: code + 0x60 for code in range(0x3041, 0x3097)}


@cache
def glyphs(pack: Pack) -> dict[str, list[str]]:
    """The look-alikes of each letter, but for the far-fetched ones."""
    table: dict[str, list[str]] = {}
    for glyph, letter, far in lookalikes(pack, {}):
        if not far:
            table.setdefault(letter, []).append(glyph)
    return table


def lookalike(word: str, rng: Random, pack: Pack) -> str:
    """Half of the time with only the closest glyph for each letter, such as its twin in Latin or in the other kana."""
    most = rng.choice([1, None])
    return _some_letters(word, rng, lambda letter: _imitations(letter, glyphs(pack), most))


def accent(word: str, rng: Random, pack: Pack) -> str:
    """Leaves a word's own accents out, or adds others."""
    word = unicodedata.normalize("NFC", word)
    if _unaccented(word) != word and rng.random() < 0.5:
        return _unaccented(word)
    return english_words.accent(word, rng, _unaccented(pack.settings.vowels))


def spelling(word: str, rng: Random, pack: Pack) -> str:
    """Drops an inner vowel, swaps two inner letters, or spells a sound in another way."""
    word = unicodedata.normalize("NFC", word)
    letters, vowels = letters_of(word), set(pack.settings.vowels)
    inner = range(1, len(letters) - 1)
    slips = [(at, at + 1, "") for at in inner if letters[at].lower() in vowels and len(letters) > 3]
    slips += [(at, at + 2, letters[at + 1] + letters[at]) for at in inner[:-1] if letters[at] != letters[at + 1]]
    sounds = pack.settings.sounds
    swaps = [*sounds.items(), *((new, old) for olds, new in sounds.items() for old in olds.split("|") if old.isalpha())]
    ways = [respelled for old, new in swaps if (respelled := re.sub(old, new, word, count=1)) != word]
    if (way := rng.randrange(len(ways) + len(slips) or 1)) < len(slips):
        start, end, written = slips[way]
        return "".join([*letters[:start], written, *letters[end:]])
    return ways[way - len(slips)] if ways else word


def jamo(word: str, rng: Random) -> str:
    """Takes Hangul syllables apart."""
    return _some_letters(word, rng, lambda letter: [parts] if (parts := _parts(letter)) != letter else [])


def digits(word: str, rng: Random) -> str:
    return rng.choice(["1", "1", "1", "2", "11", "123"]).join(letters_of(word))


def tatweel(word: str, rng: Random) -> str:
    """Stretches the strokes that join Arabic letters."""
    *body, last = letters_of(word)
    stretched = [_TATWEEL * length for length in (1, 2, 3, 4)]
    return _some_letters("".join(body), rng, lambda one: [one + line for line in stretched if _joins(one[0])]) + last


def halfwidth(word: str, rng: Random) -> str:
    """Writes kana as narrow katakana."""
    return "".join(_HALFWIDTH.get(kana.translate(_TO_KATAKANA), kana) for kana in word)


def _some_letters(word: str, rng: Random, choices: Callable[[str], list[str]]) -> str:
    """Changes one letter that has choices, and about half of the others."""
    letters = letters_of(word)
    open_to = {at: found for at, letter in enumerate(letters) if (found := choices(letter))}
    surely = rng.choice(list(open_to)) if open_to else None
    return "".join(
        rng.choice(open_to[at]) if at in open_to and (at == surely or rng.random() < 0.5) else letter
        for at, letter in enumerate(letters)
    )


def _imitations(letter: str, table: Mapping[str, list[str]], most: int | None) -> list[str]:
    """Of a letter with signs on it only the last is imitated, since a sign needs its letter. A syllable has parts."""
    parts = _parts(letter)
    places = range(len(parts)) if parts != letter else [len(letter) - 1]
    return [parts[:at] + one + parts[at + 1 :] for at in places for one in table.get(parts[at].lower(), [])[:most]]


def _unaccented(text: str) -> str:
    return "".join(character for character in unicodedata.normalize("NFD", text) if not is_mark(character))


def _parts(letter: str) -> str:
    return decomposed(letter) if len(letter) == 1 and "가" <= letter <= "힣" else letter


def _joins(letter: str) -> bool:
    """Whether a stroke leads on to the next letter. Unicode has a medial form of each letter that has one."""
    try:
        return bool(unicodedata.lookup(f"{unicodedata.name(letter, '')} MEDIAL FORM"))
    except KeyError:
        return False
