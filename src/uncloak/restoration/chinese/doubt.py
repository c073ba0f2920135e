"""Decides which of the decoder's readings to believe.

The decoder reads every text as if it were full of disguises. Whether it is shows in how much the readings gain over
what was written. Where they gain little, each must be far likelier than the written words, which are decoded again.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

from uncloak.restoration import arcs
from uncloak.restoration.chinese.decoder import decode
from uncloak.restoration.chinese.language import chinese
from uncloak.restoration.chinese.lattice import Piece
from uncloak.restoration.chinese.proposals import Proposals
from uncloak.restoration.chinese.vocabulary import Vocabulary, Weight

P = dict(
    reach=60,
    most=7.0,
    base=12.0,
    low=0.05,
    high=0.4,
    h=8.0,
    floor=0.0,
    cross=0.3,
    sens=0.75,
    abus=0.5,
    single=1.0,
    emoji=5.0,
    hid=0.3,
    own=1.0,
)
_OF_HAN = arcs.HOMOPHONE | arcs.LOOKALIKE | arcs.SPLIT | arcs.SWAPPED
_FOREIGN = arcs.EMOJI | arcs.PINYIN | arcs.INITIALS | arcs.SOUND | arcs.SEPARATOR | arcs.INVISIBLE


class Stretch(NamedTuple):
    """Changed words in a row, with an unchanged word on either side where there is one."""

    start: int
    end: int
    before: int
    after: int
    changed: list[Piece]
    gain: float


def believed(length: int, proposals: Proposals, vocabulary: Vocabulary) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """For each stretch that may be disguised: the reading to show, and a bolder one for the scorer alone."""
    pause = chinese().pause
    _, path = decode(0, length, pause, pause, proposals.every)
    stretches = list(_stretches(path, proposals))
    evidence = _Evidence(stretches, length)
    for stretch in stretches:
        doubts = evidence.doubts(stretch)
        every = cache(proposals.every)

        def reading(scale: float, stretch: Stretch = stretch) -> list[Piece]:
            def penalty(piece: Piece) -> float:
                return _penalty(piece, vocabulary.weight(piece.word), doubts) * scale

            if stretch.gain <= 0 or (len(stretch.changed) == 1 and stretch.gain > penalty(stretch.changed[0]) + 99):
                return []

            def pieces_at(at: int) -> list[Piece]:
                return [p._replace(cost=p.cost + penalty(p)) if p.kinds else p for p in every(at)]

            return decode(*stretch[:4], pieces_at)[1]

        shown = reading(1.0)
        yield shown, reading(P["hid"]) if any(vocabulary.weight(piece.word) for piece in stretch.changed) else shown


def _penalty(piece: Piece, weight: Weight, doubts: tuple[float, float]) -> float:
    kinds = piece.kinds
    if kinds & arcs.CONVENTIONAL or not piece.word:
        return 0.0
    doubt = doubts[bool(kinds & _FOREIGN)]
    if kinds & arcs.EMOJI:
        full = P["emoji"]
    elif kinds & arcs.INITIALS:
        full, doubt = 8.0, max(doubt, 0.6)
    elif kinds & arcs.PINYIN:
        full = 3.0
    elif kinds & arcs.SOUND:
        full, doubt = 6.0, max(doubt, 0.5)
    elif kinds & (arcs.SEPARATOR | arcs.INVISIBLE) and not kinds & _OF_HAN:
        full, doubt = 6.0, max(doubt, 0.4)
    else:
        full = P["h"] + P["single"] * (len(piece.word) == 1)
    return full * max(doubt, P["floor"]) * (1.0, P["sens"], P["abus"], 0.15)[weight]


def _stretches(path: Sequence[Piece], proposals: Proposals) -> Iterator[Stretch]:
    pause = chinese().pause
    numbers = [pause, *accumulate((piece.number for piece in path), lambda last, new: last if new < 0 else new), pause]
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
            before, after = (
                pause if number < 0 else number for number in (numbers[places[0]], numbers[places[-1] + 2])
            )
            bounds = pieces[0].start, pieces[-1].end, before, after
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

    def doubts(self, stretch: Stretch) -> tuple[float, float]:
        """From 1 where the text around is clean, to 0 where it is full of disguises."""
        start, end = max(0, stretch.start - P["reach"]), min(self._length, stretch.end + P["reach"])
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        han, foreign = (sums[last] - sums[first] for sums in self._sums)
        own = self._share(stretch) * P["own"]  # no reading vouches for itself
        han, foreign = (han, foreign - own) if stretch.changed[0].kinds & _FOREIGN else (han - own, foreign)
        densities = (
            (main + P["cross"] * other) / (end - start + P["base"])
            for main, other in ((han, foreign), (foreign * 2, han))
        )
        first_doubt, second_doubt = (min(1.0, max(0.0, (P["high"] - d) / (P["high"] - P["low"]))) for d in densities)
        return first_doubt, second_doubt

    @staticmethod
    def _share(stretch: Stretch) -> float:
        return min(P["most"], stretch.gain / len(stretch.changed))
