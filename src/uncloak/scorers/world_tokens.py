"""Turns text in any language into the multilingual model's input."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from marisa_trie import Trie

from uncloak.languages import pack, packs
from uncloak.languages.packs import REPORTED
from uncloak.scorers.tokens import Tokens, simplify

UNKNOWN = "[UNK]"
_WITHIN = "within"  # a term inside a longer word: an inflection or a compound, or mere chance
# A mark before each word of the lexicon lets the model judge slang that it met seldom or never.
MARKS = {kind: f"[{kind}]" for kind in (*REPORTED, "sensitive", "group", _WITHIN)}
_SHORTEST_STEM = 5
_LONGEST_TERM = 40
# Arabic's stretching and vowel signs, and invisible characters.
_SILENT = re.compile("[\u0640\u064b-\u0652\u200b-\u200f\u2060\ufe0f\ufeff]|(?<=i)\u0307")
_STRETCHED = re.compile(r"(\D)\1{3,}")
_ACCENTS = re.compile("(?<=[a-zе])[\u0300-\u036f]+")
_JOINED = re.compile("[\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")  # no space marks where such a word ends


def plain(text: str) -> str:
    """The text as the model reads it. Its tokenizer changes nothing more."""
    text = _SILENT.sub("", simplify(unicodedata.normalize("NFKC", text)))
    return " ".join(_STRETCHED.sub(r"\1\1\1", text).split())


class WorldTokens(Tokens):
    """Pieces of words, and marks for the terms of the text's own language: another's may be ordinary words in it."""

    def __init__(self, path: Path, window: int) -> None:
        super().__init__(path, window)
        self._unknown = self._id(UNKNOWN)
        self._marks = {kind: self._id(mark) for kind, mark in MARKS.items()}
        self.abusive_marks = {self._marks[category] for category in REPORTED}

    def encode(self, text: str, language: str | None = None) -> list[int]:
        text = plain(text)
        pieces = self.tokenizer.encode(text, add_special_tokens=False)
        terms = list(_marker(language).find(text))[::-1] if language and language in packs() else []
        ids = []
        for number, (_, end) in zip(pieces.ids, pieces.offsets, strict=True):
            while terms and terms[-1][0] < end:
                ids.append(self._marks[terms.pop()[1]])
            if number != self._unknown:
                ids.append(number)
        return ids

    def _id(self, token: str) -> int:
        if (number := self.tokenizer.token_to_id(token)) is None:
            raise ValueError(f"its tokenizer has no {token}")
        return number


class _Marker:
    def __init__(self, terms: dict[str, tuple[str, ...]]) -> None:
        kinds = {plain(term): kind for kind in (*MARKS, "innocent")[::-1] for term in terms.get(kind, ())}
        # Writers drop accents, but a short term without its own is often another word.
        bare = {_unaccented(term): kind for term, kind in kinds.items() if len(term) >= _SHORTEST_STEM}
        self._kinds = bare | kinds
        self._trie = Trie(filter(None, self._kinds))

    def find(self, text: str) -> Iterator[tuple[int, str]]:
        """Where each term starts, and its kind. The longest wins, so an innocent phrase hides the term in it."""
        covered = 0
        for start in range(len(text)):
            if start >= covered:
                for term in reversed(self._trie.prefixes(text[start : start + _LONGEST_TERM])):
                    if kind := self._kind(text, start, term):
                        covered = start + len(term)
                        if kind in MARKS:
                            yield start, kind
                        break

    def _kind(self, text: str, start: int, term: str) -> str | None:
        kind, end = self._kinds[term], start + len(term)
        opens, closes = not _is_letter(text[start - 1 : start]), not _is_letter(text[end : end + 1])
        if (opens and closes) or (len(term) > 1 and _JOINED.search(term)):
            return kind
        if len(term) < _SHORTEST_STEM:
            return None
        return _WITHIN if kind in REPORTED else kind if opens and kind != "sensitive" else None


def _is_letter(character: str) -> bool:
    return bool(character) and unicodedata.category(character)[0] in "LM"


def _unaccented(term: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", term)))


@cache
def _marker(language: str) -> _Marker:
    return _Marker(pack(language).terms)
