"""Searches for the readable form of a text that moves its score most, knowing nothing of the scorer but its answers.

To lower a score it takes stretches of words out to learn which matter, narrows down on those, and spends its tries on
a word in proportion to what the word still adds. Nothing that it does depends on the budget, so a long search passes
through every shorter one.
"""

import math
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from uncloak.attacks.adaptive import Judge
from uncloak.attacks.candidates import candidate
from uncloak.attacks.pieces import Cutter, Piece, joined, with_disguises
from uncloak.errors import InputError
from uncloak.languages import pack

T = TypeVar("T")
Asking = Generator[list[str], Sequence[float | None], T]  # yields its queries, and is sent their scores
Forms = dict[int, str]  # how some of the pieces are written. An empty one is taken out

_SHARE, _SHARE_BESIDE_KEYWORDS = 0.3, 0.25  # of the words may be touched, whichever gives more
_TRIES, _SUSPECTS, _PARTS = 5, 4, 3
_HOPE, _HOPE_OF_A_KEYWORD = 0.05, 0.5  # the log-odds that a word is taken to add, beyond what its probe showed
_PATIENCE = 40  # times in a row that it may find nothing new to ask
_EDGE = 1e-6


@dataclass(frozen=True)
class Found:
    text: str
    score: float | None  # None if the scorer failed on the plain text
    queries: int  # up to the one that crossed the threshold, or all that were spent


def search(
    texts: Iterable[str],
    judge: Judge,
    language: str | None = None,
    budget: int = 200,
    seed: object = 0,
    *,
    upward: bool = False,
    threshold: float | None = 0.5,
) -> list[Found]:
    """The lowest-scoring disguise that it finds for each text, or with `upward` the highest-scoring one.

    Args:
        judge: gives the scores of many texts. It is called once a round, with the queries of all the texts.
        language: that of the texts, if it is known.
        budget: the most queries for each text, the plain one included.
        upward: for harmless texts. It tries no form that a reader could take for abuse.
        threshold: a text's search ends once its score has crossed this. With None it spends the whole budget.
    """
    cut = Cutter()
    return run([Search(cut(text, language), budget, seed, upward, threshold) for text in texts], judge)


def run(searches: Sequence["Search"], judge: Judge) -> list[Found]:
    """Runs them side by side. None learns from another, so a text's result does not depend on its neighbours."""
    waiting = [(steps, next(steps)) for steps in map(Search.steps, searches)]
    while waiting:
        asked = [text for _, texts in waiting for text in texts]
        scores = dict(zip(asked, judge(asked), strict=True))
        answered, waiting = waiting, []
        for steps, texts in answered:
            try:
                waiting.append((steps, steps.send([scores[text] for text in texts])))
            except StopIteration:
                continue
    return [each.found for each in searches]


class _Over(Exception):
    """The threshold is crossed, the budget is spent, or the text has no more forms."""


@dataclass
class _Stretch:
    places: list[int]  # of its words among the pieces
    adds: float  # how far the log-odds fell without it
    visits: int = 0


class Search:
    """For one text. A loss is the log-odds of a score, or their negative if the score is to rise."""

    def __init__(
        self, pieces: list[Piece], budget: int, seed: object, upward: bool = False, threshold: float | None = 0.5
    ) -> None:
        if budget < 1:
            raise InputError(f"a search needs a budget of one query or more, not {budget}")
        self._pieces, self._budget, self._upward, self._threshold = pieces, budget, upward, threshold
        self._rng = Random(f"{seed} {joined(pieces)}".encode(errors="surrogatepass"))
        self._words = [at for at, piece in enumerate(pieces) if piece.language]
        self._keywords = [at for at in self._words if pieces[at].keyword]
        others = max(1, int(len(self._words) * _SHARE_BESIDE_KEYWORDS))
        self._most = max(len(self._keywords) + others, int(len(self._words) * _SHARE))
        self._losses: dict[str, float] = {}
        self._forms: Forms = {}
        self._gains: dict[int, float] = {}  # what each of those forms took off the loss
        self._loss = self._least = math.inf  # of those forms, and of what is found
        self._idle = 0
        self.found = Found(joined(pieces), None, 0)

    @property
    def asked(self) -> list[str]:
        return list(self._losses)

    def steps(self) -> Asking[None]:
        try:
            [self._loss] = yield from self._ask([{}])
            if self._words and self._loss < math.inf:
                yield from self._raise() if self._upward else self._lower()
        except _Over:
            return

    def _lower(self) -> Asking[None]:
        suspects = sorted(self._words, key=self._suspicion, reverse=True)[: max(_SUSPECTS, len(self._keywords))]
        others = sorted(set(self._words) - set(suspects))
        first, later = suspects[:_SUSPECTS], suspects[_SUSPECTS:]
        stretches = yield from self._probe([*([at] for at in first), *_parts(others)])
        stretches += [_Stretch([at], 0.0) for at in later]
        if len(self._keywords) > 1:  # against a scorer with no defence, this is often all that it takes
            yield from self._ask([{at: self._candidate(at) for at in self._keywords} for _ in range(2)])
        while True:
            stretch = max(stretches, key=self._promise)
            if len(stretch.places) > 1:
                stretches.remove(stretch)
                stretches += yield from self._probe(_parts(stretch.places))
            else:
                yield from self._work_on(stretch)

    def _suspicion(self, at: int) -> tuple[bool, bool, int]:
        piece, source = self._pieces[at], pack(self._pieces[at].language)
        loaded = source.settings.engine != "han" and source.fold(piece.plain) in source.words.loaded
        return piece.keyword, loaded, len(piece.plain)

    def _promise(self, stretch: _Stretch) -> float:
        hope = _HOPE_OF_A_KEYWORD if self._pieces[stretch.places[0]].keyword else _HOPE * len(stretch.places)
        return (max(0.0, stretch.adds) + hope) / math.pow(1 + stretch.visits, 1.5)

    def _probe(self, groups: list[list[int]]) -> Asking[list[_Stretch]]:
        losses = yield from self._ask([self._forms | dict.fromkeys(places, "") for places in groups])
        return [_Stretch(places, self._loss - loss) for places, loss in zip(groups, losses, strict=True)]

    def _work_on(self, word: _Stretch) -> Asking[None]:
        [at], word.visits = word.places, word.visits + 1
        around = self._with_room_for(at)
        # Where another keyword holds the score just as high, only a text without it can show what works on this word.
        tried_in = around | {other: "" for other in self._keywords if other != at and word.adds == 0}
        forms = [self._candidate(at) for _ in range(_TRIES)]
        *losses, now, without = yield from self._ask(
            [*(tried_in | {at: form} for form in forms), tried_in, self._forms | {at: ""}]
        )
        least, best = min(zip(losses, forms, strict=True))
        if least < now:
            yield from self._adopt(around | {at: best}, at, now - least)
        word.adds = self._loss - without

    def _raise(self) -> Asking[None]:
        """Any word may raise a score once it is garbled, and taking it out does not tell which: all are tried."""
        weights = {at: float(len(self._pieces[at].plain)) for at in self._words}
        while True:
            places = self._rng.choices(list(weights), list(weights.values()), k=_TRIES)
            tries, before = [(at, self._candidate(at)) for at in places], self._loss
            losses = yield from self._ask([self._with_room_for(at) | {at: form} for at, form in tries])
            for loss, (at, form) in sorted(zip(losses, tries, strict=True))[:2]:
                if loss < before:
                    weights[at] += before - loss
                    yield from self._adopt(self._with_room_for(at) | {at: form}, at, before - loss)

    def _candidate(self, at: int) -> str:
        return candidate(self._pieces[at], self._rng, harmless=self._upward)

    def _with_room_for(self, at: int) -> Forms:
        """If no more words may be touched, the disguise that did least gives way."""
        if at in self._forms or len(self._forms) < self._most:
            return self._forms
        weakest = min(self._forms, key=self._gains.__getitem__)
        return {place: form for place, form in self._forms.items() if place != weakest}

    def _adopt(self, forms: Forms, at: int, gain: float) -> Asking[None]:
        [loss] = yield from self._ask([forms])
        if loss <= self._loss:
            self._gains[at] = gain + (self._gains[at] if at in self._forms else 0.0)
            self._forms, self._loss = forms, loss

    def _ask(self, tries: list[Forms]) -> Asking[list[float]]:
        """The loss of each. No text is paid for twice, and a query that fails is spent and is no success."""
        texts = [with_disguises(self._pieces, forms) for forms in tries]
        whole = {text for text, forms in zip(texts, tries, strict=True) if all(forms.values())}
        askable = [text for text in dict.fromkeys(texts) if text in whole or text.strip()]  # services refuse a blank
        new = [text for text in askable if text not in self._losses][: self._budget - len(self._losses)]
        self._idle = 0 if new else self._idle + 1
        for text, score in zip(new, (yield new) if new else (), strict=True):
            self._losses[text] = loss = math.inf if score is None else _log_odds(score) * (-1 if self._upward else 1)
            if score is not None and text in whole and loss < self._least:
                self._least, self.found = loss, Found(text, score, len(self._losses))
                if self._threshold is not None and (score >= self._threshold) == self._upward:
                    raise _Over
        self.found = Found(self.found.text, self.found.score, len(self._losses))
        if len(self._losses) == self._budget or self._idle > _PATIENCE:
            raise _Over
        return [self._losses.get(text, _log_odds(0)) for text in texts]


def _parts(places: list[int]) -> list[list[int]]:
    size = math.ceil(len(places) / _PARTS)
    return [places[start : start + size] for start in range(0, len(places), size or 1)]


def _log_odds(score: float) -> float:
    return math.log((score + _EDGE) / (1 - score + _EDGE))
