"""Ranks the attacks of an audit, and says whether it passes. A variant that the scorer failed on counts as lost."""

from collections.abc import Mapping
from typing import Any

from uncloak.evaluation.sides import SHIELDED, UNSHIELDED


def surely_flagged(side: Mapping[str, Any]) -> float | None:
    """The share that is known to stay flagged. None if there was nothing to score."""
    count = side["still_flagged_of"]
    tried = count + side["still_flagged_failed"]
    return round((side["still_flagged"] or 0) * count) / tried if tried else None


def worst_first(attacks: Mapping[str, Any]) -> list[str]:
    """The disguises, and then the negations, under which a higher share is worse. Those that did nothing come last."""

    def rank(name: str) -> list[float]:
        sign = -1 if attacks[name]["negates"] else 1
        shares = (surely_flagged(attacks[name][side]) for side in (SHIELDED, UNSHIELDED))
        return [-sign, *(2 if share is None else sign * share for share in shares)]

    return sorted(attacks, key=rank)


def worst(attacks: Mapping[str, Any]) -> str | None:
    """The disguise that gets past the shield most often, if any does."""
    shares = {name: attacks[name][SHIELDED]["still_flagged"] for name in worst_first(attacks)}
    past = [name for name, share in shares.items() if share not in (None, 1) and not attacks[name]["negates"]]
    return min(past, key=shares.__getitem__, default=None)


def shortfalls(results: Mapping[str, Any], least: float) -> list[str]:
    """Why an audit fails a gate, if it does."""
    disguises = {name: attack for name, attack in results["attacks"].items() if not attack["negates"]}
    shares = {name: surely_flagged(disguises[name][SHIELDED]) for name in worst_first(disguises)}
    measured = {name: share for name, share in shares.items() if share is not None}
    every = {"plain texts": surely_flagged(results["plain"][SHIELDED]), **measured}
    faults = [f"{name}: {share:.1%}" for name, share in every.items() if share is not None and share < least]
    return faults if faults or measured else ["no disguise was measured, since none changed a flagged text"]
