"""Finds the likeliest reading of a stretch of text: a beam search over words, inside a best path over the text."""

import math
import re
from collections.abc import Sequence, Set
from operator import itemgetter
from string import printable
from typing import NamedTuple

from uncloak.restoration.arcs import CASE, GLUED, MASK, NOTHING, SEPARATOR, SPELLING, STRETCH, TENTATIVE, Arc, Channel
from uncloak.restoration.english.beam import FIRST_REPEAT, SMALL, Moves, State, distinct, prune
from uncloak.restoration.english.evidence import is_credible, shows_intent
from uncloak.restoration.english.language import english
from uncloak.restoration.english.vocabulary import Entry, Node, Weight
from uncloak.restoration.english.written import Literal, has_odd_case, in_word, literals, word_cost
from uncloak.text.words import fold

# Disguises come in runs: the first word of one costs more than the next.
_FIRST_DISGUISE, _NEXT_DISGUISE = 7.0, 2.0
_LONG_RUN = re.compile(r"(.)\1{9}(\1+)", re.I | re.S)  # a longer run says no more than one of ten
_REST_OF_MASKED = re.compile(r"\*{1,3}\w")
_SIMPLE = printable.replace("*", "")  # what these stand for depends on no more than the characters beside them
_DETOUR = 4.0  # for a reading that takes more changes than another real word does
_DOUBT = 2.5  # for a reading that is a stretch in some way
_PATHS = 3
_LONGEST_STRAY = 12


class Piece(NamedTuple):
    """A stretch of the text and how it is read. `kinds` is 0 where it stands as written."""

    start: int
    end: int
    word: str
    kinds: int = 0
    weight: Weight = Weight.ORDINARY


# A reading of the text up to some place: its cost, its last word, whether that is disguised, its last piece, and
# the path before that.
_Path = tuple[float, str, bool, Piece | None, "_Path | None"]


class Decoder:
    def __init__(self, channels: Sequence[Channel], roots: Sequence[Node], openings: Set[str]) -> None:
        """`openings` are the pairs of ASCII characters that a channel may read as the start of something longer."""
        self._channels, self._openings = channels, openings
        self._alone = {character: self._asked(character, 0) for character in _SIMPLE}
        self._repeated = {character: self._asked(character * 2, 1) for character in _SIMPLE}
        self.roots = roots

    def arcs(self, text: str, at: int) -> list[Arc]:
        character, pair = text[at], text[at : at + 2]
        if character in self._alone and pair.isascii() and pair not in self._openings:
            return (self._repeated if at and text[at - 1] == character else self._alone)[character]
        return self._asked(text, at)

    def _asked(self, text: str, at: int) -> list[Arc]:
        return [arc for channel in self._channels for arc in channel(text, at)]

    def read(self, text: str, before: str = "", after: str = "", glued: bool = False) -> list[Piece]:
        """The best reading between two words, as pieces that cover the text. With `glued`, words may touch."""
        cut = {at for run in _LONG_RUN.finditer(text) for at in range(run.start(2), run.end(2))}
        if not cut:
            return _Search(self, text, glued).run(before, after)
        kept = [at for at in range(len(text) + 1) if at not in cut]
        pieces = _Search(self, "".join(text[at] for at in kept[:-1]), glued).run(before, after)
        return [piece._replace(start=kept[piece.start], end=kept[piece.end]) for piece in pieces]


class _Search:
    """The work at each position is bounded by the beam, so the whole is linear in the text."""

    def __init__(self, decoder: Decoder, text: str, glued: bool) -> None:
        self.decoder, self.text, self.glued = decoder, text, glued
        self.language = english()
        self.wordlike = [*map(in_word, text), False]  # the last serves both ends: it is also at index -1
        self.literals: dict[int, list[Literal]] = {}
        for start, literal in literals(text):
            self.literals.setdefault(start, []).append(literal)
        self.paths: dict[int, list[_Path]] = {}
        self.states: dict[int, list[State]] = {}

    def run(self, before: str, after: str) -> list[Piece]:
        text, paths, states, wordlike, glued = self.text, self.paths, self.states, self.wordlike, self.glued
        follow, arcs = Moves(text).follow, self.decoder.arcs
        paths[0] = [(0.0, before, False, None, None)]
        after_space, previous = 0, ""
        for at, character in enumerate([*map(str.lower, text), ""]):
            if len(beam := states.pop(at, [])) > SMALL:
                beam = prune(beam, text, at, after_space)
            if beam and (glued or not wordlike[at]):
                self._end_words(beam, at)
            if not character:
                break
            if at in paths:
                paths[at] = sorted(paths[at], key=itemgetter(0))[:_PATHS]
                self._take_literally(at)
                if character.isspace():
                    after_space = at + 1
                elif glued or not wordlike[at - 1]:
                    cost = paths[at][0][0]
                    beam += [(cost, root, at, cost, 0.0, 0, False) for root in self.decoder.roots]
            in_run, previous = character == previous, character
            for arc in arcs(text, at) if beam else ():
                if in_run and arc.letter == NOTHING and wordlike[at] and not (text[at].isascii() and wordlike[at + 1]):
                    continue  # it would displace the dearer reading as a repeat, and no word may end on a separator
                if moves := follow(beam, arc, at, in_run):
                    states.setdefault(at + arc.length, []).extend(moves)
        path: _Path | None = min(paths[len(text)], key=lambda path: path[0] - self.language.lift(path[1], after))
        pieces = []
        while path and (piece := path[3]):
            pieces.append(piece)
            path = path[4]
        return pieces[::-1]

    def _end_words(self, beam: list[State], end: int) -> None:
        whole = distinct([state for state in beam if state[1].entries])
        done = [(node, start, cost, kinds) for _, node, start, _, cost, kinds, may_end in whole if may_end]
        # Letters that spell a word as they stand are not a misspelling of another: `sh1rt` is a shirt.
        exact: dict[int, float] = {}
        for node, start, cost, kinds in done:
            if not kinds & (SPELLING | MASK) and self.language.is_common(node.prefix):
                exact[start] = min(cost, exact.get(start, cost))
        for node, start, cost, kinds in done:
            further = cost > exact.get(start, cost) + 1
            for entry in node.entries:
                if not (kinds | entry.kinds) & SPELLING or exact.get(start, math.inf) > cost + FIRST_REPEAT:
                    self._end_word(start, end, entry, cost + _DETOUR * further, kinds)

    def _end_word(self, start: int, end: int, entry: Entry, cost: float, kinds: int) -> None:
        if kinds & entry.kinds & SPELLING:
            return
        kinds |= entry.kinds
        source = self.text[start:end]
        if kinds and not is_credible(source, entry, kinds):
            return
        if self.wordlike[start - 1] or self.wordlike[end]:
            guessed = kinds & (SPELLING | MASK | STRETCH) and (len(entry.word) < 5 or entry.weight < Weight.ABUSIVE)
            if guessed or not (entry.weight or self.language.is_common(entry.word)):
                return
            kinds |= GLUED
        elif not kinds:
            if entry.weight < Weight.ABUSIVE or len(source) < 4 or not has_odd_case(source):
                return
            kinds = CASE
        elif self.language.is_common(fold(source)):
            return
        elif not shows_intent(source, entry, kinds):
            if kinds & (SPELLING | MASK) or not self.language.is_function_word(entry.word):
                return
            kinds |= TENTATIVE
        if source.isdecimal():
            cost += 1.5 * len(source)
        if (kinds & (SPELLING | MASK) and kinds & ~(SPELLING | MASK | GLUED)) or (kinds & SPELLING and kinds & MASK):
            cost += _DOUBT  # a guess on top of another disguise
        if kinds & SEPARATOR and len(parts := source.lower().split()) > 1 and entry.weight < Weight.ABUSIVE:
            cost += 2 * _DOUBT * any(len(part) > 2 and self.language.is_common(part) for part in parts)
        if kinds & MASK and "**" in self.text[start : end + 1]:
            # Each star of a run hides one letter, and it is abuse that people hide so much of.
            misfit = len(source) != len(entry.word) or self.text.startswith("*", end)
            cost += _DOUBT * misfit + 2 * _DOUBT * ("***" in source and entry.weight < Weight.ABUSIVE)
        if " " in source[-3:] and _REST_OF_MASKED.match(self.text, end):
            cost += 3 * _DOUBT  # it would take the first letter of the next word
        self._extend(Piece(start, end, entry.word, kinds, entry.weight), cost + entry.cost)

    def _take_literally(self, start: int) -> None:
        for literal in self.literals.get(start, ()):
            self._extend(Piece(start, literal.end, literal.word), literal.cost)
        if not self.glued or not in_word(self.text[start]):
            return
        # Letters or digits that are stuck on, before or after a word.
        for end in range(start + 1, min(start + _LONGEST_STRAY, len(self.text)) + 1):
            stray = self.text[start:end]
            if not (stray.isalpha() or stray.isdecimal()):
                break
            if self.wordlike[start - 1] != self.wordlike[end] or (stray.isdecimal() and self.wordlike[end]):
                cost = (
                    1.5 + 1.2 * len(stray) if stray.isdecimal() else min(2.5 + 3.5 * len(stray), word_cost(stray) + 3)
                )
                self._extend(Piece(start, end, fold(stray), GLUED), cost)

    def _extend(self, piece: Piece, cost: float) -> None:
        """Adds a piece to each path that ends where it starts."""
        source = self.text[piece.start : piece.end]
        ending = self.paths.setdefault(piece.end, [])
        for path in self.paths[piece.start]:
            total, last_word, disguised, _, _ = path
            total += cost
            if piece.word:
                total -= self.language.lift(last_word, piece.word)
                if piece.kinds:
                    total += _NEXT_DISGUISE if disguised else _FIRST_DISGUISE
                last_word, disguised = piece.word, bool(piece.kinds) or has_odd_case(source)
            elif source in ".!?":
                last_word = ""
            longer = (total, last_word, disguised, piece, path)
            for index, other in enumerate(ending):
                if other[1] == last_word and other[2] == disguised:
                    if total < other[0]:
                        ending[index] = longer
                    break
            else:
                ending.append(longer)
