"""The operator's word lists and policies, and each community's, as they stand on disk."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from uncloak.batch.lists import read_lookalikes, read_terms
from uncloak.errors import InputError
from uncloak.lexicon import Term
from uncloak.policy.rules import Policy, read_policy
from uncloak.scorers.card import CARD, GRAPH, TOKENIZER
from uncloak.server.settings import Settings

Stamps = tuple[tuple[object, ...], ...]

# What a community's folder holds, by the start of each name.
_KINDS = re.compile(r"terms|allow|lookalikes|policy\.toml$|model$")
_PASSED_OVER = re.compile(r"[._~#].*|readme.*|thumbs\.db|.*(?:~|\.(?:bak|tmp|orig|old))")  # notes, and editors' copies
_EXPECTED = "terms*, allow*, lookalikes*, policy.toml and model"


@dataclass(frozen=True)
class Lists:
    """A community's are its own together with the server's."""

    terms: list[Term]
    allow: list[str]
    lookalikes: dict[str, list[str]]
    policy: Policy | None
    model: Path | None
    stamps: Stamps  # of the files, just before they were read
    warnings: list[str]


Files = Mapping[Path | None, Lists]
"""By the community's folder. The server's own are under None."""


def read_lists(settings: Settings) -> Files:
    if settings.communities and not settings.communities.is_dir():
        raise InputError(f"--communities takes a folder that holds a folder for each, not {settings.communities}")
    return {folder: read_folder(settings, folder) for folder in (None, *folders(settings))}


def folders(settings: Settings) -> list[Path]:
    found = settings.communities.iterdir() if settings.communities else ()
    return sorted(path for path in found if path.is_dir() and not path.name.startswith("."))


def community_name(folder: Path | None) -> str:
    """An id may hold what a folder's name cannot, as `%2F` stands for a slash."""
    return unquote(folder.name) if folder else ""


def read_folder(settings: Settings, folder: Path | None) -> Lists:
    before, paths = stamps(settings, folder), _paths(settings, folder)
    terms = [term for path in paths["terms"] for term in read_terms(path, settings.encoding)]
    allow = [term.text for path in paths["allow"] for term in read_terms(path, settings.encoding)]
    lookalikes: dict[str, list[str]] = {}
    for path in paths["lookalikes"]:
        for letter, glyphs in read_lookalikes(path, settings.encoding).items():
            lookalikes.setdefault(letter, []).extend(glyphs)
    policy = read_policy(paths["policy.toml"][-1]) if paths["policy.toml"] else None
    warnings = [f"{path} is not read: a community has {_EXPECTED}." for path in paths[""]]
    warnings += policy.warnings(terms) if policy else ()
    return Lists(terms, allow, lookalikes, policy, next(iter(paths["model"]), None), before, warnings)


def stamps(settings: Settings, folder: Path | None) -> Stamps:
    """These change when a file is added, edited, replaced or removed."""
    try:
        paths = _paths(settings, folder)
    except OSError:
        return ((),)
    paths["model"] = [model / name for model in paths["model"] for name in (CARD, GRAPH, TOKENIZER)]
    return tuple(_stamp(path) for some in paths.values() for path in some)


def _stamp(path: Path) -> tuple[object, ...]:
    try:
        status = path.stat()
    except OSError:
        return (path,)
    return path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _paths(settings: Settings, folder: Path | None) -> dict[str, list[Path]]:
    """By kind, the server's first. Those of no kind are under the empty name."""
    paths = {
        "terms": list(settings.terms),
        "allow": list(settings.allow),
        "lookalikes": [settings.lookalikes] if settings.lookalikes else [],
        "policy.toml": [settings.policy] if settings.policy else [],
        "model": [],
        "": [],
    }
    for path in sorted(folder.iterdir()) if folder else ():
        if not _PASSED_OVER.fullmatch(name := path.name.lower()):
            kind = found[0] if (found := _KINDS.match(name)) else ""
            paths[kind if path.is_file() or kind == "model" else ""].append(path)
    return paths
