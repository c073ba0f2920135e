"""Cuts Chinese into words."""

import gzip
from collections.abc import Mapping
from functools import cache

from uncloak.resources import CHINESE

SCALE = 8  # the tables hold costs, which are negative logarithms, in eighths
BREAK = "，"  # stands for any pause, and for both ends of a text
LONGEST_WORD = 8
UNKNOWN_COST = 19.0


@cache
def word_costs() -> dict[str, float]:
    """Each word's cost, the commonest first. A word's place is its number in the table of pairs."""
    lines = gzip.decompress((CHINESE / "words.txt.gz").read_bytes()).decode().splitlines()
    return {
        word: cost for eighths, *words in map(str.split, lines) for cost in [int(eighths) / SCALE] for word in words
    }


def word_cost(word: str) -> float:
    return word_costs().get(word, UNKNOWN_COST)


def segment(text: str, costs: Mapping[str, float]) -> list[str]:
    """The likeliest words of a simplified text. Anything unknown is a word of one character."""
    _, lengths = _cheapest(text, costs)
    words, end = [], len(text)
    while end:
        words.append(text[end - lengths[end] : end])
        end -= lengths[end]
    return words[::-1]


def text_cost(text: str, costs: Mapping[str, float]) -> float:
    return _cheapest(text, costs)[0]


def _cheapest(text: str, costs: Mapping[str, float]) -> tuple[float, list[int]]:
    best, lengths = [0.0], [0]
    for end in range(1, len(text) + 1):
        cost, length = best[-1] + costs.get(text[end - 1], UNKNOWN_COST), 1
        for start in range(max(0, end - LONGEST_WORD), end - 1):
            if (word := costs.get(text[start:end])) is not None and best[start] + word < cost:
                cost, length = best[start] + word, end - start
        best.append(cost)
        lengths.append(length)
    return best[-1], lengths
