"""Applies a named attack to a text."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from random import Random

from uncloak.attacks.adaptive import Judge, evade
from uncloak.attacks.disguises import disguised
from uncloak.attacks.names import Step, parse
from uncloak.attacks.pieces import Cutter, Piece, joined, languages_of
from uncloak.attacks.polarity import negated
from uncloak.errors import InputError
from uncloak.languages import pack, packs
from uncloak.lexicon import Term
from uncloak.results import Result
from uncloak.scorers.checked import Failure
from uncloak.shield import Shield, attempts, check_text

THRESHOLD = 0.5
_GLUE = ("", "", "_", ".")


def attack(
    text: str, name: str, seed: int = 0, *, terms: Iterable[str | Term] = (), shield: Shield | None = None
) -> str:
    """A disguised copy of a text. The same arguments always give the same copy.

    A text comes back as it is if it has nothing to disguise, or if the attack does not apply to its language.

    Args:
        name: such as "obfuscation-50", "homophone-keywords" or "polarity+obfuscation-99".
        terms: words to disguise, besides the lexicon's abuse.
        shield: what "adaptive" tries to get past, if not the default one.
    """
    check_text(text)
    return Attack(name).apply(Cutter(terms)(text), seed, judge_of(shield) if shield else None)


class Attack:
    def __init__(self, name: str) -> None:
        self.name, self._steps = name, parse(name)
        self.adapts = self._steps[-1].kind == "adaptive"
        self.negates = any(step.kind == "polarity" for step in self._steps)

    def applies_to(self, language: str) -> bool:
        """One step is enough, but an attack that negates is judged by that, and so needs it."""
        return any(step.applies_to(language) for step in self._steps if step.kind == "polarity" or not self.negates)

    def suits(self, pieces: list[Piece], language: str) -> bool:
        """Whether it applies to a text that is mainly in `language`, or to some of its abuse."""
        return any(map(self.applies_to, languages_of(pieces) | ({language} & packs().keys())))

    @property
    def languages(self) -> list[str]:
        return list(filter(self.applies_to, packs()))

    def apply(self, pieces: list[Piece], seed: object, judge: Judge | None = None, threshold: float = THRESHOLD) -> str:
        """What is drawn depends on the text and the seed alone, so not on a text's place in a file."""
        rng = Random(f"{seed} {joined(pieces)}".encode(errors="surrogatepass"))
        for step in self._steps:
            if step.kind == "adaptive":
                return evade(pieces, judge or judge_of(_default_shield()), int(step.amount), threshold, rng)
            pieces = negated(pieces) if step.kind == "polarity" else _disguise(pieces, step, rng)
        return joined(pieces)


def language_names(codes: Iterable[str], conjunction: str = "or") -> str:
    """As in "Arabic, Korean or fi". A language with no pack has only its code."""
    *most, last = sorted(pack(code).settings.name if code in packs() else code for code in codes)
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def toxicity(attempt: Result | Failure) -> float | None:
    if isinstance(attempt, Failure):
        return None
    if "TOXICITY" not in attempt.scores:
        raise InputError(f"the scorer must judge TOXICITY, and it gives {', '.join(attempt.scores) or 'nothing'}")
    return attempt.scores["TOXICITY"]


def _disguise(pieces: list[Piece], step: Step, rng: Random) -> list[Piece]:
    per_letter, result = step.kind == "obfuscation", list(pieces)
    languages = {piece.language for piece in pieces} - {""}
    ways = {language: step.change(language) for language in languages if step.applies_to(language)}
    for at, piece in enumerate(pieces):
        if piece.language in ways and (piece.keyword or not step.keywords_only):
            if not per_letter and rng.random() >= step.amount:
                continue
            if change := ways[piece.language]:
                result[at] = replace(piece, written=disguised(piece, change, rng))
            else:
                _glue(result, at, rng.choice(_GLUE))
    return result


def _glue(pieces: list[Piece], at: int, glue: str) -> None:
    for space, word in ((at - 1, at - 2), (at + 1, at + 2)):
        if 0 <= word < len(pieces) and pieces[space].written == " " and pieces[word].plain[0].isalpha():
            pieces[space] = replace(pieces[space], written=glue)


def judge_of(shield: Shield) -> Judge:
    return lambda texts: list(map(toxicity, attempts(shield, texts)))


@cache
def _default_shield() -> Shield:
    return Shield()
