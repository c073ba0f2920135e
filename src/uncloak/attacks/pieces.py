"""Cuts a text into words, and marks those that carry its abuse."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise

from uncloak.hanzi.script import HAN, HAN_RANGES, chinese_spans, simplified
from uncloak.hanzi.segments import segment
from uncloak.hanzi.terms import costs_with_terms
from uncloak.lexicon import Lexicon, Term
from uncloak.survey import Survey
from uncloak.text.spans import Spans
from uncloak.text.words import split_words

LETTERS = re.compile(rf"[^\W\d_{HAN_RANGES}]+")
_RUN = re.compile(rf"[{HAN_RANGES}]+|{LETTERS.pattern}(?:['’](?:t|s|re|m|ve|ll|d)\b)?|[\s\S]")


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


class Cutter:
    """Keywords are the lexicon's abuse, and `terms`."""

    def __init__(self, terms: Iterable[str | Term] = ()) -> None:
        self._lexicon = Lexicon(terms)

    def __call__(self, text: str) -> list[Piece]:
        survey = Survey(text)
        chinese, addresses, words = Spans(chinese_spans(text)), Spans(survey.links), split_words(text)
        found = self._lexicon.built_in(words, survey) + self._lexicon.custom(words, words)
        keywords, pieces = Spans((match.start, match.end) for match, _ in found), []
        for run in _RUN.finditer(text):
            is_chinese = HAN.match(run[0]) and chinese.meet(*run.span())
            language = "zh" if is_chinese else "en" if run[0][0].isascii() and run[0][0].isalpha() else ""
            lengths = map(len, segment(simplified(run[0]), costs_with_terms()) if is_chinese else [run[0]])
            ends = list(accumulate(lengths, initial=run.start()))
            for start, end in pairwise(ends):
                open_to = "" if addresses.meet(start, end) else language
                pieces.append(
                    Piece(text[start:end], text[start:end], open_to, bool(open_to) and keywords.meet(start, end))
                )
        return pieces


def language_of(text: str) -> str:
    """Which language's attacks suit a text."""
    return "zh" if HAN.search(text) and chinese_spans(text) else "en"
