"""Finds the few phrases that account for an outcome, such as being removed."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

from uncloak.community.evidence import Count, Rates, cutoff
from uncloak.community.log import Spool
from uncloak.community.phrases import Runs, as_text, costs_of, frequent_phrases, phrases_in
from uncloak.text.words import BY_CHARACTER, phrase_key

_MOST_WEIGHED, _MOST_GROUPS = 5000, 50_000
_COMMON, _PARTICLE, _RARE = 9.0, 7.0, 14.0  # costs of words
_ORDINARY = 0.25  # the weight of a phrase with a common word. A code word accounts for its company, and not the reverse
_MUCH, _NEARLY = 0.6, 0.9  # of another phrase's evidence


class Case(NamedTuple):
    runs: Runs
    language: str
    outcome: bool


class Lead(NamedTuple):
    phrase: str
    language: str
    evidence: float

    @property
    def text(self) -> str:
        return as_text(self.phrase)


Sieve = Callable[[Sequence[Lead]], Iterable[Lead]]


def mine(
    cases: Callable[[], Iterable[Case]], chance: Callable[[str], float], least: int, share: float, sieve: Sieve = iter
) -> Iterator[Lead]:
    """The best first. Each is in `least` messages with the outcome, which are that `share` of all that hold it."""
    with ExitStack() as stack:
        frequent = frequent_phrases(Spool((case.runs for case in cases() if case.outcome), stack), least)
    counts: dict[str, Count] = defaultdict(Count)
    for runs, language, outcome in cases():
        expected = chance(language)
        for phrase in phrases_in(runs, frequent.phrases):
            counts[phrase].add(1, outcome, expected)
    bar = cutoff((count.evidence for count in counts.values()), frequent.examined)

    def holds(count: Count) -> bool:
        return count.observed >= least and count.share >= share and count.evidence >= bar

    strong = (phrase for phrase, count in counts.items() if holds(count) and not _is_syllable(phrase))
    weighed = set(heapq.nlargest(_MOST_WEIGHED, strong, key=lambda phrase: (counts[phrase].evidence, phrase)))
    if weighed:
        cover = _Cover(cases(), weighed, frequent.phrases, chance)
        offered = [Lead(phrase, cover.language(phrase), counts[phrase].evidence) for phrase in sorted(weighed)]
        leads = {lead.phrase: lead for lead in sieve(offered)}
        for phrase in weighed - leads.keys():  # or a piece of it would take its place
            for piece in _pieces(phrase):
                if counts[phrase].observed >= _NEARLY * counts[piece].observed:
                    leads.pop(piece, None)
        yield from cover.choose(leads, holds)


def _pieces(phrase: str) -> Iterator[str]:
    """Of a phrase without spaces."""
    tokens = phrase.split() if " " not in as_text(phrase) else []
    return (" ".join(tokens[start:end]) for end in range(len(tokens) + 1) for start in range(end))


def rates(cases: Iterable[Case]) -> Rates:
    return Rates((case.language, case.outcome) for case in cases)


def is_novel(lead: Lead) -> bool:
    """Whether it is one word that its language hardly has, or characters that make no common words."""
    costs = [cost for _, cost in costs_of(lead.phrase, lead.language)]
    if not costs or not all(BY_CHARACTER.match(token) for token in lead.phrase.split()):
        return len(costs) == 1 and costs[0] >= _RARE
    return sum(costs) >= _RARE and min(costs) > _PARTICLE


def _is_syllable(phrase: str) -> bool:
    """One letter, kana or Hangul block is no term. One Han character or emoji may be."""
    return len(phrase) == 1 and phrase.isalnum() and not "\u3400" <= phrase <= "\u9fff"


class _Cover:
    """Takes phrases one by one. Each is judged only by the messages that no earlier one accounts for."""

    def __init__(
        self, cases: Iterable[Case], weighed: set[str], known: set[str], chance: Callable[[str], float]
    ) -> None:
        # Messages with the same phrases are one group, so memory does not grow with the log.
        groups: dict[tuple[str, ...], Count] = defaultdict(Count)
        self._languages: dict[str, Counter[str]] = defaultdict(Counter)
        names = {phrase: phrase for phrase in weighed}
        for runs, language, outcome in cases:
            held = tuple(sorted(names[phrase] for phrase in phrases_in(runs, known) & weighed))
            for key in [held] if held in groups or len(groups) < _MOST_GROUPS else [(phrase,) for phrase in held]:
                groups[key].add(1, outcome, chance(language))
            for phrase in held:
                self._languages[phrase][language] += 1
        self._groups = groups
        self._keys: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._left: dict[str, Count] = defaultdict(Count)
        for key, count in groups.items():
            for phrase in key:
                self._keys[phrase].append(key)
                self._left[phrase].add(count.messages, count.observed, count.expected)

    def language(self, phrase: str) -> str:
        return self._languages[phrase].most_common(1)[0][0]

    def choose(self, leads: dict[str, Lead], holds: Callable[[Count], bool]) -> Iterator[Lead]:
        weight = cache(lambda phrase: 1.0 if is_novel(leads[phrase]) else _ORDINARY)
        taken: list[str] = []
        while leads := {phrase: lead for phrase, lead in leads.items() if holds(self._left[phrase])}:
            best = max(leads, key=lambda phrase: (self._left[phrase].evidence * weight(phrase), -len(phrase)))
            lead = leads.pop(self._whole(best, leads))
            if not any(_is_in(phrase, lead.phrase) for phrase in taken):
                yield lead
            taken.append(lead.phrase)
            for key in filter(self._groups.__contains__, self._keys[lead.phrase]):
                count = self._groups.pop(key)
                for phrase in key:
                    self._left[phrase].add(-count.messages, -count.observed, -count.expected)

    def _whole(self, best: str, leads: dict[str, Lead]) -> str:
        """A piece of a term does as well as the term, and so may the term with its usual neighbours."""
        if best[0].isalnum() and not BY_CHARACTER.match(best) and is_novel(leads[best]):
            return best
        floor = self._left[best].evidence * (_MUCH if BY_CHARACTER.match(best) else _NEARLY)
        alike = {phrase for phrase in leads if self._left[phrase].evidence >= floor}
        phrase = max(sorted(one for one in alike if _is_in(best, one)), key=lambda one: one.count(" "))
        while shorter := next((one for one in _trimmed(leads[phrase]) if one in alike), None):
            phrase = shorter
        return phrase


def _is_in(part: str, phrase: str) -> bool:
    return f" {part} " in f" {phrase} "


def _trimmed(lead: Lead) -> Iterator[str]:
    """Without a common word at either end, if what is left would seldom be said by chance."""
    words, tokens = costs_of(lead.phrase, lead.language), lead.phrase.split()
    for at in sorted((0, -1), key=lambda at: words[at][1]) if len(words) > 1 else ():
        word, cost = words[at]
        common, rare = (_PARTICLE, _COMMON) if len(word) == 1 else (_COMMON, _RARE)
        if cost < common and sum(cost for _, cost in words) - cost >= rare:
            size = len(phrase_key(word))
            yield " ".join(tokens[size:] if at == 0 else tokens[:-size])
