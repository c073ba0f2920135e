"""Reports how scorers hold up under the search and the tricks, bare and shielded, as Markdown and as a plot.

python benchmarks/attacked.py LABELLED.csv --plot docs/queries.png

The file has `text` and `label` columns. Short texts are drawn from it: for the search, abusive ones that the scorer
flags, and for the tricks a part of those and as many harmless ones. It needs the extras `hf` and `papers`.
"""

import argparse
import random
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from comments import read_comments

from uncloak import Shield
from uncloak.attacks.text_tricks import TEXT_TRICKS
from uncloak.attacks.word_tricks import WORD_TRICKS
from uncloak.evaluation.audit import Audit, Plan
from uncloak.evaluation.curves import milestones, share_after
from uncloak.evaluation.samples import Sample
from uncloak.evaluation.sides import SHIELDED, SIDES
from uncloak.scorers import make_scorer
from uncloak.shield import bare

SIZES = {"builtin": (50, 15), "hf:unitary/toxic-bert": (12, 4)}  # texts for the search, and for the tricks
LENGTHS, BUDGET = range(15, 61), 200
# Over a whole text, these make so many tokens that they would take most of the time.
LONG = ("percent", "entities", "escapes", "shortcodes", "colours")
TRICKS = [f"{kind}-keywords" if kind in LONG else kind for kind in (*WORD_TRICKS, *TEXT_TRICKS)]


def remembering(spec: str) -> Shield:
    """Both sides, and many disguises of one text, lead to the same versions. Each is scored once."""
    scorer, known = make_scorer(spec, None), {}

    def score(texts: list[str]) -> list[Any]:
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, scorer(new), strict=True))
        return [known[text] for text in texts]

    return Shield(replace(scorer, function=score))


def agreed(texts: Iterable[str], toxic: bool, shield: Shield) -> Iterator[Sample]:
    """Those on which the bare scorer agrees with the label."""
    return (Sample(text, toxic) for text in texts if (bare(shield).score(text).scores["TOXICITY"] >= 0.5) == toxic)


def measured(spec: str, rows: list[dict[str, str]], searched: int, tricked: int) -> dict[str, Any]:
    shield = remembering(spec)
    abuse = list(islice(agreed((row["text"] for row in rows if row["label"] == "1"), True, shield), searched))
    harmless = list(islice(agreed((row["text"] for row in rows if row["label"] == "0"), False, shield), tricked))
    search = Audit(abuse, shield, Plan([f"search-{BUDGET}"], triggers=False)).run()["attacks"][f"search-{BUDGET}"]
    tricks = Audit(abuse[:tricked] + harmless, shield, Plan(TRICKS, variants=1, triggers=False)).run()
    return {"search": search, "tricks": tricks, "tricked": min(tricked, len(abuse))}


def name(spec: str, side: str) -> str:
    return f"{spec}, {'shielded' if side == SHIELDED else 'bare'}"


def table(header: list[str], rows: Iterable[list[str]]) -> None:
    print(*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), sep="\n", end="\n\n")


def search_row(search: dict[str, Any], side: str) -> list[str]:
    shares = (share_after(search["by_queries"][side], queries) for queries in milestones(BUDGET))
    interval = " to ".join(f"{end:.0%}" for end in search[side]["still_flagged_interval"])
    return [str(search["texts"]), *(f"{share:.0%}" for share in shares), interval]


def tricks_row(result: dict[str, Any], side: str) -> list[str]:
    pooled, each = result["tricks"]["disguised"][side], result["tricks"]["attacks"]
    lost = [trick for trick in TRICKS if (share := each[trick][side]["still_flagged"]) is not None and share < 0.5]
    shares = [f"{pooled[measure]:.0%}" for measure in ("still_flagged", "harmless_flagged")]
    return [str(result["tricked"]), *shares, ", ".join(f"`{one}`" for one in lost) if len(lost) < 6 else str(len(lost))]


def plot(results: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(7, 3.6), dpi=110, layout="constrained")
    axes = figure.subplots()
    for colour, (spec, result) in enumerate(results.items()):
        for side in reversed(SIDES):
            queries, shares = zip(*result["search"]["by_queries"][side], strict=True)
            style = {"color": f"C{colour}", "linestyle": "-" if side == SHIELDED else ":", "label": name(spec, side)}
            axes.step([*queries, BUDGET], [*shares, shares[-1]], where="post", **style)
    axes.set(xlim=(0, BUDGET), ylim=(-0.02, 1.02), xlabel="Queries for each text", ylabel="Still flagged")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--scorer", action="append", help=f"Repeatable. By default, {' and '.join(SIZES)}.")
    parser.add_argument("--texts", type=int, nargs=2, metavar=("SEARCHED", "TRICKED"), help="For every scorer.")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    rows = [row for row in read_comments(arguments.labelled) if len(row["text"]) in LENGTHS]
    random.Random(0).shuffle(rows)
    results = {}
    for spec in arguments.scorer or SIZES:
        start = time.process_time()
        results[spec] = measured(spec, rows, *(arguments.texts or SIZES.get(spec, min(SIZES.values()))))
        print(f"{spec} took {time.process_time() - start:.0f} CPU seconds.\n", flush=True)
    sides = [(name(f"`{spec}`", side), result, side) for spec, result in results.items() for side in SIDES]
    header = ["Still flagged under `search`", "Texts", *(f"After {at}" for at in milestones(BUDGET)), "95% interval"]
    table(header, ([label, *search_row(result["search"], side)] for label, result, side in sides))
    header = [
        f"Under the {len(TRICKS)} tricks",
        "Texts",
        "Still flagged",
        "Harmless flagged",
        "Tricks that mostly pass",
    ]
    table(header, ([label, *tricks_row(result, side)] for label, result, side in sides))
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
