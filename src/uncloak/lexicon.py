"""Terms and allow-lists: what to look for in a text, and what to leave alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from uncloak.errors import InputError
from uncloak.hanzi.script import HAN
from uncloak.hanzi.segments import LONGEST_WORD
from uncloak.hanzi.terms import chinese_terms, stands_as_word
from uncloak.resources import ENGLISH, read_toml
from uncloak.text.spans import Span
from uncloak.text.words import Phrases, Word, phrase_key

REPORTED = ("insult", "profanity", "slur", "threat")
RESTORED_ONLY = ("group", "sensitive")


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
def english_terms() -> dict[str, tuple[str, ...]]:
    """Every form in the built-in lexicon, by category."""
    return {
        category: tuple(form.replace("_", " ") for term, forms in entries.items() for form in (term, *forms.split()))
        for category, entries in read_toml(ENGLISH / "lexicon.toml").items()
    }


@cache
def _built_in(language: str) -> tuple[Phrases[Term], Phrases[None]]:
    terms = chinese_terms() if language == "zh" else english_terms()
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

    def built_in(self, restored: Sequence[Word], chinese: bool) -> list[tuple[Match, float]]:
        found = []
        for language in ("en", "zh") if chinese else ("en",):
            terms, innocent = _built_in(language)
            if matches := _matches(terms, restored, custom=False):
                exempt = {place for start, end in _spans(innocent, restored) for place in range(start, end)}
                found += [(match, score) for match, score in matches if not {match.start, match.end - 1} <= exempt]
        return found

    def custom(self, written: Sequence[Word], restored: Sequence[Word]) -> list[tuple[Match, float]]:
        """Each with the score that it lifts a text to. No restoration can hide a term that stands as written."""
        return _matches(self._as_written, written) + _matches(self._custom, restored)


def _spans(phrases: Phrases[None], words: Sequence[Word]) -> list[Span]:
    return [(words[first].start, words[last].end) for first, last, _ in phrases.find(words)]


def _matches(phrases: Phrases[Term], words: Sequence[Word], custom: bool = True) -> list[tuple[Match, float]]:
    return [
        (Match(words[first].start, words[last].end, term.text, term.category), term.min_score)
        for first, last, term in phrases.find(words)
        if _is_whole(words, first, last, custom)
    ]


def _is_whole(words: Sequence[Word], first: int, last: int, custom: bool) -> bool:
    """Each Han character is a word to `Phrases`, so a match may begin or end inside a real one."""
    term = "".join(word.key for word in words[first : last + 1] if HAN.match(word.key))
    if not term:
        return True
    if not custom and any(left.end < right.start for left, right in pairwise(words[first : last + 1])):
        return False  # a space that restoring left ends a clause
    before, after = _adjoining(words, first, -1)[::-1], _adjoining(words, last, 1)
    return not (before or after) or stands_as_word(before, term, after, in_compounds=custom)


def _adjoining(words: Sequence[Word], at: int, step: int) -> str:
    """The Han characters that run on from a word in one direction, nearest first."""
    run = ""
    while len(run) < LONGEST_WORD and HAN.match(words[at].key) and 0 <= at + step < len(words):
        left, right = words[min(at, at + step)], words[max(at, at + step)]
        at += step
        if left.end < right.start or not HAN.match(words[at].key):
            break
        run += words[at].key
    return run
