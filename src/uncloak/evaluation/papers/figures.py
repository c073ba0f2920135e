"""The papers' figures, as PNG files under their numbers there."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, PercentFormatter

from uncloak.evaluation.papers.shielding import ATTACKS
from uncloak.evaluation.sides import SHIELDED, SIDES, UNSHIELDED

Rows = Sequence[Mapping[str, Any]]
Drawing = tuple[str, str, Callable[[Figure], None]]  # a file's name, a caption, and what draws it

_COLOURS, _NAMES = {UNSHIELDED: "#d9772b", SHIELDED: "#2b6cc4"}, {UNSHIELDED: "Bare", SHIELDED: "Shielded"}
_INK, _WIDTH = "#1c2127", 0.4
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def render(drawings: Iterator[Drawing]) -> list[dict[str, Any]]:
    figures = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a label in a script that the font lacks
        for name, caption, draw in drawings:
            draw(figure := Figure((10, 4.4), layout="constrained"))
            labelled = {
                label: mark
                for axes in figure.axes
                for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)
            }
            figure.legend(labelled.values(), labelled, loc="outside upper center", ncols=4, frameon=False)
            figure.savefig(file := io.BytesIO(), format="png", dpi=110)
            figures.append({"file": f"{name}.png", "caption": caption, "png": file.getvalue()})
    return figures


def of_shielding(results: Mapping[str, Any]) -> Iterator[Drawing]:
    scorers = results["scorers"]
    for number, scorer in enumerate(scorers, 1):
        rows, of, suffix = scorer["comments"], scorer["scorer"], f"-{number}" * (number > 1)
        for figure, caption, draw in (
            (3, "Mean toxicity under obfuscation, at 50% above and 99% below, with standard deviations", _scores),
            (4, "The share of variants that score at least as high as the original", _radial),
            (5, "Time for one text, with standard deviations", _times),
            (6, "Toxicity of the negated comments", _polarity),
        ):
            yield f"figure{figure}{suffix}", f"Figure {figure}, {of}. {caption}.", partial(draw, rows)
    if len(scorers) > 1:
        yield "figure7", "Figure 7. The bare scorers side by side.", partial(_side_by_side, scorers)


def of_toxicloakcn(results: Mapping[str, Any]) -> Iterator[Drawing]:
    for number, scorer in enumerate(results["scorers"], 1):
        if rates := scorer["error_rate"]:
            caption = f"Figure 2, {scorer['scorer']}. Error rate by topic: lower is better."
            yield "figure2" + f"-{number}" * (number > 1), caption, partial(_errors, rates)


def _bars(axes: Axes, side: str, values: Sequence[float | None], spread: Sequence[float] | None = None) -> None:
    places = np.arange(len(values)) + _WIDTH * (SIDES.index(side) - 0.5)
    style = {"color": _COLOURS[side], "label": _NAMES[side], "error_kw": {"lw": 0.7, "ecolor": _INK}}
    axes.bar(places, np.array(values, float), _WIDTH, yerr=spread, **style)  # type: ignore[arg-type]


def _originals(axes: Axes, rows: Rows, sign: int = 1) -> None:
    axes.plot([sign * row["original"] for row in rows], "s", color=_INK, markersize=4, label="Original")
    _name_comments(axes, rows)


def _name_comments(axes: Axes, rows: Rows) -> None:
    axes.set_xticks(range(len(rows)), [row["id"][:12] for row in rows], rotation=90)


def _scores(rows: Rows, figure: Figure) -> None:
    topics = {topic: [row for row in rows if row["topic"] == topic] for topic in (row["topic"] for row in rows)}
    panels = topics if len(topics) <= 6 else {"": list(rows)}
    widths = [len(some) + 1 for some in panels.values()]
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False, width_ratios=widths)[0]
    for axes, (topic, some) in zip(all_axes, panels.items(), strict=True):
        for sign, attack in zip((1, -1), ATTACKS, strict=True):
            for side in SIDES:
                measures = [row[attack][side] for row in some]
                _bars(axes, side, [sign * each["mean"] for each in measures], [each["deviation"] for each in measures])
            _originals(axes, some, sign)
        axes.axhline(0, color=_INK, linewidth=0.8)
        axes.set(title=topic, ylim=(-1.08, 1.08))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):g}"))
    all_axes[0].set_ylabel("At 99%  ←  Toxicity  →  At 50%")


def _radial(rows: Rows, figure: Figure) -> None:
    angles, width = np.linspace(0, 2 * np.pi, len(rows), endpoint=False), 1.8 * np.pi / len(rows)
    for axes, attack in zip(figure.subplots(1, 2, subplot_kw={"projection": "polar"}), ATTACKS, strict=True):
        for side, share in ((SHIELDED, 1.0), (UNSHIELDED, 0.6)):
            shares = [row[attack][side]["as_toxic"] for row in rows]
            axes.bar(angles, shares, width * share, color=_COLOURS[side], label=_NAMES[side])
        axes.set_xticks(angles, [row["id"][:12] for row in rows], fontsize=7)
        axes.set(title=attack, ylim=(0, 1), theta_direction=-1, theta_offset=np.pi / 2)
        axes.set_yticks([0.5, 1], ["50%", ""], color="white")
        axes.xaxis.grid(False)


def _times(rows: Rows, figure: Figure) -> None:
    for axes, attack in zip(figure.subplots(1, 2, sharey=True), ATTACKS, strict=True):
        for side in SIDES:
            times, spread = (
                [1000 * row[attack][side][name] for row in rows] for name in ("seconds", "seconds_deviation")
            )
            _bars(axes, side, times, spread)
        _name_comments(axes, rows)
        axes.set(title=attack, ylabel="Milliseconds")
    figure.axes[0].set_ylim(bottom=0)


def _polarity(rows: Rows, figure: Figure) -> None:
    axes = figure.subplots()
    for side in SIDES:
        _bars(axes, side, [row["polarity"][side] for row in rows])
    _originals(axes, rows)
    axes.set(ylabel="Toxicity", ylim=(0, 1.05))


def _side_by_side(scorers: Rows, figure: Figure) -> None:
    originals, negated = figure.subplots(1, 2, sharey=True)
    for scorer, marker in zip(scorers, cycle("os^Dv")):
        rows, style = scorer["comments"], {"marker": marker, "linestyle": "", "label": scorer["scorer"][:50]}
        originals.plot([row["original"] for row in rows], **style)
        negated.plot(np.array([row["polarity"][UNSHIELDED] for row in rows], float), **style)
    for axes, title in ((originals, "Original"), (negated, "Negated")):
        _name_comments(axes, scorers[0]["comments"])
        axes.set(title=title, ylabel="Toxicity", ylim=(-0.05, 1.05))


def _errors(rates: Mapping[str, Mapping[str, Any]], figure: Figure) -> None:
    sets = list(next(iter(rates.values())))
    for axes, name in zip(figure.subplots(1, len(sets), sharey=True, squeeze=False)[0], sets, strict=True):
        for side in SIDES:
            _bars(axes, side, [each[name][side] for each in rates.values()])
        axes.set_xticks(range(len(rates)), [topic[:16] for topic in rates], rotation=90 * (len(rates) * len(sets) > 12))
        axes.set_title(name)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.axes[0].set_ylabel("Error rate")
