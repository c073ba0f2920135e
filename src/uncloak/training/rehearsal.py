"""Lessons that hold a model to its old answers while it is fine-tuned, so that it forgets little."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, islice, zip_longest
from string import ascii_lowercase

import numpy as np
from scipy import special

from uncloak.languages import pack, packs
from uncloak.scorers.model import Model
from uncloak.training.corpus import Row
from uncloak.training.loop import Lesson
from uncloak.training.written import written_rows

_FOR_EACH_TAUGHT, _ENOUGH = 1.5, 3000
_LONGEST = 90  # characters: a short text holds as much in place for less work
_HARMLESS = ""
_SHARES = {_HARMLESS: 4, "THREAT": 3, "IDENTITY_ATTACK": 2}  # any other attribute has one


def rehearsal(model: Model, taught: int, apart: Collection[str], seed: int) -> list[Lesson]:
    """Our own sentences, but for those in `apart`. They outnumber the `taught` lessons unless those are many."""
    rows = [row for code in model.card.languages if code in packs() for row in written_rows(code)]
    rows = [row for row in rows if len(row.text) <= _LONGEST and row.text.casefold() not in apart]
    (rng := random.Random(seed)).shuffle(rows)
    count = max(min(round(_FOR_EACH_TAUGHT * taught), _ENOUGH), taught // 2)
    drawn = _balanced(rows, model.card.calibration, count)
    windows = [model.tokens.windows(model.tokens.encode(row.text, row.language))[0] for row in drawn]
    windows += [_scrap(ids, model, row.language, rng) for ids, row in zip(windows, drawn, strict=True)][::2]
    targets = special.expit(model.window_logits([[ids] for ids in windows]).astype(np.float64))
    return [Lesson(model.tokens.frame(ids), tuple(own)) for ids, own in zip(windows, targets.tolist(), strict=True)]


def _scrap(ids: Sequence[int], model: Model, language: str, rng: random.Random) -> Sequence[int]:
    """A token or two of a sentence, or a few letters. Else short abuse teaches that all short, odd words are abuse."""
    if rng.random() < 0.6:
        letters = pack(language).settings.letters or ascii_lowercase
        return model.tokens.encode("".join(rng.choices(letters, k=rng.randint(2, 4))), language)
    start = rng.randrange(len(ids) or 1)
    return ids[start : start + rng.randint(1, 2)]


def _balanced(rows: list[Row], attributes: Collection[str], count: int) -> list[Row]:
    """Takes from each kind in turn. Threats are rare, and a draw by chance would hold too few to keep them in place."""
    ranked = sorted(attributes, key=lambda name: -_SHARES.get(name, 1))
    kinds = defaultdict(list)
    for row in rows:
        kinds[next((name for name in ranked if row.labels.get(name, 0) >= 0.5), _HARMLESS)].append(row)
    piles = [
        own[start::share] for kind, own in kinds.items() for share in [_SHARES.get(kind, 1)] for start in range(share)
    ]
    return list(islice(filter(None, chain.from_iterable(zip_longest(*piles))), count))
