"""How characters sound and look, and what emoji, digits and English words can stand for."""

import gzip
import json
import re
from dataclasses import dataclass
from functools import cache

from uncloak.resources import CHINESE, read_rows, read_toml

# The pairs that many speakers do not tell apart, and that the paper's generator confuses.
_BLURS = ((r"^([zcs])h", r"\1"), (r"^n(?=[aeiouv])", "l"), (r"^f", "h"), (r"([aei])ng$", r"\1n"))


@dataclass(frozen=True)
class Characters:
    sounds: dict[str, str]  # toneless pinyin, space-separated, the usual reading first
    rare_sounds: dict[str, str]  # readings that it seldom has, but can be typed by
    splits: dict[str, str]  # the ways to write a character as its components, space-separated
    lookalikes: dict[str, str]  # the common characters that one resembles
    traditional: dict[str, str]  # the usual traditional form, where it differs
    emoji: dict[str, str]  # Unicode's keywords, space-separated


@cache
def characters() -> Characters:
    return Characters(**json.loads(gzip.decompress((CHINESE / "characters.json.gz").read_bytes())))


def sounds_of(character: str) -> list[str]:
    return characters().sounds.get(character, "").split()


@cache
def syllables() -> frozenset[str]:
    return frozenset(sound for sounds in set(characters().sounds.values()) for sound in sounds.split())


@cache
def blurred(syllable: str) -> str:
    """One spelling for all the syllables that sound nearly alike."""
    for pattern, replacement in _BLURS:
        syllable = re.sub(pattern, replacement, syllable)
    return syllable


def bare(emoji: str) -> str:
    """Without the marks that choose a style or a skin tone."""
    return re.sub("[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]", "", emoji)


@cache
def emoji_readings() -> dict[str, list[str]]:
    """For each bare emoji, the words that it can stand for, the likeliest first."""
    readings: dict[str, list[str]] = {}
    listed = [(emoji, words) for emoji, *words in read_rows(CHINESE / "emoji.txt")]
    for emoji, words in [*listed, *((emoji, words.split()) for emoji, words in characters().emoji.items())]:
        readings[bare(emoji)] = list(dict.fromkeys([*readings.get(bare(emoji), []), *words]))
    return readings


@cache
def latin_readings() -> dict[str, list[str]]:
    """The same for digits, letters and English words."""
    return {written: words for written, *words in read_rows(CHINESE / "sounds.txt")}


@cache
def ordinary() -> frozenset[str]:
    """Abbreviations and words in Latin letters that Chinese posts use in the open."""
    return frozenset(read_toml(CHINESE / "respellings.toml")["ordinary"].split())
