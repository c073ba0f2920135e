"""The project's own training sentences. A language model wrote and labelled them: no person checked the labels."""

import random
from collections.abc import Iterator
from functools import cache
from typing import Any

from uncloak.hanzi.segments import word_costs
from uncloak.hanzi.terms import categories
from uncloak.languages import pack
from uncloak.languages.packs import REPORTED
from uncloak.resources import PACKS, read_toml
from uncloak.scorers.card import MULTILINGUAL
from uncloak.training.corpus import Row, is_held_out
from uncloak.training.labels import flagged_lines, graded

_HARMLESS = "harmless"


def written_rows(language: str, seed: int = 0, held_out_one_in: int | None = None) -> Iterator[Row]:
    """Each line of written/*.tsv: a rating out of 100, flags, and a text. Placeholders take groups at random."""
    rng, frames = random.Random(seed), frames_of(language)
    groups = [[forms] * 2 if isinstance(forms, str) else forms for forms in frames.get("groups", [""])]
    for path in sorted((PACKS / language / "written").glob("*.tsv")):
        for (rating, flags, text), judged in flagged_lines(path):
            held_out = held_out_one_in is not None and is_held_out(text, held_out_one_in)
            for person, people in rng.sample(groups, frames.get("copies", 1) if "{pe" in text else 1):
                filled = text.replace("{person}", person).replace("{people}", people)
                yield Row(filled, graded(int(rating), flags, judged), language, f"written/{path.stem}", held_out)


def lexicon_rows(language: str, seed: int) -> Iterator[Row]:
    """Each term in a frame, so that the model knows the rare ones. Harmless words fill the same frames."""
    rng, frames = random.Random(seed), frames_of(language)
    words = pack(language).terms | {_HARMLESS: tuple(_harmless_words(language, rng))}
    for category, frame in frames["frames"].items():
        for word in words.get(category, ()):
            for text in rng.sample(frame["texts"], 1 if category == _HARMLESS else frames.get("copies", 1)):
                yield Row(text.format(word), graded(frame["rating"], frame["flags"]), language, f"lexicon/{category}")


@cache
def frames_of(language: str) -> dict[str, Any]:
    """What a language's own frames.toml leaves out is as in the one that suits any language."""
    paths = (PACKS / code / "written" / "frames.toml" for code in (MULTILINGUAL, language))
    return {key: value for path in paths if path.exists() for key, value in read_toml(path).items()}


def _harmless_words(language: str, rng: random.Random) -> Iterator[str]:
    terms = pack(language).terms
    if language == "en":
        yield from _rare_english_words(rng)
        return
    yield from terms["innocent"]
    if language == "zh":
        plain = [word for word, cost in word_costs().items() if cost < 14 and word not in categories()]
    else:
        lines = (row.text for row in written_rows(language) if row.labels["TOXICITY"] < 0.1)
        listed = {word for forms in terms.values() for word in forms}
        plain = sorted({word for line in lines for word in line.lower().split()} - listed)
    yield from rng.sample(plain, min(len(plain), 1000))


def _rare_english_words(rng: random.Random) -> Iterator[str]:
    """Long words that hold a short term by chance, such as "cockatoo", and others that are merely rare."""
    words, terms = pack("en").words, pack("en").terms
    known = {term for category in terms.values() for term in category} | words.loaded
    short = [term for category in REPORTED for term in terms[category] if len(term) <= 4]
    for word in sorted(word for word in words.keys if words.is_listed(word) and words.cost(word) > 12):
        if word not in known and not any(word[:end] in known and end > 4 for end in range(len(word))):
            holds_term = any(term in word and len(word) > len(term) + 3 for term in short)
            if rng.random() < (0.5 if holds_term else 0.015) and "fuck" not in word and "shit" not in word:
                yield word
