"""The built-in Chinese lexicon, and where terms stand as words."""

import math
from collections import ChainMap
from collections.abc import MutableMapping
from functools import cache

from uncloak.hanzi.segments import LONGEST_WORD, text_cost, word_costs
from uncloak.resources import CHINESE, read_toml

_TERM_COST = 11.5
_LONE_TERM_COST = 9.5
_MARGIN = 1.5


@cache
def chinese_terms() -> dict[str, tuple[str, ...]]:
    """Every entry of the lexicon, by category."""
    return {category: tuple(entries.split()) for category, entries in read_toml(CHINESE / "lexicon.toml").items()}


@cache
def categories() -> dict[str, str]:
    return {term: category for category, terms in reversed(chinese_terms().items()) for term in terms}


def is_term(word: str) -> bool:
    return categories().get(word, "innocent") != "innocent"


@cache
def costs_with_terms() -> dict[str, float]:
    """The costs of words, with every entry of the lexicon as a fairly common one."""
    costs = word_costs()
    return costs | {term: min(costs.get(term, _TERM_COST), _TERM_COST) for term in categories() if len(term) > 1}


def stands_as_word(before: str, term: str, after: str, in_compounds: bool) -> bool:
    """Whether reading `term` whole is about as likely as any other way to cut the text: 他妈 is not in 其他妈妈.

    With `in_compounds`, a longer word does not hide it, unless that word is listed as innocent or is built otherwise.
    """
    costs: MutableMapping[str, float] = costs_with_terms()
    before, after = before[-LONGEST_WORD:], after[:LONGEST_WORD]
    own = min(text_cost(term, costs), _TERM_COST if len(term) > 1 else _LONE_TERM_COST)
    apart = text_cost(before, costs) + own + text_cost(after, costs)
    if in_compounds and len(term) > 1:
        around = (before[at:] + term + after[:end] for at in range(len(before) + 1) for end in range(len(after) + 1))
        compounds = {word: math.inf for word in around if word in costs and categories().get(word) != "innocent"}
        costs = ChainMap(compounds, costs) if compounds else costs
    return apart <= text_cost(before + term + after, costs) + _MARGIN
