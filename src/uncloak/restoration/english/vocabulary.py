"""The words that a disguise can be restored to, as tries."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from uncloak.lexicon import REPORTED, RESTORED_ONLY, english_terms
from uncloak.resources import ENGLISH, read_toml
from uncloak.restoration.arcs import SPELLING
from uncloak.restoration.english import spelling
from uncloak.restoration.english.language import english


class Weight(IntEnum):
    """How much a word matters to a score."""

    ORDINARY = 0
    LOADED = 1  # leans toxic in the training data
    SENSITIVE = 2  # in the lexicon, to be restored only
    ABUSIVE = 3  # reported


# People disguise the words that matter, so such a word is likelier under a disguise than in the open.
_PRIOR = {Weight.LOADED: 2.0, Weight.SENSITIVE: 4.0, Weight.ABUSIVE: 4.5}
_RAREST_TERM = 14.5


class Entry(NamedTuple):
    word: str
    cost: float
    kinds: int
    weight: Weight


# Sorted keys, the least cost of each, and the entries of a key.
_Table = tuple[Sequence[str], Sequence[float], Callable[[str], Sequence[Entry]]]


class Node:
    """A trie over sorted keys that grows as it is walked, so that it takes no time to load."""

    __slots__ = ("_span", "_table", "cheapest", "children", "entries", "letter", "prefix")
    children: dict[str, "Node"]

    def __init__(self, table: _Table, span: tuple[int, int], prefix: str = "") -> None:
        keys, costs, entries = table
        self._table, self._span, self.prefix = table, span, prefix
        self.letter = prefix[-1:]
        self.cheapest = min(costs[span[0] : span[1]], default=0.0)
        self.entries = entries(prefix) if keys and keys[span[0]] == prefix else ()

    def __getattr__(self, name: str) -> dict[str, "Node"]:
        """Fills `children` when it is first read. A cached property would cost each node a dict of its own."""
        if name != "children":
            raise AttributeError(name)
        keys, (low, end) = self._table[0], self._span
        low += bool(self.entries)
        children = {}
        while low < end:
            prefix = keys[low][: len(self.prefix) + 1]
            high = bisect_left(keys, prefix + "\U0010ffff", low, end)
            children[prefix[-1]] = Node(self._table, (low, high), prefix)
            low = high
        self.children = children
        return children


class Targets:
    """Words that matter to a score, with their misspellings."""

    def __init__(self, weights: Mapping[str, Weight], respellings: Mapping[str, str]) -> None:
        language = english()
        self.weights = dict(weights)
        self.entries: dict[str, list[Entry]] = {}
        for word, weight in weights.items():
            cost = min(language.dictionary.get(word, _RAREST_TERM), _RAREST_TERM) - _PRIOR[weight]
            key = _without_accents(word)
            for form in {word, key}:
                self.entries.setdefault(form, []).append(
                    Entry(word, cost + _PRIOR[weight] * (weight == Weight.LOADED), 0, weight)
                )
            misspelt: dict[str, float] = {}
            for form, extra in _misspellings(key, weight):
                if len(form) > 2 and form not in weights and not language.is_common(form) and form != key:
                    misspelt[form] = min(extra, misspelt.get(form, extra))
            misspelt |= dict.fromkeys(respellings.get(word, "").split(), 0.5)
            for form, extra in misspelt.items():
                self.entries.setdefault(form, []).append(Entry(word, cost + extra, SPELLING, weight))

    @cached_property
    def root(self) -> Node:
        keys = sorted(self.entries)
        costs = [min(entry.cost for entry in self.entries[key]) for key in keys]
        return Node((keys, costs, self.entries.__getitem__), (0, len(keys)))


def _misspellings(word: str, weight: Weight) -> Iterable[tuple[str, float]]:
    if not (word.isascii() and word.isalpha()) or (weight == Weight.LOADED and len(word) < 5):
        return ()
    return spelling.slips(word) if weight == Weight.LOADED else chain(spelling.slips(word), spelling.respellings(word))


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    import disarm

    return str(disarm.strip_accents(word))


@cache
def built_in_targets() -> Targets:
    terms = english_terms()
    weights = {word: Weight.LOADED for word in english().loaded if not english().is_function_word(word)}
    for categories, weight in ((RESTORED_ONLY, Weight.SENSITIVE), (REPORTED, Weight.ABUSIVE)):
        for term in chain.from_iterable(terms[category] for category in categories):
            if " " not in term:
                weights[term] = weight
    return Targets(weights, read_toml(ENGLISH / "respellings.toml"))


@cache
def dictionary_root() -> Node:
    costs = english().dictionary

    def entries(word: str) -> list[Entry]:
        return [Entry(word, costs[word], 0, Weight.ORDINARY)]

    keys = sorted(costs)
    return Node((keys, [costs[key] for key in keys], entries), (0, len(keys)))
