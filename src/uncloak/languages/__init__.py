"""One folder a language. docs/architecture.md says what a pack holds, and how to add one."""

from functools import cache

from uncloak.languages.packs import Pack
from uncloak.resources import PACKS

DEFAULT = "en"  # of a text that shows no language. Its abuse is looked for in every other.


@cache
def packs() -> dict[str, Pack]:
    """Every pack, by its code. A pack loads each of its tables when that is first used."""
    return {path.parent.name: Pack(path.parent) for path in sorted(PACKS.glob("*/pack.toml"))}


def pack(code: str) -> Pack:
    return packs()[code]
