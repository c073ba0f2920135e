"""Shows results to a person. A user's text is never read as markup or as a terminal's control codes."""

import io
import sys
import unicodedata

from rich.console import Console
from rich.table import Table
from rich.text import Text

from uncloak import Restoration, Result
from uncloak.scorers.checked import lacks

_BAR = 30
_ACTION_COLOURS = {"allow": "green", "review": "yellow", "remove": "red"}


def console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return Console(highlight=False, markup=False, emoji=False)


def visible(text: str, hidden: tuple[str, ...] = ("Cc", "Cs")) -> str:
    """Spells out the characters of the `hidden` Unicode categories."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in hidden and c not in "\n\t" else c for c in text)


def show_restoration(out: Console, original: str, restoration: Restoration) -> None:
    line, done = Text(), 0
    edits = Table.grid(padding=(0, 2))
    for edit in restoration.edits:
        line.append(visible(original[done : edit.start])).append(visible(edit.replacement), "bold green")
        done = edit.end
        written = Text(visible(edit.original, ("Cc", "Cs", "Cf")), "red")
        edits.add_row("", written, "→", Text(visible(edit.replacement), "green"), Text(", ".join(edit.kinds), "dim"))
    out.print(line.append(visible(original[done:])), soft_wrap=True)
    if restoration.edits:
        out.print(edits)


def show_scores(out: Console, result: Result, judged: tuple[str, ...] | None) -> None:
    """`judged` are the languages that the scorer declares."""
    full, empty = ("#", ".") if out.options.ascii_only else ("█", "░")
    bars = Table.grid(padding=(0, 2))
    for attribute, value in result.scores.items():
        filled = round(value * _BAR)
        bars.add_row(
            attribute, f"{value:.2f}", Text.assemble((full * filled, _colour(value)), (empty * (_BAR - filled), "dim"))
        )
    out.print()
    out.print(bars)
    out.print()
    if decision := result.decision:
        action = (decision.action, f"bold {_ACTION_COLOURS[decision.action]}")
        out.print(Text.assemble(("Decision: ", "dim"), action, f" ({visible(decision.reason)})"), soft_wrap=True)
    notes = {
        "Terms": ", ".join(dict.fromkeys(f"{match.term} ({match.category})" for match in result.terms)),
        "Scored as": result.scored_text.strip() or "nothing" if result.scored_text != result.restoration.text else "",
        "Lowered by": f"{', '.join(result.lowered_by)} (on the allow-list)" if result.lowered_by else "",
        "Language": f"{result.language}, whose abuse the scorer may miss" if lacks(judged, result.language) else "",
        "Model": result.model,
    }
    for name, note in notes.items():
        if note:
            out.print(Text.assemble((f"{name}: ", "dim"), visible(note)), soft_wrap=True)


def show_sentences(out: Console, original: str, result: Result) -> None:
    rows = Table.grid(padding=(0, 2))
    for sentence in result.sentences:
        value = sentence.scores.get("TOXICITY")
        score = Text("") if value is None else Text(f"{value:.2f}", _colour(value))
        rows.add_row(score, Text(visible(original[sentence.start : sentence.end]), overflow="fold"))
    if result.sentences:
        out.print()
        out.print(rows)


def _colour(score: float) -> str:
    return "red" if score >= 0.8 else "yellow" if score >= 0.5 else "green"
