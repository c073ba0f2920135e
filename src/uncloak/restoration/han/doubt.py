"""Decides which of the decoder's readings to believe.

The decoder reads every text as if it were full of disguises. Whether it is shows in how much the readings gain over
what was written. Where they gain little, each must be far likelier than the written words, which are decoded again.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from uncloak.hanzi.script import HAN
from uncloak.restoration import arcs
from uncloak.restoration.han.decoder import decode
from uncloak.restoration.han.language import chinese
from uncloak.restoration.han.lattice import Piece
from uncloak.restoration.han.proposals import Proposals
from uncloak.restoration.han.sounds import is_rare
from uncloak.restoration.han.vocabulary import Vocabulary

_REACH = 120  # characters on either side that count as evidence
_CHANCE_GAIN, _MOST_GAIN = 2.7, 7.0  # of one reading, in nats: clean text has many of the first size
_ASSUMED_CLEAN = 20  # characters added to a text's length, so that one reading does not condemn a short one
_CLEAN, _DISGUISED = 0.02, 0.1  # gain per character
_OWN_SHARE, _HAN_AS_FOREIGN = 0.7, 0.3
_HAN_PENALTY, _ALONE_PENALTY, _RARE_SHARE = 10.0, 1.0, 0.8
_BY_WEIGHT = (1.0, 0.75, 0.5, 0.15)  # share of the penalty for each `Vocabulary.weight`
_FOR_THE_SCORER = 0.1  # and for a guess that is not shown
_NOISE = arcs.SEPARATOR | arcs.INVISIBLE
_FOREIGN = arcs.EMOJI | arcs.PINYIN | arcs.INITIALS | arcs.SOUND | _NOISE


class Stretch(NamedTuple):
    """Changed words in a row, with an unchanged word on either side where there is one."""

    start: int
    end: int
    before: int
    after: int
    changed: list[Piece]
    gain: float


class Doubts(NamedTuple):
    """From 1 where the text around is clean, to 0 where it is full of disguises of that sort."""

    han: float
    foreign: float


def believed(text: str, proposals: Proposals, vocabulary: Vocabulary) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """For each stretch that may be disguised: the reading to show, and bolder guesses for the scorer alone."""
    pause = chinese().pause
    _, path = decode(0, len(text), pause, pause, proposals.every)
    stretches = [stretch for stretch in _stretches(path, proposals) if stretch.gain > 0]
    evidence = _Evidence(stretches, len(text))

    def reading(stretch: Stretch, doubts: Doubts, scale: float) -> list[Piece]:
        def priced(piece: Piece) -> Piece:
            weight = _BY_WEIGHT[vocabulary.weight(piece.word)]
            return piece._replace(cost=piece.cost + scale * weight * _penalty(piece, text, doubts))

        return decode(*stretch[:4], lambda at: [priced(p) if p.kinds else p for p in proposals.every(at)])[1]

    for stretch in stretches:
        doubts = evidence.doubts(stretch)
        shown = reading(stretch, doubts, 1.0)
        settled = [piece.word for piece in shown if piece.kinds] == [piece.word for piece in stretch.changed]
        yield shown, [] if settled else reading(stretch, doubts, _FOR_THE_SCORER)


def _penalty(piece: Piece, text: str, doubts: Doubts) -> float:
    """Some disguises look too much like ordinary writing to be believed freely, whatever is around them."""
    kinds = piece.kinds
    if kinds & arcs.CONVENTIONAL or not piece.word:
        return 0.0
    penalty = 0.0
    if kinds & arcs.EMOJI:
        penalty = 10.0 * doubts.foreign
    elif kinds & arcs.INITIALS:
        penalty = 8.0 * max(doubts.foreign, 0.6)
    elif kinds & arcs.PINYIN:
        penalty = 3.0 * doubts.foreign
    elif kinds & arcs.SOUND:
        penalty = 6.0 * max(doubts.foreign, 0.5)
    elif kinds & _NOISE:
        penalty = 6.0 * max(doubts.foreign, 0.4)
    replaced = [one for one in HAN.findall(text, piece.start, piece.end) if one not in piece.word]
    if replaced or not kinds & _FOREIGN:
        rare = _RARE_SHARE if any(map(is_rare, replaced)) else 1.0
        penalty = max(penalty, (_HAN_PENALTY + _ALONE_PENALTY * (len(piece.word) == 1)) * doubts.han * rare)
    return penalty


def _stretches(path: Sequence[Piece], proposals: Proposals) -> Iterator[Stretch]:
    pause = chinese().pause
    numbers = [pause]
    for piece in path:
        numbers.append(numbers[-1] if piece.number < 0 else piece.number)
    numbers.append(pause)
    changed = [bool(piece.kinds) for piece in path]
    # One word between two changes joins neither, so that a text full of them is not one long stretch.
    near = [
        changed[at] or path[at].number < 0 or any(changed[max(0, at - 1) : at]) != any(changed[at + 1 : at + 2])
        for at in range(len(path))
    ]
    for inside, run in groupby(range(len(path)), near.__getitem__):
        places = list(run)
        pieces = path[places[0] : places[-1] + 1]
        if inside and (some := [piece for piece in pieces if piece.kinds]):
            bounds = pieces[0].start, pieces[-1].end, numbers[places[0]], numbers[places[-1] + 2]
            starts = {piece.start: [piece] for piece in pieces}
            gain = decode(*bounds, proposals.written)[0] - decode(*bounds, starts.__getitem__)[0]
            yield Stretch(*bounds, some, gain)


class _Evidence:
    """How much disguise there is near a stretch, among Han characters and among everything else."""

    def __init__(self, stretches: Sequence[Stretch], length: int) -> None:
        self._length = length
        pieces = [(piece, self._share(stretch)) for stretch in stretches for piece in stretch.changed]
        self._starts = [piece.start for piece, _ in pieces]
        self._sums = [
            [0.0, *accumulate(share * (bool(piece.kinds & _FOREIGN) == foreign) for piece, share in pieces)]
            for foreign in (False, True)
        ]

    def doubts(self, stretch: Stretch) -> Doubts:
        start, end = max(0, stretch.start - _REACH), min(self._length, stretch.end + _REACH)
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        han, foreign = (sums[last] - sums[first] for sums in self._sums)
        own = self._share(stretch) * _OWN_SHARE  # no reading vouches for itself
        han, foreign = (han, foreign - own) if stretch.changed[0].kinds & _FOREIGN else (han - own, foreign)

        def doubt(gained: float) -> float:
            density = gained / (end - start + _ASSUMED_CLEAN)
            return min(1.0, max(0.0, (_DISGUISED - density) / (_DISGUISED - _CLEAN)))

        return Doubts(doubt(han - foreign), doubt(2 * foreign + _HAN_AS_FOREIGN * han))

    @staticmethod
    def _share(stretch: Stretch) -> float:
        if all(piece.kinds == arcs.EMOJI and len(piece.word) > 1 and not piece.places for piece in stretch.changed):
            return 0.0  # a picture of a whole word hides nothing
        return max(0.0, min(_MOST_GAIN, stretch.gain / len(stretch.changed)) - _CHANCE_GAIN)
