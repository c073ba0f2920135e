"""Finds the words that a stretch of text could stand for, by a beam search over its letters."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from heapq import nlargest
from typing import NamedTuple

from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.channels import ANY_LETTER, COSTS, NOTHING, Channels, Move, in_word, tally
from uncloak.restoration.alphabetic.triage import Depth
from uncloak.restoration.alphabetic.vocabulary import Guess, Match, Vocabulary
from uncloak.restoration.alphabetic.written import has_odd_case, written_cost
from uncloak.text.markup import COLOUR_CODES
from uncloak.text.memo import Memo
from uncloak.text.words import LETTERS

# A word in the making: the cost of its moves, its letters, their tally, where each letter stands, and whether it may
# end here. A plain tuple, because there are so many.
State = tuple[float, str, int, tuple[int, ...], bool]
Beam = list[State]

_ROOM = (4, 9, 12)  # in a beam: for letters that start no word, that start one, and that start a term
_MOST_GUESSED = 4  # of the states at a word's end
_MOST_ABREAST, _OVERLAP, _MOST_CANDIDATES = 2, 6, 80
_TOO_COSTLY, _LONGEST = 80.0, 64
_HOPELESS = -3.0  # the gain under which a reading is not worth a decision, and half that for a lone glyph
_EDIT, _NUMBER = 3.0, 7.0
_LOAN_WORD = 15.0  # the cost under which a word with a foreign accent is meant so, as "naïve" is
_REPEAT, _TRIPLE, _DOUBLED, _ACCENT = map(tally, (Move.REPEAT, Move.TRIPLE, Move.DOUBLED, Move.ACCENT))
_ONE_FOREIGN = _ACCENT, tally(Move.OTHER_SCRIPT)
_STAR, _OTHER_MASK = tally(Move.STAR_MASK), tally(Move.OTHER_MASK)
_PHRASING = sum(0xFF * tally(move) for move in (Move.SPACE, Move.COMMA, Move.APOSTROPHE))
_DIGITS, _RUN = re.compile(r"[0-9]{1,12}"), re.compile(r"(.)\1+")


class Candidate(NamedTuple):
    """A reading of `start` to `end`, and what it gains, in nats, over the text as it is written."""

    start: int
    end: int
    match: Match
    gain: float
    cost: float  # of the moves
    tally: int
    letters: str
    places: tuple[int, ...]  # of the letters, from `start`
    numbers: tuple[int, int] = (0, 0)  # how many digits are stuck on before it, and after it

    def moved(self, offset: int) -> "Candidate":
        return Candidate(self.start + offset, self.end + offset, *self[2:])


class Inside(NamedTuple):
    """What a run of characters without spaces holds."""

    candidates: list[Candidate]
    beams: list[Beam] | None  # the words in the making that may go on after it, if it was searched
    readings: list[str]  # the letters that it may add to a word that is cut by spaces


class Search:
    """The work at each position is bounded by the beam, so the whole is linear in the text."""

    def __init__(self, channels: Channels, vocabulary: Vocabulary) -> None:
        self._arcs, self._vocabulary = channels.arcs, vocabulary
        self._written = Memo(partial(written_cost, pack=vocabulary.pack), 1 << 10)
        self._inert = channels.inert.match

    def within(self, chunk: str, depth: Depth) -> Inside:
        found: list[Candidate] = []
        beams, words = [], []
        for word in LETTERS.finditer(chunk, 0, _LONGEST * 4):
            letters = self._vocabulary.pack.fold(word[0])
            if len(letters) == len(word[0]) <= _LONGEST:
                words.append((0.0, letters, 0, tuple(range(*word.span())), True))
                if len(letters) > 2 and (guesses := self._vocabulary.guesses[letters]):
                    found += self._read_as(chunk, word.end(), words[-1], guesses)
        if depth is Depth.WORDS:
            ends = [word[1] for word in words[:1] + words[-1:]]
            return Inside(found, None, list({*ends, *(_RUN.sub(r"\1", word) for word in ends)}))
        reaches: list[int] = []  # of the earlier starts' beams. Only a few may run far over any one character.
        for number, start in enumerate(self._starts(chunk)):
            reaches = [reach for reach in reaches if reach > start + _OVERLAP]
            if len(reaches) >= _MOST_ABREAST and not self._opens_term(chunk, start):
                continue
            # Only the first starts may guess across symbols, or a long chunk would be read over and over.
            bold = start + _LONGEST if depth != Depth.JOINED and number < 3 else -1
            beam, reach = self.onward(chunk, start, len(chunk), [(0.0, "", 0, (), False)], bold, found)
            beams += [beam] * bool(beam)
            reaches.append(reach if bold < 0 or reach > bold else start)
        if len(found) > (most := _MOST_CANDIDATES + len(chunk) // 4):
            found = nlargest(most, found, key=lambda one: one.gain + _EDIT * one.match.weight)
        readings = dict.fromkeys(state[1] for beam in [words[:1], *beams[:3]] for state in beam)
        return Inside(found, beams[:3], [*readings, *[""] * (not any(map(in_word, chunk)))])

    def onward(
        self, text: str, start: int, stop: int, beam: Beam, bold: int, found: list[Candidate]
    ) -> tuple[Beam, int]:
        """Moves a beam from `start` toward `stop`, and says how far it got. Words that end on the way go to `found`.

        Letters that start no word may still be a misspelling, so a few are kept up to the position `bold`.
        """
        ahead = {start: beam}
        while ahead:
            at = min(ahead)
            beam = ahead.pop(at)
            if (
                not ahead
                and at > start
                and (run := self._inert(text, at, stop))
                and text[at - 1].isalpha()
                and not any(state[1][-1:] == text[at] for state in beam)
            ):
                places = tuple(range(at, at := run.end()))
                beam = [(cost, letters + run[0], total, some + places, True) for cost, letters, total, some, _ in beam]
            beam = self._pruned(beam, _ROOM[0] * (at <= bold))
            if beam and at > start and (at == stop or _may_end(text, at)):
                found += self._candidates(text, at, beam, at <= bold)
            if at >= stop:
                return beam, at
            if beam:
                self._follow(beam, text, at, ahead)
        return [], at

    def _starts(self, chunk: str) -> Iterator[int]:
        if chunk.isalpha() and len(chunk) < _LONGEST:
            yield 0
            return
        number = _DIGITS.match(chunk)
        coloured = len(chunk) > 4 and chunk[:2] in COLOUR_CODES and chunk[0] in chunk[2:]
        for at, character in enumerate(chunk):
            before = chunk[at - 1] if at else " "
            free = not in_word(before) and before != character and not (coloured and at < 2)
            parted = free or (number and at == number.end()) or chunk[max(0, at - 2) : at] in COLOUR_CODES
            if (parted or (at and at % _LONGEST == 0 and before != character)) and any(
                arc.letters for arc in self._arcs[character]
            ):
                yield at

    def _opens_term(self, chunk: str, start: int) -> bool:
        letters = "".join(filter(str.isalpha, chunk[start : start + 4 * _OVERLAP]))[:3]
        return chunk[start].isalpha() and self._vocabulary.pack.fold(letters) in self._vocabulary.term_openings

    def _pruned(self, beam: Beam, guesses: int) -> Beam:
        opens = self._vocabulary.opens
        if len(beam) == 1 and beam[0][0] < _TOO_COSTLY:
            return beam if (guesses and ANY_LETTER not in beam[0][1]) or opens[beam[0][1]] else []
        room, seen, kept = [guesses, *_ROOM[1:]], set(), []
        for state in sorted(beam):
            cost, letters, _, _, may_end = state
            if (letters, may_end) not in seen and cost < _TOO_COSTLY:
                seen.add((letters, may_end))
                if room[sort := opens[letters]] and (sort or ANY_LETTER not in letters):
                    room[sort] -= 1
                    kept.append(state)
        return kept

    def _follow(self, beam: Beam, text: str, at: int, ahead: dict[int, Beam]) -> None:
        character = text[at]
        again = at > 0 and text[at - 1].lower() == character.lower()
        run = 2 + _same_before(text, at - 1) if again else 1
        for glyph, letter, extra, move in self._arcs[character]:
            if len(glyph) > 1 and not text.startswith(glyph, at):
                continue
            if move == _OTHER_MASK and not (text[at - 1 : at].isalpha() if character.isdecimal() else beam[0][1]):
                continue  # only a star hides a first letter, and a number hides none
            moves = ahead.setdefault(at + len(glyph), [])
            for cost, letters, total, places, may_end in beam:
                if letter == NOTHING:
                    if not letters:
                        continue
                    if again and (not may_end or move == _ACCENT):  # the length of a run is free
                        price, step = (COSTS[Move.DOUBLED], _DOUBLED) if run == 2 else (0, 0)
                        moves.append((cost + price, letters, total + step, places, may_end))
                    else:
                        moves.append((cost + extra, letters, total + move, places, may_end and move == _ACCENT))
                    continue
                repeats = letters[-1:] == letter
                if len(letters) < _LONGEST and not (repeats and letters[-2:-1] == letter != ANY_LETTER):
                    price = 0.1 if repeats and move == _STAR else extra
                    moves.append((cost + price, letters + letter, total + move, places + (at,) * len(letter), True))
                if repeats and letter != ANY_LETTER:
                    if run < 3 or not may_end:
                        moves.append((cost + extra + COSTS[Move.REPEAT], letters, total + move + _REPEAT, places, True))
                    else:
                        price, step = (COSTS[Move.TRIPLE], _TRIPLE) if run == 3 else (0, 0)
                        moves.append((cost + price, letters, total + step, places, True))

    def _candidates(self, text: str, end: int, beam: Beam, bold: bool) -> Iterator[Candidate]:
        known, guesses = self._vocabulary.known, self._vocabulary.guesses
        for rank, state in enumerate([state for state in beam if state[4]]):
            matches = known[state[1]] + guesses[state[1]] if bold and rank < _MOST_GUESSED else known[state[1]]
            if matches:
                yield from self._read_as(text, end, state, matches)

    def _read_as(self, text: str, end: int, state: State, matches: Sequence[Match]) -> Iterator[Candidate]:
        cost, letters, total, places, _ = state
        before, after = numbers = _numbers(text, places[0], end)
        source, first = text[places[0] : end], places[0] - before
        if total in _ONE_FOREIGN and self._vocabulary.words.cost(self._vocabulary.pack.fold(source)) < _LOAN_WORD:
            matches = [match for match in matches if match.weight >= Weight.SENSITIVE]
        for match in matches:
            if _is_change(source, match, total, any(numbers)):
                gain = self._written[text[first : end + after]] - cost - match.cost - _EDIT - _NUMBER * any(numbers)
                if gain > _HOPELESS * (2 if len(text) < 3 else 1):
                    relative = tuple([place - first for place in places])
                    yield Candidate(first, end + after, match, gain, cost, total, letters, relative, numbers)


def _same_before(text: str, at: int) -> int:
    """How many copies of a character stand before it, up to two."""
    before = text[max(0, at - 2) : at]
    return len(before) - len(before.rstrip(text[at]))


def _is_change(source: str, match: Match, total: int, numbered: bool) -> bool:
    if source[-2:] in ("'s", "’s") and in_word(source[-3:-2] or " ") and not match.words[-1].endswith("'s"):
        return False  # a possessive stays one
    if numbered:
        return match.weight >= Weight.SENSITIVE and match.guess <= Guess.GLUED
    if match.guess is Guess.GLUED:
        return not total & _PHRASING
    return bool(total) or match.guess > Guess.UNLISTED or (match.weight == Weight.ABUSIVE and has_odd_case(source))


def _may_end(text: str, at: int) -> bool:
    """After a run of letters and digits, or before a number that ends it. Never inside a run of one symbol."""
    if not in_word(text[at]):
        return text[at] != text[at - 1]
    number = not text[at - 1].isdecimal() and _DIGITS.match(text, at)
    return (at % _LONGEST == 0 and text[at] != text[at - 1]) or bool(
        number and not text[number.end() : number.end() + 1].isalnum()
    )


def _numbers(text: str, start: int, end: int) -> tuple[int, int]:
    after = _DIGITS.match(text, end)
    return start * text[:start].isdecimal() if start < 13 else 0, len(after[0]) if after else 0
