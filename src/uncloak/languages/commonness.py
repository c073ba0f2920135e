"""How common the words of a phrase are, in any script."""

from itertools import groupby

from uncloak.hanzi.script import HAN
from uncloak.hanzi.segments import segment, word_costs
from uncloak.languages import DEFAULT, pack, packs
from uncloak.text.words import BY_CHARACTER, split_words

UNKNOWN = 22.0  # the cost of a word that no table has
_STRAY = 14.0


def words_in(phrase: str, language: str) -> list[tuple[str, float]]:
    """Each word with its cost. A run of characters without spaces is cut by the language's dictionary."""
    found: list[tuple[str, float]] = []
    for chunk in phrase.split():
        for unspaced, run in groupby(split_words(chunk), lambda word: bool(BY_CHARACTER.match(word.key))):
            written = [chunk[word.start : word.end] for word in run]
            found += _cut("".join(written), language) if unspaced else ((one, _cost(one, language)) for one in written)
    return found


def word_costs_in(phrase: str, language: str) -> list[float]:
    return [cost for _, cost in words_in(phrase, language)]


def _cost(word: str, language: str) -> float:
    """Every language borrows from the default one."""
    known = [pack(code) for code in {language, DEFAULT} if code in packs() and pack(code).settings.engine != "han"]
    return min(UNKNOWN, *(one.words.cost(one.fold(word)) for one in known))


def _cut(run: str, language: str) -> list[tuple[str, float]]:
    source = packs().get(language)
    if source and source.settings.engine != "han" and source.settings.spacing != "words":
        return [(word, min(UNKNOWN, source.words.cost(word))) for word in source.words.segment(run, {}, _STRAY)[1]]
    if not HAN.search(run):
        return [(run, UNKNOWN)]
    folded = "".join(word.key for word in split_words(run))
    return [(word, word_costs().get(word, UNKNOWN)) for word in segment(folded, word_costs())]
