"""Shows a user's text in a report: only the stretches that changed, and nothing that could hide or spill over."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, islice

from uncloak.text.words import MARKS, UNSPACED

Change = tuple[tuple[int, int], tuple[int, int]]  # a span of one text, and the span of the other that stands for it

_AROUND, _LEAD = 60, 12  # characters before a change: in a case, and in an attack's one-line example
_LONGEST_CHANGE, _MOST_CHANGES, _AGREEING = 120, 20, 3
_MOST_MARKS = 3  # on one letter, as Hindi may have
_WORD_BEFORE, _WORD_AFTER = (
    re.compile(form.format(rf"(?:(?!{UNSPACED.pattern})[\w{MARKS}]){{0,12}}")) for form in (r"{}\Z", "{}")
)


def visible(text: str) -> str:
    """Shows the characters that take no room, or that would turn the line around, and counts a stack of accents."""
    hidden = {c for c in set(text) if unicodedata.category(c) in ("Cc", "Cf", "Cs") and c not in "\n\t"}
    text = text.translate({ord(character): f"‹{ord(character):04X}›" for character in hidden})
    runs = ((marks, "".join(run)) for marks, run in groupby(text, lambda c: unicodedata.category(c)[0] == "M"))
    return "".join(f"{run[0]}‹+{len(run) - 1}›" if marks and len(run) > _MOST_MARKS else run for marks, run in runs)


def clipped(text: str, most: int = 4 * _AROUND) -> str:
    return visible(text[:most]) + " …" * (len(text) > most)


def from_the_change(text: str, variant: str) -> str:
    """The report has room only for the start of an example, so the first disguise must stand there."""
    change = _agreeing(text, 0, variant, 0)
    if change <= _LEAD:
        return variant
    start = variant.find(" ", change - _LEAD, change) + 1 or change - _LEAD // 2
    return f"… {variant[start:]}"


def against(text: str, other: str) -> Iterator[tuple[str, bool]]:
    """The stretches of a text around its first changes, and whether each differs from the other."""
    # Compared in one order, so that the two texts' marks correspond.
    changes = list(islice(_changes(*sorted([text, other])), _MOST_CHANGES + 1))
    spans, done = [change[text > other] for change in changes], 0
    for start, end in (_whole_words(text, *span) for span in spans[:_MOST_CHANGES]):
        same = text[done:start]
        if len(same) > 3 * _AROUND:
            same = f"{same[: _AROUND * bool(done)]} … {same[-_AROUND:]}".lstrip()
        yield from [(visible(same), False), (visible(text[max(start, done) : end]), True)]
        done = max(done, end)
    if len(spans) > _MOST_CHANGES:
        yield " …", False
    else:
        yield clipped(text[done:], 2 * _AROUND if spans else 4 * _AROUND), False


def _changes(first: str, second: str) -> Iterator[Change]:
    """Each ends at the nearest place where the texts agree again. In a text that repeats itself, difflib looks afar."""
    one = two = 0
    while True:
        same = _agreeing(first, one, second, two)
        one, two = one + same, two + same
        if (one, two) == (len(first), len(second)):
            return
        steps = ((one + ours, two + both - ours) for both in range(1, 2 * _LONGEST_CHANGE) for ours in range(both + 1))
        if not (ends := next((ends for ends in steps if _agree(first, ends[0], second, ends[1])), None)):
            yield (one, min(len(first), one + _LONGEST_CHANGE)), (two, min(len(second), two + _LONGEST_CHANGE))
            return
        yield (one, ends[0]), (two, ends[1])
        one, two = ends


def _agree(first: str, one: int, second: str, two: int) -> bool:
    length = 1 if UNSPACED.match(first, one) else _AGREEING
    return one <= len(first) and two <= len(second) and first[one : one + length] == second[two : two + length]


def _agreeing(first: str, one: int, second: str, two: int) -> int:
    most = min(len(first) - one, len(second) - two)
    return next((count for count in range(most) if first[one + count] != second[two + count]), most)


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Where the other text only added something, what stands on either side is marked."""
    before, after = _WORD_BEFORE.search(text, max(0, start - 12), start), _WORD_AFTER.match(text, end)
    start, end = before.start() if before else start, after.end() if after else end
    return (start, end) if start < end else (max(0, start - 1), min(len(text), end + 1))
