"""Finds the words that a stretch of text could stand for, by a beam search over its letters."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.channels import ANY_LETTER, COSTS, NOTHING, Channels, Move, in_word, tally
from uncloak.restoration.alphabetic.triage import LETTERS, Depth
from uncloak.restoration.alphabetic.vocabulary import Guess, Match, Vocabulary
from uncloak.restoration.alphabetic.written import has_odd_case, written_cost
from uncloak.text.markup import COLOUR_CODES
from uncloak.text.memo import Memo

# A word in the making: the cost of its moves, its letters, their tally, where each letter stands, and whether it may
# end here. A plain tuple, because there are so many.
State = tuple[float, str, int, tuple[int, ...], bool]
Beam = list[State]

_ROOM = (4, 9, 12)  # in a beam: for letters that start no word, that start one, and that start a term
_MOST_GUESSED = 4  # of the states at a word's end
_TOO_COSTLY, _LONGEST = 80.0, 64
_HOPELESS = -3.0  # the gain under which a reading is not worth a decision
_EDIT, _NUMBER = 3.0, 7.0
_REPEAT, _TRIPLE, _DOUBLED, _ACCENT = map(tally, (Move.REPEAT, Move.TRIPLE, Move.DOUBLED, Move.ACCENT))
_STAR = tally(Move.STAR_MASK)
_PHRASING = sum(0xFF * tally(move) for move in (Move.SPACE, Move.COMMA, Move.APOSTROPHE))
_DIGITS = re.compile(r"[0-9]{1,12}")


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
            return Inside(found, None, [word[1] for word in words[:1] + words[-1:]])
        for number, start in enumerate(self._starts(chunk)):
            # Only the first starts may guess across symbols, or a long chunk would be read over and over.
            bold = start + _LONGEST if depth != Depth.JOINED and number < 3 else -1
            if beam := self.onward(chunk, start, len(chunk), [(0.0, "", 0, (), False)], bold, found):
                beams.append(beam)
        readings = dict.fromkeys(state[1] for beam in [words[:1], *beams[:3]] for state in beam)
        return Inside(found, beams[:3], [*readings, *[""] * (not any(map(in_word, chunk)))])

    def onward(self, text: str, start: int, stop: int, beam: Beam, bold: int, found: list[Candidate]) -> Beam:
        """Moves a beam from `start` to `stop`, and adds the words that end on the way to `found`.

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
                return beam
            if beam:
                self._follow(beam, text, at, ahead)
        return []

    def _starts(self, chunk: str) -> Iterator[int]:
        if chunk.isalpha() and len(chunk) < _LONGEST:
            yield 0
            return
        number = _DIGITS.match(chunk)
        for at, character in enumerate(chunk):
            before = chunk[at - 1] if at else " "
            free = not in_word(before) and before != character
            parted = free or (number and at == number.end()) or chunk[max(0, at - 2) : at] in COLOUR_CODES
            if (parted or at % _LONGEST == 0) and any(arc.letters for arc in self._arcs[character]):
                yield at

    def _pruned(self, beam: Beam, guesses: int) -> Beam:
        opens = self._vocabulary.opens
        if len(beam) == 1:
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
        run = (
            1
            + again
            + (again and text[at - 2 : at - 1] == text[at - 1]) * (1 + (text[at - 3 : at - 2] == text[at - 1]))
        )
        for glyph, letter, extra, move in self._arcs[character]:
            if len(glyph) > 1 and not text.startswith(glyph, at):
                continue
            moves = ahead.setdefault(at + len(glyph), [])
            for cost, letters, total, places, may_end in beam:
                if letter == NOTHING:
                    if not letters:
                        continue
                    if again and (not may_end or move == _ACCENT):  # the length of a run is free
                        moves.append(
                            (
                                cost + COSTS[Move.DOUBLED] * (run == 2),
                                letters,
                                total + _DOUBLED * (run == 2),
                                places,
                                may_end,
                            )
                        )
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
                        moves.append(
                            (
                                cost + COSTS[Move.TRIPLE] * (run == 3),
                                letters,
                                total + _TRIPLE * (run == 3),
                                places,
                                True,
                            )
                        )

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
        for match in matches:
            if _is_change(source, match, total, bool(before or after)):
                gain = (
                    self._written[text[first : end + after]]
                    - cost
                    - match.cost
                    - _EDIT
                    - _NUMBER * bool(before or after)
                )
                if gain > _HOPELESS:
                    relative = tuple([place - first for place in places])
                    yield Candidate(first, end + after, match, gain, cost, total, letters, relative, numbers)


def _is_change(source: str, match: Match, total: int, numbered: bool) -> bool:
    if numbered:
        return match.weight >= Weight.SENSITIVE and match.guess <= Guess.GLUED
    if match.guess is Guess.GLUED:
        return not total & _PHRASING
    return bool(total) or match.guess > Guess.UNLISTED or (match.weight == Weight.ABUSIVE and has_odd_case(source))


def _may_end(text: str, at: int) -> bool:
    """At the end of a run of letters and digits, or before a number that ends it, and never inside a run of one symbol."""
    if not in_word(text[at]):
        return text[at] != text[at - 1]
    number = not text[at - 1].isdecimal() and _DIGITS.match(text, at)
    return at % _LONGEST == 0 or bool(number and not text[number.end() : number.end() + 1].isalnum())


def _numbers(text: str, start: int, end: int) -> tuple[int, int]:
    after = _DIGITS.match(text, end)
    return start * text[:start].isdecimal() if start < 13 else 0, len(after[0]) if after else 0
