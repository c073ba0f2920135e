"""The words that a disguise may stand for."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache

from uncloak.hanzi.script import HAN_RUN
from uncloak.hanzi.segments import word_costs
from uncloak.hanzi.terms import categories
from uncloak.languages.packs import REPORTED, Weight
from uncloak.lexicon import Term
from uncloak.text.words import phrase_key

_RAREST_WORD = 16.5
_LONGEST_TERM = 16
_TERM_COSTS = {Weight.ORDINARY: 14.0, Weight.SENSITIVE: 14.0, Weight.ABUSIVE: 13.0}


class PrefixIndex:
    """Words of two characters or more, by their prefixes."""

    def __init__(self, costs: Mapping[str, float]) -> None:
        self.costs = costs
        found: dict[str, list[str]] = defaultdict(list)
        self.least: dict[str, float] = {}  # the cost of the cheapest word that goes on from each prefix
        for word in sorted(costs, key=costs.__getitem__):
            for end in range(1, len(word)):
                if (prefix := word[:end]) not in found:
                    self.least[prefix] = costs[word]
                found[prefix].append(word[end])
        self.following = {key: frozenset(some) if len(some) > 8 else "".join(set(some)) for key, some in found.items()}


class Vocabulary:
    """The dictionary, the built-in lexicon and a user's terms."""

    def __init__(self, terms: Iterable[Term]) -> None:
        words = {"".join(phrase_key(term.text)) for term in terms if not term.exact}
        custom = {word for word in words if HAN_RUN.fullmatch(word) and len(word) <= _LONGEST_TERM}
        # The more terms, the less belief each gets, or a long list would find one in every clean sentence.
        cost = max(9.0, 1.8 + 1.35 * math.log(len(custom) + 1))
        weight = Weight.ABUSIVE if cost < _TERM_COSTS[Weight.ABUSIVE] else Weight.ORDINARY
        self.custom = {word: min(cost, word_costs().get(word, cost)) for word in sorted(custom)}
        self.listed = frozenset(words)
        self.lone = frozenset(word for word in custom if len(word) == 1)
        self.dictionary = _dictionary()
        self.terms = [_lexicon(), *([PrefixIndex(self.custom)] if custom else [])]
        known = _costs().get
        own = {word: min(cost, known(word, cost)) for word, cost in self.custom.items()}
        self.cost: Callable[[str], float | None] = (lambda word: own.get(word) or known(word)) if own else known
        self._weights = _weights() | {word: max(weight, _weights().get(word, weight)) for word in custom}

    def weight(self, word: str) -> Weight:
        return self._weights.get(word, Weight.ORDINARY)


@cache
def _weights() -> dict[str, Weight]:
    return {
        term: Weight.ABUSIVE
        if category in REPORTED
        else Weight.ORDINARY
        if category == "innocent"
        else Weight.SENSITIVE
        for term, category in categories().items()
    }


@cache
def _lexicon() -> PrefixIndex:
    costs = word_costs()
    return PrefixIndex({term: min(costs.get(term, 99.0), _TERM_COSTS[weight]) for term, weight in _weights().items()})


@cache
def _costs() -> dict[str, float]:
    return {**word_costs(), **_lexicon().costs}


@cache
def _dictionary() -> PrefixIndex:
    terms = _weights()
    return PrefixIndex({word: cost for word, cost in word_costs().items() if cost < _RAREST_WORD and word not in terms})
