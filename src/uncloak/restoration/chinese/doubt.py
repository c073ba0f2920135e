"""Decides which of the decoder's readings to believe.

The decoder reads every text as if it were full of disguises. Whether it is shows in how much the readings gain over
what was written. Where they gain little, each must be far likelier than the written words, which are decoded again.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

from uncloak.hanzi.script import HAN
from uncloak.restoration import arcs
from uncloak.restoration.chinese.decoder import decode
from uncloak.restoration.chinese.language import chinese
from uncloak.restoration.chinese.lattice import Piece
from uncloak.restoration.chinese.proposals import Proposals
from uncloak.restoration.chinese.sounds import is_rare
from uncloak.restoration.chinese.vocabulary import Vocabulary

P = dict(reach=120, most=7.0, base=20.0, low=0.02, high=0.1, h=10.0, floor=0.0, cross=0.3, sens=0.75, abus=0.5, single=1.0, emoji=10.0, hid=0.3, own=0.7, rare=0.8, anti=0.0, all=0, ini=8.0, inif=0.6, thr=2.7)
_OF_HAN = arcs.HOMOPHONE | arcs.LOOKALIKE | arcs.SPLIT | arcs.SWAPPED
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
            weight = (1.0, P["sens"], P["abus"], 0.15)[vocabulary.weight(piece.word)]
            return piece._replace(cost=piece.cost + scale * weight * _penalty(piece, text, doubts))

        return decode(*stretch[:4], lambda at: [priced(p) if p.kinds else p for p in proposals.every(at)])[1]

    for stretch in stretches:
        doubts = evidence.doubts(stretch)
        shown = reading(stretch, doubts, 1.0)
        if P["all"]:
            yield shown, reading(stretch, doubts, P["hid"])
        elif any(vocabulary.weight(piece.word) for piece in stretch.changed):
            yield shown, [piece for piece in reading(stretch, doubts, P["hid"]) if vocabulary.weight(piece.word)]
        else:
            yield shown, []


def _penalty(piece: Piece, text: str, doubts: Doubts) -> float:
    """Some disguises look too much like ordinary writing to be believed freely, whatever is around them."""
    kinds = piece.kinds
    if kinds & arcs.CONVENTIONAL or not piece.word:
        return 0.0
    doubt = doubts.foreign if kinds & _FOREIGN else doubts.han
    if kinds & arcs.EMOJI:
        return P["emoji"] * doubt
    if kinds & arcs.INITIALS:
        return P["ini"] * max(doubt, P["inif"])
    if kinds & arcs.PINYIN:
        return 3.0 * doubt
    if kinds & arcs.SOUND:
        return 6.0 * max(doubt, 0.5)
    if kinds & _NOISE and not kinds & _OF_HAN:
        return 6.0 * max(doubt, 0.4)
    rare = any(is_rare(one) for one in HAN.findall(text, piece.start, piece.end) if one not in piece.word)
    return (P["h"] + P["single"] * (len(piece.word) == 1)) * max(doubt, P["floor"]) * (P["rare"] if rare else 1.0)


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
        start, end = max(0, stretch.start - P["reach"]), min(self._length, stretch.end + P["reach"])
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        han, foreign = (sums[last] - sums[first] for sums in self._sums)
        own = self._share(stretch) * P["own"]  # no reading vouches for itself
        han, foreign = (han, foreign - own) if stretch.changed[0].kinds & _FOREIGN else (han - own, foreign)

        def doubt(gained: float) -> float:
            density = gained / (end - start + P["base"])
            return min(1.0, max(0.0, (P["high"] - density) / (P["high"] - P["low"])))

        return Doubts(doubt(han - P["anti"] * foreign), doubt(2 * foreign + P["cross"] * han))

    @staticmethod
    def _share(stretch: Stretch) -> float:
        if all(piece.kinds == arcs.EMOJI and len(piece.word) > 1 and not piece.places for piece in stretch.changed):
            return 0.0  # a picture of a whole word hides nothing
        return max(0.0, min(P["most"], stretch.gain / len(stretch.changed)) - P["thr"])
