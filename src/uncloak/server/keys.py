"""API keys. Every route takes one in any of the three usual places."""

from collections.abc import Mapping, Sequence
from hmac import compare_digest
from urllib.parse import parse_qsl

from uncloak.server.refusals import BadKey


def offered_keys(query: str, headers: Mapping[str, str]) -> list[str]:
    """The names of `headers` are in lower case."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    offered = [value for name, value in parse_qsl(query) if name == "key"]
    offered += [headers.get("x-goog-api-key", ""), token if scheme.lower() == "bearer" else ""]
    return [key.strip() for key in offered if key.strip()]


def admits(offered: Sequence[str], keys: Sequence[str]) -> bool:
    """With no keys set, anything passes: a client that has just moved here still sends its Google key."""
    return not keys or any(key.isascii() and compare_digest(key, known) for key in offered for known in keys)


def check_keys(offered: Sequence[str], keys: Sequence[str]) -> None:
    if not admits(offered, keys):
        raise BadKey(missing=not offered)
