"""Undoes the plainest disguises without a dictionary. Restoring undoes far more, but only of words that it knows."""

import re
import unicodedata
from collections.abc import Iterator

from uncloak.text.words import BY_CHARACTER, LETTERS, PUNCTUATION, Word, fold

_SPELLED_OUT = r"(?<!\S)[^\W_](?: [^\W_]){3,30}+(?![^\W_])"
_CHUNK = re.compile(rf"{_SPELLED_OUT}|(?:(?!{BY_CHARACTER.pattern})[^\s，。、！？])+")
_SINGLES = re.compile(r"(?:[^\W_][ ._*/-]){3,}[^\W_]")
_DRAWN_OUT = re.compile(r"(.)\1{2,}")
_NUMBER = re.compile(r"\d{3}|^\d\d|\d\d$")
_DIGITS = str.maketrans("013457@$!", "oieastasi")
_TWINS = "aceopxykmbht", "асеорхукмвнт"  # in Latin and in Cyrillic, small or capital
_TO_LATIN, _TO_CYRILLIC = str.maketrans(*_TWINS[::-1]), str.maketrans(*_TWINS) | str.maketrans("0346", "озчб")
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_SHORTEST, _LONGEST = 4, 64


def unmasked_words(text: str) -> Iterator[Word]:
    """Only those that read otherwise than they are written: `z0rbl@t`, `z.o.r.b`, `zooorb`, `ｚｏｒｂ`."""
    for chunk in _CHUNK.finditer(text):
        core = chunk[0].strip(PUNCTUATION)
        if _SHORTEST <= len(core) <= _LONGEST and (word := _unmasked(core)) and word != fold(core):
            start = chunk.start() + chunk[0].index(core)
            yield Word(start, start + len(core), word)


def _unmasked(core: str) -> str:
    word = core.lower()
    if not word.isascii():
        word = fold("".join(c for c in unicodedata.normalize("NFKC", core) if unicodedata.category(c) != "Cf"))
    if _SINGLES.fullmatch(word):
        word = word[::2]
    if _NUMBER.search(word) or word.startswith("@") or sum(map(str.isalpha, word)) < max(3, len(word) / 2):
        return ""
    cyrillic = _CYRILLIC.search(word) and _CYRILLIC.search(word.translate(_TO_LATIN))
    word = word.translate(_TO_CYRILLIC) if cyrillic else word.translate(_DIGITS)
    if not cyrillic and re.search("[a-z]", word):
        word = word.translate(_TO_LATIN)
    return _DRAWN_OUT.sub(r"\1", word) if LETTERS.fullmatch(word) else ""
