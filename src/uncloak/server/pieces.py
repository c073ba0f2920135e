"""Cuts a very long text into pieces, since one text cannot be interrupted, and other requests must have their turns."""

import re
from collections.abc import Iterator

_LENGTH = 5_000  # characters, which are within Perspective's limit in any script
_OVERLAP = 250  # so that every phrase, however it is spaced out, is whole in some piece
_SLACK = 500  # how far back a good place to cut is looked for
_PLACES = (re.compile(r".*(?:[.!?]\s|[\n。！？])", re.S), re.compile(r".*\s", re.S))


def pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _LENGTH:
        end = _cut(text, start + _LENGTH)
        yield text[start:end]
        start = _cut(text, end - _OVERLAP)
    yield text[start:]


def _cut(text: str, latest: int) -> int:
    """After a sentence, so that "not stupid" keeps its "not", or failing that after a word."""
    found = (place.match(text, latest - _SLACK, latest) for place in _PLACES)
    return next((match.end() for match in found if match), latest)
