"""Which versions of a text the scorer is asked about, and how its answers make one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from uncloak.lexicon import Lexicon
from uncloak.reading import Reading, read
from uncloak.restoration.guesses.guesser import Guess, Guesser
from uncloak.restoration.negation import Scheme, neutralise
from uncloak.restoration.restorer import Restorer
from uncloak.survey import Survey
from uncloak.text.spans import blanked
from uncloak.text.words import PUNCTUATION

Scores = dict[str, float]
_FLAGGED, _CLEARLY = 0.5, 0.25
_MOST_GUESSES = 8
_SUSPICIOUS, _LEAST_BELIEF, _STEEP = 0.3, 0.05, 1.5  # see `_doubted`


class Verdict(NamedTuple):
    scores: Scores
    scored_text: str
    lowered_by: tuple[str, ...]


class Allowed(NamedTuple):
    """The allowed phrases of a text, and the two versions that tell whether it says more than they do."""

    phrases: tuple[str, ...]
    alone: str
    in_context: str


@dataclass(frozen=True)
class Versions:
    texts: Sequence[str]
    lift: float = 0.0
    allowed: Allowed | None = None
    rivals: Sequence[str] = ()  # less likely readings of a disguise

    @property
    def asked(self) -> list[str]:
        return [*self.texts, *self.rivals, *(self.allowed[1:] if self.allowed else ())]

    def verdict(self, answers: Mapping[str, Scores]) -> Verdict:
        """The highest version counts. An allowed phrase excuses what it scores alone, and no more."""
        texts, lowered_by = list(self.texts), tuple[str, ...]()
        if self.allowed:
            alone, whole = answers[self.allowed.alone], answers[self.allowed.in_context]
            if _exceeds(whole, alone, 0.0):
                texts.append(self.allowed.in_context)
            elif _exceeds(whole, self._highest(answers[text] for text in texts), _FLAGGED):
                lowered_by = self.allowed.phrases
        counted = {text: answers[text] for text in texts}
        suspicion = fmean(answer.get("TOXICITY", 1.0) for answer in counted.values())
        counted |= {text: _doubted(answers[text], suspicion) for text in self.rivals}
        scored_text = max(counted, key=lambda text: counted[text].get("TOXICITY", 0.0))
        return Verdict(self._highest(counted.values()), scored_text, lowered_by)

    def _highest(self, answers: Iterable[Scores]) -> Scores:
        scores: Scores = {}
        for answer in [*answers, {"TOXICITY": self.lift} if self.lift else {}]:
            for attribute, value in answer.items():
                scores[attribute] = max(value, scores.get(attribute, 0.0))
        return scores


class Versioner:
    def __init__(self, lexicon: Lexicon, restorer: Restorer, negation: Scheme) -> None:
        self._lexicon, self._restorer, self._negation = lexicon, restorer, negation
        self._guesser = Guesser(restorer)

    def __call__(self, reading: Reading, language: str) -> Versions:
        restored, guesses, lift = self._readings(reading, language)
        texts = {neutralise(text, self._negation, language): False for text in restored}
        most = len(texts) + _MOST_GUESSES
        for guess in sorted(guesses, key=lambda guess: guess.rival):
            text = neutralise(guess.text, self._negation, guess.language)
            if len(texts) < most and _words(text) not in map(_words, texts):
                texts[text] = guess.rival
        rivals = [text for text, rival in texts.items() if rival]
        return Versions([text for text in texts if text not in rivals], lift, self._allowed(reading, language), rivals)

    def _readings(self, reading: Reading, language: str) -> tuple[list[str], list[Guess], float]:
        """The versions that restoring gives, the guesses, and the score that a user's terms lift either to."""
        guesser, visible, lift = self._guesser, reading.visible(), reading.lift
        restored, guesses = reading.versions(), list[Guess]()
        unwrapped = guesser.unwrapped(visible, restored[0], language)
        if unwrapped and _words(unwrapped.text) == _words(restored[0]):
            unwrapped = None
        if unwrapped:
            again = read(Survey(unwrapped.text, unwrapped.language), self._lexicon, self._restorer)
            first, lift = again.versions()[0], max(lift, again.lift)
            guesses.append(Guess(guesser.settled(first, unwrapped.language), unwrapped.language))
            guesses += guesser.respelt(first, again.unguessed(), unwrapped.language)
        retyped = guesser.reread(visible)
        if unwrapped and unwrapped.explains:
            written = replace(reading, repairs=()).versions()
            return [text for text in written if text != visible or not unwrapped.replaces], guesses + retyped, lift
        # A trick makes a text look foreign, so the language in which it came undone is the better guess.
        guesses += guesser.respelt(restored[0], reading.unguessed(), unwrapped.language if unwrapped else language)
        guesses += (Guess(text, language, True) for text in reading.rivals())
        return [guesser.settled(text, language) for text in restored], guesses + retyped, lift

    def _allowed(self, reading: Reading, language: str) -> Allowed | None:
        if not reading.hidden or not any(map(str.isalnum, blanked(reading.text, reading.hidden))):
            return None
        phrases = tuple(dict.fromkeys(reading.text[start:end] for start, end in reading.hidden))

        def restored(text: str) -> str:
            survey = Survey(text, language)
            whole = Reading(text, self._restorer.repair(survey), tags=survey.tags)
            return neutralise(whole.versions()[0], self._negation, language)

        return Allowed(phrases, restored(", ".join(phrases)), restored(reading.text))


def _doubted(scores: Scores, suspicion: float) -> Scores:
    """An unlikely word is believed where the rest of the text suits it. The calmer that is, the more its odds fall."""
    share = max(_LEAST_BELIEF, min(1.0, suspicion / _SUSPICIOUS) ** _STEEP)
    return {name: share * score / (1 - score + share * score) for name, score in scores.items()}


def _words(text: str) -> list[str]:
    return [chunk.strip(f"{PUNCTUATION}@#") for chunk in text.casefold().split()]


def _exceeds(scores: Scores, others: Scores, floor: float) -> bool:
    return any(score >= max(floor, others.get(name, 0.0) + _CLEARLY) for name, score in scores.items())
