"""Turns text into a model's input. Training and scoring share it, so they cannot drift apart."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from tokenizers import Tokenizer

# Dropping these makes a score blind to markup and to stray separators, and saves tokens.
_IGNORED = re.compile(r"[\s,;:_\-=+|~`^\\/()\[\]{}<>\u2010-\u2015\ud800-\udfff]+")
_RUNS = re.compile(r"([^\w\s])\1+")
_REPEATED = re.compile(r"(.{1,24}?)\1{2,}", re.S)
_QUOTES = str.maketrans("‘’´“”", "'''\"\"")


def simplify(text: str) -> str:
    """The text as the model reads it: lower case, emoji by name, and only punctuation that carries tone."""
    if not text.isascii():
        import emoji

        text = emoji.demojize(text.translate(_QUOTES), delimiters=(" ", " "))
    return _RUNS.sub(r"\1", _IGNORED.sub(" ", text.lower()))


class Tokens:
    """A tokenizer, and the cutting of long texts into windows."""

    SENTENCE_ENDS, SHORTEST_SENTENCE = ".?!。।؟", 5

    def __init__(self, path: Path, window: int) -> None:
        self.tokenizer = Tokenizer.from_file(str(path))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.window = window
        self._first, self._last = self.tokenizer.encode("").ids
        self._ends = {self.tokenizer.token_to_id(space + end) for end in self.SENTENCE_ENDS for space in ("", "▁")}
        self.abusive_marks: set[int] = set()  # the tokens that stand before an abusive term, if the model has such

    def encode(self, text: str, language: str | None = None) -> list[int]:
        """The language matters only to a model of several."""
        ids: list[int] = self.tokenizer.encode(simplify(text), add_special_tokens=False).ids
        return ids

    def frame(self, ids: Sequence[int]) -> list[int]:
        """Adds the markers that the encoder expects at both ends."""
        return [self._first, *ids, self._last]

    @staticmethod
    def unrepeated(ids: Sequence[int]) -> list[int]:
        """Keeps one copy of anything that is said three times or more in a row, or it would drown out the rest."""
        return list(map(ord, _REPEATED.sub(r"\1", "".join(map(chr, ids)))))

    def windows(self, ids: Sequence[int]) -> list[Sequence[int]]:
        """Equal stretches that cover `ids`, and overlap so that a short phrase is whole in one."""
        overlap = self.window // 8
        count = max(1, -(-(len(ids) - overlap) // (self.window - overlap)))
        step = -(-(len(ids) - overlap) // count)
        return [ids[i * step : (i + 1) * step + overlap] for i in range(count)]

    def paragraphs(self, ids: Sequence[int]) -> list[list[Sequence[int]]]:
        """Whole sentences, as many together as fit in a window. A longer sentence is cut into windows."""
        cuts = [0]
        for at in range(1, len(ids) - 1):
            if ids[at - 1] in self._ends and ids[at] not in self._ends and at - cuts[-1] >= self.SHORTEST_SENTENCE:
                cuts.append(at)
        found: list[list[Sequence[int]]] = [[]]
        for start, end in pairwise([*cuts, len(ids)]):
            for sentence in self.windows(ids[start:end]):
                if sum(map(len, found[-1])) + len(sentence) > self.window:
                    found.append([])
                found[-1].append(sentence)
        return found
