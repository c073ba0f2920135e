from collections.abc import Iterable, Iterator
from typing import Any

from uncloak import Shield
from uncloak.cli import display
from uncloak.cli.texts import Job


def _fields(shield: Shield, texts: Iterable[str], language: str | None) -> Iterator[dict[str, Any]]:
    return ({"censored": shield.censor(text)} for text in texts)


JOB = Job(
    "Put stars over abuse, disguised or not.",
    _fields,
    lambda shield, text, _: {"censored": shield.censor(text)},
    lambda shield, text, _: display.console().print(display.visible(shield.censor(text)), soft_wrap=True),
)
