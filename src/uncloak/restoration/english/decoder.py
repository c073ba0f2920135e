"""Finds the likeliest reading of a stretch of text: a beam search over words, inside a best path over the text."""

import math
import re
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from uncloak.restoration.arcs import (
    ANY_LETTER,
    CASE,
    GLUED,
    MASK,
    NOTHING,
    REPEAT,
    SEPARATOR,
    SPELLING,
    STRETCH,
    TENTATIVE,
    Arc,
    Channel,
)
from uncloak.restoration.english.evidence import is_credible, shows_intent
from uncloak.restoration.english.language import english
from uncloak.restoration.english.spelling import ADDED_LETTER
from uncloak.restoration.english.vocabulary import Entry, Node, Weight
from uncloak.restoration.english.written import Literal, has_odd_case, in_word, literals, word_cost
from uncloak.words import fold

# Disguises come in runs: the first word of one costs more than the next.
_FIRST_DISGUISE, _NEXT_DISGUISE = 7.0, 2.0
_REPEAT, _LATER_REPEAT = 2.5, 1.2  # for a word's first run, and for each other; their length is free
_TOO_COSTLY = (90.0,)  # bounds the length of one word, since every step outside a run has a cost
_LONG_RUN = re.compile(r"(.)\1{9}(\1+)", re.I | re.S)  # a longer run says no more than one of ten
_MASKED_START = 3.0
_STARRED_START = re.compile(r"(?<![\w*])\w\*{2,3}[\w*]$")  # too little shows yet to choose among the terms
_REST_OF_MASKED = re.compile(r"\*{1,3}\w")
_BEAM_UNDER_STARS = 200
_DETOUR = 4.0  # for a reading that takes more changes than another real word does
_DOUBT = 2.5  # for a reading that is a stretch in some way
_SPACE_IN_DISGUISE = 1.5  # off the cost of a space, in a word that is disguised already
_BEAM_SIZE, _BEAM_COST, _PATHS = 20, 11.5, 3
_LONGEST_STRAY = 12


class Piece(NamedTuple):
    """A stretch of the text and how it is read. `kinds` is 0 where it stands as written."""

    start: int
    end: int
    word: str
    kinds: int = 0
    weight: Weight = Weight.ORDINARY


class _Path(NamedTuple):
    cost: float
    last_word: str
    disguised: bool
    piece: Piece | None
    before: "_Path | None"


# A word in the making: its node, where it started, and whether it is in a trie of words that matter.
_Key = tuple[Node, int, bool]
# Its cost so far, its kinds, and whether it may end here.
_State = tuple[float, int, bool]
_Beam = list[tuple[_Key, _State]]


class Decoder:
    def __init__(self, channels: Sequence[Channel], dictionary: Node, targets: Sequence[Node], letters: str) -> None:
        """`letters` are those that the channels read alike whatever ASCII follows, which is most of any text."""
        self._channels = channels
        self._letters = {letter: [arc for channel in channels for arc in channel(letter, 0)] for letter in letters}
        self.roots = [(dictionary, False), *((root, True) for root in targets)]

    def arcs(self, text: str, at: int) -> list[Arc]:
        if text[at] in self._letters and text[at + 1 : at + 2].isascii():
            return self._letters[text[at]]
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
        self.states: dict[int, dict[_Key, _State]] = {}
        self.after_space = 0

    def run(self, before: str, after: str) -> list[Piece]:
        self.paths[0] = [_Path(0.0, before, False, None, None)]
        for at in range(len(self.text) + 1):
            beam = self._prune(self.states.pop(at), at) if at in self.states else []
            if beam and (self.glued or not self.wordlike[at]):
                self._end_words(beam, at)
            if at == len(self.text):
                break
            if at in self.paths:
                self.paths[at] = sorted(self.paths[at], key=itemgetter(0))[:_PATHS]
                self._take_literally(at)
                if not self.text[at].isspace() and (self.glued or not self.wordlike[at - 1]):
                    beam += [((root, at, matters), (0.0, 0, False)) for root, matters in self.decoder.roots]
            if beam:
                self._advance(beam, at)
            if self.text[at].isspace():
                self.after_space = at + 1
        path = min(self.paths[len(self.text)], key=lambda path: path.cost - self.language.lift(path.last_word, after))
        pieces = []
        while path.piece and path.before:
            pieces.append(path.piece)
            path = path.before
        return pieces[::-1]

    def _prune(self, states: dict[_Key, _State], at: int) -> _Beam:
        if len(states) < 3:
            return list(states.items())
        paths = self.paths
        ranked = [(paths[key[1]][0].cost + key[0].cheapest + state[0], key, state) for key, state in states.items()]
        ranked.sort(key=itemgetter(0))
        limit = ranked[0][0] + _BEAM_COST
        # A word that reaches back over a space has not paid for what stands there. Were it to set the limit, one
        # unreadable word would hide the next.
        if ranked[0][1][1] < self.after_space and any(key[1] >= self.after_space for key in states):
            older = {key: state for key, state in states.items() if key[1] < self.after_space}
            fresh = {key: state for key, state in states.items() if key not in older}
            return self._prune(older, at) + self._prune(fresh, at)
        if len(ranked) <= _BEAM_SIZE:
            return [(key, state) for outlook, key, state in ranked if outlook <= limit]
        room = {True: _BEAM_SIZE, False: _BEAM_SIZE}  # a mask opens so many terms that they would crowd out the rest
        if _STARRED_START.search(self.text, max(0, at - 5), at + 1):
            room[True] = _BEAM_UNDER_STARS
        kept = []
        for outlook, key, state in ranked:
            if outlook > limit:
                break
            if room[key[2]]:
                room[key[2]] -= 1
                kept.append((key, state))
        return kept

    def _advance(self, beam: _Beam, at: int) -> None:
        in_run = at > 0 and self.text[at - 1].lower() == self.text[at].lower()
        for arc in self.decoder.arcs(self.text, at):
            if arc.letter == NOTHING:
                if in_run and self.wordlike[at] and not (self.text[at].isascii() and self.wordlike[at + 1]):
                    continue  # it would displace the dearer reading as a repeat, and no word may end on a separator
                moves = _skip(beam, arc, self.text[at] == " " and not in_run)
            elif arc.letter == ANY_LETTER:
                moves = _mask(beam, arc, self.text[at] in "*＊∗•█")
            else:
                moves = _spell(beam, arc, in_run)
            reached = self.states.setdefault(at + arc.length, {})
            for key, state in moves:
                if state[0] < reached.get(key, _TOO_COSTLY)[0]:
                    reached[key] = state

    def _end_words(self, beam: _Beam, end: int) -> None:
        done = [
            (node, start, cost, kinds) for (node, start, _), (cost, kinds, may_end) in beam if may_end and node.entries
        ]
        # Letters that spell a word as they stand are not a misspelling of another: `sh1rt` is a shirt.
        exact: dict[int, float] = {}
        for node, start, cost, kinds in done:
            if not kinds & (SPELLING | MASK) and self.language.is_common(node.prefix):
                exact[start] = min(cost, exact.get(start, cost))
        for node, start, cost, kinds in done:
            further = cost > exact.get(start, cost) + 1
            for entry in node.entries:
                if not (kinds | entry.kinds) & SPELLING or exact.get(start, math.inf) > cost + _REPEAT:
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
            total, last_word, disguised = path.cost + cost, path.last_word, path.disguised
            if piece.word:
                total -= self.language.lift(last_word, piece.word)
                if piece.kinds:
                    total += _NEXT_DISGUISE if disguised else _FIRST_DISGUISE
                last_word, disguised = piece.word, bool(piece.kinds) or has_odd_case(source)
            elif source in ".!?":
                last_word = ""
            longer = _Path(total, last_word, disguised, piece, path)
            for index, other in enumerate(ending):
                if other.last_word == last_word and other.disguised == disguised:
                    if total < other.cost:
                        ending[index] = longer
                    break
            else:
                ending.append(longer)


def _skip(beam: _Beam, arc: Arc, space: bool) -> _Beam:
    return [
        (key, (cost + arc.cost - (_SPACE_IN_DISGUISE if space and kinds else 0), kinds | arc.kinds, False))
        for key, (cost, kinds, _) in beam
        if key[0].letter
    ]


def _mask(beam: _Beam, arc: Arc, star: bool) -> _Beam:
    """A mask opens many words at once, so those that `is_credible` would refuse are not tried."""
    return [
        ((child, start, True), (cost + arc.cost + (0.0 if node.letter else _MASKED_START), kinds | arc.kinds, True))
        for (node, start, matters), (cost, kinds, _) in beam
        if matters and (star or (node.letter and not kinds & (SPELLING | SEPARATOR | REPEAT | STRETCH)))
        for child in node.children.values()
    ]


def _spell(beam: _Beam, arc: Arc, in_run: bool) -> _Beam:
    """A letter is the word's next one, a repeat of its last one, or added to it."""
    _, letter, extra, more = arc
    may_be_added = not more and letter.isalpha()
    moves: _Beam = []
    for key, (cost, kinds, _) in beam:
        node, start, matters = key
        if more & kinds & STRETCH:
            continue
        if child := node.children.get(letter):
            moves.append(((child, start, matters), (cost + extra, kinds | more, True)))
        if letter == node.letter:
            again = extra + _REPEAT if not kinds & REPEAT else 0.0 if in_run else extra + _LATER_REPEAT
            moves.append((key, (cost + again, kinds | more | REPEAT, True)))
        elif matters and may_be_added and node.letter and not kinds & (SPELLING | STRETCH):
            moves.append((key, (cost + ADDED_LETTER, kinds | SPELLING, True)))
    return moves
