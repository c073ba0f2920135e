"""Gathers the candidate edits of a text, and weighs each against its rivals. Most words pass at one lookup."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, count
from operator import add, not_

from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.channels import Channels
from uncloak.restoration.alphabetic.features import Surroundings, features
from uncloak.restoration.alphabetic.search import Candidate, Search
from uncloak.restoration.alphabetic.triage import Depth, Triage
from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.restoration.alphabetic.written import TOKEN
from uncloak.text.memo import Memo
from uncloak.text.words import PUNCTUATION

_CHUNK = re.compile(r"\S+")
_MOST_PIECES, _WIDEST_GAP, _LONGEST = 24, 4, 400
_OUTRANKED = -6.0  # the margin under which a candidate is not worth a decision
_CLEAR = 3.0  # a gain that shows a disguise
_BESIDE, _NEAR = 3, 40  # characters
_MOST_RIVALS = 5

Weighed = tuple[Candidate, Sequence[float]]  # with its features


class Candidates:
    def __init__(self, vocabulary: Vocabulary, glyphs: Mapping[str, Iterable[str]]) -> None:
        self.vocabulary, self._pack = vocabulary, vocabulary.pack
        channels = Channels(self._pack, glyphs, "".join(vocabulary.custom))
        self._search = Search(channels, vocabulary)
        triage = Triage(vocabulary, sorted(channels.stand_ins), chain.from_iterable(glyphs.values()))
        self._plain, self._depths = triage.plain, Memo(triage.depth, 1 << 13)
        self._inside = Memo(lambda chunk: self._search.within(chunk, self._depths[chunk]), 1 << 13)
        self._beams = Memo(lambda chunk: self._search.within(chunk, Depth.JOINED).beams or [], 1 << 10)

    def __call__(self, text: str, guest: bool = False) -> list[Weighed]:
        """A `guest` language is read only for its terms."""
        chunks = text.split()
        words = list(map(self._plain.__getitem__, chunks))
        odd = set(compress(count(), map(not_, words)))
        found = list(self._found(text, chunks, words, odd))
        found = _credible([one for one in found if not guest or one.match.weight >= Weight.SENSITIVE], text)
        if not found:
            return []
        margins = _margins(found, [one.gain for one in found])
        best = [one for one, margin in zip(found, margins, strict=True) if margin > 0]
        found = [one for one, margin in zip(found, margins, strict=True) if margin > _OUTRANKED]
        ends, starts = [one.end for one in best], [one.start for one in best]
        fits, gains, near = [], [], []
        for one in found:
            before, after = best[: bisect_right(ends, one.start)][-3:], best[bisect_left(starts, one.end) :][:3]
            fit, as_written = self._fit(text, one, before, after)
            fits.append(fit)
            gains.append(one.gain + fit - as_written)
            gaps = [(max(other.start - one.end, one.start - other.end), other.gain) for other in before + after]
            near.append(
                [min(20, max((gain for gap, gain in gaps if gap <= reach), default=0)) for reach in (_BESIDE, _NEAR)]
            )
        unknown = sum(chunks[at].isalpha() and chunks[at].islower() for at in odd) / (len(chunks) + 3)
        weighed = []
        for one, gain, margin, fit, (beside, nearby) in zip(
            found, gains, _margins(found, gains), fits, near, strict=True
        ):
            alone = len(text) - (one.end - one.start) < 3
            around = Surroundings(min(gain, 30), max(-10, min(margin, 15)), fit, beside, nearby, unknown, guest, alone)
            weighed.append((one, features(text, one, around, self.vocabulary)))
        return weighed

    def _found(self, text: str, chunks: list[str], words: list[str], odd: set[int]) -> Iterator[Candidate]:
        """Those inside each odd chunk, and those that join it to its neighbours. Plain words join only into terms."""
        depths = {at: self._depths[chunks[at]] for at in odd}
        inside = {
            at: self._inside[chunks[at]]
            for at, depth in depths.items()
            if depth
            or Depth.WILD in (depths.get(at - 1), depths.get(at + 1))
            or (len(chunks[at]) < 5 and chunks[at][0] in "$#(")
        }
        found = [(at, one) for at, some in inside.items() for one in some.candidates]
        cut = compress(count(), map(self.vocabulary.term_openings.__contains__, map(add, words, words[1:])))
        firsts = {at for at in cut if words[at] and words[at + 1]} | {at - back for at in inside for back in range(3)}

        def readings(at: int) -> Sequence[str]:
            return inside[at].readings if at in inside else words[at : at + 1] if at not in odd else ()

        joining = [
            at
            for at in firsts
            if at >= 0
            and (self._may_join(readings(at), readings(at + 1)) or (at in inside and _is_spelled_out(chunks, at)))
        ]
        spans = [chunk.span() for chunk in _CHUNK.finditer(text)] if found or joining else []
        yield from (one.moved(spans[at][0]) for at, one in found)
        for first in joining:
            origin, done = spans[first]
            beams = (inside[first].beams if first in inside else None) or self._beams[chunks[first]]
            spelled_out = first in inside and _is_spelled_out(chunks, first)
            for last in range(first + 1, min(first + _MOST_PIECES, len(chunks))):
                start, end = spans[last]
                spelled_out &= len(chunks[last].rstrip(PUNCTUATION)) < 3
                if not beams or start - done > _WIDEST_GAP or end - origin > _LONGEST:
                    break
                if not spelled_out and not self._may_join(
                    [state[1] for beam in beams for state in beam], readings(last)
                ):
                    break
                part, joined = text[origin:end], list[Candidate]()
                moved = (
                    self._search.onward(part, done - origin, len(part), beam, len(part) * spelled_out, joined)
                    for beam in beams
                )
                beams, done = list(filter(None, moved)), end
                plain = odd.isdisjoint(range(first, last + 1))
                yield from (one.moved(origin) for one in joined if not plain or one.match.weight >= Weight.SENSITIVE)

    def _may_join(self, firsts: Sequence[str], seconds: Sequence[str]) -> bool:
        """A quick test of whether a word starts with some letters, and goes on with some others."""
        opens = self.vocabulary.opens
        for first in firsts:
            for second in seconds if len(seconds) == 1 or opens[first] else ():
                if opens[first + second] or (second[:1] == first[-1:] and opens[first + second[1:]]):
                    return True
        return False

    def _fit(self, text: str, one: Candidate, before: list[Candidate], after: list[Candidate]) -> tuple[float, float]:
        """How well the reading goes with the words on either side, and how well what is written does."""
        fold, lift = self._pack.fold, self._pack.pairs.lift
        left = fold("".join(text[max(0, one.start - 24) : one.start].split()[-1:]))
        right = fold("".join(text[one.end : one.end + 24].split()[:1])).rstrip(PUNCTUATION)
        if before and one.start - before[-1].end < 2:
            left = before[-1].match.words[-1]
        if after and after[0].start - one.end < 2:
            right = after[0].match.words[0]
        written = [fold(token[0]) for token in TOKEN.finditer(text, one.start, min(one.end, one.start + 40))]
        fit, as_written = (sum(map(lift, (left, *some), (*some, right))) for some in (one.match.words, written[:4]))
        return max(-8, min(fit, 10)), as_written


def _is_spelled_out(chunks: Sequence[str], first: int) -> bool:
    """Whether a row of single letters starts here. It may be a misspelling, so it is read though it starts no word."""
    short = [len(chunk) < 3 for chunk in chunks[first : first + 3]]
    return short == [True] * 3 and not (first and len(chunks[first - 1]) == 1 and chunks[first - 1] not in "aAI")


def _credible(found: list[Candidate], text: str) -> list[Candidate]:
    """The best few readings of each span, by its end. A number is a word only beside a clear disguise."""
    by_span: dict[tuple[int, int], dict[tuple[str, ...], Candidate]] = {}
    for one in sorted(found, key=lambda one: -one.gain):
        if len(rivals := by_span.setdefault((one.end, one.start), {})) < _MOST_RIVALS:
            rivals.setdefault(one.match.words, one)
    numbers = {span for span in by_span if text[span[1] : span[0]].strip(" .,:/-").replace(" ", "").isdecimal()}
    clear = {
        edge
        for span, rivals in by_span.items()
        if span not in numbers and next(iter(rivals.values())).gain > _CLEAR
        for edge in span
    }
    return [
        one
        for (end, start), rivals in sorted(by_span.items())
        if (end, start) not in numbers
        or not clear.isdisjoint((*range(start - _BESIDE, start), *range(end, end + _BESIDE + 1)))
        for one in rivals.values()
    ]


def _margins(found: Sequence[Candidate], gains: Sequence[float]) -> list[float]:
    """For candidates in order of their ends: how much the best reading of the text gains by each one's being in it."""
    if len(found) == 1:
        return list(gains)
    by_start = sorted(range(len(found)), key=lambda at: found[at].start)
    ends, starts = [one.end for one in found], [found[at].start for at in by_start]
    up_to, onward = [0.0], [0.0] * (len(found) + 1)  # the most that is gained by the first so many, and by the rest
    for one, gain in zip(found, gains, strict=True):
        up_to.append(max(up_to[-1], up_to[bisect_right(ends, one.start)] + gain))
    for place, at in reversed(list(enumerate(by_start))):
        onward[place] = max(onward[place + 1], onward[bisect_left(starts, found[at].end)] + gains[at])
    totals = [
        up_to[bisect_right(ends, one.start)] + gain + onward[bisect_left(starts, one.end)]
        for one, gain in zip(found, gains, strict=True)
    ]
    margins = []
    for at, (one, total) in enumerate(zip(found, totals, strict=True)):
        if total < up_to[-1] - 1e-6:
            margins.append(total - up_to[-1])
        else:
            rivals = (
                other
                for other in range(bisect_right(ends, one.start), min(len(found), at + 40))
                if other != at and found[other].start < one.end
            )
            margins.append(min([gains[at], *(total - totals[other] + 1e-6 for other in rivals)]))
    return margins
