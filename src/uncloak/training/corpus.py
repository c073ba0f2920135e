"""Reads the public data that a recipe describes."""

import csv
import gzip
import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from uncloak.errors import InputError
from uncloak.resources import PACKS
from uncloak.training.labels import READERS, Labels, flagged_lines, graded
from uncloak.training.recipe import Recipe, Source

# The marks that a set's makers left for names and links. They would tell the model which set a row is from.
_PLACEHOLDERS = re.compile(
    r"\[(?:USER|URL|NAME|RELIGION)\]|<\w+>|<handle replaced>|\bRT\b|\bURL\b|@user\.IDX|@\w+|https?://\S+|&#?\w+;"
)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_PEOPLE_SHARE = 0.75  # of TOXICITY, where a row has both people's label and a model's rating


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    labels: Labels
    language: str
    source: str
    held_out: bool = False
    english: str | None = None  # the text or its translation, where there is one
    # A teacher's choice of the tokens to train on, and its view of how much they may teach.
    window: Sequence[int] | None = None
    difficulty: float = 0.0

    @property
    def toxic(self) -> bool:
        return self.labels.get("TOXICITY", 0.0) >= 0.5


def is_held_out(text: str, one_in: int) -> bool:
    return zlib.crc32(text.encode()) % one_in == 0


def read_corpus(folder: Path, recipe: Recipe) -> list[Row]:
    return [row for source in recipe.sources for row in read_source(folder, source, recipe)]


def read_source(folder: Path, source: Source, recipe: Recipe) -> Iterator[Row]:
    path = folder / source.file
    if hashlib.sha256(path.read_bytes()).hexdigest() != source.sha256:
        raise InputError(f"{path} does not match the sha256 that the recipe gives for it")
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        for record in csv.DictReader(file):
            held_out = is_held_out(record.get("english", record["text"]), recipe.held_out_one_in)
            language = source.language or record.get("language", recipe.language)
            for original, labels in READERS[source.labels](record):
                text = _PLACEHOLDERS.sub(" ", original)
                english = text if language == "en" else record.get("english")
                yield Row(text, labels, language, source.name, held_out, english)
                # The calm sentences of toxic comments are the look-alike negatives that such a set lacks.
                if source.sentences and len(sentences := _SENTENCE_END.split(text)) > 1:
                    yield from (Row(one, {}, language, f"{source.name}_sentences", held_out) for one in sentences)


def rating_of(row: Row) -> Labels:
    """A language model's labels for a public row, where its language's ratings.tsv has them."""
    return _ratings(row.language).get(hashlib.sha256(row.text.encode()).hexdigest()[:12], {})


def with_ratings(rows: Sequence[Row], recipe: Recipe) -> Iterator[Row]:
    """A rated everyday row moves to the source "screened", since those are the ones that look toxic."""
    everyday = {source.name for source in recipe.sources if source.labels == "everyday"}
    for row in rows:
        rated = rating_of(row)
        if rated and row.source in everyday:
            yield replace(row, labels=rated, source="screened")
        elif rated:
            toxicity = rated["TOXICITY"]
            if "TOXICITY" in row.labels:
                toxicity = _PEOPLE_SHARE * row.labels["TOXICITY"] + (1 - _PEOPLE_SHARE) * toxicity
            yield replace(row, labels=row.labels | rated | {"TOXICITY": toxicity})
        elif row.labels or row.english:
            yield row


@cache
def _ratings(language: str) -> dict[str, Labels]:
    path = PACKS / language / "ratings.tsv"
    lines = flagged_lines(path) if path.exists() else ()
    return {key: graded(int(rating), next(iter(flags), None), judged) for (key, rating, *flags), judged in lines}
