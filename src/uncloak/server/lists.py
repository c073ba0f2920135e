"""The operator's word lists, as they stand on disk."""

from dataclasses import dataclass

from uncloak.batch.lists import read_lookalikes, read_terms
from uncloak.lexicon import Term
from uncloak.server.settings import Settings

Stamps = tuple[tuple[int, ...] | None, ...]


@dataclass(frozen=True)
class Lists:
    terms: list[Term]
    allow: list[str]
    lookalikes: dict[str, list[str]]
    stamps: Stamps  # of the files, just before they were read


def read_lists(settings: Settings) -> Lists:
    before = stamps(settings)
    return Lists(
        [term for path in settings.terms for term in read_terms(path, settings.encoding)],
        [term.text for path in settings.allow for term in read_terms(path, settings.encoding)],
        read_lookalikes(settings.lookalikes, settings.encoding) if settings.lookalikes else {},
        before,
    )


def stamps(settings: Settings) -> Stamps:
    """These change when a list is edited, replaced or removed."""
    found: list[tuple[int, ...] | None] = []
    for path in filter(None, (*settings.terms, *settings.allow, settings.lookalikes)):
        try:
            status = path.stat()
            found.append((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except OSError:
            found.append(None)
    return tuple(found)
