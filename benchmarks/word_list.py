"""Measures what a large Chinese word list costs: python benchmarks/word_list.py CLEAN_COMMENTS.csv

The list is made up, as real ones are not public: a third rare words, a third two words joined, a third random
characters. None of its terms stands in the comments, so every further change to them is a mistake.
"""

import argparse
import random
import time
from pathlib import Path

from comments import read_comments

import uncloak
from uncloak.hanzi.script import HAN_RUN
from uncloak.hanzi.segments import word_costs


def made_up_terms(count: int, absent_from: str) -> list[str]:
    rng, words = random.Random(0), [word for word in word_costs() if HAN_RUN.fullmatch(word)]
    common, rare = words[:20_000], [word for word in words[20_000:] if len(word) > 1]
    characters = [word for word in common if len(word) == 1]
    terms: set[str] = set()
    while len(terms) < count:
        made = rng.choice(rare), "".join(rng.sample(common, 2)), "".join(rng.sample(characters, rng.randint(2, 4)))
        terms.update(term for term in made if term not in absent_from)
    return sorted(terms)[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comments", type=Path, help="a CSV file with a text column of undisguised Chinese")
    parser.add_argument("--terms", type=int, default=50_000)
    arguments = parser.parse_args()
    texts = [row["text"] for row in read_comments(arguments.comments)]
    list(uncloak.Shield().score_many(texts))  # loads the models, and fills the caches that all shields share
    for terms in ([], made_up_terms(arguments.terms, "\n".join(texts))):
        start = time.process_time()
        shield = uncloak.Shield(terms=terms)
        shield.score("你好")
        loaded = time.process_time()
        results = list(shield.score_many(texts))
        each = (time.process_time() - loaded) / len(texts)
        edits = sum(len(result.restoration.edits) for result in results)
        print(f"{len(terms):6,} terms: ready in {loaded - start:.1f} s, {each * 1000:.1f} ms a text, {edits} edits")


if __name__ == "__main__":
    main()
