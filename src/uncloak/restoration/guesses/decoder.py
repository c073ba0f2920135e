"""Finds every word that a stretch of text may stand for, under any stack of disguises and up to two slips.

One beam of words in the making runs over the characters. Each may be a letter, a repeat, a mask, noise or a slip.
The costs, in nats, only steer the search: the decision is fitted.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from uncloak.restoration.alphabetic.channels import ANY_LETTER, COSTS, NOTHING, Channels, Move
from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.restoration.guesses.tokens import Token
from uncloak.restoration.guesses.trie import Node, Trie
from uncloak.text.memo import Memo

EDIT, _SECOND_SLIP, _FIRST_LETTER, _ANY_WORD = 3.0, 1.5, 2.5, 6.0
_DROPPED_DOUBLE, _DROPPED_VOWEL, _DROPPED, _SWAPPED, _NO_VOWELS = 2.0, 2.6, 3.2, 3.0, 1.2
_SOUND, _NEXT_KEY, _OTHER_VOWEL, _OTHER_LETTER, _ADDED = 3.0, 4.2, 4.5, 7.0, 0.5
_REPEATED, _AGAIN, _HABIT = 2.0, 0.1, 0.12  # a habit is the share that a disguise costs when it was just used
_CONTEXT, _REST_OF_WORD = 3.0, 8.0  # how far a state may be behind what is written, and how much more if that may go on
_NARROW, _WIDE = (8.0, 12), (12.0, 30)  # how far behind the best, and how many: in a known word or a name, and else
_LEAST, _GARBAGE = (6.0, 4), 240  # the same, in so many characters without a few plain words in a row
_MASKED, _MOST_SLIPS, _LONGEST = 6, 2, 120  # how many times as wide the beam is after a mask
_NAME = re.compile(r"[A-Z](?:([a-z])(?!\1\1))+")


class Found(NamedTuple):
    first: int  # the number of its first token, and of the one after its last
    last: int
    word: str


class Disguise(NamedTuple):
    cost: float
    slips: int


class _Effort(NamedTuple):
    """How hard a token is searched."""

    limit: float
    beam: float
    widest: int
    slips: int  # the most that a word may have after it
    bare: bool  # it has no vowels


class _Read(NamedTuple):
    """One way to read the text at a position."""

    letter: str
    again: float  # its cost as a repeat of the last letter
    following: str
    effort: _Effort


# A state is a node, the letter that was last read, and whether that letter waits to be read with the next. Its value is
# its cost with that of all before it, its first token, and its slips. Plain tuples, because there are so many.
_State = tuple[Node, str, bool]
_Beam = dict[_State, tuple[float, int, int]]
_Move = tuple[Node, float, int, bool]  # where it leads, its cost, the slips that it adds, and whether it waits


class Decoder:
    def __init__(self, vocabulary: Vocabulary, channels: Channels) -> None:
        self.trie, self._vocabulary, self._arcs = Trie(vocabulary), vocabulary, channels.arcs
        settings, self.may_spell = vocabulary.pack.settings, channels.may_spell
        self._vowels, rows = frozenset(settings.vowels), enumerate(settings.keyboard)
        self._keys = {key: (row, at + row / 2) for row, keys in rows for at, key in enumerate(keys)}
        self._instead, self._root = Memo(self._costs_instead, 1 << 8), Node("", [], [], 0, 0)
        # Two letters that pass for one, to the eye or to the ear.
        heard = ((two, one) for some, one in settings.sounds.items() for two in some.split("|"))
        self._pairs = {two: one for two, one in (*heard, *sorted(channels.stand_ins)) if (len(two), len(one)) == (2, 1)}

    def __call__(self, text: str, tokens: Sequence[Token]) -> dict[Found, Disguise]:
        found: dict[Found, Disguise] = {}
        # By position: the states that have just read a letter, and so may end a word, and those that have read noise.
        ahead: tuple[dict[int, _Beam], dict[int, _Beam]] = defaultdict(dict), defaultdict(dict)
        (parted, lettered), before, done = ahead, [0.0], 0
        for number, token in enumerate(tokens):
            least = before[-1] + token.cost
            effort = self._effort(text, token, least)
            if not token.plain or number + 1 < len(tokens):
                parted[token.start][self._root, "", False] = before[-1] + EDIT, number, 0
            for at in range(done, done := token.end):
                beam = lettered.pop(at, {})
                for state, value in parted.pop(at, {}).items():
                    beam[state] = min(value, beam.get(state, value))
                if beam:
                    self._step(beam, text, at, effort, ahead)
            for node, cost, first, made in self._words(lettered.get(token.end, {}), effort.slips, effort.limit):
                if token.end - tokens[first].start <= _LONGEST:
                    key, disguise = Found(first, number + 1, node.letters), Disguise(cost - before[first] - EDIT, made)
                    found[key], least = min(disguise, found.get(key, disguise)), min(least, cost + node.cost)
            before.append(least)
        return found

    def _effort(self, text: str, token: Token, written: float) -> _Effort:
        letters = text[token.start : token.end].lower()
        scrap = not token.plain and (len(letters) < 3 or text[token.end : token.end + 2].strip(".,!?")[:1].strip())
        usual = self._vocabulary.words.cost(letters) < math.inf or (token.start and _NAME.fullmatch(text, *token[:2]))
        known = token.plain or (usual and not scrap)
        bare = len(letters) > 2 and self._vowels.isdisjoint(letters)
        limit = written + _CONTEXT + _REST_OF_WORD * bool(scrap)
        width = _LEAST if len(text) > _GARBAGE else _NARROW if known else _WIDE
        return _Effort(limit, *width, 0 if token.plain else _MOST_SLIPS, bare)

    def _words(self, beam: _Beam, most_slips: int, limit: float) -> Iterator[tuple[Node, float, int, int]]:
        """Those that end here, or would but for their last letter."""
        for (node, _, waits), (cost, first, slips) in beam.items():
            if not waits and cost + node.cost < limit:
                yield node, cost, first, slips
            if not waits and slips < most_slips and len(node.letters) > 1 and cost + node.least < limit:
                for letter, child in node.children.items():
                    if cost + _DROPPED_DOUBLE + child.least >= limit:
                        break
                    if (more := cost + self._dropping(node, letter) + _SECOND_SLIP * slips) + child.cost < limit:
                        yield child, more, first, slips + 1

    def _step(self, beam: _Beam, text: str, at: int, effort: _Effort, ahead: Sequence[dict[int, _Beam]]) -> None:
        ranked = [(way[0] + (state[0].least if state[1] else _ANY_WORD), state, way) for state, way in beam.items()]
        ranked.sort(key=itemgetter(0))
        character, recent = text[at], text[max(0, at - 4) : at]
        behind, widest = ranked[0][0] + effort.beam, effort.widest * (_MASKED if ANY_LETTER in recent else 1)
        ranked = [one for rank, one in enumerate(ranked) if not one[1][1] or (rank < widest and one[0] < behind)]
        again = recent[-1:].lower() == character.lower()
        habit = character in recent if character != " " else sum(map(str.isalnum, recent.rpartition(" ")[2])) < 2
        drawn_out = text[max(0, at - 4) : at + 5].lower().count(character.lower()) > 2 and (again or habit)
        for glyph, letters, price, _ in self._arcs[character]:
            if len(glyph) > 1 and not text.startswith(glyph, at):
                continue
            if letters == ANY_LETTER and character != ANY_LETTER and not any(map(str.isalpha, recent)):
                continue  # only a star hides a first letter, and a number hides none
            faint = not letters and price <= COSTS[Move.ACCENT] and not character.isascii()
            states = ahead[bool(letters) or faint][at + len(glyph)]
            extra = price * (_HABIT if again or (habit and not letters) else 1)
            # A character that folds to two letters is read as the first, and the second counts as dropped.
            read = _Read(letters[:1], _AGAIN if drawn_out else _REPEATED, text[at + 1 : at + 2].lower(), effort)
            for _, state, (cost, first, made) in ranked:
                # A sign that has just hidden a letter is no more likely to be noise for that.
                cost += price if again and (state[1] == ANY_LETTER) != (letters == ANY_LETTER) else extra
                room = (min(effort.limit, behind + extra) if state[1] else effort.limit) - cost
                for node, more, new, waits in self._moves(state, made, read, room):
                    if more + node.least < room:
                        key = node, read.letter or state[1], waits
                        if key not in states or cost + more < states[key][0]:
                            states[key] = cost + more, first, made + new

    def _moves(self, state: _State, slips: int, read: _Read, room: float) -> list[_Move]:
        (node, last, waits), letter = state, read.letter
        if letter == NOTHING:
            return [(node, 0.0, 0, waits)] * bool(last)
        moves = [(node, read.again, 0, waits)] if letter == last != ANY_LETTER else []
        if waits:
            if (child := node.children.get(letter)) and (child := child.children.get(last)):
                moves.append((child, 0.0, 0, False))
            if meant := self._pairs.get(last + letter):
                child = node.children.get(meant) if node.letters else self.trie.starting[meant]
                moves += [(child, 0.0, 0, False)] if child else []
            return moves
        if letter != ANY_LETTER and (child := node.children.get(letter) if last else self.trie.starting[letter]):
            moves.append((child, 0.0, 0, False))
        if not last and read.effort.slips:
            alike = (other for other, cost in self._instead[letter].items() if cost == _SOUND)
            moves += ((self.trie.starting[other], _SOUND + _ADDED, 1, False) for other in alike)
        # Only of a word that matters may the first letter be wrong in any other way.
        node, cost = (node, 0.0) if last else (self.trie.weighty, _FIRST_LETTER)
        if letter == ANY_LETTER:
            moves += [(child, cost, 0, False) for child in node.children.values()]
        if slips < read.effort.slips and cost + _NO_VOWELS + node.least < room:
            moves += self._slips(node, last, read, cost + _SECOND_SLIP * slips, room)
        return moves

    def _slips(self, node: Node, last: str, read: _Read, cost: float, room: float) -> list[_Move]:
        letter, bare = read.letter, read.effort.bare and last
        instead, cheapest = self._instead[letter], _NO_VOWELS if bare else cost + _DROPPED_DOUBLE
        moves: list[_Move] = []
        if letter != ANY_LETTER:
            moves.append((node, cost + _SWAPPED, 1, True))
            if last:
                beside = min(instead.get(last, _OTHER_LETTER), instead.get(read.following, _OTHER_LETTER))
                moves.append((node, cost + beside + _ADDED, 1, False))
        for meant, child in node.children.items():
            if (left := room - child.least) <= cheapest:
                break
            if (more := cost + instead.get(meant, _OTHER_LETTER)) < left and letter not in (meant, ANY_LETTER):
                moves.append((child, more, 1, False))
            if (after := child.children.get(letter)) and after.least + cheapest < room:
                if bare and meant in self._vowels:
                    moves.append((after, _NO_VOWELS, 0, False))
                else:
                    moves.append((after, cost + self._dropping(node, meant), 1, False))
        return moves

    def _dropping(self, node: Node, letter: str) -> float:
        if node.letters[-1:] == letter:
            return _DROPPED_DOUBLE
        return _DROPPED_VOWEL if letter in self._vowels else _DROPPED

    def _costs_instead(self, wrong: str) -> dict[str, float]:
        """Of writing a letter for each of the others that it is likely to be written for."""
        sound, key = self._vocabulary.sound, self._keys.get(wrong)
        costs = dict.fromkeys(self._vowels if wrong in self._vowels else (), _OTHER_VOWEL)
        costs |= {one: _NEXT_KEY for one, place in self._keys.items() if key and math.dist(key, place) < 1.9}
        costs |= {one: _SOUND for one in self._vocabulary.pack.settings.letters if sound(one) == sound(wrong)}
        return {one: cost for one, cost in costs.items() if one != wrong}
