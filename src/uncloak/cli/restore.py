from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from uncloak import Restoration, Shield
from uncloak.cli import display
from uncloak.cli.texts import Job


def restoration_fields(restoration: Restoration) -> dict[str, Any]:
    return {"restored": restoration.text, "edits": [asdict(edit) for edit in restoration.edits]}


def _fields(shield: Shield, texts: Iterable[str], language: str | None) -> Iterator[dict[str, Any]]:
    return (restoration_fields(shield.restore(text)) for text in texts)


JOB = Job(
    "Undo disguise, and show what was changed.",
    _fields,
    lambda shield, text, _: asdict(shield.restore(text)),
    lambda shield, text, _: display.show_restoration(display.console(), text, shield.restore(text)),
)
