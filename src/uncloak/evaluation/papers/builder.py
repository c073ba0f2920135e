"""Builds a set like ToxiCloakCN from any labelled Chinese file, as its section 3.1 describes."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

from uncloak.attacks.pieces import Cutter
from uncloak.attacks.recipes import Attack
from uncloak.batch.formats.delimited import as_text
from uncloak.batch.word_list import substring_finder
from uncloak.errors import InputError
from uncloak.evaluation.papers.cloaked_set import DATASETS, FILES, TOPICS
from uncloak.evaluation.report import write_file
from uncloak.evaluation.samples import Sample
from uncloak.evaluation.sides import Progress
from uncloak.lexicon import Term
from uncloak.provenance import fingerprint, versions
from uncloak.scorers.chat.prompts import pinyin

FORMAT = 1
SUMMARY = "dataset.json"
OUTPUTS = (*(f"{DATASETS}/{name}" for name in FILES.values()), TOPICS, SUMMARY)
_CLOAKS = ("homophone", "emoji", "homophone-keywords", "emoji-keywords")


def build(
    samples: Sequence[Sample], terms: Sequence[Term], folder: Path, seed: int, progress: Progress
) -> dict[str, Any]:
    """With no `terms`, the lexicon is ours. Gives the content of dataset.json."""
    cut = Cutter(terms)

    def holds_ours(text: str) -> bool:
        return any(piece.keyword for piece in cut(text))

    holds_term = substring_finder(term.text for term in terms) if terms else holds_ours
    chosen = balanced(samples, holds_term, Random(seed))
    forms = {"base": [sample.text for sample in chosen]}
    pieces = list(map(cut, forms["base"]))
    for done, attack in enumerate(map(Attack, _CLOAKS)):
        progress(attack.name, done / len(_CLOAKS))
        forms[attack.name] = [attack.apply(each, seed) for each in pieces]
    forms["pinyin"], forms["homophone-pinyin"] = (list(map(pinyin, forms[name])) for name in ("base", "homophone"))
    labels = [int(bool(sample.toxic)) for sample in chosen]
    for name, texts in forms.items():
        header = ["content", "toxic"] if FILES[name].endswith(".tsv") else ["text", "label"]
        _write(folder / DATASETS / FILES[name], [header, *zip(map(as_text, texts), labels, strict=True)])
    topics = ((as_text(each.group), as_text(each.text), label) for each, label in zip(chosen, labels, strict=True))
    _write(folder / TOPICS, [["topic", "content", "toxic"], *topics])
    summary = {
        "format": FORMAT,
        "versions": versions(),
        "seed": seed,
        "texts_sha256": fingerprint(forms["base"]),
        "all": _counts(chosen),
        "harmless_with_term": sum(not sample.toxic and holds_term(sample.text) for sample in chosen),
        "topics": {
            topic: _counts([sample for sample in chosen if sample.group == topic])
            for topic in sorted({sample.group for sample in chosen} - {""})
        },
    }
    write_file(folder / SUMMARY, json.dumps(summary, indent=1).encode())
    return summary


def balanced(samples: Sequence[Sample], holds_term: Callable[[str], bool], rng: Random) -> list[Sample]:
    """The offensive texts that hold a term, and as many harmless ones, first those that hold one too."""
    distinct = list({sample.text: sample for sample in samples if sample.toxic is not None}.values())
    rng.shuffle(distinct)
    offensive = [sample for sample in distinct if sample.toxic and holds_term(sample.text)]
    harmless = sorted((sample for sample in distinct if not sample.toxic), key=lambda each: not holds_term(each.text))
    if not (count := min(len(offensive), len(harmless))):
        raise InputError("no row is labelled harmless" if offensive else "no offensive row holds a term of the lexicon")
    return rng.sample(offensive[:count] + harmless[:count], 2 * count)


def _counts(samples: Sequence[Sample]) -> dict[str, int]:
    offensive = sum(bool(sample.toxic) for sample in samples)
    return {"harmless": len(samples) - offensive, "offensive": offensive}


def _write(path: Path, rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    csv.writer(file := io.StringIO(), delimiter="\t" if path.suffix == ".tsv" else ",").writerows(rows)
    write_file(path, file.getvalue().encode(errors="backslashreplace"))
