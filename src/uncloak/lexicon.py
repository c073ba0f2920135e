"""Terms and allow-lists: what to look for in a text, and what to leave alone."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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
from uncloak.text.spans import Span, Spans
from uncloak.text.words import BY_CHARACTER, Phrases, Word, phrase_key

_TERM_COST, _STRAY_COST, _MARGIN = 10.0, 14.0, 1.5


@dataclass(frozen=True)
class Term:
    """A word or phrase to ban. It is found under every disguise unless `exact`, and lifts TOXICITY to `min_score`."""

    text: str
    category: str = "custom"
    min_score: float = 0.9
    exact: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not phrase_key(self.text):
            raise InputError(f"a term needs a word or symbol in it, not {self.text!r}")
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
            if isinstance(given, str | bytes):
                raise TypeError(f"{name} takes a list, such as [{given!r}]")
        self.terms = tuple(term if isinstance(term, Term) else Term(term) for term in terms)
        self.allow = tuple(allow)
        self._allowed = Phrases({key: None for key in map(phrase_key, self.allow) if key})
        ranked = sorted(self.terms, key=lambda term: term.min_score)  # of two equal terms, the stricter stays
        self._custom = Phrases({phrase_key(term.text): term for term in ranked if not term.exact})
        self._as_written = Phrases({phrase_key(term.text): term for term in ranked})

    def allowed(self, words: Sequence[Word]) -> list[Span]:
        return _spans(self._allowed, words)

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
        return _matches(self._as_written, written) + _matches(self._custom, restored)


def _spans(phrases: Phrases[None], words: Sequence[Word]) -> list[Span]:
    return [(words[first].start, words[last].end) for first, last, _ in phrases.find(words)]


def _matches(phrases: Phrases[Term], words: Sequence[Word], source: Pack | None = None) -> list[tuple[Match, float]]:
    """`source` is the pack that the terms are from. A user's have none."""
    return [
        (Match(words[first].start, words[last].end, term.text, term.category), term.min_score)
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
