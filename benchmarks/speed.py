"""Measures speed, memory, start-up and growth of cost: python benchmarks/speed.py COMMENTS.csv

Needs the `benchmark` extra, and downloads BERT-base. Speeds are in CPU time, so the number of cores does not matter.
"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from comments import read_comments

import uncloak

WARM_UP = 200
HOSTILE = {"a a a": "a ", "sss": "s", "$*|1": "$*|1", "stacked accents": "e\u0301\u0302\u0303", "glued": "idiot"}
HOSTILE_CHINESE = {
    "one character": "傻",
    "one emoji": "🐶",
    "mixed emoji": "你🐶🐴🌿",
    "initials": "你sbd",
    "noise": "傻.",
}
BERTS = {"en": "google-bert/bert-base-uncased", "zh": "google-bert/bert-base-chinese"}
SAMPLES = {"en": "They are s7uuupi-d and 1g.n0rant", "zh": "你这个废雾"}


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def bert_seconds(name: str, texts: list[str]) -> float:
    """BERT-base in PyTorch fp32, in batches of like length, with no text cut short."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    def run(texts: list[str]) -> None:
        encoded = tokenizer(texts, truncation=True, max_length=512, return_overflowing_tokens=True)["input_ids"]
        encoded.sort(key=len)
        while encoded:
            size = max(1, 512 // len(encoded[-1]))
            with torch.inference_mode():
                model(**tokenizer.pad({"input_ids": encoded[-size:]}, return_tensors="pt"))
            del encoded[-size:]

    run(texts[:4])
    return cpu_seconds(run, texts)


def first_score_seconds(text: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "uncloak", "score", text]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comments", type=Path, help="a CSV file with a text column")
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--language", choices=BERTS, default="en", help="with zh, both languages are loaded")
    arguments = parser.parse_args()
    language = arguments.language
    texts = list(dict.fromkeys(row["text"] for row in read_comments(arguments.comments)))
    random.Random(0).shuffle(texts)
    warm, texts = texts[:WARM_UP], texts[WARM_UP : WARM_UP + arguments.rows]

    # Each measure has a shield of its own, so that no cache has seen its texts.
    restoring, scoring = uncloak.Shield(), uncloak.Shield()
    for text in warm:
        restoring.restore(text)
    list(scoring.score_many([SAMPLES["en"], *warm]))
    restore = cpu_seconds(lambda: [restoring.restore(text) for text in texts])
    score = cpu_seconds(lambda: list(scoring.score_many(texts)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{len(texts):,} comments of {statistics.fmean(map(len, texts)):.0f} characters on average")
    print(f"restore and score  {len(texts) / score:8.1f} texts a CPU second")
    print(f"restore alone      {len(texts) / restore:8.1f} texts a CPU second, {restore / score:.1%} of the time")
    print(f"peak memory        {peak / 1e6:8.0f} MB")
    print(f"first score        {statistics.median(first_score_seconds(SAMPLES[language]) for _ in range(5)):8.2f} s")
    for name, unit in (HOSTILE_CHINESE if language == "zh" else HOSTILE).items():
        short, long = (cpu_seconds(restoring.restore, unit * (size // len(unit))) for size in (9_000, 90_000))
        print(f"restoring {name:16} 9,000 characters {short:.3f} s, 90,000 {long:.3f} s: {long / short:.1f} times")
    bert = bert_seconds(BERTS[language], texts)
    print(
        f"BERT-base          {len(texts) / bert:8.1f} texts a CPU second: uncloak is {bert / score:.1f} times as fast"
    )


if __name__ == "__main__":
    main()
