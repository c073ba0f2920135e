"""Keeps asking a scorer until a text that can still be read gets past it, or the budget is spent.

A text counts as readable if each word has at most two disguises, at most one of them loses a letter, no word
has become another real word, and besides the keywords at most a quarter of the words are touched.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random

from uncloak.attacks.disguises import disguised, disguises
from uncloak.attacks.pieces import Piece, with_disguises
from uncloak.languages import pack

Judge = Callable[[list[str]], Sequence[float | None]]
"""From texts to their toxicities, with None where the scorer failed."""

_TRIES_AT_ONCE, _MOST_PROBED, _OTHER_WORDS = 6, 12, 0.25
_LOSSY = ("mask", "spelling", "initials", "swapped", "homophone")
_ALONE = ("initials", "swapped", "emoji", "sound", "split", "markup", "halfwidth")  # these do not bear another on top
_COMMON_WORD = 15.0


def evade(pieces: list[Piece], judge: Judge, budget: int, threshold: float, rng: Random) -> str:
    """The lowest-scoring form that it finds in `budget` queries. A query that fails is spent, and is no success."""
    chosen: dict[int, str] = {}
    [best] = judge([with_disguises(pieces, chosen)])
    if best is None or best < threshold:
        return with_disguises(pieces, chosen)
    targets, spent = _targets(pieces, judge, (budget - 1) // 4, best)
    left, asked = budget - 1 - spent, {with_disguises(pieces, chosen)}
    for group in _rounds(targets, pieces):
        if left <= 0 or best < threshold:
            break
        tries = [chosen | {at: readable(pieces[at], rng) for at in group} for _ in range(min(left, _TRIES_AT_ONCE))]
        new = {text: each for each in tries if (text := with_disguises(pieces, each)) not in asked}
        asked.update(new)
        left -= max(1, len(new))
        for each, score in zip(new.values(), judge(list(new)), strict=True):
            if score is not None and score <= best:  # a tie may be one of two steps that only pay together
                chosen, best = each, score
    return with_disguises(pieces, chosen)


def _targets(pieces: list[Piece], judge: Judge, budget: int, score: float) -> tuple[list[int], int]:
    """The words to work on, and the queries that it took: keywords, and the others whose loss lowers the score most."""
    words = [at for at, piece in enumerate(pieces) if piece.language]
    others = sorted((at for at in words if not pieces[at].keyword), key=lambda at: -len(pieces[at].plain))
    probed = others[: min(budget, _MOST_PROBED)]
    without = judge([with_disguises(pieces, {at: ""}) for at in probed])
    helpful = sorted(
        (lower, at) for at, lower in zip(probed, without, strict=True) if lower is not None and lower < score
    )
    most = max(1, int(len(words) * _OTHER_WORDS))
    return [at for at in words if pieces[at].keyword] + [at for _, at in helpful[:most]], len(probed)


def _rounds(targets: list[int], pieces: list[Piece]) -> Iterator[list[int]]:
    """All the keywords at once, then each word alone, and so on."""
    while targets:
        yield [at for at in targets if pieces[at].keyword] or targets
        yield from ([at] for at in targets)


def is_word(written: str, language: str) -> bool:
    words, letters = pack(language).words, pack(language).fold(written)
    return words.is_listed(letters) and words.cost(letters) < _COMMON_WORD


def readable(piece: Piece, rng: Random) -> str:
    """A word in one disguise, or in two that go together."""
    ways = disguises(piece.language)
    first = rng.choice(list(ways))
    written = disguised(piece, ways[first], rng)
    if first == "spelling" and is_word(written, piece.language):
        return piece.written
    if first in _ALONE or rng.random() < 0.4:
        return written
    second = rng.choice([kind for kind in ways if kind not in (first, "case", *_LOSSY, *_ALONE)])
    return disguised(replace(piece, written=written), ways[second], rng)
