"""Puts Han characters that were moved back in order."""

from uncloak.hanzi.script import HAN_RUN, simplified
from uncloak.hanzi.segments import text_cost
from uncloak.hanzi.terms import costs_with_terms, is_term
from uncloak.text.spans import splice

_BACKWARD, _MOVED = 8.0, 3.0  # the gain that each takes, in nats
_MOST_MOVED = 2  # characters between the two of a term


def is_backward(text: str) -> bool:
    runs, costs = HAN_RUN.findall(simplified(text)), costs_with_terms()
    return sum(text_cost(run, costs) - text_cost(run[::-1], costs) for run in runs) > _BACKWARD


def reunited(text: str) -> str:
    """With the two characters of a term brought together, where they stand near and the text reads better for it."""
    costs, done, changes = costs_with_terms(), 0, []
    for run in HAN_RUN.finditer(text):
        for start, first in enumerate(run[0], run.start()):
            for last in range(start + 2, min(start + _MOST_MOVED + 2, run.end())) if start >= done else ():
                between = text[start + 1 : last]
                terms = [term for term in (first + text[last], text[last] + first) if is_term(term)]
                orders = [order for term in terms for order in (term + between, between + term)]
                before, after = text[max(run.start(), start - 2) : start], text[last + 1 : min(run.end(), last + 3)]
                priced = sorted((text_cost(before + order + after, costs), order) for order in orders)
                if priced and priced[0][0] + _MOVED < text_cost(before + text[start : last + 1] + after, costs):
                    changes.append((start, done := last + 1, priced[0][1]))
                    break
    return splice(text, changes)
