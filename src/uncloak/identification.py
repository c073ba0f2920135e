"""Says which language a text is in. When unsure, English."""

import gzip
import json
import re
import unicodedata
from functools import cache

from uncloak.errors import InputError
from uncloak.hanzi.script import HAN, KANA
from uncloak.reading import Reading
from uncloak.resources import ENGLISH
from uncloak.restoration.english.language import english
from uncloak.restoration.protected import links

SCORED = ("en", "zh")
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*", re.I)
_BEYOND_LATIN = re.compile("[\u0370-\u1cff\uac00-\ud7af]")
_EVERYDAY_COST = 11.5
_SAMPLE, _CLEAR_LEAD = 400, 9
_SCRIPTS = {
    "CYRILLIC": "ru uk bg mk",
    "ARABIC": "ar fa ur",
    "GREEK": "el",
    "HEBREW": "he",
    "HANGUL": "ko",
    "THAI": "th",
    "DEVANAGARI": "hi",
    "BENGALI": "bn",
    "TAMIL": "ta",
    "GEORGIAN": "ka",
    "ARMENIAN": "hy",
}


def declared_language(tag: str) -> str:
    """The ISO code in a tag such as `en-US`."""
    if not (match := _TAG.fullmatch(tag.strip())):
        raise InputError(f"language must be an ISO code such as en, not {tag!r}")
    return match[1].lower()


def detect_language(reading: Reading) -> str:
    """Judges the restored words, since a disguise looks foreign.

    Each language's commonest words vote. A library's identifier would add half to the memory that scoring needs.
    """
    step = len(reading.words) // _SAMPLE + 1
    letters = [word.key for word in reading.words[::step] if word.key.isalpha()]
    sample = "".join(letters)
    han, kana = len(HAN.findall(sample)), len(KANA.findall(sample))
    words = [word for word in letters if len(word) > 1]
    if han + kana > len(words):
        return "ja" if kana * 10 > han else "zh"
    beyond = _BEYOND_LATIN.findall(sample)
    other_script = len(beyond) > max(1, len(sample) / 2)
    costs = english().dictionary
    if not other_script and len(words) < 15 and links(reading.text[:2000]):
        return "en"  # the pieces of an address are no language
    if not other_script and sum(costs.get(word, 99.0) < _EVERYDAY_COST for word in words) >= 0.8 * len(words):
        return "en"
    votes = {code: sum(table.get(word, 0) for word in words) for code, table in _common_words().items()}
    best = max(votes, key=votes.__getitem__)
    if other_script:
        script = unicodedata.name(beyond[len(beyond) // 2], " ").split(" ")[0]
        codes = _SCRIPTS.get(script, "und").split()
        return max(codes, key=lambda code: votes.get(code, 0))
    return best if votes[best] > 1.3 * votes["en"] + _CLEAR_LEAD else "en"


@cache
def _common_words() -> dict[str, dict[str, int]]:
    """For each language, its commonest words, each with a vote that grows with the logarithm of its frequency."""
    tables: dict[str, dict[str, int]] = json.loads(gzip.decompress((ENGLISH / "languages.json.gz").read_bytes()))
    return tables
