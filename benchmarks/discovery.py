"""Measures `uncloak discover` on logs with planted code words: python benchmarks/discovery.py DATA_FOLDER [--scale]

The folder is the one that the models' recipes read. Messages are real or the packs' own, and the moderators are
simulated. So are the scores, unless --score is given: scoring takes most of the time, and is not what is measured.
Whatever is found and was not planted counts as wrong, even where it is real abuse.
"""

import argparse
import csv
import io
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from comments import read_comments

import uncloak
from uncloak.cli.main import main as command_line
from uncloak.languages import pack
from uncloak.languages.commonness import words_in
from uncloak.languages.packs import REPORTED
from uncloak.text.words import phrase_key

# Each language's file, the column that marks abuse in it, and the disguises that its code words get.
SOURCES = {
    "en": ("en/jigsaw_binary", "toxic", ("lookalike", "separator", "repeat")),
    "ru": ("world/parallel", "", ("lookalike", "separator", "repeat")),
    "ar": ("world/ar_mpold", "label", ("tatweel", "separator")),
    "hi": ("world/hi_trac", "label", ("invisible", "separator")),
    "ko": ("world/ko_curse", "label", ("split", "digits")),
    "ja": ("world/parallel", "", ("halfwidth", "separator")),
    "zh": ("zh/cold", "offensive", ("homophone", "separator")),
}
PLANTS = {"coinage": 4, "repurposed": 2, "phrase": 2, "spelling": 2, "jargon": 3, "allowed": 1}
TO_BAN = ("coinage", "repurposed", "phrase", "spelling")
ABUSIVE, DISGUISED, INNOCENT_USE, IN_ABUSE = 0.1, 0.25, 0.15, 0.4  # shares of messages, and then of a plant's
REMOVES_ABUSE, REMOVES_OTHERS = 0.85, 0.02
FLAGS_ABUSE, FLAGS_OTHERS = 0.75, 0.03
FEWEST, MOST, LONGEST = 12, 40, 120  # messages for a plant, and characters


@dataclass(frozen=True)
class Plant:
    kind: str
    text: str


def background(data: Path, language: str) -> tuple[list[str], list[str]]:
    """Harmless and abusive messages."""
    name, column, _ = SOURCES[language]
    rows = [row for row in read_comments(data / f"{name}.csv.gz") if row.get("language", language) == language]
    rows = [row for row in rows if 10 < len(row["text"]) <= LONGEST]
    if column:
        return tuple([row["text"] for row in rows if row[column] == value] for value in "01")
    lines = (pack(language).folder / "written" / "insults.tsv").read_text(encoding="utf-8").splitlines()
    return [row["text"] for row in rows], [line.split("\t")[-1] for line in lines]


def plants(language: str, harmless: list[str], rng: random.Random) -> list[Plant]:
    spaced, everything = pack(language).settings.spacing == "words" and language != "zh", "\n".join(harmless).lower()
    costs = {word.lower(): cost for text in harmless[:1500] for word, cost in words_in(text, language)}
    words = sorted(word for word, cost in costs.items() if 10.5 < cost < 14 and len(word) >= 2 + 3 * spaced)
    rare = [word for word in words if everything.count(word) <= 2 and word not in pack(language).forms]
    rare = [word for word in rare if word.isascii() == (language == "en") and not any(map(str.isdigit, word))]
    terms = [term for kind in REPORTED[:2] for term in pack(language).terms[kind] if " " not in term]
    terms = [
        term
        for term in terms
        if len(term) >= (7 if spaced else 2 + (language != "zh")) and (language == "en" or not term.isascii())
    ]

    def unused(make: Callable[[], str]) -> str:
        while (word := make()) in everything or "*" in uncloak.censor(word):
            pass
        return word

    def coinage() -> str:
        first, second = rng.sample(rare, 2)
        return first[:3] + second[2:6] if spaced else first[0] + second[1:3] + rng.choice(rare)[-1]

    def misspelling() -> str:
        term = rng.choice(terms)
        if language == "zh":
            return uncloak.attack(term, "homophone-keywords", rng.randrange(10**6))
        at = rng.randrange(1, len(term))
        if language == "ko":  # another vowel
            return term[:at] + chr(ord(term[at]) + 28 * rng.choice((-1, 1))) + term[at + 1 :]
        return term[:at] + rng.choice(rng.choice(rare)) + term[at + 1 :]

    makers = {
        "coinage": partial(unused, coinage),
        "jargon": partial(unused, coinage),
        "repurposed": lambda: rng.choice(rare),
        "phrase": lambda: (" " * (spaced or language == "ko")).join(rng.sample(rare, 2)),
        "spelling": partial(unused, misspelling),
        "allowed": lambda: rng.choice([term for term in terms if "*" in uncloak.censor(term)]),
    }
    return [Plant(kind, makers[kind]()) for kind, count in PLANTS.items() for _ in range(count)]


def planted_log(
    data: Path, language: str, size: int, seed: int, times: int = 1
) -> tuple[list[dict[str, object]], list[Plant]]:
    rng, (harmless, abusive) = random.Random(f"{seed} {language}"), background(data, language)
    planted, rows = plants(language, harmless, rng), []
    pools = {False: rng.sample(harmless, len(harmless)), True: rng.sample(abusive, len(abusive))}
    drawn = Counter[bool]()

    def add(abuse: bool, word: str = "", meant: bool = False) -> None:
        drawn[abuse] += 1
        text = pools[abuse][drawn[abuse] % len(pools[abuse])]
        if word and language in ("zh", "ja"):
            cuts = [text.find(one) for one, _ in words_in(text, language)]
            at = rng.choice([0, *(b for a, b in pairwise(cuts) if 0 <= a < b)])
            text = text[:at] + word + text[at:]
        elif word:
            words = text.split()
            words.insert(rng.randint(0, len(words)), word + rng.choice(("", "들", "이", "은")) * (language == "ko"))
            text = " ".join(words)
        removed = rng.random() < (REMOVES_ABUSE if abuse or meant else REMOVES_OTHERS)
        flagged = rng.random() < (FLAGS_ABUSE if abuse else FLAGS_OTHERS)
        rows.append({"text": text, "removed": int(removed), "score": 0.9 if flagged else 0.1})

    for plant in planted:
        for _ in range(times * rng.randint(FEWEST, MOST)):
            word = plant.text
            if plant.kind not in TO_BAN or (plant.kind == "repurposed" and rng.random() < INNOCENT_USE):
                add(plant.kind == "jargon" and rng.random() < ABUSIVE, word)
                continue
            if plant.kind != "spelling" and rng.random() < DISGUISED:
                name = f"{rng.choice(SOURCES[language][2])}-keywords"
                word = uncloak.attack(word, name, rng.randrange(10**6), terms=[word])
            add(rng.random() < IN_ABUSE, word, True)
        for word, _ in words_in(plant.text, language) * 10 * times if plant.kind == "phrase" else ():
            add(False, word)
    while len(rows) < times * size:
        add(rng.random() < ABUSIVE)
    return rng.sample(rows, len(rows)), planted


def write(path: Path, rows: list[dict[str, object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def run_here(*arguments: object) -> None:
    with redirect_stdout(io.StringIO()):
        if command_line([*map(str, arguments), "--workers", "1"]):
            sys.exit(1)


def run(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "uncloak", *map(str, arguments), "--workers", "1"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def judged(path: Path, planted: list[Plant], kinds: tuple[str, ...]) -> Counter[str]:
    """A row is right only if it is a plant whole, and no more."""
    wanted = {phrase_key(plant.text): plant.kind for plant in planted if plant.kind in kinds}
    found = [phrase_key(row["text"]) for row in read_comments(path)]
    right = [wanted[key] for key in found if key in wanted]
    return Counter(right) + Counter(rows=len(found), right=len(right), planted=len(wanted))


def accuracy(data: Path, folder: Path, languages: list[str], size: int, seed: int, score: bool, times: int) -> None:
    totals = {name: Counter[str]() for name in ("labelled", "unlabelled", "allowed", "shuffled")}

    def show(name: str, counts: dict[str, Counter[str]]) -> None:
        shown = (f"{mode} {n['right']}/{n['rows']} right, of {n['planted']}" for mode, n in counts.items())
        print(f"{name:3}", *shown, sep="; ", flush=True)

    for language in languages:
        log, found, allow = (folder / f"{language}-{seed}-{name}.csv" for name in ("log", "found", "allow"))
        rows, planted = planted_log(data, language, size, seed, times)
        if score:
            scores = uncloak.Shield().score_many(str(row["text"]) for row in rows)
            rows = [row | {"score": result.scores["TOXICITY"]} for row, result in zip(rows, scores, strict=True)]
        discover = partial(run_here, "discover", "-i", log, "--scores", "score", "-o", found)
        write(log, rows)
        discover("--label", "removed", "--write-allow", allow)
        counts = {"labelled": judged(found, planted, TO_BAN), "allowed": judged(allow, planted, ("allowed",))}
        discover()
        counts["unlabelled"] = judged(found, planted, TO_BAN)
        decisions = random.Random(seed).sample([row["removed"] for row in rows], len(rows))
        write(log, [row | {"removed": one} for row, one in zip(rows, decisions, strict=True)])
        discover("--label", "removed")
        counts["shuffled"] = Counter(rows=sum(row["kind"] == "missed" for row in read_comments(found)))
        show(language, counts)
        for mode, count in counts.items():
            totals[mode] += count
    show("all", totals)
    for mode in ("labelled", "unlabelled"):
        print(mode, *(f"{kind} {totals[mode][kind]}/{PLANTS[kind] * len(languages)}" for kind in TO_BAN), sep=", ")


def scale(data: Path, folder: Path, size: int, seed: int) -> None:
    """No message comes twice, so the vocabulary grows as a real one does. The scorer's own cost is left out."""
    rows, planted = planted_log(data, "en", 0, seed)
    rng, comments = random.Random(seed), read_comments(data / "en/goemotions.csv.gz")
    for count in (size, 10 * size):
        more = [{"text": row["text"], "removed": int(rng.random() < 0.05)} for row in comments[: count - len(rows)]]
        write(log := folder / "log.csv", [row | {"score": 0} for row in rows + more])
        seconds, peak = run(
            "discover", "-i", log, "--scores", "score", "--label", "removed", "-o", folder / "found.csv"
        )
        n = judged(folder / "found.csv", planted, TO_BAN)
        print(f"{len(rows + more):,} rows: {seconds:.0f} CPU s, {peak:.0f} MB; {n['right']}/{n['rows']} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scale", action="store_true", help="measure time and memory instead")
    parser.add_argument("--score", action="store_true", help="score with the built-in models")
    parser.add_argument("--languages", nargs="+", default=list(SOURCES), choices=SOURCES)
    parser.add_argument("--rows", type=int, help="by default 1,500 for each language, or 5,000 with --scale")
    parser.add_argument("--times", type=int, default=1, help="multiplies the rows, and each plant's uses")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.scale:
            scale(arguments.data, Path(folder), arguments.rows or 5000, arguments.seed)
        else:
            accuracy(
                arguments.data,
                Path(folder),
                arguments.languages,
                arguments.rows or 1500,
                arguments.seed,
                arguments.score,
                arguments.times,
            )


if __name__ == "__main__":
    main()
