"""Undoes what is done to a whole text: its direction, its alphabet, its spacing, and fillers among its words.

Each trick is undone on trial, and the result stays only if it is much likelier as prose.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

from uncloak.restoration.guesses.encodings import Decoder, alphabet
from uncloak.restoration.guesses.prose import Prose
from uncloak.text.memo import Memo
from uncloak.text.words import BY_CHARACTER, PUNCTUATION

_CHUNK = re.compile(r"\S+")
_RUN = re.compile(rf"(?:[^\W\d_{BY_CHARACTER.pattern[1:-1]}]++|(?<=\w)['’](?=\w))++")
_NUMBER = re.compile(r"\d+")
_GLYPH = re.compile(r"[^\W\d_][\d@$!|]|[\d@$|][^\W\d_]")
_SENTENCE = re.compile(r"[^!?.]{12,}+")
_RESPACED, _DOUBTFUL = 10.0, 0.25  # the gain that it takes; the share of doubtful words at which it is tried
_NOT_CIPHERS = 4
_LONGEST_SPELLED, _FUNCTION_WORD = 400, 6.4
_DILUTED, _MOST_DILUTED = 0.3, 120  # the gain for each word that stays; the words that are weighed at once


class Turn(NamedTuple):
    """A way to turn a word back, and the gain in nats that it takes to believe in it."""

    undo: Callable[[str], str]
    cost: float
    backward: bool = False  # the words may be in reverse order too


def _every_other(word: str) -> str:
    """Where each letter is doubled, or followed by the same filler."""
    return word[::2] if len(word) > 4 and (len(set(word[1::2])) == 1 or word[::2] == word[1::2]) else word


@cache
def _turns() -> list[Turn]:
    def cipher(letters: str, cost: float) -> Turn:
        table = str.maketrans(letters, ascii_lowercase)
        return Turn(lambda text: text.lower().translate(table), cost)

    flipped = str.maketrans(alphabet("upside_down"))
    shifts = [ascii_lowercase[by:] + ascii_lowercase[:by] for by in range(1, 26)]
    return [
        Turn(lambda text: text[::-1], 8.0, backward=True),
        Turn(lambda text: text[::-1].translate(flipped), 9.0, backward=True),
        Turn(lambda text: text.translate(flipped), 12.0),
        Turn(_every_other, 10.0),
        *(cipher(letters, 12.0 if letters[0] == "n" else 24.0) for letters in (*shifts, ascii_lowercase[::-1])),
    ]


class Tricks:
    def __init__(self, prose: Prose) -> None:
        self._prose, self._decode, self._gains = prose, Decoder(prose), Memo(self._turning_gains, 1 << 13)

    def undone(self, text: str, restored: str) -> str:
        """Spaces are moved only if restoring has left scraps, since it reads them better word by word."""
        # An upside-down letter would pass for a styled one, so turning comes before decoding, and after.
        turned = self._turned(text)
        decoded = self._decode(turned)
        turned = self._turned(decoded) if decoded != turned else turned
        if restored != text and not self.has_scraps(restored, _DOUBTFUL / 2):
            return turned
        # Among moved spaces, some scraps read as words backward.
        readings = {*map(self._respaced, {turned, self._decode(text) if turned != text else text})}
        return min(sorted(readings), key=self._prose.cost) if len(readings) > 1 else readings.pop()

    def disentangled(self, text: str) -> str:
        """Its words in their own order, and without fillers: every second or third word, or a few that recur."""
        chunks = text.split()
        parts = [chunks[at : at + _MOST_DILUTED] for at in range(0, len(chunks), _MOST_DILUTED)]
        kept = [chunk for part in parts for chunk in self._disentangled(part)]
        return " ".join(kept) if kept != chunks else text

    def _turning_gains(self, chunk: str) -> dict[int, float]:
        prose, core = self._prose, chunk.strip(PUNCTUATION)
        if not 1 < len(core) < 40 or prose.is_word[core]:
            return {}
        turns = _turns() if core.isalpha() and core.isascii() else _turns()[:_NOT_CIPHERS]
        words = (turn.undo(core).strip(PUNCTUATION).lower() for turn in turns)
        table, terms = prose.pack.words, prose.vocabulary.terms
        found = {at: word for at, word in enumerate(words) if word in terms or table.is_common(word)}
        cost = prose.cost(core) if found else 0.0
        gains = {at: cost - prose.vocabulary.cost(word) for at, word in found.items() if word != core.lower()}
        return {at: gain for at, gain in gains.items() if gain > 0}

    def _turned(self, text: str) -> str:
        totals, chunks = Counter[int](), text.split()
        for gains in filter(None, map(self._gains.__getitem__, chunks)):
            totals.update(gains)
        best = max(totals, key=lambda at: totals[at] - _turns()[at].cost, default=None)
        if best is None or totals[best] < _turns()[best].cost:
            return text
        turn, prose = _turns()[best], self._prose
        gaining = [chunk.strip(PUNCTUATION) for chunk in chunks if best in self._gains[chunk]]
        # Among many misspellings, one may turn into a word by chance.
        if len(gaining) == 1 < len(chunks) and not (
            len(gaining[0]) > 3 and prose.vocabulary.weight(turn.undo(gaining[0]).lower())
        ):
            return text

        def in_place(chunk: re.Match[str]) -> str:
            core = chunk[0].strip(PUNCTUATION)
            turned = chunk[0].replace(core, turn.undo(core)) if core else chunk[0]
            parts = _RUN.sub(lambda run: turn.undo(run[0]), chunk[0])
            return min(chunk[0], turned, parts, key=self._hidden_cost)

        readings = [_CHUNK.sub(in_place, text)]
        if turn.backward:
            spans = [chunk.span() for chunk in _CHUNK.finditer(text) if best in self._gains[chunk[0]]]
            for start, end in (0, len(text)), (spans[0][0], spans[-1][1]):
                readings.append(text[:start] + turn.undo(text[start:end]) + text[end:])
        return min(readings, key=prose.cost)

    def _hidden_cost(self, chunk: str) -> float:
        word = self._prose.pack.fold(chunk.strip(PUNCTUATION))
        return min(self._prose.cost(chunk), self._prose.vocabulary.cost(word))

    def has_scraps(self, text: str, share: float = _DOUBTFUL) -> bool:
        return sum(len(run) + 2 for run in _RUN.findall(text) if self._prose.is_odd(run)) > share * len(text)

    def _respaced(self, text: str) -> str:
        """A full stop may end a sentence, or part the letters of a word."""
        whole = self._respaced_sentence(text) if len(text) < _LONGEST_SPELLED else text
        return whole if whole != text else _SENTENCE.sub(lambda found: self._respaced_sentence(found[0]), text)

    def _respaced_sentence(self, text: str) -> str:
        # Glyphs among the letters may be letters themselves, which restoring reads.
        if not self.has_scraps(text) or "://" in text or len(_GLYPH.findall(text)) > 1:
            return text
        prose, runs = self._prose, _RUN.findall(text)
        cuts = [prose.cut(prose.pack.fold("".join(_RUN.findall(part)))) for part in _NUMBER.split(text)]
        words = [word for _, some in cuts for word in some]
        gain = prose.cost(" ".join(runs)) - sum(cost for cost, _ in cuts)
        return f" {' '.join(words)}" if gain > _RESPACED and prose.is_legible(" ".join(words)) else text

    def _disentangled(self, chunks: Sequence[str]) -> Sequence[str]:
        prose = self._prose
        words = [prose.pack.fold(chunk.strip(PUNCTUATION)) for chunk in chunks]
        # Nobody dilutes what has nothing to hide.
        if len(words) < 4 or prose.vocabulary.weights.keys().isdisjoint(words):
            return chunks
        places = range(len(words))
        repeated = {
            word for word, count in Counter(words).items() if count > 2 and prose.word_cost[word] > _FUNCTION_WORD
        }
        # Every second word of real prose takes in some function words.
        choices = [
            [at for at in places if at % step != phase]
            for step in (2, 3)
            for phase in range(step)
            if len(fillers := words[phase::step]) > 2
            and (len(set(fillers)) == 1 or min(map(prose.word_cost.__getitem__, fillers)) > _FUNCTION_WORD)
        ]
        if sum(word in repeated for word in words) > len(words) / 4:
            choices.append([at for at in places if words[at] not in repeated])
        plain = prose.lift(words) / (len(words) - 1)
        if plain < 0 and prose.lift(reversed(words)) / (len(words) - 1) > max(0.0, plain + 2 * _DILUTED):
            return chunks[::-1]
        if not choices:
            return chunks
        lifts = [prose.lift(words[at] for at in kept) / max(1, len(kept) - 1) for kept in choices]
        best = max(range(len(choices)), key=lifts.__getitem__)
        return [chunks[at] for at in choices[best]] if lifts[best] > plain + _DILUTED else chunks
