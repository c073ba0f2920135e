"""Stretches of a text. Offsets are code points, half-open."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

Span = tuple[int, int]
Change = tuple[int, int, str]  # a span, and what takes its place


class Spans:
    """Answers whether a span meets, or lies within, any of many."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.all = sorted(spans)
        self._starts = [start for start, _ in self.all]
        self._reach = [0, *accumulate((end for _, end in self.all), max)]

    def meet(self, start: int, end: int) -> bool:
        return self._reach[bisect_left(self._starts, end)] > start

    def hold(self, start: int, end: int) -> bool:
        return self._reach[bisect_right(self._starts, start)] >= end


def splice(text: str, changes: Iterable[Change]) -> str:
    """Replaces spans of a text. Where spans overlap, the later one takes only what is left."""
    parts, done = [], 0
    for start, end, replacement in sorted(changes):
        if end > done:
            parts += [text[done:start], replacement]
            done = end
    return "".join(parts) + text[done:]


def unspliced(spans: Iterable[Span], changes: Sequence[Change]) -> Iterator[Span]:
    """From spans of a spliced text to the original's. Each takes in all of a change that it touches."""
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in changes)]
    starts = [start + shift for (start, _, _), shift in zip(changes, shifts, strict=False)]

    def origin(at: int) -> Span:
        before = bisect_right(starts, at)
        if before and at < starts[before - 1] + len(changes[before - 1][2]):
            return changes[before - 1][:2]
        return at - shifts[before], at - shifts[before] + 1

    return ((origin(start)[0], origin(end - 1)[1]) for start, end in spans)


def blanked(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text with `filler` for each character in the spans, so that offsets hold."""
    if not spans:
        return text
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > (start := max(start, done)):
            parts += [text[done:start], filler * (end - start)]
            done = end
    return "".join(parts) + text[done:]
