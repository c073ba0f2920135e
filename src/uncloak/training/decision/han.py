"""Fits the Han engine's decision."""

import csv
import gzip
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, compress
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from uncloak.errors import InputError
from uncloak.hanzi.script import HAN
from uncloak.hanzi.segments import SCALE, word_costs
from uncloak.hanzi.terms import is_term
from uncloak.languages import pack
from uncloak.lexicon import Term
from uncloak.restoration.han.bigrams import Bigrams, Pairs, read_pairs
from uncloak.restoration.han.candidates import Candidate
from uncloak.restoration.han.features import Features
from uncloak.restoration.han.restorer import HanRestorer
from uncloak.training.decision import han_texts as plans
from uncloak.training.decision.fit import Budgets, Example, fit
from uncloak.training.decision.han_texts import Plan, Token
from uncloak.training.pack_texts import pack_texts

_LANGUAGE = "zh"
_ONE_SIGHTING = 1.5e-7  # about what it adds to the probability of a pair
_BUDGETS = Budgets(shown=0.07, scored=0.25)
_DENSE, _DENSE_WEIGHT = 3, 3  # disguises that make a text dense, and how many times each of them then counts
# Each source's share of the texts. Those of `_HEATED` may hide abuse that nobody planted.
_HEATED = {"cold": 5, "swsr": 2, "chbias": 1}
_CALM = {"lccc": 5, "cped": 1, "reviews": 3, "kdconv": 1, "crosswoz": 0.5, "smilechat": 0.5}
_OWN_HEATED, _OWN_CALM = 3, 3
_ODDITIES: dict[Plan, float] = {
    plans.unfamiliar: 0.2,
    plans.name: 0.1,
    plans.labels: 0.07,
    plans.alphanumeric: 0.07,
    plans.emoji_as_emoji: 0.1,
    plans.loose_punctuation: 0.15,
    plans.unpunctuated: 0.08,
}
_UNREAD = re.compile("://|@|[\u200b-\u200f\ufeff]")
_CLAUSE = re.compile("[^，。！？]+[，。！？]*")
_ODD = re.compile("[A-Za-z\U0001f300-\U0001faff]")


class Batch(NamedTuple):
    name: str  # seeds it
    texts: int
    plan: Plan | None = None
    holding: str = ""  # "terms" of the lexicon, or "letters" or emoji, if its texts must have them
    list_size: int = 0  # of a user's terms


class Sample(NamedTuple):
    tokens: list[Token]
    heated: bool
    terms: tuple[str, ...]

    @property
    def text(self) -> str:
        return "".join(token.written for token in self.tokens)


_BATCHES = [
    Batch("clean", 6500),
    Batch("letters", 1500, holding="letters"),
    Batch("slips", 800, plans.slip),
    Batch("terms", 5000, plans.terms(), "terms"),
    Batch("homophones", 2400, plans.homophones),
    Batch("emoji", 1600, plans.emoji),
    Batch("any kind", 1600, plans.any_kind),
    Batch("one word", 1200, plans.one_word),
    Batch("spelled out", 120, plans.spelled_out),
    *(
        Batch(f"list of {size}", count, list_size=size)
        for size, count in [(4, 300), (40, 400), (400, 1200), (3000, 500), (30_000, 300)]
    ),
]


def refit(data: Path) -> None:
    examples = (_example(sample, unseen_restorer(sample.terms).candidates(sample.text)) for sample in samples(data))
    fit(Features._fields, map(_weighted, examples), _BUDGETS, hidden=(48, 24), epochs=24, members=3).write("han")


def _weighted(example: Example) -> Example:
    """In a text that is full of disguises, to miss one is worse than to guess wrong."""
    found = list(compress(example.rows, example.right))
    more = found * (_DENSE_WEIGHT - 1) if len(found) >= _DENSE else []
    return example._replace(rows=[*example.rows, *more], right=[*example.right, *[True] * len(more)])


def samples(data: Path, batches: Sequence[Batch] = _BATCHES) -> Iterator[Sample]:
    sources = _sources(data)
    weights = [share for share, _, _ in sources]
    for batch in batches:
        rng = Random(batch.name)
        listed = tuple(plans.made_up_term(rng) for _ in range(batch.list_size))
        for number in range(batch.texts):
            rng = Random(f"{batch.name} {number}")
            while True:
                _, heated, texts = rng.choices(sources, weights)[0]
                excerpt = _excerpt(texts, rng)
                if HAN.search(excerpt) and (batch.holding != "letters" or _ODD.search(excerpt)):
                    text = plans.tokens(excerpt)
                    if batch.holding != "terms" or any(is_term(token.plain) for token in text):
                        break
            for oddity, chance in _ODDITIES.items():
                text = oddity(text, rng) if rng.random() < chance else text
            if listed and rng.random() < 0.5:
                term = rng.choice(listed)
                text = plans.terms([term])(plans.with_word(text, term, rng), rng)
            plan = rng.choice([None, None, plans.homophones]) if listed else batch.plan
            yield Sample(plan(text, rng) if plan else text, heated, listed)


def _example(sample: Sample, candidates: Sequence[tuple[Candidate, Features]]) -> Example:
    """A candidate is right if it lies on a disguise, and at least half of what it brings in was meant there."""
    text, starts = sample.text, [0, *accumulate(len(token.written) for token in sample.tokens)]
    rows, right = [], []
    for candidate, features in candidates:
        start, end = candidate.span
        under = sample.tokens[bisect_right(starts, start) - 1 : bisect_left(starts, end)]
        if any(token.written != token.plain for token in under):
            plain = "".join(token.plain for token in under)
            new = [one in plain for one in candidate.word if one not in text[start:end]]
            right.append(2 * sum(new) >= len(new) if new else candidate.word in plain)
        elif features.conventional and not features.runner_up:
            right.append(True)  # the writer's own disguise, in a form that is listed
        elif sample.heated and features.abusive and not features.runner_up:
            continue  # likewise, as likely as not
        else:
            right.append(False)
        rows.append(features)
    planted = any(token.written != token.plain for token in sample.tokens)
    return Example(rows, right, clean=not (sample.terms or planted or any(right)))


def _excerpt(texts: Sequence[str], rng: Random) -> str:
    """A few clauses in a row, or now and then several texts."""
    if rng.random() < 0.03:
        return "".join(rng.sample(texts, 5))[:200]
    clauses = _CLAUSE.findall(rng.choice(texts))
    count = rng.choice([1, 2, 3, 5, 8])
    first = rng.randint(0, max(0, len(clauses) - count))
    excerpt = "".join(clauses[first : first + count])[:100]
    return excerpt.rstrip("，。") if rng.random() < 0.7 else excerpt


def _sources(data: Path) -> list[tuple[float, bool, list[str]]]:
    own = [text for text in pack_texts(pack(_LANGUAGE), data) if text.own]
    return [
        (_OWN_HEATED, True, [text.text for text in own if text.toxic]),
        (_OWN_CALM, False, [text.text for text in own if not text.toxic]),
        *((share, True, _read(data / _LANGUAGE / f"{name}.csv.gz")) for name, share in _HEATED.items()),
        *((share, False, _read(data / _LANGUAGE / "unlabelled" / f"{name}.csv.gz")) for name, share in _CALM.items()),
    ]


def _read(path: Path) -> list[str]:
    if not path.is_file():
        raise InputError(f"the Han decision is fitted on {path}, which is missing")
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return [row["text"] for row in csv.DictReader(file) if not _UNREAD.search(row["text"])]


@cache
def unseen_restorer(terms: tuple[str, ...]) -> HanRestorer:
    return HanRestorer(pack(_LANGUAGE), map(Term, terms), _unseen())


@cache
def _unseen() -> Bigrams:
    """The table of pairs, less what one text added to each. It was counted on the very texts that are read here.

    With the whole table, their rarest pairs would all seem familiar, and the decision would distrust new text.
    """
    keys, lifts, backoffs = read_pairs(pack(_LANGUAGE).folder / "pairs.npz")
    costs, first, second = np.array(list(word_costs().values())), keys >> 16, keys & 0xFFFF
    backed_off = np.exp(-costs[first] - backoffs[first] / SCALE - costs[second])
    left = np.maximum(1.0, np.exp(lifts / SCALE) - _ONE_SIGHTING / backed_off)
    return Bigrams(Pairs(keys, (SCALE * np.log(left)).round().astype(np.uint8), backoffs))
