"""Gathers the candidate edits of a text: those inside an odd chunk, and those that join it to its neighbours."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress, count
from operator import add, not_

from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.channels import Channels, in_word
from uncloak.restoration.alphabetic.search import Candidate, Inside, Search
from uncloak.restoration.alphabetic.triage import Depth, Triage
from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.text.memo import Memo
from uncloak.text.spans import Span
from uncloak.text.words import PUNCTUATION

_CHUNK = re.compile(r"\S+")
_FAINT = re.compile(r"\W?\d[\d\W]{0,6}|\w?(\w)\1\w?\W?")  # a short number, or a short word with a doubled letter
_MOST_PIECES, _WIDEST_GAP, _LONGEST = 24, 4, 400
# What stands for a chunk among a text's words, if it is not one word. An odd chunk has "".
_NUMBER, _HARMLESS = "\0", "\1"


class Candidates:
    """Most chunks pass at one lookup."""

    def __init__(self, vocabulary: Vocabulary, channels: Channels, glyphs: Mapping[str, Iterable[str]]) -> None:
        self._vocabulary, self._pack, self._channels = vocabulary, vocabulary.pack, channels
        self._search = Search(self._channels, vocabulary)
        self._triage = Triage(vocabulary, sorted(self._channels.stand_ins), chain.from_iterable(glyphs.values()))
        recent = lru_cache(maxsize=8)  # a memo keeps no long chunk, and one text asks about each several times
        self._words, self._depths = Memo(self._word, 1 << 16), Memo(recent(self._triage.depth), 1 << 13)
        self._inside = Memo(recent(lambda chunk: self._search.within(chunk, self._depths[chunk])), 1 << 13)
        self._beams = Memo(lambda chunk: self._search.within(chunk, Depth.JOINED).beams or [], 1 << 10)

    def __call__(self, text: str) -> list[Candidate]:
        chunks = text.split()
        words = list(map(self._words.__getitem__, chunks))
        # Plain words join only into terms.
        opens_term = map(self._vocabulary.term_openings.__contains__, map(add, words, words[1:]))
        firsts = {at for at in compress(count(), opens_term) if self._spell_term(words, at)}
        if all(words) and not firsts:
            return []
        inside = self._opened(chunks, words)
        near = {at - back for at in inside for back in (0, 1)} - {-1, len(chunks) - 1}
        firsts.update(at for at in near if self._may_start(chunks, words, at))
        if not firsts and not any(some.candidates for some in inside.values()):
            return []
        spans = [chunk.span() for chunk in _CHUNK.finditer(text)]
        found = [one.moved(spans[at][0]) for at, some in inside.items() for one in some.candidates]
        for first in firsts:
            found += self._joined(text, chunks, spans, words, inside, first)
        return found

    def _word(self, chunk: str) -> str:
        if word := self._triage.plain(chunk):
            return word
        depth = self._depths[chunk]
        if depth is Depth.NUMBER:
            return _NUMBER
        if not any(map(in_word, chunk)) and not self._channels.may_spell(chunk):
            return _HARMLESS
        if depth is not Depth.WORDS or self._inside[chunk].candidates:
            return ""
        core = chunk.strip(PUNCTUATION)
        if not core.isalpha():
            return _HARMLESS
        word = self._pack.fold(core)
        return word if len(word) > 7 or (len(word) > 3 and not core.islower()) else ""  # else, maybe a piece of one

    def _spell_term(self, words: Sequence[str], first: int) -> bool:
        joined = words[first]
        for word in words[first + 1 : first + _MOST_PIECES] if joined else ():
            if not word or (joined := joined + word) not in self._vocabulary.term_openings:
                return not word and joined != words[first]
            if joined in self._vocabulary.terms:
                return True
        return False

    def _opened(self, chunks: Sequence[str], words: Sequence[str]) -> dict[int, Inside]:
        """The odd chunks, and beside a disguise, those that are faintly odd."""
        inside = {at: self._inside[chunks[at]] for at in compress(count(), map(not_, words))}
        beside = [at + side for at in inside if self._depths[chunks[at]] is Depth.WILD for side in (-1, 1)]
        for at in beside:
            if 0 <= at < len(words) and _FAINT.fullmatch(chunks[at]):
                inside[at] = self._inside[chunks[at]]
        return inside

    def _readings(self, chunks: Sequence[str], words: Sequence[str], at: int) -> Sequence[str]:
        if words[at] == _NUMBER and len(chunks[at]) > 3:
            return ()
        return (words[at],) if words[at] > _HARMLESS else self._inside[chunks[at]].readings

    def _may_start(self, chunks: Sequence[str], words: Sequence[str], at: int) -> bool:
        return _is_spelled_out(chunks, at) or self._may_go_on(self._readings(chunks, words, at), chunks, words, at + 1)

    def _joined(
        self,
        text: str,
        chunks: Sequence[str],
        spans: Sequence[Span],
        words: Sequence[str],
        inside: Mapping[int, Inside],
        first: int,
    ) -> Iterator[Candidate]:
        """The words that start in one chunk and end in a later one."""
        origin, done = spans[first]
        beams = (inside[first].beams if first in inside else None) or self._beams[chunks[first]]
        spelled_out = _is_spelled_out(chunks, first)
        for last in range(first + 1, min(first + _MOST_PIECES, len(chunks))):
            start, end = spans[last]
            spelled_out &= len(chunks[last].rstrip(PUNCTUATION)) < 3
            if not beams or start - done > _WIDEST_GAP or end - origin > _LONGEST:
                return
            so_far = [state[1] for beam in beams for state in beam]
            if not spelled_out and not self._may_go_on(so_far, chunks, words, last):
                return
            part, found = text[origin:end], list[Candidate]()
            bold = len(part) * spelled_out
            moved = [self._search.onward(part, done - origin, len(part), beam, bold, found)[0] for beam in beams]
            beams, done, plain = list(filter(None, moved)), end, all(words[first : last + 1])
            if plain:
                found = [one for one in found if one.match.weight >= Weight.SENSITIVE]
            elif not spelled_out and "".join(chunks[first : last + 1]).isalpha():  # spaces alone prove little
                found = [one for one in found if one.match.weight or self._pack.words.is_listed(one.match.words[0])]
            yield from (one.moved(origin) for one in found)

    def _may_go_on(self, firsts: Sequence[str], chunks: Sequence[str], words: Sequence[str], at: int) -> bool:
        """A quick test of whether a word starts with some letters, and goes on in a chunk."""
        opens, seconds = self._vocabulary.opens, self._readings(chunks, words, at)
        # A long disguise has more readings than are kept, so a term is given the benefit of the doubt.
        wild = not words[at] and len(chunks[at]) > 4 and self._depths[chunks[at]] is Depth.WILD
        for first in firsts:
            if wild and len(first) > 1 and opens[first] == 2:
                return True
            for second in seconds if first and opens[first] else ():
                if opens[first + second] or (second[:1] == first[-1:] and opens[first + second[1:]]):
                    return True
        return False


def _is_spelled_out(chunks: Sequence[str], first: int) -> bool:
    """Whether a row of single letters starts here. It may be a misspelling, so it is read though it starts no word."""
    lengths = list(map(len, chunks[first : first + 3]))
    after_letter = first and len(chunks[first - 1]) == 1 and chunks[first - 1] not in "aAI"
    return len(lengths) == 3 and max(lengths) < 3 and sum(lengths) < 5 and not after_letter
