"""The words that a disguise can be restored to, as tries."""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cache, cached_property
from itertools import chain
from operator import itemgetter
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


class _Table(NamedTuple):
    keys: Sequence[str]  # sorted
    costs: Sequence[float]  # the least of each key
    entries: Callable[[str], Sequence[Entry]]
    term_openings: Container[str]


class Node:
    """A trie over sorted keys that grows as it is walked, so that it takes no time to load."""

    __slots__ = ("_span", "_table", "cheapest", "children", "entries", "letter", "matters", "opens_term", "prefix")
    children: dict[str, "Node"]

    def __init__(self, table: _Table, low: int, end: int, prefix: str = "") -> None:
        keys, costs, entries, term_openings = table
        self._table, self._span, self.prefix = table, (low, end), prefix
        self.letter = prefix[-1:]
        self.cheapest = min(costs[low:end]) if low < end else 0.0
        self.entries = entries(prefix) if low < end and keys[low] == prefix else ()
        self.matters = bool(term_openings)  # whether this is a trie of words that matter
        self.opens_term = prefix in term_openings  # whether a word of the lexicon, rightly spelled, starts so

    def __getattr__(self, name: str) -> dict[str, "Node"]:
        """Fills `children` when it is first read. A cached property would cost each node a dict of its own."""
        if name != "children":
            raise AttributeError(name)
        table, (low, end) = self._table, self._span
        low += bool(self.entries)
        children = {}
        while low < end:
            prefix = table.keys[low][: len(self.prefix) + 1]
            high = bisect_left(table.keys, prefix + "\U0010ffff", low, end)
            children[prefix[-1]] = Node(table, low, high, prefix)
            low = high
        self.children = children
        return children


class Targets:
    """Words that matter to a score, with their misspellings."""

    def __init__(self, weights: Mapping[str, Weight], respellings: Mapping[str, str]) -> None:
        language = english()
        self.weights = dict(weights)
        # As plain tuples, which the garbage collector does not have to visit.
        self._entries: dict[str, tuple[tuple[str, float, int], ...]] = {}
        for word, weight in weights.items():
            cost = min(language.dictionary.get(word, _RAREST_TERM), _RAREST_TERM) - _PRIOR[weight]
            key = _without_accents(word)
            for form in {word, key}:
                self._add(form, word, cost + _PRIOR[weight] * (weight == Weight.LOADED), 0)
            misspelt: dict[str, float] = {}
            for form, extra in _misspellings(key, weight):
                if len(form) > 2 and form not in weights and not language.is_common(form) and form != key:
                    misspelt[form] = min(extra, misspelt.get(form, extra))
            misspelt |= dict.fromkeys(respellings.get(word, "").split(), 0.5)
            for form, extra in misspelt.items():
                self._add(form, word, cost + extra, SPELLING)

    def _add(self, form: str, word: str, cost: float, kinds: int) -> None:
        self._entries[form] = (*self._entries.get(form, ()), (word, cost, kinds))

    def entries(self, form: str) -> list[Entry]:
        return [Entry(word, cost, kinds, self.weights[word]) for word, cost, kinds in self._entries.get(form, ())]

    def costs(self) -> dict[str, float]:
        """The least cost of each spelling."""
        return {form: min(map(itemgetter(1), entries)) for form, entries in self._entries.items()}

    @cached_property
    def root(self) -> Node:
        terms = (word for word, weight in self.weights.items() if weight >= Weight.SENSITIVE)
        forms = {form for term in terms for form in (term, _without_accents(term))}
        openings = {form[:length] for form in forms for length in range(len(form) + 1)}
        return _trie(self.costs(), self.entries, openings)


def _trie(costs: Mapping[str, float], entries: Callable[[str], list[Entry]], term_openings: Container[str]) -> Node:
    keys = tuple(sorted(costs))
    return Node(_Table(keys, tuple(map(costs.__getitem__, keys)), entries, term_openings), 0, len(keys))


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
    return _trie(costs, lambda word: [Entry(word, costs[word], 0, Weight.ORDINARY)], ())
