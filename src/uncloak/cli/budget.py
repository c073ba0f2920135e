"""Shows the thresholds for a budget to a person."""

from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.table import Table
from rich.text import Text

from uncloak.evaluation.budget import FEW, Budget, Point
from uncloak.evaluation.budget_files import described, percent

_BAR = 40
_FEWEST_SHOWN = 5


def show_budget(out: Console, budget: Budget) -> None:
    most = percent(budget.max_false_positives)
    out.print(Text(f"For at most {most} of harmless texts removed, with 95% intervals:", "bold"))
    chosen = [("remove", budget.remove), ("review or remove", budget.review), (f"the whole {most}", budget.spent)]
    out.print(_table("To", ((name, point) for name, point in chosen if point)))
    out.print("", *_notes(budget, most), sep="\n", soft_wrap=True)
    out.print(Text("\nBy language, of what is removed:", "bold"))
    out.print(_table("Language", (shown := _main_languages(budget)).items()))
    if rare := [code for code in budget.languages if code not in shown]:
        out.print(f"Too few rows to show: {', '.join(rare)}.", soft_wrap=True)
    out.print(Text("\nCaught against wrongly flagged:", "bold"))
    full, empty = ("#", ".") if out.options.ascii_only else ("█", "░")
    curve = Table("From", "Wrongly", "Caught", "", box=None, pad_edge=False)
    for point in budget.curve:
        wrong, caught = (share.count / share.of for share in (point.wrongly_flagged, point.caught))
        filled = round(caught * _BAR)
        colour = "green" if wrong <= budget.max_false_positives else "yellow"
        bar = Text.assemble((full * filled, colour), (empty * (_BAR - filled), "dim"))
        curve.add_row(str(point.threshold), percent(wrong), percent(caught), bar)
    out.print(curve)


def shortfall(budget: Budget) -> str:
    wrong = budget.remove.wrongly_flagged
    return (
        f"Warning: {wrong.of:,} harmless rows are too few to promise {percent(budget.max_false_positives)}, which takes"
        f" {budget.harmless_needed:,} or more. On new texts it may be {percent(wrong.high)}."
    )


def _main_languages(budget: Budget) -> dict[str, Point]:
    """The first is the commonest. A stray text or two is more likely misjudged than foreign."""
    return {
        code: point
        for place, (code, point) in enumerate(budget.languages.items())
        if not place or point.caught.of + point.wrongly_flagged.of >= _FEWEST_SHOWN
    }


def _table(heading: str, rows: Iterable[tuple[str, Point]]) -> Table:
    table = Table(heading, box=None, pad_edge=False)
    for name in ("From", "Toxic", "Caught", "Harmless", "Wrongly flagged"):
        table.add_column(name, justify="right", overflow="fold")
    for name, point in rows:
        cells = (
            cell for share in (point.caught, point.wrongly_flagged) for cell in (f"{share.of:,}", described(share))
        )
        table.add_row(name, str(point.threshold), *cells)
    return table


def _notes(budget: Budget, most: str) -> Iterator[str]:
    if not budget.promised:
        yield shortfall(budget)
    elif budget.spent.threshold < budget.remove.threshold:
        yield f"{budget.spent.threshold} catches more, but is about as likely as not to pass {most} on new texts."
    else:
        yield f"These rows are enough to promise {most} on texts like them."
    if budget.remove.caught.of < FEW:
        yield f"With under {FEW} toxic rows, the share that is caught is rough."
    if not budget.remove.caught.count:
        yield "Nothing is caught within this budget: check the labels of the harmless texts that score highest."
    if budget.stricter:
        yield f"To keep the budget there too, these languages have their own threshold: {', '.join(budget.stricter)}."
    thin = [
        code
        for code, point in _main_languages(budget).items()
        if point.wrongly_flagged.high > budget.max_false_positives
    ]
    if thin and budget.promised:
        yield f"It is promised for all texts together, and not for these languages alone: {', '.join(thin)}."
