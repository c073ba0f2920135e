"""Terms and allow-lists: what to look for in a text, and what to leave alone."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from uncloak.errors import InputError
from uncloak.hanzi.script import HAN
from uncloak.hanzi.segments import LONGEST_WORD
from uncloak.hanzi.terms import stands_as_word
from uncloak.languages import DEFAULT, pack, packs
from uncloak.languages.identify import is_false_friend
from uncloak.languages.packs import REPORTED, Pack
from uncloak.languages.tables import script_of
from uncloak.survey import Survey
from uncloak.text.kana import ANY_KANA, full_width, in_hiragana
from uncloak.text.patterns import Pattern, is_pattern
from uncloak.text.spans import Change, Span, Spans, splice, unspliced
from uncloak.text.unmasking import unmasked_words
from uncloak.text.wildcards import Wildcards, parse_wildcard
from uncloak.text.words import BY_CHARACTER, Phrases, Word, phrase_key, split_words

_TERM_COST, _STRAY_COST, _MARGIN = 10.0, 14.0, 1.5
_OF_KANA = "ja"


@dataclass(frozen=True)
class Term:
    """A word or phrase to ban. It is found under every disguise unless `exact`, and lifts TOXICITY to `min_score`.

    Its text may also be a wildcard such as `*zorb*`, or a regular expression after `regex:`.
    """

    text: str
    category: str = "custom"
    min_score: float = 0.9
    exact: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not phrase_key(self.text):
            raise InputError(f"a term needs a word or symbol in it, not {self.text!r}")
        if is_pattern(self.text):
            Pattern(self.text)
        if not 0 <= self.min_score <= 1:
            raise InputError(f"min_score of {self.text!r} must be from 0 to 1, not {self.min_score}")


@dataclass(frozen=True)
class Match:
    """Where a term stands in the original text, in half-open code points."""

    start: int
    end: int
    term: str
    category: str


@cache
def _built_in(language: str) -> tuple[Phrases[Term], Phrases[None]]:
    terms = pack(language).terms
    reported = {phrase_key(text): Term(text, category, 0.0) for category in REPORTED for text in terms[category]}
    return Phrases(reported), Phrases(dict.fromkeys(map(phrase_key, terms["innocent"])))


class Lexicon:
    """The built-in terms, with a user's terms and allow-list."""

    def __init__(self, terms: Iterable[str | Term] = (), allow: Iterable[str] = ()) -> None:
        for name, given in (("terms", terms), ("allow", allow)):
            if isinstance(given, os.PathLike):
                raise TypeError(f"{name} takes the entries, not their file: read it into a list")
            if isinstance(given, str | bytes):
                raise TypeError(f"{name} takes a list, such as [{given!r}]")
        self.terms = tuple(term if isinstance(term, Term) else Term(term) for term in terms)
        self.allow = tuple(allow)
        self._allowed = _Entries(Term(text) for text in self.allow if phrase_key(text))
        ranked = sorted(self.terms, key=lambda term: term.min_score)  # of two equal terms, the stricter stays
        self._custom = _Entries(term for term in ranked if not term.exact)
        self._as_written = _Entries(ranked)

    @property
    def to_restore(self) -> tuple[Term, ...]:
        """The words that restoring should expect: a wildcard's stem, and nothing of a pattern."""
        stems = ((term, parse_wildcard(term.text).stem) for term in self.terms if not is_pattern(term.text))
        return tuple(term if stem == term.text else replace(term, text=stem) for term, stem in stems)

    def allowed(self, words: Sequence[Word]) -> list[Span]:
        return _spans(self._allowed.phrases, words) + [found[:2] for found in self._allowed.wildcards.find(words)]

    def allowed_in(self, text: str, changes: Sequence[Change] = ()) -> list[Span]:
        """What the allow-list's patterns match in a text, once the changes are made."""
        return [found[:2] for found in self._allowed.by_pattern(text, changes)]

    def built_in(self, restored: Sequence[Word], survey: Survey) -> list[tuple[Match, float]]:
        """Each language's terms where it may be spoken, and the default language's everywhere."""
        found = []
        for language in dict.fromkeys([*filter(packs().__contains__, survey.languages), DEFAULT]):
            terms, innocent = _built_in(language)
            if matches := _matches(terms, restored, pack(language)):
                exempt, spoken = Spans(_spans(innocent, restored)), Spans(survey.spans(language))
                found += [
                    (match, score)
                    for match, score in matches
                    if not (exempt.hold(match.start, match.start + 1) and exempt.hold(match.end - 1, match.end))
                    and (language == DEFAULT or spoken.meet(match.start, match.end))
                    and not is_false_friend(match.term, survey.language_at(match.start), language)
                ]
        return found

    def custom(self, written: Sequence[Word], restored: Sequence[Word]) -> list[tuple[Match, float]]:
        """Each with the score that it lifts a text to. No restoration can hide a term that stands as written."""
        found = _matches(self._as_written.phrases, written) + _matches(self._custom.phrases, restored)
        wild = [*self._as_written.wildcards.find(written), *self._custom.wildcards.find(restored)]
        if (self._custom.kana or self._custom.kana_wildcards) and any(ANY_KANA.search(word.key) for word in restored):
            # In the other syllabary a term is often a piece of a common word, as バカ is of ばかり.
            wide, folded = list(full_width(restored)), in_hiragana(restored)
            wild += self._custom.kana_wildcards.find(folded)
            found += [
                _found(wide[first].start, wide[last].end, term)
                for first, last, term in self._custom.kana.find(folded)
                if _is_whole(wide, first, last, term.text, pack(_OF_KANA))
            ]
        return found + _outermost(wild)

    def custom_in(
        self, text: str, changes: Sequence[Change], written: Sequence[Word], restored: Sequence[Word]
    ) -> list[tuple[Match, float]]:
        """As `custom`, with what takes the text itself: patterns, and wildcards in words that restoring left."""
        found = self.custom(written, restored)
        more = [*self._as_written.by_pattern(text), *(self._custom.by_pattern(text, changes) if changes else ())]
        if self._custom.wildcards:
            more += (one for word in unmasked_words(text) for one in self._custom.wildcards.find([word]))
        if not more:
            return found
        terms = {term.text for _, _, term in more}
        more += ((m.start, m.end, Term(m.term, m.category, lift)) for m, lift in found if m.term in terms)
        return [one for one in found if one[0].term not in terms] + _outermost(more)


class _Entries:
    """A user's list, by the way that each entry is looked for."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._patterns: list[tuple[Pattern, Term]] = []
        plain, wild, kana, wild_kana = {}, [], dict[tuple[str, ...], Term](), []
        for term in terms:
            if is_pattern(term.text):
                self._patterns.append((Pattern(term.text), term))
                continue
            form = parse_wildcard(term.text)
            folded = [word.key for word in in_hiragana(split_words(form.stem))] if ANY_KANA.search(form.stem) else []
            if form.is_open:
                wild.append((form, term))
                wild_kana += [(form._replace(stem=" ".join(folded)), term)] if folded else []
            else:
                plain[phrase_key(form.stem)] = term
                kana |= {tuple(folded): term} if folded else {}
        self.phrases, self.wildcards = Phrases(plain), Wildcards(wild)
        self.kana, self.kana_wildcards = Phrases(kana), Wildcards(wild_kana)

    def by_pattern(self, text: str, changes: Sequence[Change] = ()) -> Iterator[tuple[int, int, Term]]:
        changed = splice(text, changes) if self._patterns else text
        for pattern, term in self._patterns:
            if spans := list(pattern.find(changed)):
                yield from ((*span, term) for span in unspliced(spans, changes))


def _found(start: int, end: int, term: Term) -> tuple[Match, float]:
    return Match(start, end, term.text, term.category), term.min_score


def _outermost(found: Iterable[tuple[int, int, Term]]) -> list[tuple[Match, float]]:
    """One entry may match a word as written, and a part of it as restored."""
    kept, reach = [], dict[Term, int]()
    for start, end, term in sorted(found, key=lambda one: (one[0], -one[1])):
        if end > reach.get(term, 0):
            kept.append(_found(start, end, term))
            reach[term] = end
    return kept


def _spans(phrases: Phrases[None] | Phrases[Term], words: Sequence[Word]) -> list[Span]:
    return [(words[first].start, words[last].end) for first, last, _ in phrases.find(words)]


def _matches(phrases: Phrases[Term], words: Sequence[Word], source: Pack | None = None) -> list[tuple[Match, float]]:
    """`source` is the pack that the terms are from. A user's have none."""
    return [
        _found(words[first].start, words[last].end, term)
        for first, last, term in phrases.find(words)
        if _is_whole(words, first, last, term.text, source)
    ]


def _is_whole(words: Sequence[Word], first: int, last: int, text: str, source: Pack | None) -> bool:
    """In some scripts each character is a word to `Phrases`, so a match may begin or end inside a real one."""
    term = "".join(word.key for word in words[first : last + 1] if BY_CHARACTER.match(word.key))
    if not term:
        return True
    gaps = sum(left.end < right.start for left, right in pairwise(words[first : last + 1]))
    if source and gaps > text.count(" "):
        return False  # a space that restoring left ends a clause
    if source.settings.engine == "han" if source else HAN.search(term):
        before, after = _adjoining(words, first, -1, HAN)[::-1], _adjoining(words, last, 1, HAN)
        return not (before or after) or stands_as_word(before, "".join(HAN.findall(term)), after, not source)
    before, after = _adjoining(words, first, -1, BY_CHARACTER)[::-1], _adjoining(words, last, 1, BY_CHARACTER)
    script = script_of(term[0])
    source = source or next(
        (one for one in packs().values() if one.settings.spacing == "phrases" and one.profile.script == script), None
    )
    if not source or not (before or after):
        return True
    # Endings may follow a term, but it may not be a piece of a longer word.
    around = sum(source.words.segment(side, {}, _STRAY_COST)[0] for side in (before, after))
    own = min(_TERM_COST + 3 * (len(term) == 1), source.words.segment(term, {}, _STRAY_COST)[0])
    return around + own <= source.words.segment(before + term + after, {}, _STRAY_COST)[0] + _MARGIN * (
        len(term) > 1
    ) - (len(term) == 1)


def _adjoining(words: Sequence[Word], at: int, step: int, script: re.Pattern[str]) -> str:
    """The characters of a script that run on from a word in one direction, nearest first."""
    run = ""
    while len(run) < LONGEST_WORD and script.match(words[at].key) and 0 <= at + step < len(words):
        left, right = words[min(at, at + step)], words[max(at, at + step)]
        at += step
        if left.end < right.start or not script.match(words[at].key):
            break
        run += words[at].key
    return run
