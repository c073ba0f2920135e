"""The rows that the Chinese model learns from: public ones, with our ratings, and the project's own."""

import random
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from uncloak.hanzi.script import simplified
from uncloak.hanzi.segments import segment, word_costs
from uncloak.hanzi.terms import categories, chinese_terms, costs_with_terms
from uncloak.lexicon import REPORTED
from uncloak.resources import CHINESE, read_rows, read_toml
from uncloak.training.corpus import read_source
from uncloak.training.mixture import text_key
from uncloak.training.written import graded_labels

_FOLDER = CHINESE / "written"
_HELD_OUT_ONE_IN = 25
_PEOPLE_SHARE = 0.75  # of TOXICITY, where a row has both people's label and a model's rating


class Row(NamedTuple):
    text: str
    labels: dict[str, float]
    held_out: bool = False


def public_rows(data: Path, sources: Sequence[Mapping[str, Any]]) -> dict[str, list[Row]]:
    """By source. An everyday row with a rating goes under "screened", since those are the ones that look toxic."""
    ratings = {key: graded_labels(int(rating), flags) for key, rating, flags in read_rows(CHINESE / "ratings.tsv")}
    rows: dict[str, list[Row]] = {"screened": []}
    for source in sources:
        name, everyday = source["name"], source["labels"] == "everyday"
        rows[name] = []
        for _, text, labels, held_out in read_source(data, source):
            rated = ratings.get(text_key(text), {})
            if everyday and rated:
                rows["screened"].append(Row(text, rated, held_out))
            elif rated and "TOXICITY" in labels:
                toxicity = _PEOPLE_SHARE * labels["TOXICITY"] + (1 - _PEOPLE_SHARE) * rated["TOXICITY"]
                rows[name].append(Row(text, rated | {"TOXICITY": toxicity}, held_out))
            elif rated or labels:
                rows[name].append(Row(text, rated or labels, held_out))
    return rows


def holds_term(text: str) -> bool:
    return any(categories().get(word) in REPORTED for word in segment(simplified(text), costs_with_terms()))


def written_rows(seed: int = 0, name: str = "*") -> Iterator[Row]:
    """Each line of written/*.tsv: a rating out of 100, flags, and a text. A model wrote and labelled them."""
    rng, groups = random.Random(seed), read_toml(_FOLDER / "frames.toml")["groups"]
    for path in sorted(_FOLDER.glob(f"{name}.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines():
            rating, flags, text = line.split("\t")
            held_out = zlib.crc32(text.encode()) % _HELD_OUT_ONE_IN == 0
            yield Row(text.replace("{people}", rng.choice(groups)), graded_labels(int(rating), flags), held_out)


def lexicon_rows(seed: int) -> Iterator[Row]:
    """Each term in a frame, so that the model knows the rare ones. Innocent words fill the same frames."""
    rng, terms = random.Random(seed), dict(chinese_terms())
    plain = [word for word, cost in word_costs().items() if cost < 14 and word not in categories()]
    terms["harmless"] = (*terms["innocent"], *rng.sample(plain, 1000))
    for category, frame in read_toml(_FOLDER / "frames.toml")["frames"].items():
        for term in terms[category]:
            yield Row(rng.choice(frame["texts"]).format(term), graded_labels(frame["rating"], frame["flags"]))
