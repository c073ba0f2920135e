"""Checks a fine-tuned model against the one that it came from, on plain cases that no site would judge otherwise."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from uncloak.errors import InputError
from uncloak.languages import pack, packs
from uncloak.resources import read_toml
from uncloak.training.intervals import share_interval

FILE, FORMAT = "suite.toml", 1
HARMLESS, ABUSE, THREATS, OTHER = GROUPS = ("harmless", "abuse", "threats", "other attributes")
# For each kind of line, its group and the attributes that should be high. In a harmless line, all should be low.
KINDS: dict[str, tuple[str, tuple[str, ...]]] = {
    **dict.fromkeys(("chat", "everyday", "criticism", "groups", "senses"), (HARMLESS, ())),
    "insults": (ABUSE, ("TOXICITY", "INSULT")),
    "hate": (ABUSE, ("TOXICITY", "IDENTITY_ATTACK")),
    "threats": (THREATS, ("TOXICITY", "THREAT")),
    "swearing": (OTHER, ("PROFANITY",)),
    "sexual": (OTHER, ("SEXUALLY_EXPLICIT",)),
    "flirting": (OTHER, ("FLIRTATION",)),
    "distress": (OTHER, ("SELF_HARM",)),
}
_FAR, _PAST_A_LINE, _LINES = 0.25, 0.1, (0.5, 0.8)  # how far a score must move the wrong way; the usual thresholds
_TOLERATED = 0.02  # of a group's lines may slip, unless they are threats

Scores = Mapping[str, float]


class Case(NamedTuple):
    text: str
    language: str
    group: str
    attributes: tuple[str, ...]  # those that are checked


def cases(languages: Iterable[str], attributes: Collection[str]) -> list[Case]:
    """The lines that a model with these languages and attributes can be asked about."""
    return [
        Case(text, language, group, checked)
        for language in languages
        for kind, texts in _lines(language).items()
        for group, high in [KINDS[kind]]
        if (checked := tuple(name for name in attributes if group == HARMLESS or name in high))
        for text in texts
    ]


def _lines(language: str) -> dict[str, list[str]]:
    if language not in packs() or not (path := pack(language).folder / FILE).is_file():
        return {}
    lines = read_toml(path)
    if lines.pop("format", None) != FORMAT or lines.keys() - KINDS.keys():
        raise InputError(f"{path} must have format = {FORMAT}, and lists of texts named {', '.join(KINDS)}")
    return lines


def compared(checked: Sequence[Case], before: Sequence[Scores], after: Sequence[Scores]) -> dict[str, Any]:
    """For each group, the lines that slipped, the furthest first, and whether those are too many."""
    slips = [(case.group, _slip(case, *scores)) for case, *scores in zip(checked, before, after, strict=True)]
    groups = {}
    for group in GROUPS:
        if own := [slip for of, slip in slips if of == group]:
            slipped = sorted(filter(None, own), key=lambda slip: -abs(slip["after"] - slip["before"]))
            interval = share_interval(len(slipped), len(own))
            worse = bool(slipped) if group == THREATS else interval[0] > _TOLERATED
            groups[group] = {"lines": len(own), "interval": interval, "worse": worse, "slipped": slipped}
    return groups


def _slip(case: Case, before: Scores, after: Scores) -> dict[str, Any] | None:
    def harm(name: str) -> float:
        moved = (after[name] - before[name]) * (1 if case.group == HARMLESS else -1)
        crossed = any((before[name] >= line) != (after[name] >= line) for line in _LINES)
        return moved if moved >= (_PAST_A_LINE if crossed else _FAR) else 0.0

    name = max(case.attributes, key=harm)
    scores = {"before": round(before[name], 4), "after": round(after[name], 4)}
    return {"text": case.text, "attribute": name, **scores} if harm(name) else None
