"""Measures memory, start-up and growth of cost: python benchmarks/footprint.py ENGLISH.csv CHINESE.csv OTHERS.csv"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from string import ascii_lowercase

from comments import read_comments

import uncloak

SAMPLES = {"English": "They are s7uuupi-d and 1g.n0rant", "Chinese": "你这个废雾", "Others": "Eres un 1d10ta"}
# A hostile text is drawn at random from each of these, so that no cache helps.
HOSTILE = {
    "English": ("s", "$*|1", "e\u0301\u0302\u0303", f"{ascii_lowercase}     ", "$*|1!@34 5aeis", "абвгдеaeopcx0  "),
    "Chinese": ("傻", "傻.", "你我的sbdmtcn", "你我的🐶🐴🌿🐔🐷", "".join(map(chr, range(0x4E00, 0x7000)))),
}
ROWS, SIZE = 1000, 2000


def first_score_seconds(text: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "uncloak", "score", text], check=True, capture_output=True)
    return time.perf_counter() - start


def scoring_seconds(shield: uncloak.Shield, text: str) -> float:
    start = time.process_time()
    shield.score(text)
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
    rng = random.Random(0)
    for language, alphabets in HOSTILE.items():
        unseen = " ".join(row["text"] for row in read_comments(getattr(arguments, language))[1::2])
        prose = statistics.fmean(scoring_seconds(shield, unseen[at * SIZE :][:SIZE]) for at in range(5))
        for alphabet in alphabets:
            short, long = (scoring_seconds(shield, "".join(rng.choices(alphabet, k=k))) for k in (SIZE, 5 * SIZE))
            print(
                f"{alphabet[:16]!r}: {short / prose:.1f} times {language} prose; five times as long, {long / short:.1f}"
            )


if __name__ == "__main__":
    main()
