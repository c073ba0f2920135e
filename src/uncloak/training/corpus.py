"""Reads the folder of data that a recipe describes, into one table of texts and targets."""

import csv
import gzip
import hashlib
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncloak.errors import InputError
from uncloak.scorers.tokens import Tokens
from uncloak.training.sources import READERS, TARGETS

# The marks that a set's makers left for names and links. They would tell the model which set a row is from.
_PLACEHOLDERS = re.compile(r"\[(?:USER|URL|NAME|RELIGION)\]|<\w+>|\bRT\b|\bURL\b|@\w+|https?://\S+|&#?\w+;")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_HELD_OUT_ONE_IN = 25


@dataclass(frozen=True)
class Corpus:
    """Parallel columns. `labels` has one column per target, NaN where the source does not say."""

    sources: NDArray[np.str_]
    texts: list[str]
    ids: list[list[int]]
    labels: NDArray[np.float64]
    held_out: NDArray[np.bool_]


def read_corpus(folder: Path, sources: Sequence[Mapping[str, Any]], tokens: Tokens) -> Corpus:
    rows = []
    seen: set[tuple[int, ...]] = {()}
    for source in sources:
        for name, text, labels, held_out in read_source(folder, source):
            ids = tokens.encode(text)
            if tuple(ids) not in seen:
                seen.add(tuple(ids))
                rows.append((name, text, ids, [labels.get(target, np.nan) for target in TARGETS], held_out))
    names, texts, all_ids, table, held = zip(*rows, strict=True)
    return Corpus(np.array(names), list(texts), list(all_ids), np.array(table), np.array(held))


def read_source(folder: Path, source: Mapping[str, Any]) -> Iterator[tuple[str, str, dict[str, float], bool]]:
    path, name = folder / source["file"], source["name"]
    if hashlib.sha256(path.read_bytes()).hexdigest() != source["sha256"]:
        raise InputError(f"{path} does not match the sha256 that the recipe gives for it")
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            held_out = zlib.crc32(row["text"].encode()) % _HELD_OUT_ONE_IN == 0
            for original, labels in READERS[source["labels"]](row):
                text = _PLACEHOLDERS.sub(" ", original)
                yield name, text, labels, held_out
                # The calm sentences of toxic comments are the look-alike negatives that such a set lacks.
                if source.get("sentences") and len(sentences := _SENTENCE_END.split(text)) > 1:
                    yield from ((f"{name}_sentences", sentence, {}, held_out) for sentence in sentences)
