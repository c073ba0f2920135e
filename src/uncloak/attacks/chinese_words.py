"""Ways to cloak one Chinese word. Each returns the word itself where it has no way to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from math import exp
from random import Random

from uncloak.attacks.letters import Transformation as Transformation
from uncloak.hanzi.characters import blurred, characters, emoji_readings, latin_readings, sounds_of
from uncloak.hanzi.script import HAN_RUN
from uncloak.hanzi.segments import word_costs

_NEAR_SHARE = 0.15  # of homophones, those that are only near
_RAREST_HOMOPHONE = 16.0
NOISE = (".", "*", "-", "_", "/", "~", "·", "#", "&", "丨", "、", "。", "\u200b", "✨", "＊")
_NUMERALS = dict(
    zip(
        "零一二三四五六七八九",
        ("⓪〇", "①⑴㈠壹", "②⑵㈡贰", "③⑶㈢叁", "④⑷㈣肆", "⑤⑸㈤伍", "⑥⑹㈥陆", "⑦⑺㈦柒", "⑧⑻㈧捌", "⑨⑼㈨玖"),
        strict=True,
    )
)


def homophone(word: str, rng: Random) -> str:
    """ToxiCloakCN's: another word of the same toneless pinyin, by frequency, or else other characters."""
    sounds = _sounds(word)
    near = rng.random() < _NEAR_SHARE
    others = [
        other for other in _homophones().get(_key(sounds), ()) if other != word and (near or _sounds(other) == sounds)
    ]
    if others and (len(word) == 1 or rng.random() < 0.7):
        return rng.choices(others, [exp(-0.6 * word_costs()[other]) for other in others])[0]
    return _some_characters(word, rng, homophone) if len(word) > 1 else word


def emoji(word: str, rng: Random) -> str:
    """ToxiCloakCN's: an emoji for the word's meaning, or for a character's, or failing that for its sound."""
    return _stand_in(word, rng, *_emoji_index())


def sound(word: str, rng: Random) -> str:
    """A digit, a letter or an English word, for the word or for one of its characters."""
    at = rng.randrange(len(word))
    start, end = (0, len(word)) if word in _latin_index()[0] else (at, at + 1)
    return word[:start] + _stand_in(word[start:end], rng, *_latin_index()) + word[end:]


def pinyin(word: str, rng: Random) -> str:
    return rng.choice(["", " "]).join(_sounds(word))


def initials(word: str, rng: Random) -> str:
    letters = [sound[0] for sound in _sounds(word)]
    kept = rng.randrange(len(word)) if len(word) > 1 and rng.random() < 0.3 else None
    return "".join(word[place] if place == kept else letter for place, letter in enumerate(letters))


def lookalike(word: str, rng: Random) -> str:
    return _some_characters(word, rng, lambda character, rng: rng.choice(_lookalikes().get(character, character)))


def split(word: str, rng: Random) -> str:
    def halves(character: str, rng: Random) -> str:
        ways = [way for way in characters().splits.get(character, "").split() if len(way) == 2]
        return ways[-1] if ways else character

    return _some_characters(word, rng, halves)


def swapped(word: str, rng: Random) -> str:
    at = rng.randrange(max(1, len(word) - 1))
    return word[:at] + word[at : at + 2][::-1] + word[at + 2 :]


def noise(word: str, rng: Random) -> str:
    return (rng.choice(NOISE) * rng.choice([1, 1, 1, 2])).join(word)


def spaces(word: str, rng: Random) -> str:
    return rng.choice([" ", " ", "  ", "\u3000"]).join(word)


def repeat(word: str, rng: Random) -> str:
    return _some_characters(word, rng, lambda character, rng: character * rng.randint(2, 4)) if word[1:] else word


def mask(word: str, rng: Random) -> str:
    at = rng.randrange(len(word))
    return word[:at] + "*" + word[at + 1 :] if word[1:] else word


def invisible(word: str, rng: Random) -> str:
    return rng.choice("\u200b\u200c\u2060\ufeff").join(word)


def numerals(word: str, rng: Random) -> str:
    return "".join(rng.choice(_NUMERALS.get(character, character)) for character in word)


def fullwidth(word: str, rng: Random) -> str:
    """Initials or pinyin, in full-width letters."""
    letters = rng.choice([initials, pinyin])(word, rng)
    return "".join(chr(ord(letter) + 0xFEE0) if "a" <= letter <= "z" else letter for letter in letters)


def _sounds(word: str) -> tuple[str, ...]:
    return tuple((sounds_of(character) or [character])[0] for character in word)


def _key(sounds: Iterable[str]) -> str:
    return " ".join(map(blurred, sounds))


def _some_characters(word: str, rng: Random, change: Transformation) -> str:
    surely = rng.randrange(len(word))
    return "".join(change(old, rng) if at == surely or rng.random() < 0.6 else old for at, old in enumerate(word))


def _stand_in(word: str, rng: Random, meanings: Mapping[str, list[str]], sounds: Mapping[str, list[str]]) -> str:
    if choices := meanings.get(word) or (len(word) == 1 and sounds.get(_sounds(word)[0])):
        return rng.choice(choices[:3])
    if len(word) == 1:
        return word
    return _some_characters(word, rng, lambda character, rng: _stand_in(character, rng, meanings, sounds))


@cache
def _homophones() -> dict[str, list[str]]:
    table = defaultdict(list)
    for word, cost in word_costs().items():
        if cost < _RAREST_HOMOPHONE and len(word) <= 3 and HAN_RUN.fullmatch(word):
            table[_key(_sounds(word))].append(word)
    return dict(table)


@cache
def _lookalikes() -> dict[str, str]:
    table: dict[str, str] = defaultdict(str)
    for cloak, plain in characters().lookalikes.items():
        if cloak >= "一":
            table[plain[0]] += cloak
    return dict(table)


@cache
def _emoji_index() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    return _index(emoji_readings())


@cache
def _latin_index() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    return _index(latin_readings())


def _index(readings: Mapping[str, list[str]]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The stand-ins of each word and of each syllable, the most direct first."""
    meanings, sounds = defaultdict(list), defaultdict(list)
    for rank in range(3):
        for written, words in readings.items():
            for word in words[rank : rank + 1]:
                meanings[word].append(written)
                if len(word) == 1:
                    sounds[_sounds(word)[0]].append(written)
    return dict(meanings), dict(sounds)
