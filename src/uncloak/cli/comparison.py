"""Shows a comparison to a person."""

from collections.abc import Iterator

from rich.table import Table
from rich.text import Text

from uncloak.cli.budget import show_budget
from uncloak.cli.display import console, visible
from uncloak.evaluation.compare import Comparison, Disagreement, ThresholdMatch

_FEW = 30
_WEAK_KAPPA = 0.4
_EXCERPT = 160


def show_comparison(comparison: Comparison, against: str) -> None:
    out = console()
    kind = "decisions" if comparison.decisions else "scores"
    models = ", ".join(comparison.models)
    heading = f"{comparison.rows:,} texts: our {comparison.attribute} ({models}) against your {kind} in {against!r}."
    out.print(visible(heading), "", sep="\n", soft_wrap=True)
    table = Table(box=None, pad_edge=False)
    unchanged = "Agree at 0.5" if comparison.decisions else "Agree at yours"
    for name in ("Yours", "Ours", "Agree", "Kappa", "Both flag", "Only you", "Only we", unchanged):
        table.add_column(name, justify="right", style="bold" if name == "Ours" else "", overflow="fold")
    for match in comparison.thresholds:
        table.add_row("toxic" if match.their_threshold is None else f"{match.their_threshold:g}", *_cells(match))
    if comparison.budget:
        show_budget(out, comparison.budget)
    else:
        out.print(table)
    if notes := list(_notes(comparison)):
        out.print("", *notes, sep="\n", soft_wrap=True)
    for title, rows in (("You flag, we do not", comparison.only_theirs), ("We flag, you do not", comparison.only_ours)):
        if rows:
            out.print(Text(f"\n{title}:", "bold"))
        for row in rows:
            out.print(_line(row, comparison.decisions), soft_wrap=True)


def _cells(match: ThresholdMatch) -> list[str]:
    if not (best := match.matched) or not match.unchanged:
        return ["-"] * 7
    counts = [f"{count:,}" for count in (best.both, best.only_theirs, best.only_ours)]
    shares = [f"{each.agreement:.1%}" for each in (best, match.unchanged)]
    return [f"{best.threshold:g}", shares[0], f"{best.kappa:.2f}", *counts, shares[1]]


def _notes(comparison: Comparison) -> Iterator[str]:
    for match in () if comparison.budget else comparison.thresholds:
        where = "You" if match.their_threshold is None else f"At {match.their_threshold:g} you"
        flag = f"{where} flag {match.they_flag:,} of {comparison.rows:,}"
        if not match.matched:
            yield f"{flag}, so there is nothing to match."
        elif min(match.they_flag, comparison.rows - match.they_flag) < _FEW:
            yield f"{flag}. With under {_FEW} on one side, the match is rough."
        elif match.matched.kappa < _WEAK_KAPPA:
            yield f"{flag}, and no threshold of ours matches that well."
    if comparison.skipped:
        yield f"Rows left out, for want of a text or a value: {comparison.skipped:,}."
    if comparison.failed:
        yield f"Rows left out because the scorer failed on them: {comparison.failed:,}."
    if count := comparison.other_language:
        yield f"Texts in another language, whose abuse the scorer may miss: {count:,}."


def _line(row: Disagreement, decisions: bool) -> Text:
    text = " ".join(row.text.split())
    excerpt = visible(text if len(text) <= _EXCERPT else text[:_EXCERPT] + "…", ("Cc", "Cs", "Cf"))
    scores = f"ours {row.ours:.2f}" if decisions else f"yours {row.theirs:.2f}, ours {row.ours:.2f}"
    return Text.assemble((f"  {scores}, {visible(row.place.rpartition(', ')[2])}: ", "dim"), excerpt)
