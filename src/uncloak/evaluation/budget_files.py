"""Writes a budget's thresholds into a policy, and draws its curve."""

import json
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from uncloak.errors import InputError
from uncloak.evaluation.budget import Budget, Point, Share
from uncloak.evaluation.report import templates
from uncloak.policy.rules import FORMAT, Rule, parse_policy, policy_text

_NEW = f"# The first rule that fires decides. `uncloak compare` rewrites the rules that it named.\nformat = {FORMAT}\n"
_RULE = re.compile(r"^((?:[ \t]*#.*\n)*)[ \t]*\[\[ *rule *\]\]", re.M)  # with the comments above it
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 690, 60, 380  # of the plot's area


def percent(share: float) -> str:
    return f"{float(f'{share * 100:.{3 if share >= 0.995 else 2}g}'):g}%"


def described(share: Share) -> str:
    return f"{percent(share.count / share.of)} ({percent(share.low)[:-1]}–{percent(share.high)})" if share.of else "-"


def existing_policy(path: Path) -> str:
    """Raises an error for a file that is something else, so that it is not overwritten."""
    text = policy_text(path) if path.is_file() else ""
    if text.strip() and len(parse_policy(text, str(path)).rule) != len(_RULE.findall(text)):
        raise InputError(f"to have {path} updated, start each of its rules with a line [[rule]]")
    return text if text.strip() else _NEW


def with_thresholds(text: str, place: str, budget: Budget, attribute: str) -> str:
    """The policy with new rules for that attribute, where the old ones stood. Other rules and comments stay."""
    ours = re.compile(rf"{re.escape(attribute)} (?:budget(?: in \S+)?|borderline)")
    starts = list(_RULE.finditer(text))
    top, *blocks = (text[a:b] for a, b in pairwise([0, *(found.start() for found in starts), len(text)]))
    kept: list[tuple[Rule, str]] = []
    places, comments = {}, {}
    for rule, block, start in zip(parse_policy(text, place).rule, blocks, starts, strict=True):
        if ours.fullmatch(rule.name):
            places[rule.action], comments[rule.name] = len(kept), start[1]
        else:
            kept.append((rule, block))
    theirs = len(kept)
    for fields, note in _rules(budget, attribute):
        rule = Rule(**fields)
        wanted = places.get(rule.action, theirs) + len(kept) - theirs
        at = min([wanted, *(index for index, (earlier, _) in enumerate(kept) if earlier.hides(rule))])
        lines = "\n".join(f"{key} = {json.dumps(value)}" for key, value in fields.items())
        kept.insert(at, (rule, f"{comments.get(rule.name, '')}[[rule]]\n{lines}  # {note}"))
    written = "\n\n".join(part.strip("\n") for part in (top, *(block for _, block in kept))) + "\n"
    parse_policy(written, place)
    return written


def _rules(budget: Budget, attribute: str) -> Iterator[tuple[dict[str, Any], str]]:
    def rule(name: str, action: str, point: Point, **languages: list[str]) -> tuple[dict[str, Any], str]:
        fields: dict[str, Any] = {"name": f"{attribute} {name}", "action": action, "attribute": attribute}
        fields |= {key: codes for key, codes in languages.items() if codes}
        caught, wrong = point.caught, point.wrongly_flagged
        note = f"{caught.count:,} of {caught.of:,} toxic texts, and {wrong.count:,} of {wrong.of:,} harmless ones"
        return {**fields, "threshold": point.threshold}, note

    for code in budget.stricter:
        yield rule(f"budget in {code}", "remove", budget.languages[code], languages=[code])
    yield rule("budget", "remove", budget.remove, except_languages=list(budget.stricter))
    if budget.review:
        yield rule("borderline", "review", budget.review)


def plot(budget: Budget, attribute: str) -> str:
    """As SVG. The axis of false positives is logarithmic, and a threshold that has none stands at its start."""
    least = min(0.001, budget.max_false_positives / 2)

    def x(share: float) -> float:
        return round(_RIGHT - (_RIGHT - _LEFT) * math.log(max(share, least)) / math.log(least), 1)

    def y(share: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)

    pages = templates()
    pages.filters.update(x=x, y=y, percent=percent, described=described, share=lambda one: one.count / one.of)
    area = {"left": _LEFT, "right": _RIGHT, "top": _TOP, "bottom": _BOTTOM}
    return pages.get_template("budget.svg").render(b=budget, attribute=attribute, **area)
