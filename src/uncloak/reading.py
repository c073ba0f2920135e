"""Reads one text: its repairs, its terms, and the versions of it that a scorer should see."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from uncloak.lexicon import Lexicon, Match
from uncloak.restoration.edits import Repair, Restoration, changes_of
from uncloak.restoration.restorer import Restorer
from uncloak.survey import Survey
from uncloak.text.markup import Tag, holds_prose
from uncloak.text.spans import Change, Span, Spans, splice
from uncloak.text.words import Word, phrase_key, split_words

_SENTENCE_END = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)\]]*+(?=\s)|[。！？]++[”」]*+|\n")
_ABBREVIATION = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e)|\b[A-Z])\.$")
_BEFORE, _AFTER = re.compile(r"(?<!\S)[_*~^|`-]++$"), re.compile(r"[_*~^|`;,.-]++(?=[!?]*+(?:\s|$))")
_NO_PUNCTUATION = re.compile(r"[_*~^|`-]|[;,]{2}")
_JOINT = re.compile(r"(?<=[A-Za-z])[.,;/_*+](?=[A-Za-z])")  # as in "you.morons"
_MOST_CLUTTER, _BARE_TAG = 8, 10  # characters


@dataclass(frozen=True)
class Reading:
    text: str
    repairs: Sequence[Repair] = ()
    hidden: Sequence[Span] = ()  # what the allow-list covers
    found: Sequence[tuple[Match, float]] = ()  # each with the score that it lifts the text to
    tags: Sequence[Tag] = ()

    @property
    def restoration(self) -> Restoration:
        edits = tuple(repair.edit for repair in self.repairs if repair.shown)
        return Restoration(splice(self.text, [(edit.start, edit.end, edit.replacement) for edit in edits]), edits)

    @property
    def terms(self) -> tuple[Match, ...]:
        """In order. A built-in term gives way to a longer one around it; a user's is always reported."""
        kept, reach = [], 0
        for match, lift in sorted(self.found, key=lambda found: (found[0].start, -found[0].end, -found[1])):
            if match.end > reach or lift:
                kept.append(match)
            reach = max(reach, match.end)
        return tuple(dict.fromkeys(kept))

    @property
    def lift(self) -> float:
        return max((score for _, score in self.found), default=0.0)

    def versions(self) -> list[str]:
        """The restored text; without guesses; and with every likely guess and no clutter.

        Allowed words are cut, and so are tags. If one may hide abuse, the text is also given with it.
        """
        likely = [r for r in self.repairs if not r.rival]
        choices = [[r for r in likely if r.shown], [r for r in likely if r.sure], likely]
        changes = list(map(changes_of, choices))
        changes[-1] += self._clutter(likely)
        versions = [self._spliced(some, self.tags) for some in changes]
        if self.tags:
            versions += self._with_telling_tags()
        if len(choices[0]) < len(likely):  # a guess may have taken clutter for a letter
            versions += replace(self, repairs=choices[0]).versions()
        return list(dict.fromkeys(versions))

    def rivals(self) -> list[str]:
        """With the unlikely repairs too, if it has any."""
        if not any(repair.rival for repair in self.repairs):
            return []
        return [self._spliced(changes_of(self.repairs) + self._clutter(self.repairs), self.tags)]

    def unguessed(self) -> str:
        """With only the repairs that bring out abuse beyond doubt."""
        return self._spliced(
            changes_of([repair for repair in self.repairs if repair.sure and repair.weight]), self.tags
        )

    def visible(self) -> str:
        """As a reader sees it, less what is allowed."""
        return self._spliced([], self.tags)

    def _spliced(self, changes: Sequence[Change], tags: Sequence[Change]) -> str:
        changed = Spans(change[:2] for change in changes) if tags else None
        cut = [tag for tag in tags if changed and not changed.meet(tag[0], tag[1])]
        return splice(self.text, [*changes, *cut, *((start, end, "") for start, end in self.hidden)])

    def _with_telling_tags(self) -> list[str]:
        """A tag that holds prose, a term or a guess stays, and so does a long one inside a word."""
        guesses = changes_of([r for r in self.repairs if not r.shown])
        terms = Spans((match.start, match.end) for match, _ in self.found)
        inside = Spans(tag[:2] for tag in self.tags)
        edits = Spans((repair.edit.start, repair.edit.end) for repair in self.repairs if repair.shown)
        swallowed = (tag[:2] for tag in self.tags if tag.end - tag.start > _BARE_TAG and edits.hold(*tag[:2]))
        spans = (*terms.all, *(guess[:2] for guess in guesses), *swallowed)
        marked = Spans(span for span in spans if inside.hold(*span))
        silent = [
            tag
            for tag in self.tags
            if not marked.meet(tag.start, tag.end) and not holds_prose(self.text[tag.start : tag.end])
        ]
        return [self._spliced(guesses, silent)] if len(silent) < len(self.tags) else []

    def _clutter(self, repairs: Sequence[Repair]) -> list[Change]:
        """Symbols that are stuck to a restored word or a term. To many scorers, `idiot_` is an unknown word."""
        edits = {(repair.edit.start, repair.edit.end): len(repair.edit.kinds) > 1 for repair in repairs}
        spans = {(match.start, match.end): False for match, _ in self.found} | edits
        taken, found = Spans([*edits, *self.hidden]), set()
        for (start, end), heavy in spans.items():
            before = _BEFORE.search(self.text, max(0, start - _MOST_CLUTTER), start)
            for run in filter(None, (before, _AFTER.match(self.text, end, end + _MOST_CLUTTER + 1))):
                if (heavy or _NO_PUNCTUATION.search(run[0])) and not taken.meet(*run.span()):
                    found.add((*run.span(), ""))
            for joint in filter(None, (_JOINT.match(self.text, start - 1), _JOINT.match(self.text, end))):
                if not taken.meet(*joint.span()):
                    found.add((*joint.span(), " "))
        return sorted(found)

    def sentences(self) -> Iterator[Span]:
        """Spans that hold more than space. None ends inside an edit, a tag, a term or an allowed phrase."""
        edits = [(repair.edit.start, repair.edit.end) for repair in self.repairs]
        whole = Spans(
            [
                *edits,
                *self.hidden,
                *(tag[:2] for tag in self.tags),
                *((match.start, match.end) for match, _ in self.found),
            ]
        )
        ends = [
            end
            for end in (match.end() for match in _SENTENCE_END.finditer(self.text))
            if not whole.hold(end - 1, end + 1) and not _ABBREVIATION.search(self.text, max(0, end - 6), end)
        ]
        for start, end in zip([0, *ends], [*ends, len(self.text)], strict=True):
            if stripped := (sentence := self.text[start:end]).strip():
                first = start + len(sentence) - len(sentence.lstrip())
                yield first, first + len(stripped)

    def part(self, start: int, end: int) -> "Reading":
        """The reading of a span that cuts no edit, for its versions and its lift. Offsets count from its start."""
        first, last = (bisect_left(self.repairs, at, key=lambda repair: repair.edit.start) for at in (start, end))
        repairs = [repair.moved(-start) for repair in self.repairs[first:last]]
        first, last = (bisect_left(self.hidden, (at, 0)) for at in (start, end))
        hidden = [(a - start, b - start) for a, b in self.hidden[first:last]]
        first, last = (bisect_left(self.found, at, key=lambda found: found[0].start) for at in (start, end))
        found = [(replace(m, start=m.start - start, end=m.end - start), lift) for m, lift in self.found[first:last]]
        first, last = (bisect_left(self.tags, (at,)) for at in (start, end))
        tags = [Tag(a - start, b - start, seen) for a, b, seen in self.tags[first:last]]
        return Reading(self.text[start:end], repairs, hidden, found, tags)


def read(survey: Survey, lexicon: Lexicon, restorer: Restorer) -> Reading:
    text, written = survey.text, split_words(survey.text)
    allowed = Spans(lexicon.allowed(written) + lexicon.allowed_in(text))
    repairs = restorer.repair(survey, allowed.all)
    shown = [repair for repair in repairs if repair.shown]
    restored, changes = _restored_words(written, shown), changes_of(shown)
    if repairs and lexicon.allow:
        # What is allowed is allowed in disguise too, and stays in it. Its glued neighbours are still restored.
        allowed = Spans({*allowed.all, *lexicon.allowed(restored), *lexicon.allowed_in(text, changes)})
        repairs = [part for repair in repairs for part in _outside(repair, allowed, text)]
    built_in = [(m, lift) for m, lift in lexicon.built_in(restored, survey) if not allowed.meet(m.start, m.end)]
    if built_in:
        addresses = Spans([*survey.links, *survey.names.all])
        edits = Spans((repair.edit.start, repair.edit.end) for repair in repairs if repair.shown)
        built_in = [
            (m, lift) for m, lift in built_in if not addresses.hold(m.start, m.end) or edits.meet(m.start, m.end)
        ]
    custom = lexicon.custom_in(text, changes, written, restored)
    custom = [found for found in custom if not allowed.hold(found[0].start, found[0].end)]
    return Reading(text, repairs, allowed.all, sorted(built_in + custom, key=lambda found: found[0].start), survey.tags)


def _restored_words(written: list[Word], repairs: Sequence[Repair]) -> list[Word]:
    if not repairs:
        return written
    edited = Spans((repair.edit.start, repair.edit.end) for repair in repairs)
    kept = [word for word in written if not edited.meet(word.start, word.end)]
    return sorted([*kept, *(word for repair in repairs for word in repair.words)], key=lambda word: word.start)


def _outside(repair: Repair, allowed: Spans, text: str) -> list[Repair]:
    if not allowed.meet(repair.edit.start, repair.edit.end):
        return [repair]
    words = [word for word in repair.words if not allowed.meet(word.start, word.end)]
    parts = [repair.only(word, text) for word in {word.start: word for word in reversed(words)}.values()][::-1]
    return [part for part in parts if phrase_key(part.edit.original) != (part.edit.replacement,)]
