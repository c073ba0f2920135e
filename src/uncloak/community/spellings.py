"""Tells which known term an unknown word is a spelling of: by a slip, by sound, or by an ending."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from uncloak.hanzi.characters import blurred, sounds_of
from uncloak.hanzi.script import HAN_RUN, simplified
from uncloak.languages import DEFAULT, pack, packs
from uncloak.languages.commonness import word_costs_in, words_in
from uncloak.languages.packs import REPORTED
from uncloak.lexicon import Term
from uncloak.text.kana import in_hiragana
from uncloak.text.memo import Memo
from uncloak.text.words import BY_CHARACTER, UNSPACED, fold, phrase_key, split_words

_DOUBLE = re.compile(r"(.)\1+")
_NO_WORD = re.compile("[ *:]")  # a phrase, a wildcard or a pattern
_NO_SPELLING = re.compile(r"[\d' ]")
_RUN = re.compile(f"{UNSPACED.pattern}{{2,}}|[\uac00-\ud7a3]{{2,}}")
_SHORTEST, _LONG, _LONGEST_RUN, _LONGEST_ENDING = 5, 8, 6, 4
_RARE, _COMMON = 15.0, 8.5  # costs of words


class Spellings:
    """Of `terms`, and with `built_in`, of the terms of each message's language too."""

    def __init__(self, terms: Iterable[Term], built_in: bool) -> None:
        self._terms = [term for term in terms if not term.exact and not _NO_WORD.search(term.text)]
        self._built_in, self._indexes = built_in, dict[str, _Index]()

    def like(self, word: str, language: str) -> Term | None:
        return self._index(language).like[word]

    def find(self, restored: str, tokens: Iterable[str], language: str) -> dict[str, Term]:
        """In a message. Without spaces any stretch may be a word, and in Korean any beginning of one."""
        like = self._index(language).like
        found = {token: term for token in tokens if len(token) > 3 and (term := like[token])}
        for run in () if restored.isascii() else map(fold, _RUN.findall(restored)):
            for start in range(len(run) - 1) if UNSPACED.match(run) else [0]:
                for end in range(start + 2, min(len(run), start + _LONGEST_RUN) + 1):
                    if (term := like[run[start:end]]) and _stands_apart(run, start, end, language):
                        found[run[start:end]] = term
        return found

    def _index(self, language: str) -> "_Index":
        language = language if language in packs() else DEFAULT
        if language not in self._indexes:
            self._indexes[language] = _Index(language, self._terms, self._built_in)
        return self._indexes[language]


class _Index:
    """A term is filed under its sound, and under that sound with each letter left out."""

    def __init__(self, language: str, own: list[Term], built_in: bool) -> None:
        self._language, self.like = language, Memo(self._like)
        self._sounds = [(re.compile(old), new) for old, new in pack(language).settings.sounds.items()]
        sources = [pack(code) for code in dict.fromkeys((DEFAULT, language))]
        known = [Term(text, kind) for one in sources for kind in REPORTED for text in one.terms[kind] if built_in]
        self._own = {"".join(phrase_key(term.text)): term for term in own}
        terms = {fold(term.text): term for term in known if " " not in term.text} | self._own
        self._known = {*terms, *(form for one in sources for form in one.forms)}
        self._by_sound = {self._sound(word): term for word, term in terms.items() if len(word) > 1}
        self._by_slip: dict[str, list[tuple[str, int, Term]]] = {}
        for word, term in terms.items():
            for key, at in _with_gaps(letters := _letters(word)):
                self._by_slip.setdefault(key, []).append((letters, at, term))

    def _like(self, word: str) -> Term | None:
        if word in self._known or _NO_SPELLING.search(word):
            return None
        term = self._by_sound.get(self._sound(word))
        if not term and not HAN_RUN.fullmatch(word):
            term = self._stem(word) or self._slip(_letters(word))
        return term if term and self._is_unknown(word) else None

    def _is_unknown(self, word: str) -> bool:
        costs = word_costs_in(word, self._language)
        if not BY_CHARACTER.match(word):
            return min(costs, default=0) >= _RARE
        holds_term = any(word[a:b] in self._known for a in range(len(word)) for b in range(a + 2, len(word) + 1))
        return sum(costs) >= _RARE and max(costs) > _COMMON and not holds_term

    def _sound(self, word: str) -> str:
        if HAN_RUN.fullmatch(word):
            return " ".join(map(_syllable, word))
        for old, new in self._sounds:
            word = old.sub(new, word)
        return _letters(word)

    def _stem(self, word: str) -> Term | None:
        """A user lists each inflection, and may have missed one."""
        stems = (word[:-size] for size in range(1, _LONGEST_ENDING + 1) if len(word) - size >= _SHORTEST)
        return next((self._own[stem] for stem in stems if stem in self._own), None)

    def _slip(self, letters: str) -> Term | None:
        """One letter added, dropped, changed or moved by a place. In a long word, one added and another dropped."""
        for key, at in _with_gaps(letters):
            for other, other_at, term in self._by_slip.get(key, ()):
                swapped = abs(at - other_at) == 1 and sorted(letters) == sorted(other)
                if min(at, other_at) < 0 or at == other_at or swapped or len(letters) >= _LONG:
                    return term
        return None


def _stands_apart(run: str, start: int, end: int, language: str) -> bool:
    """Whether no word of the text reaches across either end of it."""
    floor = max(0, start - _LONGEST_RUN)
    words = words_in(run[floor : end + _LONGEST_RUN], language)
    return {start, end} <= set(accumulate((len(word) for word, _ in words), initial=floor))


def _with_gaps(letters: str) -> Iterator[tuple[str, int]]:
    """Too many words are one slip from a short one, and the first letter is seldom changed."""
    if len(letters) >= _SHORTEST:
        yield letters, -1
        yield from ((letters[:at] + letters[at + 1 :], at) for at in range(1, len(letters)))


def _letters(word: str) -> str:
    """Hangul comes apart into its letters, accents go, and a doubled letter counts once."""
    if not word.isascii():
        word = unicodedata.normalize("NFD", "".join(one.key for one in in_hiragana(split_words(word))))
        word = "".join(one for one in word if not unicodedata.combining(one))
    return _DOUBLE.sub(r"\1", word)


@lru_cache(maxsize=1 << 14)
def _syllable(character: str) -> str:
    return blurred((sounds_of(simplified(character)) or [character])[0])
