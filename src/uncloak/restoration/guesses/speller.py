"""Respells every doubtful word by its context: misspelt, disguised past recognition, split or run together."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from uncloak.restoration.alphabetic.channels import Channels
from uncloak.restoration.decision import decision
from uncloak.restoration.guesses.arcs import Arcs
from uncloak.restoration.guesses.decoder import Decoder
from uncloak.restoration.guesses.features import Features, Setting, measure
from uncloak.restoration.guesses.prose import Prose
from uncloak.restoration.guesses.tokens import CHUNK, Tokeniser
from uncloak.restoration.offers import ORDINARY, Offer, readings
from uncloak.text.spans import Change, Span
from uncloak.text.words import PUNCTUATION

_AROUND, _RIVALS = 80, 2  # characters; readings
_COMMON = 9.5  # as the feature gives a word's cost


class Candidate(NamedTuple):
    change: Change
    features: Features


class Respellings(NamedTuple):
    sure: list[Change]
    readings: list[list[Change]]  # the likeliest, and then each with its next likeliest words


class Speller:
    def __init__(self, prose: Prose, channels: Channels) -> None:
        decoder = Decoder(prose.vocabulary, channels)
        self._prose, self._tokeniser, self._arcs = prose, Tokeniser(prose, decoder.trie), Arcs(prose, decoder)
        self.may_matter = self._tokeniser.may_matter
        self.respellings = lru_cache(maxsize=8)(self._respellings)

    def candidates(self, text: str) -> list[Candidate]:
        """Every change that the decision is asked about. They may overlap."""
        found = []
        for first, last in self._tokeniser.stretches(text):
            tokens = self._tokeniser.tokens(text[first:last])
            if standings := self._arcs(text[first:last], tokens):
                setting = self._setting(text[max(0, first - _AROUND) : last + _AROUND])
            for one in standings:
                span = first + tokens[one.arc.first].start, first + tokens[one.arc.last - 1].end
                found.append(
                    Candidate((*span, " ".join(one.arc.words)), measure(one, text, span, setting, self._prose))
                )
        return found

    def _respellings(self, text: str) -> Respellings:
        if not (candidates := self.candidates(text)):
            return Respellings([], [])
        decide = decision("respelling", Features._fields)
        chances = decide.probabilities([one.features for one in candidates])
        typos = _typos(candidates)  # at most rivals
        weighed = [
            (min(p, ORDINARY) if one.change in typos else p, one) for p, one in zip(chances, candidates, strict=True)
        ]
        offers = (Offer(p, one.change, decide.scored if _leans(one.features) else ORDINARY) for p, one in weighed)
        found = readings(offers, _RIVALS)
        sure = {one.change for chance, one in weighed if chance >= decide.shown and _is_harmless(one.features)}
        return Respellings([change for change in found[0] if change in sure], found)

    def _setting(self, text: str) -> Setting:
        chunks, weights = CHUNK.findall(text), self._prose.vocabulary.weights
        leaning = sum(chunk.strip(PUNCTUATION).lower() in weights for chunk in chunks)
        return Setting(sum(map(self._tokeniser.is_doubtful.__getitem__, chunks)) / len(chunks), leaning, len(chunks))


def _typos(candidates: Sequence[Candidate]) -> set[Change]:
    """Guesses at abuse where the letters are a smaller slip in a common word. Far more people mistype than disguise."""
    least: dict[Span, float] = {}
    for change, features in candidates:
        if not _leans(features) and features.word_cost < _COMMON and features.slips == features.pieces == 1:
            least[change[:2]] = min(features.disguise, least.get(change[:2], math.inf))
    return {
        change
        for change, features in candidates
        if features.abusive
        and not features.symbols + features.digits
        and least.get(change[:2], math.inf) < features.disguise
    }


def _is_harmless(features: Features) -> bool:
    """Whether nothing is lost if the scorer never sees what is written."""
    return not (features.written_leans or _leans(features) or features.stars)


def _leans(features: Features) -> bool:
    return features.loaded or features.sensitive or features.abusive
