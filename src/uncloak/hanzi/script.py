"""Finds the Chinese in a text, and folds traditional characters into simplified ones."""

import re
from functools import cache

from uncloak.resources import CHINESE, read_rows

HAN_RANGES = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
HAN = re.compile(f"[{HAN_RANGES}]")
HAN_RUN = re.compile(f"[{HAN_RANGES}]+")
_KANA_RANGES = "\u3041-\u3096\u30a1-\u30fa"
KANA = re.compile(f"[{_KANA_RANGES}]")
# Whole messages of Chinese abuse that have no Han character to show their language.
_ONLY_LETTERS = re.compile(
    r"\s*+(?:(?:nmsl|w?cnmb?|wdnmd|(?:wo ?)?cao ?ni ?ma|(?:ni ?shi ?)?sha ?bi)[\s!?.,！？。，]*+)++", re.I
)
# Four or more lower-case syllables of pinyin, one by one, of which two are spelled as no English word is.
_SYLLABLE = r"(?:[zcs]h|[b-df-hj-np-tw-z])?(?:[iu]?(?:[ao]ng|a[ino]?)|eng|e[inr]?|i(?:ng|[neu])?|u?o|ou|u[ein]?|ve?)"
_ONLY_PINYIN = re.compile(rf"\s*+(?:{_SYLLABLE}(?:[\s!?.,！？。，]++|$)){{4,}}+")
_UNLIKE_ENGLISH = re.compile(r"\b(?:zh|x[iu]|q[iu]\b|shi\b|[nw][io]\b(?<!no))|iao|ian|uo|eng|uang|[^c]ao")
_BETWEEN_KANA = re.compile(f"[^{_KANA_RANGES}]+")


def simplified(text: str) -> str:
    """Character for character, so that offsets hold."""
    return text.translate(_simplifications())


def chinese_spans(text: str) -> list[tuple[int, int]]:
    """The stretches to read as Chinese: all of a text that has Han characters, unless it is Japanese.

    In Japanese text, only a stretch between kana that holds a character unknown in Japan. Else kana would hide abuse.
    """
    if text.isascii() or not HAN.search(text):
        pinyin = _ONLY_PINYIN.fullmatch(text) and len(_UNLIKE_ENGLISH.findall(text)) > 1
        return [(0, len(text))] if pinyin or _ONLY_LETTERS.fullmatch(text) else []
    if len(KANA.findall(text)) * 10 <= len(HAN.findall(text)):
        return [(0, len(text))]
    return [stretch.span() for stretch in _BETWEEN_KANA.finditer(text) if _beyond_japanese(stretch[0])]


def _beyond_japanese(stretch: str) -> bool:
    return b"?" in "".join(HAN.findall(stretch)).encode("cp932", "replace")


@cache
def _simplifications() -> dict[int, str]:
    return {ord(old): new for new, olds in read_rows(CHINESE / "traditional.txt") for old in olds}
