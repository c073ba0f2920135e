"""Cancels an insult that a plain denial takes back, in any language whose pack lists the frames of such denials.

Anything that is cancelled escapes the scorer, so the denial must be a whole clause, and the text's last.
"""

import re
from functools import cache

from uncloak.languages.packs import Pack

_LAST_CLAUSE = re.compile(r"(?:^|(?<=[.!?,。！？，、،।\n]))\s*+([^.!?,。！？，、،।؟\n]{2,80}?)[\s.!。！।]{0,9}$")
_LONGEST = 100


def without_denial(text: str, pack: Pack, replace: bool) -> str:
    """Without the denial, or with it affirmed of a kind word. Its frame alone is too short to tell a language by."""
    clause = _LAST_CLAUSE.search(text, max(0, len(text) - _LONGEST))
    if not clause or not (found := _denials(pack).get(_key(clause[1], pack))):
        return text
    frame, kind_word = found
    return text[: clause.start(1)] + frame.format(kind_word) * replace + text[clause.end(1) :]


@cache
def _denials(pack: Pack) -> dict[str, tuple[str, str]]:
    data = pack.data("negation.toml")
    return {
        _key(denial.format(insult.replace("_", " ")), pack): (affirmed, kind_word.replace("_", " "))
        for denial, affirmed in data.get("frames", {}).items()
        for kind_word, insults in data["words"].items()
        for insult in insults.split()
    }


def _key(clause: str, pack: Pack) -> str:
    return pack.fold("".join(clause.split())).replace("’", "'")
