"""Reads a text by its sounds alone, as a pinyin input method would retype it.

The lattice trusts the characters around a homophone. Where many of those are homophones too, they mislead it. This
reading ignores them and leans toward the lexicon. It is wrong too often to be shown: only the scorer sees it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice, product
from typing import NamedTuple

from uncloak.hanzi.characters import characters, sounds_of, syllables
from uncloak.languages.packs import Weight
from uncloak.restoration.han.bigrams import UNPAIRED
from uncloak.restoration.han.decoder import decode
from uncloak.restoration.han.lattice import Edge, Lattice, cheapest
from uncloak.restoration.han.sounds import picking_cost
from uncloak.restoration.han.vocabulary import Vocabulary
from uncloak.restoration.han.word_graph import WordGraph
from uncloak.restoration.kinds import EMOJI, HOMOPHONE

_LONGEST, _MOST_SPELLINGS, _MOST_OFFERS, _MOST_ROWS, _MOST_READINGS = 6, 4, 4, 16, 3
_RETYPED, _RARE_SOUND = 2.0, 1.0
_FAVOUR = {Weight.SENSITIVE: 2.5, Weight.ABUSIVE: 3.0}  # taken off a word's cost
_PICKING_WEIGHT, _MOST_PICKING = 0.5, 4.0
_PICTURE, _LETTERS, _SPELLED = "*", re.compile("[a-z]{2,6}"), 1.0

_SPACE = re.compile(" (?=[a-z])")  # between syllables of pinyin


class Syllables(NamedTuple):
    """One syllable or several in a row, up to `end`."""

    end: int
    keys: str
    written: str  # a character for each key
    cost: float

    def then(self, other: "Syllables") -> "Syllables":
        return Syllables(other.end, self.keys + other.keys, self.written + other.written, self.cost + other.cost)


class InputMethod:
    """The words under each row of syllables: the commonest few, and every term."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        # Not a set: the tables are nearly in order already, which makes the sort cheap.
        known = {word: None for index in (vocabulary.dictionary, *vocabulary.terms) for word in index.costs}
        offers: dict[str, list[str]] = defaultdict(list)
        keys_of = cache(lambda one: tuple(_keys(sounds_of(one)[:2])))
        for _, word in sorted((vocabulary.cost(word), word) for word in known if len(word) <= _LONGEST):
            for keys in islice(product(*map(keys_of, word)), _MOST_SPELLINGS):
                if len(words := offers["".join(keys)]) < _MOST_OFFERS or vocabulary.weight(word):
                    words.append(word)
        self._offers = {keys: " ".join(words) for keys, words in offers.items()}
        self._prefixes = frozenset(keys[:end] for keys in offers for end in range(1, len(keys)))
        self._costs = lru_cache(maxsize=1 << 15)(self._cost)

    def retype(self, graph: WordGraph) -> list[Edge]:
        """The words that sound likelier than those that are written."""
        lattice, bigrams = graph.lattice, graph.lattice.bigrams
        typed = [_syllables(lattice, at) for at in range(len(lattice.text))] + [[]]

        def edges_at(at: int) -> list[Edge]:
            heard = self._heard(typed, at, bigrams.numbers) if lattice.doubted[at] else ()
            return [*graph.written(at), *cheapest(list(heard))]

        _, path = decode(bigrams, 0, len(lattice.text), bigrams.pause, bigrams.pause, edges_at)
        return [edge for edge in path if edge.kinds]

    def _heard(self, typed: list[list[Syllables]], start: int, numbers: dict[str, int]) -> Iterator[Edge]:
        rows = [Syllables(start, "", "", 0.0)]
        for row in rows:
            for syllable in typed[row.end]:
                end, keys, written, cost = longer = row.then(syllable)
                for word in self._offers.get(keys, "").split():
                    if word != written:
                        number = numbers.get(word, UNPAIRED)
                        yield Edge(start, end, word, number, cost + self._costs(written, word), HOMOPHONE)
                if keys in self._prefixes and len(rows) < _MOST_ROWS:
                    rows.append(longer)

    def _cost(self, written: str, word: str) -> float:
        pairs = ((one, meant) for one, meant in zip(written, word, strict=True) if one not in (meant, _PICTURE))
        picking = sum(min(_MOST_PICKING, picking_cost(one, meant, "".join(sounds_of(one)[:1]))) for one, meant in pairs)
        favour = _FAVOUR.get(self._vocabulary.weight(word), 0.0)
        return (self._vocabulary.cost(word) or 0.0) + _RETYPED + _PICKING_WEIGHT * picking - favour


def _syllables(lattice: Lattice, at: int) -> list[Syllables]:
    """The syllables that the character, the emoji or the pinyin at a position may have been typed for."""
    one = lattice.text[at]
    found = [Syllables(at + 1, key, one, 0.0) for key in _keys(sounds_of(one))]
    found += (Syllables(at + 1, key, one, _RARE_SOUND) for key in _keys(characters().rare_sounds.get(one, "").split()))
    if at in lattice.slots and (letters := _LETTERS.match(lattice.text, at)):  # English prose has no slots
        ends = range(at + 2, letters.end() + 1)
        spelled = ((end, key) for end in ends for key in _keys([lattice.text[at:end]]))
        found += (
            Syllables(end + bool(_SPACE.match(lattice.text, end)), key, _PICTURE, _SPELLED) for end, key in spelled
        )
    for slot in lattice.slots.get(at, ()):
        readings = sorted((cost, meant) for meant, (cost, kinds) in slot.options.choices.items() if kinds == EMOJI)
        for cost, meant in readings[:_MOST_READINGS]:
            found += (Syllables(slot.end, key, _PICTURE, cost) for key in _keys(sounds_of(meant)[:1]))
    return found


def _keys(sounds: Iterable[str]) -> list[str]:
    return [_letters()[sound] for sound in sounds if sound in _letters()]


@cache
def _letters() -> dict[str, str]:
    """One character for each syllable, so that a row of them is a short string."""
    return {syllable: chr(number) for number, syllable in enumerate(sorted(syllables()))}
