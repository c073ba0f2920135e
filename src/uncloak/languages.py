"""Says which language a text is in. When unsure, English."""

import re
from functools import cache
from typing import Any

from uncloak.errors import InputError
from uncloak.reading import Reading
from uncloak.restoration.english.language import english

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*", re.I)
_HAN, _KANA = re.compile("[\u3400-\u9fff\U00020000-\U0003134f]"), re.compile("[\u3040-\u30ff]")
_BEYOND_LATIN = re.compile("[\u0370-\u1cff\uac00-\ud7af]")
_EVERYDAY_COST = 11.5
_SAMPLE = 400


def declared_language(tag: str) -> str:
    """The ISO code in a tag such as `en-US`."""
    if not (match := _TAG.fullmatch(tag.strip())):
        raise InputError(f"language must be an ISO code such as en, not {tag!r}")
    return match[1].lower()


def detect_language(reading: Reading) -> str:
    """Judges the restored words, since a disguise looks foreign. The identifier loads only for what is not English."""
    step = len(reading.words) // _SAMPLE + 1
    words = [word.key for word in reading.words[::step] if not word.key.isascii() or word.key.isalpha()]
    sample = " ".join(words)
    han, kana = len(_HAN.findall(sample)), len(_KANA.findall(sample))
    words = [word for word in words if word.isalpha() and len(word) > 1]
    if han + kana > len(words):
        return "ja" if kana * 10 > han else "zh"
    other_script = len(_BEYOND_LATIN.findall(sample)) > max(3, 0.5 * len(sample))
    costs = english().dictionary
    everyday = sum(costs.get(word, _EVERYDAY_COST) < _EVERYDAY_COST for word in words)
    if not other_script and (len(words) < 3 or everyday >= 0.62 * len(words)):
        return "en"
    if not other_script and sum(word in costs for word in words) >= 0.8 * len(words):
        return "en"
    code, confidence = _identifier().classify(reading.restoration.text[:2000].encode(errors="ignore"))
    return str(code) if confidence >= (0.0 if other_script else 0.6) and code != "zxx" else "en"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
