"""Words that are run together: `youareanidiot`, `what_a_moron`, `idiot99`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from uncloak.restoration.arcs import GLUED, REPEAT
from uncloak.restoration.english.decoder import Decoder, Piece
from uncloak.restoration.english.language import english
from uncloak.restoration.english.likeness import Likeness
from uncloak.restoration.english.vocabulary import Weight
from uncloak.restoration.english.written import has_odd_case

_JOINERS = frozenset("_&+.-")


class Glue:
    def __init__(self, decoder: Decoder, likeness: Likeness, weight: Callable[[str], Weight]) -> None:
        self._decoder, self._likeness, self._weight = decoder, likeness, weight

    def split(self, text: str, pieces: list[Piece]) -> Iterator[Piece]:
        """Reads again, letting words touch, each run of characters that is still unexplained and may hold a term."""
        tried: dict[str, list[Piece]] = {}  # spam repeats itself
        for _, group in groupby(pieces, lambda piece: text[piece.start].isspace()):
            chunk = list(group)
            start, source = chunk[0].start, text[chunk[0].start : chunk[-1].end]
            if any(piece.word and not self._is_known(piece.word) for piece in chunk):
                if source not in tried:
                    tried[source] = self._read(source)
                chunk = [
                    piece._replace(start=piece.start + start, end=piece.end + start) for piece in tried[source]
                ] or chunk
            yield from chunk

    def runs(self, text: str, pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
        """The words of each edit: one restored word, words that touch, or abuse that is joined up by symbols."""
        for chain in _chains(text, (piece for piece in pieces if piece.word), _JOINERS):
            joined = len(chain) > 2 or (len(chain) == 2 and text[chain[0].end] not in "-.")
            if joined and any(self._weight(piece.word) == Weight.ABUSIVE for piece in chain):
                yield chain
            else:
                yield from (run for run in _chains(text, chain, frozenset()) if len(run) > 1 or run[0].kinds)

    def _is_known(self, word: str) -> bool:
        return english().is_common(word) or bool(self._weight(word))

    def _read(self, source: str) -> list[Piece]:
        pieces = self._decoder.read(source, glued=True) if self._likeness.holds_term(source) else []
        return pieces if self._is_abuse(source, [piece for piece in pieces if piece.kinds & GLUED]) else []

    def _is_abuse(self, source: str, pieces: list[Piece]) -> bool:
        """A short term turns up in names by chance, and a compound such as `blackhat` is ordinary."""
        words = [piece.word for piece in pieces]
        weights = [self._weight(word) for word in words]
        longest = max((len(word) for word in words if self._weight(word) == Weight.ABUSIVE), default=0)
        stray = sum(len(word) for word in words if word.isalpha() and not self._is_known(word))
        if longest == 4 and stray:
            return source.isascii() and (stray < 2 or not source[0].isupper())
        if longest:
            return longest > 4 or not stray
        if stray or Weight.SENSITIVE not in weights or has_odd_case(source) or any(p.kinds & REPEAT for p in pieces):
            return False
        return sum(map(bool, weights)) > 1 or any(len(word) > 1 and english().is_function_word(word) for word in words)


def _chains(text: str, words: Iterable[Piece], joiners: frozenset[str]) -> list[list[Piece]]:
    """Groups words that touch, or have only a joiner between them."""
    chains: list[list[Piece]] = []
    for word in words:
        if chains and (not (gap := text[chains[-1][-1].end : word.start]) or gap in joiners):
            chains[-1].append(word)
        else:
            chains.append([word])
    return chains
