"""Respells every doubtful word by its context: misspelt, disguised past recognition, split or run together."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from uncloak.restoration.alphabetic.channels import Channels
from uncloak.restoration.decision import decision
from uncloak.restoration.guesses.arcs import Arcs
from uncloak.restoration.guesses.decoder import Decoder
from uncloak.restoration.guesses.features import Features, Setting, measure
from uncloak.restoration.guesses.prose import Prose
from uncloak.restoration.guesses.tokens import CHUNK, Tokeniser
from uncloak.text.spans import Change
from uncloak.text.words import PUNCTUATION

_LIKELY, _RIVALS, _AROUND = 0.3, 2, 80  # a probability; how many more readings; characters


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
        ranked = sorted(zip(chances, candidates, strict=True), reverse=True)
        likeliest = _apart((one.change for chance, one in ranked if chance >= _LIKELY), len(text))
        sure = {one.change for chance, one in ranked if chance >= decide.shown and not one.features.written_leans}
        # An ordinary word seldom moves a score, so it must be likelier to be worth a version.
        rivals = [
            one.change
            for chance, one in ranked
            if chance >= decide.scored * (1 if _leans(one.features) else 2) and one.change not in likeliest
        ]
        readings = [sorted(likeliest)]
        while rivals and len(readings) <= _RIVALS:
            readings.append(sorted(chosen := _apart([*rivals, *likeliest], len(text))))
            rivals = [change for change in rivals if change not in chosen]
        return Respellings(sorted(sure & likeliest), readings)

    def _setting(self, text: str) -> Setting:
        chunks, weights = CHUNK.findall(text), self._prose.vocabulary.weights
        leaning = sum(chunk.strip(PUNCTUATION).lower() in weights for chunk in chunks)
        return Setting(sum(map(self._tokeniser.is_doubtful.__getitem__, chunks)) / len(chunks), leaning, len(chunks))


def _leans(features: Features) -> bool:
    return features.loaded or features.sensitive or features.abusive


def _apart(changes: Iterable[Change], length: int) -> set[Change]:
    """Of two that overlap, the first stays."""
    taken, kept = bytearray(length), set()
    for start, end, words in changes:
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.add((start, end, words))
    return kept
