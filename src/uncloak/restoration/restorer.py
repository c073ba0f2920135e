"""Restores a text in both languages. Chinese is loaded by the first text that needs it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from uncloak.hanzi.characters import ordinary, syllables
from uncloak.hanzi.script import chinese_spans
from uncloak.lexicon import Term
from uncloak.restoration.edits import Repair
from uncloak.restoration.english.lookalikes import Lookalikes
from uncloak.restoration.english.restorer import EnglishRestorer
from uncloak.text.spans import Span, Spans

if TYPE_CHECKING:
    from uncloak.restoration.han.restorer import ChineseRestorer

_EARSHOT = 120  # characters


class Restorer:
    def __init__(self, terms: Sequence[Term], glyphs: Lookalikes) -> None:
        self._terms, self._glyphs = terms, glyphs

    def repair(self, text: str, keep: Sequence[Span] = ()) -> list[Repair]:
        """The repairs of a text, in order. None touches a span in `keep`."""
        english = [repair for repair in self._english.repair(text, keep) if not _misspells(repair, ordinary)]
        if not chinese_spans(text):
            return english
        english = [repair for repair in english if not _misspells(repair, syllables)]
        chinese = self._chinese.repair(text, keep)
        # Where both read the same letters, Chinese has them only if it explains them all.
        explained = _spans([repair for repair in chinese if repair.shown])
        english = [repair for repair in english if not _within(repair, explained)]
        taken = _spans(english)
        chinese = [repair for repair in chinese if not taken.meet(repair.edit.start, repair.edit.end)]
        return sorted(english + chinese, key=lambda repair: repair.edit.start)

    def by_ear(self, text: str, keep: Sequence[Span], repairs: Sequence[Repair]) -> list[tuple[int, int, str]]:
        """Another reading, in order, of the stretches where `repairs` found homophones close together."""
        edits = [repair.edit for repair in repairs if repair.shown and "homophone" in repair.edit.kinds]
        crowded: list[Span] = []
        for first, second in pairwise(edits):
            if second.start - first.end < _EARSHOT:
                start = max(0, first.start - _EARSHOT)
                if crowded and start <= crowded[-1][1]:
                    start = crowded.pop()[0]
                crowded.append((start, second.end + _EARSHOT))
        return list(self._chinese.by_ear(text, keep, crowded)) if crowded else []

    @cached_property
    def _english(self) -> EnglishRestorer:
        return EnglishRestorer(self._terms, self._glyphs)

    @cached_property
    def _chinese(self) -> "ChineseRestorer":
        from uncloak.restoration.han.restorer import ChineseRestorer

        return ChineseRestorer(self._terms)


def _misspells(repair: Repair, words: Callable[[], frozenset[str]]) -> bool:
    """Whether it takes one of the words that Chinese writes in letters, such as yyds, for a slip in English."""
    return "spelling" in repair.edit.kinds and repair.edit.original.lower() in words()


def _spans(repairs: Sequence[Repair]) -> Spans:
    return Spans((repair.edit.start, repair.edit.end) for repair in repairs)


def _within(repair: Repair, spans: Spans) -> bool:
    places = enumerate(repair.edit.original, repair.edit.start)
    return all(spans.hold(at, at + 1) for at, character in places if not character.isspace())
