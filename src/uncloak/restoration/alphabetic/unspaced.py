"""Restores a language whose spaces do not part its words, as Japanese and Korean.

There is no word to search for, so each odd spot gives a small change, judged by how the text around it divides into
words with it and without it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from uncloak.hanzi.script import HAN_RANGES
from uncloak.languages.packs import Pack, Weight
from uncloak.languages.tables import script_of
from uncloak.lexicon import Term
from uncloak.restoration import kinds
from uncloak.restoration.alphabetic.channels import WALL, is_invisible, lookalikes
from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.restoration.decision import decision
from uncloak.restoration.edits import Edit, Repair
from uncloak.text.hangul import JAMO, composed
from uncloak.text.spans import splice
from uncloak.text.words import Word, fold

_LETTER = f"[{HAN_RANGES}\u3041-\u30fa\uac00-\ud7a3{JAMO}ー々]"
_GAP = re.compile(rf"(?<={_LETTER})(?:(?!{_LETTER})[^A-Za-z{WALL}\n。、！？「」]){{1,3}}(?={_LETTER})")
_INVISIBLE_GAP = re.compile(rf"(?<={_LETTER})\u2063+(?={_LETTER})")
_REACH, _LONGEST_SWAP = 6, 6  # characters
_STRAY, _HOPELESS, _EVERYDAY = 13.0, -4.0, 10.0


class Change(NamedTuple):
    start: int
    end: int
    replacement: str
    kinds: int


class Features(NamedTuple):
    gain: float
    pairs_written: float  # how well the characters go together at the change's edges
    pairs_changed: float
    longest_word: float  # of those that the change is inside
    word_cost: float
    sensitive: bool
    abusive: bool
    length: float
    composes: bool
    swaps: bool
    swaps_kana: bool
    space: bool
    invisible: bool
    one: bool
    digits: bool
    dot: bool
    hyphen_or_star: bool
    underscore: bool
    other_punctuation: bool
    picture: bool
    same_script: bool  # on either side
    stray_jamo: float  # that are left over
    word_before: float  # the length of what ends at it
    word_after: float
    others_near: float


class UnspacedRestorer:
    def __init__(self, pack: Pack, terms: Iterable[Term], glyphs: Mapping[str, Iterable[str]]) -> None:
        self._pack, self._vocabulary = pack, Vocabulary(pack, terms)
        table = [row for row in lookalikes(pack, glyphs) if not row[1].isascii()]
        self._twins = {glyph: letter for glyph, letter, _ in reversed(table)}
        stand_ins = "".join(
            re.escape(glyph) for glyph, letter, far in table if re.match(f"[{JAMO}]", letter) and not far
        )
        self._jamo = re.compile(f"[가-힣]?[{JAMO}][{JAMO}{stand_ins}]{{0,23}}")

    def repair(self, text: str, guest: bool = False) -> list[Repair]:
        """The repairs of a text, in order. A `guest` language is read only for its terms."""
        if not (weighed := self.candidates(text, guest)):
            return []
        decide = decision("unspaced", Features._fields)
        probabilities = decide.probabilities([row for _, row in weighed])
        taken, chosen = bytearray(len(text)), []
        for probability, (change, row) in sorted(zip(probabilities, weighed, strict=True), key=lambda pair: -pair[0]):
            shown = probability >= decide.shown
            if (shown or (probability >= decide.scored and row.sensitive)) and not any(
                taken[change.start : change.end]
            ):
                taken[change.start : change.end] = b"\1" * (change.end - change.start)
                chosen.append((change, shown, Weight(row.sensitive * 2 + row.abusive)))
        return list(_repairs(text, sorted(chosen)))

    def candidates(self, text: str, guest: bool = False) -> list[tuple[Change, Features]]:
        changes = sorted({*self._gaps(text), *self._syllables(text), *self._swaps(text)})
        weighed = []
        for number, change in enumerate(changes):
            near = [
                one
                for one in changes[max(0, number - 4) : number + 5]
                if one.end <= change.start or one.start >= change.end
            ]
            row = self._features(text, change, near)
            if row.gain > _HOPELESS and (row.sensitive or not (guest or row.space)):
                weighed.append((change, row))
        return weighed

    def _gaps(self, text: str) -> Iterator[Change]:
        """A space is a candidate only where it may cut a term."""
        for gap in (*_GAP.finditer(text), *_INVISIBLE_GAP.finditer(text)):
            pair = fold(text[gap.start() - 1]) + fold(text[gap.end()])
            if not any(map(str.isspace, gap[0])) or (gap[0].isspace() and pair in self._term_pairs):
                yield Change(*gap.span(), "", kinds.INVISIBLE if all(map(is_invisible, gap[0])) else kinds.SEPARATOR)

    @cached_property
    def _term_pairs(self) -> set[str]:
        return {term[at : at + 2] for term in self._vocabulary.terms for at in range(len(term) - 1)}

    def _syllables(self, text: str) -> Iterator[Change]:
        for run in self._jamo.finditer(text):
            whole = composed("".join(self._twins.get(one, one) for one in run[0]))
            kept = int(whole[0] == run[0][0] and len(whole[0]) == 1 and whole[0] >= "가")
            if len(whole) < len(run[0]):
                yield Change(run.start() + kept, run.end(), whole[kept:], kinds.SPLIT)

    def _swaps(self, text: str) -> Iterator[Change]:
        """A run of one script, as its twins in another: if it is a word there, or that script is beside it."""
        start, words = 0, self._pack.words
        for _, run in groupby(text, script_of):
            end = start + len(written := "".join(run))
            if len(written) <= _LONGEST_SWAP and all(one in self._twins for one in written) and not written.isascii():
                swapped = "".join(map(self._twins.__getitem__, written))
                beside = script_of(swapped[0]) in map(script_of, text[max(0, start - 1) : start] + text[end : end + 1])
                term = swapped in self._vocabulary.terms and written not in self._vocabulary.terms
                if words.cost(written) > _EVERYDAY and (beside or term or words.cost(swapped) < words.cost(written)):
                    yield Change(start, end, swapped, kinds.LOOKALIKE)
            start = end

    def _features(self, text: str, change: Change, near: Sequence[Change]) -> Features:
        """The other gaps and split syllables near a change are taken to be undone."""
        start, end, replacement, kind = change
        floor, written = max(0, start - 2 * _REACH), text[start:end]
        likely = [one for one in near if one.kinds != kinds.LOOKALIKE and not text[one.start].isspace()]
        spaces = [one for one in near if text[one.start].isspace()] if written.isspace() else []
        left = splice(
            text[floor:start], [(a - floor, b - floor, new) for a, b, new, _ in likely + spaces if floor <= a < start]
        )
        right = splice(
            text[end : end + 2 * _REACH], [(a - end, b - end, new) for a, b, new, _ in likely + spaces if a >= end]
        )
        left, right = left[-_REACH:].rpartition(" ")[2], right[:_REACH].partition(" ")[0]
        segment, terms, lift = self._pack.words.segment, self._vocabulary.terms, self._pack.pairs.lift
        cost, words = segment(left + replacement + right, terms, _STRAY)
        cost_written, _ = segment(left + written + right, terms, _STRAY)
        ends = list(accumulate(map(len, words)))
        spans = [(word, stop - len(word), stop) for word, stop in zip(words, ends, strict=True)]
        first, last = len(left), len(left) + len(replacement)
        inside = [word for word, begin, stop in spans if begin < last and stop > first] or [""]
        weight = max(map(self._vocabulary.weight, inside))
        before, after = left[-1:] or "_", right[:1] or "_"
        unit = re.sub(r"\d", "0", written)
        return Features(
            gain=min(cost_written - cost - _STRAY * len(written) * (not replacement) / 2, 30),
            pairs_written=lift(before, unit[0]) + lift(unit[-1], after),
            pairs_changed=lift(before, replacement[0]) + lift(replacement[-1], after)
            if replacement
            else lift(before, after),
            longest_word=min(max(map(len, inside)), 5),
            word_cost=min(max(map(self._vocabulary.cost, inside)), 18),
            sensitive=weight >= Weight.SENSITIVE,
            abusive=weight >= Weight.ABUSIVE,
            length=min(len(written), 4),
            composes=kind == kinds.SPLIT,
            swaps=kind == kinds.LOOKALIKE,
            swaps_kana=script_of(written[0]) == "KATAKANA",
            space=written.isspace(),
            invisible=kind == kinds.INVISIBLE,
            one=written == "1",
            digits=any(map(str.isdecimal, written)),
            dot=written == ".",
            hyphen_or_star=written in ("-", "*"),
            underscore=written == "_",
            other_punctuation=any(one in ",!?~/()[]'\"…・·:;&+（）【】～〜『』" for one in written),
            picture=not replacement and not written.isascii(),
            same_script=script_of(before) == script_of(after),
            stray_jamo=min(len(re.findall(f"[{JAMO}]", replacement + after)), 3),
            word_before=min(max((len(word) for word, _, stop in spans if stop == first), default=0), 3),
            word_after=min(max((len(word) for word, begin, _ in spans if begin == last), default=0), 3),
            others_near=min(sum(abs(one.start - start) <= _REACH for one in likely), 2),
        )


def _repairs(text: str, chosen: Sequence[tuple[Change, bool, Weight]]) -> Iterator[Repair]:
    """Changes that touch are one edit, and a gap takes in the character on either side."""
    groups: list[list[tuple[Change, bool, Weight]]] = []
    for one in chosen:
        if groups and _span(one[0])[0] < _span(groups[-1][-1][0])[1]:
            groups[-1].append(one)
        else:
            groups.append([one])
    for group in groups:
        shown = any(is_shown for _, is_shown, _ in group)
        changes = [change for change, is_shown, _ in group if is_shown == shown]
        start, end = _span(changes[0])[0], _span(changes[-1])[1]
        by_start, places, at = {change.start: change for change in changes}, list[tuple[int, str]](), start
        while at < end:
            change = by_start.get(at) or Change(at, at + 1, text[at], 0)
            places += ((at + number, one) for number, one in enumerate(change.replacement))
            at = change.end
        ends = [*(place for place, _ in places[1:]), end]
        words = tuple(Word(place, stop, fold(one)) for (place, one), stop in zip(places, ends, strict=True))
        found = kinds.kind_names(sum({change.kinds for change in changes}))
        edit = Edit(start, end, text[start:end], "".join(one for _, one in places), found)
        yield Repair(edit, words, False, shown, max(weight for _, _, weight in group))


def _span(change: Change) -> tuple[int, int]:
    return change.start - (not change.replacement), change.end + (not change.replacement)
