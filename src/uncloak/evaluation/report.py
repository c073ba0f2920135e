"""Writes results as JSON, and as one page that needs nothing else."""

import base64
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from uncloak.batch.files import write_whole
from uncloak.errors import InputError

RESULTS, REPORT = "results.json", "report.html"
_AROUND, _LONGEST_COMPARED = 90, 20_000
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+|\s+")


def write_report(folder: Path, template: str, results: Mapping[str, Any], **more: Any) -> None:
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(percent=percent, decimal=decimal, duration=duration, visible=_visible, against=_against)
    pages.filters["base64"] = lambda content: base64.b64encode(content).decode()
    page = pages.get_template(template).render(r=results, **more)
    write_file(folder / RESULTS, json.dumps(results, indent=1, ensure_ascii=False).encode(errors="backslashreplace"))
    write_file(folder / REPORT, page.encode(errors="backslashreplace"))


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


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.1f} ms" if seconds >= 1e-4 else "<0.1 ms"


def decimal(value: float | None, places: int = 2) -> str:
    return "–" if value is None else f"{value:.{places}f}"


def _visible(text: str) -> str:
    """Shows the characters that take no room, or that would turn the line around."""
    hidden = {c for c in set(text) if unicodedata.category(c) in ("Cc", "Cf", "Cs") and c not in "\n\t"}
    return text.translate({ord(character): f"‹{ord(character):04X}›" for character in hidden})


def _against(text: str, other: str) -> Iterator[tuple[str, bool]]:
    """The stretches of a text, and whether each differs from the other. Long ones that do not are cut short."""
    ours: Sequence[str] = _TOKEN.findall(text[:_LONGEST_COMPARED])
    theirs = _TOKEN.findall(other[:_LONGEST_COMPARED])
    for kind, start, end, _, _ in SequenceMatcher(None, ours, theirs).get_opcodes():
        stretch = "".join(ours[start:end])
        if kind == "equal" and len(stretch) > 3 * _AROUND:
            stretch = f"{stretch[:_AROUND]} … {stretch[-_AROUND:]}"
        if stretch:
            yield _visible(stretch), kind != "equal"
    if len(text) > _LONGEST_COMPARED:
        yield " …", False
