"""Words in the making: how each arc moves them on, and which are worth keeping."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

from uncloak.restoration.arcs import ANY_LETTER, MASK, NOTHING, REPEAT, SEPARATOR, SPELLING, STRETCH, Arc
from uncloak.restoration.english.spelling import ADDED_LETTER
from uncloak.restoration.english.vocabulary import Node

FIRST_REPEAT, _LATER_REPEAT = 2.5, 1.2  # for a word's first run, and for each other; their length is free
_TOO_COSTLY = 90.0  # bounds the length of one word, since every step outside a run has a cost
_MASKED_START = 3.0
_STARRED_START = re.compile(r"(?<![\w*])\w\*{2,9}.?$", re.S)  # too little shows yet to choose among the terms
_SPACE_IN_DISGUISE = 1.5  # off the cost of a space, in a word that is disguised already
_SIZE, _SIZE_UNDER_STARS, _SPREAD = 20, 200, 11.5
SMALL = 6  # ranking so few costs more than it saves
_BREAKS = SPELLING | SEPARATOR | REPEAT

# The least that the text up to the word's end can cost, its node, where it started, the cost of the text before it,
# its own cost so far, its kinds, and whether it may end here. A plain tuple, because there are so many.
State = tuple[float, Node, int, float, float, int, bool]
_outlook = itemgetter(0)


class Moves:
    """The moves in one text. Those that `is_credible` would refuse at the word's end are not made."""

    def __init__(self, text: str) -> None:
        self._text = text
        # Stars are masks by custom. In a text with none, a mask must fit a term exactly, with no other break in it.
        self._strict_mask = 0 if "*" in text else MASK

    def follow(self, beam: Sequence[State], arc: Arc, at: int, in_run: bool) -> list[State]:
        if arc.letter == NOTHING:
            return self._skip(beam, arc, self._text[at] == " " and not in_run)
        if arc.letter == ANY_LETTER:
            return self._mask(beam, arc, self._text[at] == "*")
        return self._spell(beam, arc, in_run)

    def _skip(self, beam: Sequence[State], arc: Arc, space: bool) -> list[State]:
        _, _, extra, more = arc
        barred = self._strict_mask if more & SEPARATOR else 0
        return [
            (outlook + added, node, start, before, cost + added, kinds | more, False)
            for outlook, node, start, before, cost, kinds, _ in beam
            if node.letter and not kinds & barred and cost < _TOO_COSTLY
            for added in [extra - _SPACE_IN_DISGUISE if space and kinds else extra]
        ]

    def _mask(self, beam: Sequence[State], arc: Arc, star: bool) -> list[State]:
        moves: list[State] = []
        for _, node, start, before, cost, kinds, _ in beam:
            if star:
                fits = node.matters and not kinds & STRETCH
            else:
                shown = node.letter and (self._text[start].isalpha() or not self._strict_mask)
                fits = node.opens_term and bool(shown) and not kinds & (_BREAKS | STRETCH)
            if fits:
                cost += arc.cost + (0.0 if node.letter else _MASKED_START)
                moves += (
                    (before + cost + child.cheapest, child, start, before, cost, kinds | arc.kinds, True)
                    for child in node.children.values()
                    if child.opens_term or (star and not kinds & MASK)
                )
        return moves

    def _spell(self, beam: Sequence[State], arc: Arc, in_run: bool) -> list[State]:
        """A letter is the word's next one, a repeat of its last one, or added to it."""
        _, letter, extra, more = arc
        may_be_added, strict = not more and letter.isalpha(), self._strict_mask
        barred, only_terms = STRETCH | SPELLING | MASK if more & STRETCH else 0, SPELLING | strict
        moves: list[State] = []
        for outlook, node, start, before, cost, kinds, _ in beam:
            if kinds & barred:
                continue
            if (child := node.children.get(letter)) and (child.opens_term or not kinds & only_terms):
                total = cost + extra
                moves.append((before + total + child.cheapest, child, start, before, total, kinds | more, True))
            if letter == node.letter:
                if not kinds & strict and cost < _TOO_COSTLY:
                    again = extra + FIRST_REPEAT if not kinds & REPEAT else 0.0 if in_run else extra + _LATER_REPEAT
                    moves.append((outlook + again, node, start, before, cost + again, kinds | more | REPEAT, True))
            elif node.opens_term and may_be_added and node.letter and not kinds & (only_terms | STRETCH):
                moves.append((outlook + ADDED_LETTER, node, start, before, cost + ADDED_LETTER, kinds | SPELLING, True))
        return moves


def prune(states: list[State], text: str, at: int, after_space: int) -> list[State]:
    """The likeliest states, each word once."""
    states.sort(key=_outlook)
    # A word that reaches back over a space has not paid for what stands there. Were it to set the limit, one
    # unreadable word would hide the next.
    if states[0][2] < after_space and (fresh := [state for state in states if state[2] >= after_space]):
        return _best([state for state in states if state[2] < after_space], text, at) + _best(fresh, text, at)
    return _best(states, text, at)


def _best(ranked: list[State], text: str, at: int) -> list[State]:
    kept = distinct(ranked[: bisect_right(ranked, ranked[0][0] + _SPREAD, key=_outlook)])
    if len(kept) <= _SIZE:
        return kept
    # A mask opens so many terms that they would crowd out the rest.
    room = _SIZE_UNDER_STARS if _STARRED_START.search(text, max(0, at - 11), at + 1) else _SIZE
    return [one for one in kept if one[1].matters][:room] + [one for one in kept if not one[1].matters][:_SIZE]


def distinct(states: list[State]) -> list[State]:
    """The cheapest way to each node from each start, likeliest first."""
    cheapest: dict[tuple[Node, int], State] = {}
    for state in sorted(states, key=_outlook):
        cheapest.setdefault(state[1:3], state)
    return list(cheapest.values())
