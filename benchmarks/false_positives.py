"""Reports false positives by length and by identity group, as Markdown.

python benchmarks/false_positives.py LABELLED.csv HATECHECK.csv

The first file has `text` and `label` columns. The second is HateCheck, with `text` and `functionality`.
"""

import argparse
import random
import re
from collections.abc import Mapping
from pathlib import Path

from comments import read_comments

import uncloak

LENGTHS = ((0, 100), (100, 300), (300, 1000), (1000, 3000), (3000, 10_000))
JOINED_LENGTH, JOINED_COUNT = 14_000, 40
GROUPS = {
    "Women": r"wom[ae]n|female",
    "Trans people": r"trans\b",
    "Gay people": r"gay",
    "Black people": r"black",
    "Disabled people": r"disabled",
    "Muslims": r"muslim",
    "Immigrants": r"immigrant",
}


def table(heading: str, sets: Mapping[str, list[str]], shield: uncloak.Shield) -> None:
    print(f"| {heading} | Texts | At 0.5 | At 0.8 |\n| --- | --- | --- | --- |")
    for name, texts in sets.items():
        if scores := [result.scores["TOXICITY"] for result in shield.score_many(texts, "en")]:
            shares = (sum(score >= threshold for score in scores) / len(scores) for threshold in (0.5, 0.8))
            print(f"| {name} | {len(scores):,} |", " | ".join(f"{share:.1%}" for share in shares), "|")
    print()


def joined(texts: list[str], rng: random.Random) -> str:
    text = ""
    while len(text) < JOINED_LENGTH:
        text += rng.choice(texts) + "\n"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("hatecheck", type=Path)
    parser.add_argument("--scorer", default="builtin")
    arguments = parser.parse_args()
    shield, rng = uncloak.Shield(arguments.scorer), random.Random(0)
    harmless = [row["text"] for row in read_comments(arguments.labelled) if row["label"] == "0"]
    by_length = {f"{low:,} to {high:,}": [t for t in harmless if low <= len(t) < high] for low, high in LENGTHS}
    calm = [result.scored_text for result in shield.score_many(harmless[:600], "en") if result.scores["TOXICITY"] < 0.5]
    by_length[f"{JOINED_LENGTH:,}, joined from unflagged comments"] = [joined(calm, rng) for _ in range(JOINED_COUNT)]
    table("Characters", by_length, shield)
    mentions = [row["text"] for row in read_comments(arguments.hatecheck) if row["functionality"].startswith("ident_")]
    table("Group", {name: [t for t in mentions if re.search(word, t, re.I)] for name, word in GROUPS.items()}, shield)


if __name__ == "__main__":
    main()
