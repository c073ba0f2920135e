from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from uncloak import Shield
from uncloak.cli import display
from uncloak.cli.restore import restoration_fields
from uncloak.cli.texts import Job
from uncloak.scorers.attributes import ATTRIBUTES


def _fields(shield: Shield, texts: Iterable[str], language: str | None) -> Iterator[dict[str, Any]]:
    for result in shield.score_many(texts, language):
        yield {
            **restoration_fields(result.restoration),
            "terms": [asdict(match) for match in result.terms],
            "language": result.language,
            "model": result.model,
            **dict.fromkeys(ATTRIBUTES),
            **result.scores,
        }


def _show(shield: Shield, text: str, language: str | None) -> None:
    result, out = shield.score(text, language), display.console()
    display.show_restoration(out, text, result.restoration)
    display.show_scores(out, result)


JOB = Job(
    "Restore a text and score it.", _fields, lambda shield, text, language: asdict(shield.score(text, language)), _show
)
