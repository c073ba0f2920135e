"""Finds the stretches of a text that may be misspelt, and prices each of their tokens as it is written."""

import re
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from uncloak.restoration.alphabetic.channels import in_word, is_invisible
from uncloak.restoration.alphabetic.written import written_cost
from uncloak.restoration.guesses.prose import Prose
from uncloak.restoration.guesses.trie import Trie
from uncloak.restoration.offers import SEVERAL
from uncloak.text.memo import Memo
from uncloak.text.spans import Span
from uncloak.text.words import BY_CHARACTER, PUNCTUATION

CHUNK = re.compile(rf"[^\s{BY_CHARACTER.pattern[1:-1]}]+")
_TOKEN = re.compile(r"w(?:w|'(?=w))*+|\S")  # over the sorts of the characters
_NUMBER = re.compile(r"(?:[#$€£]|[A-Z]{1,2})?\d\d[\d.,:/%-]*\w{0,2}")
_JOINT_OF_WORDS, _RUN = re.compile(r"[-/—–]|\.{2,}"), re.compile(r"(.)\1\1+")
_UNUSUAL, _USUAL_WORD, _USUAL_NAME = 13.0, 14.0, 14.5
_SPELLED_OUT = re.compile(r"[ .]w[ .]{1,2}w[ .]")
_PAUSE, _JOINT, _SYMBOL, _SAME_SYMBOL, _NAME, _LONE_LETTER = 1.5, 3.5, 5.0, 1.0, 2.0, 8.0


class Token(NamedTuple):
    """A run of letters and digits, or one symbol."""

    start: int
    end: int
    cost: float
    plain: bool  # it holds no slip
    is_symbol: bool = False


class Tokeniser:
    def __init__(self, prose: Prose, trie: Trie) -> None:
        self._is_near_abuse = Memo(self._near_abuse)
        self._prose, self._trie, self._sorts = prose, trie, Memo(_sort, 1 << 12)
        self.is_doubtful, self._costs = Memo(self._is_doubtful), Memo(self._cost)

    def stretches(self, text: str) -> list[Span]:
        """Rows of chunks that may be wrong, each with its neighbours."""
        chunks, weights = CHUNK.findall(text), self._prose.vocabulary.weights
        rows: list[Span] = []
        for at, chunk in enumerate(chunks):
            joins = at and (chunks[at - 1] + chunk.rstrip(PUNCTUATION)).lower() in weights
            joins = joins or (
                at and len(chunk) < 4 and max(len(one.strip(PUNCTUATION)) for one in chunks[at - 1 : at + 1]) < 2
            )
            if joins or self.is_doubtful[chunk]:
                first = max(0, at - 1 - bool(joins))
                rows.append((rows.pop()[0] if rows and rows[-1][1] > first else first, min(len(chunks), at + 2)))
        spans = [chunk.span() for chunk in CHUNK.finditer(text)] if rows else []
        return [(spans[first][0], spans[last - 1][1]) for first, last in rows]

    def tokens(self, text: str) -> list[Token]:
        sorts, tokens = "".join(map(self._sorts.__getitem__, text)), []
        for start, end in (token.span() for token in _TOKEN.finditer(sorts)):
            written, around = text[start:end], (sorts[start - 1 : start] or " ") + (sorts[end : end + 1] or " ")
            if sorts[start] == "w":
                plain = self._prose.is_plain[written]
                name = not plain and start > 0 and end - start > 1 and written.istitle()
                spelled_out = end - start == 1 and bool(_SPELLED_OUT.search(sorts, max(0, start - 4), end + 4))
                apart = around == "  " or not self.is_doubtful[_chunk_around(text, sorts, start, end)]
                cost = max(self._costs[written] - _NAME * name, _LONE_LETTER * spelled_out)
                tokens.append(Token(start, end, cost, plain and apart and not spelled_out))
            else:
                pause = around != "ww" and written in PUNCTUATION
                cost = _PAUSE if pause else _JOINT if written in "-/.," else _SYMBOL
                tokens.append(
                    Token(start, end, _SAME_SYMBOL if text[start - 1 : start] == written else cost, False, True)
                )
        return tokens

    def may_matter(self, text: str) -> bool:
        """A quick test of whether respelling could bring out a word that leans toxic, or change several."""
        prose, doubtful = self._prose, filter(self.is_doubtful.__getitem__, CHUNK.findall(text))
        unknown = [core for chunk in doubtful if not prose.is_word[core := chunk.strip(PUNCTUATION)]]
        odd = [core for core in unknown if len(core) == 1 or (core.islower() and prose.word_cost[core] > _UNUSUAL)]
        return len(odd) >= SEVERAL or any(map(self._is_near_abuse.__getitem__, unknown))

    def _is_doubtful(self, chunk: str) -> bool:
        """A word that people use, or a name, can only stand for one that leans toxic."""
        prose, core = self._prose, chunk.strip(PUNCTUATION)
        if chunk[0] in "!(" and f"{'i' if chunk[0] == '!' else 'c'}{core.lower()}" in prose.vocabulary.weights:
            return True
        if not core or _NUMBER.fullmatch(core) or prose.is_plain[core]:
            return False
        parts = _JOINT_OF_WORDS.split(core)
        if len(parts) > 1 and all(len(part) > 3 and not self.is_doubtful[part] for part in parts):
            return "".join(parts).lower() in prose.vocabulary.weights
        cost = prose.pack.words.cost(prose.pack.fold(core).removesuffix("'s"))
        usual = cost < _USUAL_NAME if core[0].isupper() else cost < _USUAL_WORD and prose.is_word[core]
        return len(core) < 4 or not usual or self._is_near_abuse[core]

    def _near_abuse(self, core: str) -> bool:
        """Each sign that is no letter may be one more slip."""
        word = self._prose.pack.fold(core)
        letters = _RUN.sub(r"\1", word)
        near = self._trie.weighty.children.get(letters[0]) if len(letters) > 3 else None
        slips = 1 + (len(letters) > 6 and not self._prose.is_word[core]) + sum(not one.isalpha() for one in letters)
        others = [other for other in near.words() if other != word] if near else []
        return bool(process.extractOne(letters, others, scorer=OSA.distance, score_cutoff=min(3, slips)))

    def _cost(self, token: str) -> float:
        return self._prose.cost(token) if self._prose.is_word[token] else written_cost(token, self._prose.pack)


def _chunk_around(text: str, sorts: str, start: int, end: int) -> str:
    first = max(0, start - 2)
    before, after = sorts[first:start].rpartition(" ")[2], sorts[end : end + 2].partition(" ")[0]
    return text[start - len(before) : end + len(after)]


def _sort(character: str) -> str:
    """A space, an apostrophe, "w" for a part of a word, or "." for any other symbol."""
    if character.isspace() or BY_CHARACTER.match(character):
        return " "
    return "w" if in_word(character) or is_invisible(character) else "'" if character in "'’" else "."
