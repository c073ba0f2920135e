"""`detectedLanguages`."""

import re
from collections import Counter

from uncloak.hanzi.script import HAN, KANA
from uncloak.languages import packs
from uncloak.survey import Survey

_WORD = re.compile(r"[^\W\d_]\S+")
_CHARACTER = re.compile(f"{HAN.pattern}|{KANA.pattern}")
_FEWEST_WORDS = 2  # one is as likely a name or a loan


def detected_languages(text: str) -> list[str]:
    """The main language, and then each other that a passage is in, the longest first."""
    survey = Survey(text)
    words = Counter[str]()
    for start, end, language, likeliest in survey.passages if len(survey.passages) > 1 else ():
        if likeliest:
            words[language] += _words(survey.prose[start:end], language)
    others = (language for language, count in words.most_common() if count >= _FEWEST_WORDS)
    return list(dict.fromkeys([survey.language, *others]))


def _words(prose: str, language: str) -> int:
    """Passages in scripts with and without spaces overlap, so each counts only its own."""
    spaced, characters = _CHARACTER.subn(" ", prose)
    unspaced = language in packs() and packs()[language].settings.spacing == "none"
    return characters if unspaced else len(_WORD.findall(spaced))
