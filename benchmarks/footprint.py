"""Measures memory, start-up and growth of cost: python benchmarks/footprint.py ENGLISH.csv CHINESE.csv OTHERS.csv"""

import argparse
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from comments import read_comments

import uncloak

SAMPLES = {"English": "They are s7uuupi-d and 1g.n0rant", "Chinese": "你这个废雾", "Others": "Eres un 1d10ta"}
HOSTILE = ("a ", "s", "$*|1", "e\u0301\u0302\u0303", "idiot", "傻", "🐶", "你🐶🐴🌿", "你sbd", "傻.")
ROWS = 1000


def first_score_seconds(text: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "uncloak", "score", text], check=True, capture_output=True)
    return time.perf_counter() - start


def restoring_seconds(text: str) -> float:
    start = time.process_time()
    uncloak.restore(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for language in SAMPLES:
        parser.add_argument(language, type=Path, help="a CSV file with a text column")
    arguments, shield = parser.parse_args(), uncloak.Shield()
    for language, sample in SAMPLES.items():
        rows = read_comments(getattr(arguments, language))
        list(shield.score_many(row["text"] for row in rows[:: max(1, len(rows) // ROWS)]))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        first = statistics.median(first_score_seconds(sample) for _ in range(5))
        print(f"After {language}: peak memory {peak / 1e6:.0f} MB. A new process scores it in {first:.1f} s")
    for unit in HOSTILE:
        opening = "" if unit[0] < "\u3000" else "你"
        short, long = (restoring_seconds(opening + unit * (size // len(unit))) for size in (4_000, 40_000))
        print(f"Restoring {unit!r} over and over: 4,000 characters {short:.3f} s, 40,000 {long / short:.1f} times that")


if __name__ == "__main__":
    main()
