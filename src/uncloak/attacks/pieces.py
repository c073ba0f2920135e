"""Cuts a text into words, each in its language, and marks those that carry its abuse."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from uncloak.attacks.letters import SYLLABLE, writes
from uncloak.hanzi.script import HAN, simplified
from uncloak.hanzi.segments import segment
from uncloak.hanzi.terms import costs_with_terms
from uncloak.languages import DEFAULT, pack, packs
from uncloak.lexicon import Lexicon, Term
from uncloak.survey import Survey
from uncloak.text.spans import Spans
from uncloak.text.words import MARKS, split_words

_WORD = rf"(?:(?!{SYLLABLE.pattern})[^\W\d_][{MARKS}]*+)++(?:['’](?:t|s|re|m|ve|ll|d)\b)?"
_RUN = re.compile(rf"(?P<syllables>(?:{SYLLABLE.pattern})++)|(?P<word>{_WORD})|[\s\S]")
_STRAY_COST = 14.0


@dataclass(frozen=True)
class Piece:
    """A word, or one character between words."""

    plain: str
    written: str
    language: str = ""  # of a word that is open to attack
    keyword: bool = False


def joined(pieces: Iterable[Piece]) -> str:
    return "".join(piece.written for piece in pieces)


def with_disguises(pieces: list[Piece], disguises: Mapping[int, str]) -> str:
    return "".join(disguises.get(at, piece.written) for at, piece in enumerate(pieces))


def languages_of(pieces: Iterable[Piece]) -> set[str]:
    """Whose attacks suit a text: the language of most of its words, and that of each keyword."""
    words = [piece for piece in pieces if piece.language]
    commonest = Counter(word.language for word in words).most_common(1)
    return {language for language, _ in commonest} | {word.language for word in words if word.keyword}


class Cutter:
    """Keywords are the abuse in the lexicons of a text's languages, and `terms`."""

    def __init__(self, terms: Iterable[str | Term] = ()) -> None:
        self._lexicon = Lexicon(terms)

    def __call__(self, text: str, language: str | None = None) -> list[Piece]:
        survey, words = Survey(text, language), split_words(text)
        found = self._lexicon.built_in(words, survey) + self._lexicon.custom(words, words)
        keywords, addresses, pieces = Spans((match.start, match.end) for match, _ in found), Spans(survey.links), []
        for start, end, spoken in _Words(survey, keywords):
            open_to = "" if addresses.meet(start, end) else spoken
            pieces.append(Piece(text[start:end], text[start:end], open_to, bool(open_to) and keywords.meet(start, end)))
        return pieces


class _Words:
    """The span and the language of each piece."""

    def __init__(self, survey: Survey, keywords: Spans) -> None:
        self._survey, self._keywords = survey, keywords
        spoken = [language for language in survey.languages if language in packs()]
        self._han = {one: Spans(survey.spans(one)) for one in spoken if pack(one).settings.engine == "han"}
        self._others = [*(language for language in spoken if language not in self._han), DEFAULT]

    def __iter__(self) -> Iterator[tuple[int, int, str]]:
        for run in _RUN.finditer(self._survey.text):
            if run["syllables"]:
                yield from self._segmented(*run.span())
            else:
                yield *run.span(), self._language(run.start()) if run["word"] else ""

    def _language(self, at: int) -> str:
        """The likeliest of the text's languages that has the letter at a position, if any has."""
        letter, likeliest = self._survey.text[at], self._survey.language_at(at)
        for language, spans in self._han.items():
            if SYLLABLE.match(letter) and spans.meet(at, at + 1):
                return language if HAN.match(letter) else ""
        ranked = [likeliest, *self._others] if likeliest in self._others else self._others
        return next((language for language in ranked if writes(pack(language), letter)), "")

    def _segmented(self, start: int, end: int) -> Iterator[tuple[int, int, str]]:
        """Han characters are cut by a dictionary that has the terms. Elsewhere a keyword is parted from its endings."""

        def about(at: int) -> tuple[str, bool]:
            language = self._language(at)
            return language, language not in self._han and self._keywords.meet(at, at + 1)

        for (language, keyword), places in groupby(range(start, end), about):
            words = [run := self._survey.text[start : start + len(list(places))]]
            if language in self._han:
                words = segment(simplified(run), costs_with_terms())
            elif language and not keyword and pack(language).settings.spacing == "none":
                words = pack(language).words.segment(run, {}, _STRAY_COST)[1]
            yield from ((*span, language) for span in pairwise(accumulate(map(len, words), initial=start)))
            start += len(run)
