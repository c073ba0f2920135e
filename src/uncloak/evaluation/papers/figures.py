"""The papers' figures, as PNG files under their numbers there."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, PercentFormatter

from uncloak.evaluation.papers.labels import Labels
from uncloak.evaluation.papers.shielding import ATTACKS
from uncloak.evaluation.sides import SHIELDED, SIDES, UNSHIELDED

Rows = Sequence[Mapping[str, Any]]
Drawing = tuple[str, str, Callable[[Figure, Labels], None]]  # a file's name, a caption, and what draws it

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
    for name, caption, draw in drawings:
        with matplotlib.rc_context(_STYLE):
            figure, labels = Figure((10, 4.4), layout="constrained"), Labels()
            draw(figure, labels)
            marks = {
                label: mark
                for axes in figure.axes
                for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)
            }
            columns = 4 if max(map(len, marks)) < 20 else 2
            figure.legend(marks.values(), marks, loc="outside upper center", ncols=columns, frameon=False)
            for text in figure.findobj(Text):
                text.set_fontfamily(labels.fonts)
            figure.savefig(file := io.BytesIO(), format="png", dpi=110)
        about = {"caption": caption, "key": labels.key, "lacks_font": labels.lacking}
        figures.append({"file": f"{name}.png", "png": file.getvalue(), **about})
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
    """A missing value gets a cross, since no bar would read as 0."""
    places = np.arange(len(values)) + _WIDTH * (SIDES.index(side) - 0.5)
    if missing := [place for place, value in zip(places, values, strict=True) if value is None]:
        axes.plot(missing, [0] * len(missing), "x", color=_INK, clip_on=False, label="Not scored")
    style = {"color": _COLOURS[side], "label": _NAMES[side], "error_kw": {"lw": 0.7, "ecolor": _INK}}
    axes.bar(places, np.array(values, float), _WIDTH, yerr=spread, **style)  # type: ignore[arg-type]


def _originals(axes: Axes, rows: Rows, sign: int = 1) -> None:
    axes.plot([sign * row["original"] for row in rows], "s", color=_INK, markersize=4, label="Original")
    _name_comments(axes, rows)


def _named(rows: Rows, labels: Labels) -> Rows:
    names = labels((row["id"] for row in rows), 14)
    return [{**row, "id": name} for row, name in zip(rows, names, strict=True)]


def _name_comments(axes: Axes, rows: Rows) -> None:
    axes.set_xticks(range(len(rows)), [row["id"] for row in rows], rotation=90)


def _scores(rows: Rows, figure: Figure, labels: Labels) -> None:
    rows = _named(rows, labels)
    topics = {topic: [row for row in rows if row["topic"] == topic] for topic in (row["topic"] for row in rows)}
    panels = topics if len(topics) <= 6 else {"": list(rows)}
    widths = [len(some) + 1 for some in panels.values()]
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False, width_ratios=widths)[0]
    for axes, topic, some in zip(all_axes, labels(panels, 14), panels.values(), strict=True):
        for sign, attack in zip((1, -1), ATTACKS, strict=True):
            for side in SIDES:
                measures = [row[attack][side] for row in some]
                _bars(axes, side, [sign * each["mean"] for each in measures], [each["deviation"] for each in measures])
            _originals(axes, some, sign)
        axes.axhline(0, color=_INK, linewidth=0.8)
        axes.set(title=topic, ylim=(-1.08, 1.08))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{abs(value):g}"))
    all_axes[0].set_ylabel("At 99%  ←  Toxicity  →  At 50%")


def _radial(rows: Rows, figure: Figure, labels: Labels) -> None:
    angles, width = np.linspace(0, 2 * np.pi, len(rows), endpoint=False), 1.8 * np.pi / len(rows)
    for axes, attack in zip(figure.subplots(1, 2, subplot_kw={"projection": "polar"}), ATTACKS, strict=True):
        for side, share in ((SHIELDED, 1.0), (UNSHIELDED, 0.6)):
            shares = [row[attack][side]["as_toxic"] for row in rows]
            axes.bar(angles, shares, width * share, color=_COLOURS[side], label=_NAMES[side])
        axes.set_xticks(angles, [row["id"] for row in _named(rows, labels)], fontsize=7)
        for label, across in zip(axes.get_xticklabels(), np.sin(angles), strict=True):
            label.set_horizontalalignment("left" if across > 0.1 else "right" if across < -0.1 else "center")
        axes.tick_params("x", pad=0)
        axes.set(title=attack, ylim=(0, 1), theta_direction=-1, theta_offset=np.pi / 2)
        axes.set_yticks([0.5, 1], ["50%", ""], color="white")
        axes.xaxis.grid(False)


def _times(rows: Rows, figure: Figure, labels: Labels) -> None:
    for axes, attack in zip(figure.subplots(1, 2, sharey=True), ATTACKS, strict=True):
        for side in SIDES:
            times, spread = (
                [1000 * row[attack][side][name] for row in rows] for name in ("seconds", "seconds_deviation")
            )
            _bars(axes, side, times, spread)
        _name_comments(axes, _named(rows, labels))
        axes.set(title=attack, ylabel="Milliseconds")
    figure.axes[0].set_ylim(bottom=0)


def _polarity(rows: Rows, figure: Figure, labels: Labels) -> None:
    axes = figure.subplots()
    for side in SIDES:
        _bars(axes, side, [row["polarity"][side] for row in rows])
    _originals(axes, _named(rows, labels))
    axes.set(ylabel="Toxicity", ylim=(0, 1.05))


def _side_by_side(scorers: Rows, figure: Figure, labels: Labels) -> None:
    originals, negated = figure.subplots(1, 2, sharey=True)
    names = labels((scorer["scorer"] for scorer in scorers), 50)
    for scorer, name, marker in zip(scorers, names, cycle("os^Dv")):
        rows, style = scorer["comments"], {"marker": marker, "linestyle": "", "label": name}
        originals.plot([row["original"] for row in rows], **style)
        negated.plot(np.array([row["polarity"][UNSHIELDED] for row in rows], float), **style)
    for axes, title in ((originals, "Original"), (negated, "Negated")):
        _name_comments(axes, _named(scorers[0]["comments"], labels))
        axes.set(title=title, ylabel="Toxicity", ylim=(-0.05, 1.05))


def _errors(rates: Mapping[str, Mapping[str, Any]], figure: Figure, labels: Labels) -> None:
    sets = list(next(iter(rates.values())))
    for axes, name in zip(figure.subplots(1, len(sets), sharey=True, squeeze=False)[0], sets, strict=True):
        for side in SIDES:
            _bars(axes, side, [each[name][side] for each in rates.values()])
        axes.set_xticks(range(len(rates)), labels(rates, 16), rotation=90 * (len(rates) * len(sets) > 12))
        axes.set_title(name)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.axes[0].set_ylabel("Error rate")
