"""Korean syllables, and the letters (jamo) that they are built of."""

import re
import unicodedata

JAMO = "ㄱ-ㅣ"
_SYLLABLE = re.compile("([ㄱ-ㅎ])([ㅏ-ㅣ])([ㄱ-ㅎ](?![ㅏ-ㅣ]))?|([가-힣])([ㄱ-ㅎ](?![ㅏ-ㅣ]))")
_DIPHTHONG = re.compile("ㅗ[ㅏㅐㅣ]|ㅜ[ㅓㅔㅣ]|ㅡㅣ")
_DIPHTHONGS = dict(zip(["ㅗㅏ", "ㅗㅐ", "ㅗㅣ", "ㅜㅓ", "ㅜㅔ", "ㅜㅣ", "ㅡㅣ"], "ㅘㅙㅚㅝㅞㅟㅢ", strict=True))


def composed(text: str) -> str:
    """With each row of jamo that makes a syllable put together, as a keyboard would."""
    return _SYLLABLE.sub(_syllable, _DIPHTHONG.sub(lambda pair: _DIPHTHONGS[pair[0]], text))


def decomposed(syllable: str) -> str:
    names = (unicodedata.name(part).split()[-1] for part in unicodedata.normalize("NFD", syllable))
    return "".join(unicodedata.lookup(f"HANGUL LETTER {name}") for name in names)


def _syllable(found: re.Match[str]) -> str:
    opening = found[4] or unicodedata.normalize("NFKC", found[1] + found[2])
    final = found[3] or found[5] or ""
    if len(opening) > 1:
        return found[0]
    if not final or final in "ㄸㅃㅉ":
        return opening + final
    whole = unicodedata.normalize(
        "NFC", opening + unicodedata.lookup(unicodedata.name(final).replace("LETTER", "JONGSEONG"))
    )
    return whole if len(whole) == 1 else opening + final
