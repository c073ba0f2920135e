"""Writes results as JSON, and as one page that needs nothing else."""

import base64
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from uncloak.attacks.recipes import language_names
from uncloak.batch.files import write_whole
from uncloak.errors import InputError
from uncloak.evaluation.curves import share_after, ticks
from uncloak.evaluation.excerpts import against, clipped, visible

RESULTS, REPORT = "results.json", "report.html"


def templates(*packages: str) -> Environment:
    """Those of the packages, and this one's. Whatever fills them stays text."""
    loader = ChoiceLoader([PackageLoader(package) for package in (*packages, __package__)])
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.filters.update(percent=percent, visible=visible)
    return pages


def write_report(
    folder: Path, template: str, results: Mapping[str, Any], figures: Sequence[Mapping[str, Any]] = (), **more: Any
) -> None:
    pages = templates()
    pages.filters.update(decimal=decimal, duration=duration, out_of=out_of)
    pages.filters.update(clipped=clipped, against=against, languages=language_names)
    pages.filters.update(share_after=share_after, ticks=ticks)
    pages.filters["base64"] = lambda content: base64.b64encode(content).decode()
    page = pages.get_template(template).render(r=results, figures=figures, **more)
    _remove_earlier_figures(folder)
    write_file(folder / RESULTS, json.dumps(results, indent=1, ensure_ascii=False).encode(errors="backslashreplace"))
    write_file(folder / REPORT, page.encode(errors="backslashreplace"))
    for figure in figures:
        write_file(folder / figure["file"], figure["png"])


def _remove_earlier_figures(folder: Path) -> None:
    """They would pass for this run's. The earlier report holds a copy of each, which tells them from a user's own."""
    earlier = (folder / REPORT).read_bytes() if (folder / REPORT).is_file() else b""
    for path in folder.glob("figure*.png"):
        if path.is_file() and b"base64," + base64.b64encode(path.read_bytes()) + b'"' in earlier:
            path.unlink()


def prepare_folder(folder: Path) -> None:
    """So that a long run does not find out at its end that it cannot write."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"-o names a folder for the results, and {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write to {folder}")


def write_file(path: Path, content: bytes) -> None:
    with write_whole(path) as file:
        file.write(content)


def percent(share: float | None) -> str:
    """Nothing short of all or none is rounded to it."""
    if share is None:
        return "–"
    return f"{share:.0%}" if share in (0, 1) else f"{min(0.999, max(0.001, share)):.1%}"


def out_of(count: int | None, total: int) -> str:
    return "–" if count is None else f"{count:,} of {total:,}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.1f} ms" if seconds >= 1e-4 else "<0.1 ms"


def decimal(value: float | None, places: int = 2) -> str:
    return "–" if value is None else f"{value:.{places}f}"
