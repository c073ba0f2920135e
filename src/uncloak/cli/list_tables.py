"""Shows a person what a list hits, and what was discovered."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from uncloak.batch.files import PIPE
from uncloak.cli.display import console, visible
from uncloak.community.discovery import Discovery, Finding
from uncloak.community.hits import Entry, Hits

_SHOWN, _FORMS, _EXAMPLES = 10, 6, 2
_WHY = {"missed": "removed, scored low", "company": "goes with abuse", "allowed": "caught, and kept"}


def show_hits(hits: Hits, most: int | None) -> None:
    out = console()
    if hits.terms:
        share = hits.hit / hits.messages
        out.print(f"{_counted(len(hits.terms))} hit {hits.hit:,} of {hits.messages:,} messages ({share:.1%}).")
        _show_entries(out, hits.terms, hits.labelled, most)
    if hits.allowed:
        out.print("\n" * bool(hits.terms) + f"Allowed: {_counted(len(hits.allowed))}, in {hits.messages:,} messages.")
        _show_entries(out, hits.allowed, hits.labelled, most)
    repeats = [f"{one.place} repeats {one.repeats}." for one in (*hits.terms, *hits.allowed) if one.repeats]
    notes = [*hits.notes, *repeats[:most], *(["The lists hold no entries."] * (not hits.terms and not hits.allowed))]
    if notes:
        out.print("", *map(visible, notes), sep="\n", soft_wrap=True)


def _counted(count: int) -> str:
    return "1 entry" if count == 1 else f"{count:,} entries"


def _show_entries(out: Console, entries: Sequence[Entry], labelled: bool, most: int | None) -> None:
    hitting = [one for one in entries if one.tally.messages and not one.repeats]
    for entry in hitting[:most]:
        tally = entry.tally
        counts = {"in disguise": tally.disguised, "by no other entry": tally.alone}
        counts |= {"removed": tally.removed, "kept": tally.kept} if labelled else {}
        lines = [
            Text.assemble((_line(entry.term.text), "bold"), (f"  {entry.kind}, {_line(entry.place)}", "dim")),
            Text(f"  {tally.messages:,} hit: " + ", ".join(f"{count:,} {name}" for name, count in counts.items())),
            Text("  as " + ", ".join(f"{_line(form)} ({count:,})" for form, count in tally.forms.most_common(_FORMS))),
        ]
        for before, hit, after, removed, _ in sorted(tally.examples, key=lambda one: bool(one.removed))[:_EXAMPLES]:
            mark = {True: "removed: ", False: "kept: ", None: ""}[removed]
            lines.append(Text.assemble((f"  > {mark}", "dim"), _line(before), (_line(hit), "bold red"), _line(after)))
        out.print("", *lines, sep="\n", soft_wrap=True)
    if rest := len(hitting) - len(hitting[:most]):
        out.print(f"\n{rest:,} more hit something. --top 0 shows all.")
    if idle := [_line(one.term.text) for one in entries if not one.tally.messages and not one.repeats]:
        more = " | …" * (len(idle[:most]) < len(idle))
        out.print(f"\nNo hits for {_counted(len(idle))}: {' | '.join(idle[:most])}{more}", soft_wrap=True)


def show_discovery(result: Discovery, labelled: bool, written: Sequence[Path], file: TextIO) -> None:
    out = console()
    out.file = file
    summary = f"{result.messages:,} messages, {result.flagged:,} flagged."
    if labelled:
        summary += (
            f" Of {result.removed:,} removed, we missed {result.missed:,}; {result.accounted:,} hold a term below."
        )
    out.print(summary, *map(visible, result.notes), sep="\n", soft_wrap=True)
    if not result.to_ban:
        out.print("\nNo term to ban stands out from chance.")
    for title, findings in (("To ban", result.to_ban), ("To allow", result.to_allow)):
        if findings:
            out.print("", _table(title, findings, labelled), sep="")
        if len(findings) > _SHOWN:
            out.print(f"and {len(findings) - _SHOWN:,} more")
    if names := [str(path) for path in written if path != PIPE]:
        out.print(visible(f"\nWrote {', '.join(names)}. Review a list before you use it."), soft_wrap=True)


def _table(title: str, findings: Sequence[Finding], labelled: bool) -> Table:
    table = Table(box=None, pad_edge=False)
    for name in (title, "Why"):
        table.add_column(name, overflow="fold")
    for name in ("Messages", *["Removed"] * labelled, "Spellings", "Evidence"):
        table.add_column(name, justify="right")
    for one in findings[:_SHOWN]:
        why = f"spelling of {one.like}" if one.like else _WHY[one.kind]
        counts = (one.tally.messages, *[one.tally.removed] * labelled, len(one.tally.forms), round(one.evidence))
        table.add_row(Text(_line(one.term.text), "bold"), Text(_line(why)), *(f"{count:,}" for count in counts))
    return table


def _line(text: str) -> str:
    return visible(text.replace("\r\n", " ").replace("\n", " "), ("Cc", "Cs", "Cf"))
