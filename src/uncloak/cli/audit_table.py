"""Shows an audit to a person."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.table import Table

from uncloak.cli.display import console, visible
from uncloak.evaluation.curves import milestones, share_after
from uncloak.evaluation.gate import worst_first
from uncloak.evaluation.report import duration, percent
from uncloak.evaluation.sides import SIDES


def show_audit(results: Mapping[str, Any], report: Path) -> None:
    out, plain = console(), results["plain"]
    heading = f"{results['scorer']} on {results['texts']:,} texts, flagged from {results['threshold']:g}."
    out.print(visible(heading), "", sep="\n", soft_wrap=True)
    failures = any(attack[side]["still_flagged_failed"] for attack in results["attacks"].values() for side in SIDES)
    partial = any(attack["not_applied"] for attack in results["attacks"].values())
    table = Table(box=None, pad_edge=False)
    table.add_column("Still flagged under", overflow="fold")
    harmless = [results["disguised"][side]["harmless_flagged"] for side in SIDES]
    alarms = harmless != [None, None]
    more = [*["Texts"] * partial, *["Failed"] * failures, *["Harmless"] * alarms]
    for name in ("Bare", "Shielded", "95% interval", "Changed", *more):
        table.add_column(name, justify="right", style="bold" if name == "Shielded" else "")
    for name in worst_first(results["attacks"]):
        attack = results["attacks"][name]
        shares = [percent(attack[side]["still_flagged"]) for side in SIDES]
        interval = " to ".join(f"{end:.0%}" for end in attack["shielded"]["still_flagged_interval"] or ())
        failed = [", ".join(f"{attack[side]['still_flagged_failed']:,}" for side in SIDES)] * failures
        reach = [percent(attack["changed"]), *[f"{attack['texts']:,}"] * partial]
        alarm = [percent(attack["shielded"]["harmless_flagged"])] * alarms
        table.add_row(visible(name) + " *" * attack["negates"], *shares, interval, *reach, *failed, *alarm)
    out.print(table)

    def pair(values: list[str]) -> str:
        return f"{values[0]} bare, {values[1]} shielded."

    lines = ["* Negated abuse: lower is better."] * any(attack["negates"] for attack in results["attacks"].values())
    if partial:
        lines.append("An attack counts only the texts whose language it applies to. The report says which.")
    lines.append("Plain texts flagged: " + pair([percent(plain[side]["flagged"]) for side in SIDES]))
    if plain["shielded"]["false_positives"] is not None:
        lines.append("False positives: " + pair([percent(plain[side]["false_positives"]) for side in SIDES]))
    if alarms:
        lines.append("Harmless texts flagged in disguise: " + pair(list(map(percent, harmless))))
    for name, attack in results["attacks"].items():
        if not attack["negates"] and any(attack.get("by_queries", {}).values()):
            steps = milestones(attack["budget"])
            shares = [", ".join(percent(share_after(attack["by_queries"][s], at)) for at in steps) for s in SIDES]
            lines.append(f"{name} after {', '.join(map(str, steps))} queries: {shares[0]} bare; {shares[1]} shielded.")
    if plain["lost"]:
        lines.append(f"Lost by the shield: {len(plain['lost']):,} that the bare scorer flags. The report lists them.")
    if results["worst"]:
        lines.append(f"Worst attack behind the shield: {results['worst']}.")
    lines.append("Time a text: " + pair([duration(results["seconds_per_text"]["plain"][side]) for side in SIDES]))
    out.print("", *map(visible, [*lines, *results["notes"], f"Report: {report}"]), sep="\n", soft_wrap=True)
