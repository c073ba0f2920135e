"""Writes what was discovered: as lists that work as they are, and as a page."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from uncloak.batch.formats.delimited import as_text
from uncloak.community.discovery import Discovery, Finding
from uncloak.evaluation.report import templates

_SETTINGS = ("text", "category", "min_score", "exact")
_FIGURES = ("kind", "spelling_of", "language", "messages", "removed", "kept", "missed", "evidence", "forms", "example")
_MOST_FORMS = 8


def as_list(findings: Sequence[Finding], labelled: bool, delimiter: str) -> bytes:
    """The mark at its start makes Excel read it as UTF-8."""
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow([*_SETTINGS, *_FIGURES])
    for one in findings:
        term, tally = one.term, one.tally
        decisions = (tally.removed, tally.kept) if labelled else ("", "")
        forms = " | ".join(form for form, _ in tally.forms.most_common(_MOST_FORMS))
        example = min(tally.examples, key=lambda each: each.removed is not (one.kind != "allowed"))
        texts = (term.text, term.category, one.like, forms, "".join(example[:3]))
        text, category, like, forms, quote = (as_text(" ".join(each.split())) for each in texts)
        figures = (tally.messages, *decisions, one.missed, f"{one.evidence:.1f}")
        writer.writerow([text, category, term.min_score, "false", one.kind, like, one.language, *figures, forms, quote])
    return file.getvalue().encode("utf-8-sig", "backslashreplace")


def as_page(result: Discovery, **about: Any) -> bytes:
    pages = templates(__package__)
    pages.filters.update(count="{:,}".format, by_decision=_by_decision)
    return pages.get_template("discover.html").render(d=result, **about).encode(errors="backslashreplace")


def _by_decision(examples: Iterable[Any]) -> list[Any]:
    return sorted(examples, key=lambda example: (not example.removed, example.removed is None))
