"""Reads the name of an attack, such as `polarity+obfuscation-50` or `homophone-60-keywords`."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from uncloak.attacks.chinese import PAPER_RATE
from uncloak.attacks.disguises import DISGUISES, disguises, obfuscation
from uncloak.attacks.letters import Transformation
from uncloak.attacks.polarity import can_negate
from uncloak.attacks.text_tricks import TEXT_TRICKS
from uncloak.attacks.word_tricks import WORD_TRICKS
from uncloak.errors import InputError
from uncloak.languages import pack

BUDGETS = {"adaptive": 50, "search": 200}  # the kinds that ask a scorer, each with its usual number of queries
KINDS = ("obfuscation", "polarity", "glued", *DISGUISES, *WORD_TRICKS, *TEXT_TRICKS, *BUDGETS)
_OVER_THE_WHOLE_TEXT = ("homophone", "emoji")
_STEP = re.compile(r"([a-z]+)(?:-(keywords|all))?(?:-([0-9]{1,9}(?:\.[0-9]+)?))?(?:-(keywords|all))?")


@dataclass(frozen=True)
class Step:
    kind: str
    amount: float  # a rate from 0 to 1, or a budget
    keywords_only: bool

    def change(self, language: str) -> Transformation | None:
        """What it does to a word of a language, if it works on single words."""
        if self.kind == "obfuscation":
            return obfuscation(language, self.amount)
        return disguises(language).get(self.kind)

    def applies_to(self, language: str) -> bool:
        if self.kind == "polarity":
            return can_negate(language)
        if self.kind == "glued":
            return pack(language).settings.spacing == "words"
        if trick := WORD_TRICKS.get(self.kind) or TEXT_TRICKS.get(self.kind):
            return trick.suits(pack(language))
        return self.kind in BUDGETS or self.change(language) is not None


def parse(name: str) -> list[Step]:
    if not isinstance(name, str):
        raise TypeError(f"an attack is named by a string such as 'obfuscation-50', not {type(name).__name__}")
    steps = [_step(part.strip().replace("_", "-")) for part in name.lower().split("+")]
    if early := [step.kind for step in steps[:-1] if step.kind in BUDGETS]:
        raise InputError(f"{early[0]} must be an attack's last step")
    return steps


def _step(name: str) -> Step:
    match = _STEP.fullmatch(name)
    if not match or match[1] not in KINDS or (match[2] and match[4]):
        guess = "".join(f" (did you mean {kind}?)" for kind in get_close_matches(name.split("-")[0], KINDS, 1))
        known = ", ".join(KINDS)
        raise InputError(f"unknown attack {name!r}{guess}: write KIND[-RATE][-keywords|-all], with a kind of {known}")
    kind, number, scope = match[1], match[3], match[2] or match[4]
    if kind in ("polarity", *TEXT_TRICKS) and (number or scope):
        raise InputError(f"{kind} takes no rate or scope")
    if kind in BUDGETS:
        if scope or (number and (not number.isdecimal() or int(number) < 2)):
            raise InputError(f"{kind} takes only a budget of two queries or more, as in {kind}-200")
        return Step(kind, int(number or BUDGETS[kind]), False)
    if number and (float(number) > 100 or 0 < float(number) < 1):
        raise InputError(f"the rate in {name!r} must be a percentage from 1 to 100, or 0, as in {kind}-50")
    throughout = kind in WORD_TRICKS and not WORD_TRICKS[kind].costs_letters
    keywords_only = scope == "keywords" if scope else not throughout and kind not in _OVER_THE_WHOLE_TEXT
    usual = 0.5 if kind == "obfuscation" else 1.0 if keywords_only or throughout else PAPER_RATE
    return Step(kind, float(number) / 100 if number else usual, keywords_only)
