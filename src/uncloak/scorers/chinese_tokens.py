"""Turns Chinese text into the Chinese model's input."""

import re
import unicodedata
from pathlib import Path

import emoji

from uncloak.hanzi.characters import bare, emoji_readings, sounds_of
from uncloak.hanzi.script import HAN, HAN_RANGES, simplified
from uncloak.hanzi.segments import segment
from uncloak.hanzi.terms import categories, costs_with_terms
from uncloak.languages.packs import REPORTED
from uncloak.scorers.tokens import Tokens

EMOJI = "[emoji]"
# A mark before each word of the lexicon lets the model judge slang that it met seldom or never.
MARKS = {category: f"[{category}]" for category in ("insult", "profanity", "slur", "threat", "slang", "group")}
_PIECE = re.compile(rf"[{HAN_RANGES}]+|\0[{HAN_RANGES}]*\0|[a-z]+|[0-9]+|[?!]+|[,.;:。、\n ]+")
_PAUSE = ","


class ChineseTokens(Tokens):
    """Simplified characters, an emoji by its meaning, a rare character by its sound, and one mark for any pause."""

    SENTENCE_ENDS, SHORTEST_SENTENCE = f"?!{_PAUSE}", 16

    def __init__(self, path: Path, window: int) -> None:
        super().__init__(path, window)
        self._ids: dict[str, int] = self.tokenizer.get_vocab()
        self.abusive_marks = {self._ids[MARKS[category]] for category in REPORTED}

    def encode(self, text: str, language: str | None = None) -> list[int]:
        text = emoji.replace_emoji(text.replace("\0", ""), lambda symbol, _: f"\0{_meaning(symbol)}\0")
        ids: list[int] = []
        pause = self._ids[_PAUSE]
        for piece in _PIECE.findall(simplified(unicodedata.normalize("NFKC", text).lower())):
            if HAN.match(piece):
                for word in segment(piece, costs_with_terms()):
                    mark = MARKS.get(categories().get(word, ""))
                    ids += self._characters(word) if mark is None else [self._ids[mark], *self._characters(word)]
            elif piece[0] == "\0":
                ids += [self._ids[EMOJI], *self._characters(piece[1:-1])]
            elif piece.isalnum():
                ids += self.tokenizer.encode(piece, add_special_tokens=False).ids
            elif piece[0] in "?!":
                ids.append(self._ids[piece[0]])
            elif ids and ids[-1] != pause:
                ids.append(pause)
        return ids[:-1] if ids[-1:] == [pause] else ids

    def _characters(self, word: str) -> list[int]:
        ids = (self._ids.get(character) or self._ids.get("".join(sounds_of(character)[:1])) for character in word)
        return [number for number in ids if number]


def _meaning(symbol: str) -> str:
    return next(filter(HAN.match, emoji_readings().get(bare(symbol), [])), "")
