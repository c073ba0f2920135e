"""Times uncloak beside its peers: python benchmarks/speed.py --en A.csv B.csv --zh C.csv --world D.csv

Needs the `benchmark` extra and `npm install --prefix benchmarks/node`, and downloads the models in `BERTS`.
Speeds are in CPU time, so the number of cores does not matter. Each contender has a new
process, so that no cache has seen the texts. They take turns, so that a machine whose pace drifts treats them alike.
"""

import argparse
import random
import statistics
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path

import contenders
from comments import read_comments
from contenders import TURNS, Outcome, Trial

import uncloak

SHIELDED, BARE, RESTORING, BERT = "uncloak", "uncloak, no shield", "uncloak, restoring alone", "BERT-base, PyTorch fp32"
OURS = {SHIELDED: contenders.shielded, BARE: contenders.unshielded, RESTORING: contenders.restoring}
PEERS = {
    "en": {
        BERT: contenders.bert,
        "BERT-base, ONNX int8": contenders.bert_int8,
        "obscenity": contenders.obscenity,
        "alt-profanity-check": contenders.alt_profanity_check,
    },
    "zh": {BERT: contenders.bert},
    "world": {BERT: contenders.bert},
}
EVERYTHING = "you 1d!0t, ï😂 你这个废雾🐶 sb，妮闷这群百吃镇逃厌"  # loads all that is loaded on demand
ATTACKS = {"en": "obfuscation-99", "zh": "homophone", "world": "separator"}


def make_trial(language: str, paths: list[Path], rows: int) -> Trial:
    """As many comments from each file, and as many again to warm up."""
    rng, texts = random.Random(0), []
    for path in paths:
        comments = sorted({row["text"] for row in read_comments(path)})
        texts += rng.sample(comments, min(len(comments), 2 * rows // len(paths)))
    texts = list(dict.fromkeys(texts))
    rng.shuffle(texts)
    timed = texts[1::2]
    disguised = [uncloak.attack(text, ATTACKS[language], seed=seed) for seed, text in enumerate(timed)]
    return Trial(language, [EVERYTHING, *texts[0::2]], timed, disguised)


def race(trial: Trial) -> dict[str, list[Outcome]]:
    field = OURS | PEERS[trial.language]
    outcomes: dict[str, list[Outcome]] = {name: [] for name in field}
    with ExitStack() as stack:
        processes = {name: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for name in field}
        for turn in range(TURNS):
            for name, contender in field.items():
                outcomes[name].append(processes[name].submit(contender, trial._replace(turn=turn)).result())
    return outcomes


def still_flagged(outcomes: list[Outcome]) -> str:
    kept = [flag for outcome in outcomes for flag in outcome.still_flagged]
    return f"{statistics.fmean(kept):.0%} of {len(kept)}" if kept else ""


def report(trial: Trial) -> None:
    count, seconds = len(trial.texts), {}
    print(
        f"{trial.language}: {count:,} comments of {statistics.fmean(map(len, trial.texts)):.0f} characters on average"
    )
    print(f"\n| | Texts a CPU second | Still flagged under `{ATTACKS[trial.language]}` |\n| --- | ---: | ---: |")
    for name, outcomes in race(trial).items():
        seconds[name] = sum(outcome.seconds for outcome in outcomes)
        print(f"| {name} | {count / seconds[name]:,.1f} | {still_flagged(outcomes)} |")
    print(f"\nShielded scoring takes {seconds[SHIELDED] / seconds[BARE]:.2f} times as long as bare scoring.")
    print(f"It is {seconds[BERT] / seconds[SHIELDED]:.1f} times as fast as {contenders.BERTS[trial.language]}.")
    if "obscenity" in seconds:
        print(f"Restoring is {seconds['obscenity'] / seconds[RESTORING]:.2f} times as fast as obscenity.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for language in PEERS:
        parser.add_argument(f"--{language}", type=Path, nargs="+", metavar="CSV", help="files with a text column")
    parser.add_argument("--rows", type=int, default=1000, help="for each language")
    arguments = parser.parse_args()
    if not any(getattr(arguments, language) for language in PEERS):
        parser.error("name some files with --en, --zh or --world")
    for language in PEERS:
        if paths := getattr(arguments, language):
            trial = make_trial(language, paths, arguments.rows)
            if len(trial.texts) < TURNS:
                parser.error(f"--{language} needs at least {2 * TURNS} different comments, and --rows {TURNS} or more")
            report(trial)


if __name__ == "__main__":
    main()
