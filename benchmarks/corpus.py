"""Measures how a run over a file scales with cores and rows: python benchmarks/corpus.py COMMENTS.csv

Needs the `benchmark` extra, Linux and two idle cores. Times are by the clock, and include start-up.
"""

import argparse
import csv
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from comments import read_comments

from uncloak.hanzi.script import chinese_spans

GROWTH = 10


def write(path: Path, texts: list[str]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return path


def measure(source: Path, rows: int, cores: list[int]) -> tuple[float, float]:
    """The seconds that the command takes when it is held to `cores`, and the peak bytes of all its processes."""
    command = [sys.executable, "-m", "uncloak", "score", "-i", source, "-o", source.with_name("scored.csv")]
    start, peak = time.perf_counter(), 0
    run = psutil.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(process.memory_info().rss for process in (run, *run.children())))
        time.sleep(0.1)
    seconds, summary = time.perf_counter() - start, run.stderr.read()
    if f"{rows:,} rows written" not in summary:
        sys.exit(summary)
    figures = f"{seconds:7.1f} s {rows / seconds:7.1f} rows a second {peak / 1e6:5.0f} MB"
    print(f"{rows:7,} rows on {'one core ' if len(cores) == 1 else 'two cores'} {figures}", flush=True)
    return seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comments", type=Path, nargs="+", help="CSV files with a text column")
    parser.add_argument(
        "--rows", type=int, default=5000, help=f"of the small run; the large has {GROWTH} times as many"
    )
    arguments = parser.parse_args()
    if arguments.rows <= 512:
        parser.error("--rows must be over 512, or the small run starts no workers")
    rows, cores = arguments.rows, sorted(os.sched_getaffinity(0))[:2]
    texts = list(dict.fromkeys(row["text"] for path in arguments.comments for row in read_comments(path)))
    # Loading the second language, as a rare row of the large run would, is no growth with rows.
    texts = [text for text in texts if bool(chinese_spans(text)) == bool(chinese_spans(texts[0]))]
    if len(cores) < 2 or len(texts) < GROWTH * rows:
        sys.exit(f"This needs two cores and {GROWTH * rows:,} different texts; it has {len(cores)} and {len(texts):,}.")
    texts = random.Random(0).sample(texts, GROWTH * rows)
    sample = sorted(texts, key=len)[GROWTH // 2 :: GROWTH]  # with the same spread of lengths
    random.Random(0).shuffle(sample)
    print(f"comments of {statistics.fmean(map(len, texts)):.0f} characters on average")
    with tempfile.TemporaryDirectory() as folder:
        small, large = write(Path(folder, "small.csv"), sample), write(Path(folder, "large.csv"), texts)
        one, _ = measure(small, rows, cores[:1])
        two, memory = measure(small, rows, cores)
        long, long_memory = measure(large, len(texts), cores)
    print(f"two cores are {one / two:.2f} times as fast as one")
    print(
        f"{GROWTH} times the rows take {long / two:.1f} times the time and {long_memory / memory:.2f} times the memory"
    )
    hours = 2 * long / len(texts) * 1e9 / 3600
    print(f"a billion rows take {hours:,.0f} core-hours")


if __name__ == "__main__":
    main()
