"""Weighs each candidate edit against its rivals and its neighbours."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from uncloak.languages.packs import Pack, Weight
from uncloak.restoration.alphabetic.features import Surroundings, features
from uncloak.restoration.alphabetic.search import Candidate
from uncloak.restoration.alphabetic.vocabulary import Guess, Vocabulary
from uncloak.restoration.alphabetic.written import TOKEN
from uncloak.text.words import PUNCTUATION

_OUTRANKED = -6.0  # the margin under which a candidate is not worth a decision
_CLEAR = 3.0  # a gain that shows a disguise
_FAR_FETCHED = 4.0  # in the cost of moves
_BESIDE, _NEAR = 3, 40  # characters
_MOST_RIVALS, _MOST_OVERLAPPING = 5, 40

Weighed = tuple[Candidate, Sequence[float]]  # with its features


def weigh(text: str, found: Sequence[Candidate], vocabulary: Vocabulary, guest: bool) -> list[Weighed]:
    """A `guest` language is read only for its terms."""
    found = _plainest(found, vocabulary) if len(found) > 1 else found
    found = _credible([one for one in found if not guest or one.match.weight >= Weight.SENSITIVE], text)
    if not found:
        return []
    margins = _margins(found, [one.gain for one in found])
    best = [one for one, margin in zip(found, margins, strict=True) if margin > 0]
    found = [one for one, margin in zip(found, margins, strict=True) if margin > _OUTRANKED]
    ends, starts = [one.end for one in best], [one.start for one in best]
    fits, gains, gaps = [], [], []
    for one in found:
        first, last = bisect_right(ends, one.start), bisect_left(starts, one.end)
        before, after = best[max(0, first - 3) : first], best[last : last + 3]
        fit, as_written = _fit(vocabulary.pack, text, one, before, after)
        fits.append(fit)
        gains.append(one.gain + fit - as_written)
        gaps.append([(max(other.start - one.end, one.start - other.end), other.gain) for other in before + after])
    weighed = []
    for one, gain, margin, fit, others in zip(found, gains, _margins(found, gains), fits, gaps, strict=True):
        around = Surroundings(
            gain=min(gain, 30),
            margin=max(-10, min(margin, 15)),
            fit=fit,
            disguise_beside=min(20, max([gain for gap, gain in others if gap <= _BESIDE], default=0)),
            disguise_near=min(20, max([gain for gap, gain in others if gap <= _NEAR], default=0)),
            guest=guest,
            alone=len(text) - (one.end - one.start) < 3,
        )
        weighed.append((one, features(text, one, around, vocabulary)))
    return weighed


def _plainest(found: Sequence[Candidate], vocabulary: Vocabulary) -> list[Candidate]:
    """Where a few moves spell a common word, far more do not spell another: `cl!ck` is a click."""
    least: dict[tuple[int, int], float] = {}
    for one in found:
        if one.match.guess is Guess.EXACT and len(one.letters) > 3 and vocabulary.words.is_common(one.letters):
            least[one.start, one.end] = min(one.cost, least.get((one.start, one.end), one.cost))
    return [one for one in found if one.cost < least.get((one.start, one.end), one.cost) + _FAR_FETCHED]


def _credible(found: Sequence[Candidate], text: str) -> list[Candidate]:
    """The best few readings of each span, by its end. A number, or a weak reading, counts beside a clear disguise."""
    by_span: dict[tuple[int, int], dict[tuple[str, ...], Candidate]] = {}
    for one in sorted(found, key=lambda one: -one.gain):
        if len(rivals := by_span.setdefault((one.end, one.start), {})) < _MOST_RIVALS:
            rivals.setdefault(one.match.words, one)
    weak, clear = set(), set()
    for (end, start), rivals in by_span.items():
        gain, matters = next(iter(rivals.values())).gain, any(one.match.weight for one in rivals.values())
        if (gain < 0 and not matters) or text[start:end].strip(" .,:/-").replace(" ", "").isdecimal():
            weak.add((end, start))
        elif gain > _CLEAR:
            clear |= {start, end}
    return [
        one
        for (end, start), rivals in sorted(by_span.items())
        if (end, start) not in weak or not clear.isdisjoint(range(start - _BESIDE, end + _BESIDE + 1))
        for one in rivals.values()
    ]


def _fit(
    pack: Pack, text: str, one: Candidate, before: Sequence[Candidate], after: Sequence[Candidate]
) -> tuple[float, float]:
    """How well the reading goes with the words on either side, and how well what is written does."""
    left = pack.fold("".join(text[max(0, one.start - 24) : one.start].split()[-1:]))
    right = pack.fold("".join(text[one.end : one.end + 24].split()[:1])).rstrip(PUNCTUATION)
    if before and one.start - before[-1].end < 2:
        left = before[-1].match.words[-1]
    if after and after[0].start - one.end < 2:
        right = after[0].match.words[0]
    written = [pack.fold(token[0]) for token in TOKEN.finditer(text, one.start, min(one.end, one.start + 40))][:4]
    fit, as_written = (sum(map(pack.pairs.lift, (left, *some), (*some, right))) for some in (one.match.words, written))
    return max(-8, min(fit, 10)), as_written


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
    margins = [total - up_to[-1] for total in totals]
    for at, one in enumerate(found):
        if margins[at] > -1e-6:
            places = range(bisect_right(ends, one.start), min(len(found), at + _MOST_OVERLAPPING))
            rivals = (totals[other] for other in places if other != at and found[other].start < one.end)
            margins[at] = min([gains[at], *(totals[at] - total + 1e-6 for total in rivals)])
    return margins
