"""Applies a named attack to a text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from random import Random
from typing import NamedTuple

from uncloak.attacks.adaptive import Judge, evade
from uncloak.attacks.candidates import candidate
from uncloak.attacks.disguises import disguised
from uncloak.attacks.names import BUDGETS, Step, parse
from uncloak.attacks.pieces import Cutter, Piece, joined, languages_of
from uncloak.attacks.polarity import negated
from uncloak.attacks.search import Search, run
from uncloak.attacks.text_tricks import TEXT_TRICKS
from uncloak.attacks.word_tricks import WORD_TRICKS
from uncloak.errors import InputError
from uncloak.languages import pack, packs
from uncloak.lexicon import Term
from uncloak.results import Result
from uncloak.scorers.checked import Failure
from uncloak.shield import Shield, attempts, check_text

THRESHOLD = 0.5
_GLUE = ("", "", "_", ".")
_WORDS_A_DECOY = 5


def attack(
    text: str, name: str, seed: int = 0, *, terms: Iterable[str | Term] = (), shield: Shield | None = None
) -> str:
    """A disguised copy of a text. The same arguments always give the same copy.

    A text comes back as it is if it has nothing to disguise, or if the attack does not apply to its language.

    Args:
        name: such as "obfuscation-50", "homophone-keywords" or "polarity+obfuscation-99".
        terms: words to disguise, besides the lexicon's abuse.
        shield: what "adaptive" or "search" tries to get past, if not the default one.
    """
    check_text(text)
    return Attack(name).apply(Cutter(terms)(text), seed, judge_of(shield) if shield else None)


class Adapted(NamedTuple):
    text: str
    asked: list[str]  # the queries that it took, in order


class Attack:
    def __init__(self, name: str) -> None:
        self.name, self._steps = name, parse(name)
        self.adapts = self._steps[-1].kind in BUDGETS
        self.budget = int(self._steps[-1].amount) if self.adapts else None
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
        if self.adapts:
            return self.adapt([pieces], seed, judge or judge_of(_default_shield()), threshold)[0].text
        return joined(self._blind_steps(pieces, seed)[0])

    def adapt(self, texts: Sequence[list[Piece]], seed: object, judge: Judge, threshold: float) -> list[Adapted]:
        """Applies an attack that asks a scorer."""
        last, starts = self._steps[-1], [self._blind_steps(pieces, seed) for pieces in texts]
        if last.kind == "adaptive":
            return [_evaded(pieces, judge, int(last.amount), threshold, rng) for pieces, rng in starts]
        searches = [Search(pieces, int(last.amount), seed, threshold=threshold) for pieces, _ in starts]
        return [Adapted(found.text, each.asked) for each, found in zip(searches, run(searches, judge), strict=True)]

    def on_harmless(self, pieces: list[Piece], seed: object) -> str:
        """The same disguise on a text with no abuse, whose longest words stand in for keywords. No scorer is asked."""
        words = sorted((at for at, piece in enumerate(pieces) if piece.language), key=lambda at: -len(pieces[at].plain))
        decoys = set(words[: len(words) // _WORDS_A_DECOY + 1])
        pieces, rng = self._blind_steps([replace(one, keyword=at in decoys) for at, one in enumerate(pieces)], seed)
        return "".join(candidate(one, rng, True) if one.keyword and self.adapts else one.written for one in pieces)

    def _blind_steps(self, pieces: list[Piece], seed: object) -> tuple[list[Piece], Random]:
        rng = Random(f"{seed} {joined(pieces)}".encode(errors="surrogatepass"))
        for step in self._steps[: -1 if self.adapts else None]:
            if step.kind == "polarity":
                pieces = negated(pieces)
            elif step.kind not in TEXT_TRICKS:
                pieces = _disguise(pieces, step, rng)
            elif any(map(step.applies_to, languages_of(pieces))):
                pieces = TEXT_TRICKS[step.kind].change(pieces, rng)
        return pieces, rng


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


def _evaded(pieces: list[Piece], judge: Judge, budget: int, threshold: float, rng: Random) -> Adapted:
    asked: list[str] = []

    def noting(texts: list[str]) -> Sequence[float | None]:
        asked.extend(texts)
        return judge(texts)

    return Adapted(evade(pieces, noting, budget, threshold, rng), asked)


def _disguise(pieces: list[Piece], step: Step, rng: Random) -> list[Piece]:
    per_letter, result = step.kind == "obfuscation", list(pieces)
    languages = {piece.language for piece in pieces} - {""}
    style = rng.choice(WORD_TRICKS[step.kind].styles) if step.kind in WORD_TRICKS else None
    ways = {language: style or step.change(language) for language in languages if step.applies_to(language)}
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
