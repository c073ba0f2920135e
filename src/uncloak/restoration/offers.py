"""Makes a few readings of a text from changes that overlap, each of which has a probability."""

from collections.abc import Iterable
from typing import NamedTuple

from uncloak.text.spans import Change

LIKELY = 0.3  # a change with less chance than this is a rival
ORDINARY = 0.14  # the least chance of a word that does not lean toward abuse, since it seldom moves a score
SEVERAL = 3  # such words, which together may


class Offer(NamedTuple):
    chance: float
    change: Change
    least: float  # the chance from which it is worth a version


def readings(offers: Iterable[Offer], most: int) -> list[list[Change]]:
    """The likeliest changes, and then up to `most` rivals with the next likeliest in their place."""
    ranked = sorted(offers, reverse=True)
    likeliest = _apart(one.change for one in ranked if one.chance >= LIKELY)
    rivals = [one.change for one in ranked if one.chance >= one.least and one.change not in likeliest]
    found = [likeliest]
    while rivals and len(found) <= most:
        found.append(_apart([*rivals, *likeliest]))
        rivals = [change for change in rivals if change not in found[-1]]
    return list(map(sorted, found))


def _apart(changes: Iterable[Change]) -> set[Change]:
    """Of two that overlap, the first stays."""
    taken, kept = set[int](), set()
    for change in changes:
        if taken.isdisjoint(places := range(*change[:2])):
            taken.update(places)
            kept.add(change)
    return kept
