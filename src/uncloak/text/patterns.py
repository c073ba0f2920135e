"""A user's regular expressions. They run on RE2, which never backtracks, so no pattern can hang on a text."""

import re
from collections.abc import Iterator
from typing import Any

from uncloak.errors import InputError
from uncloak.text.spans import Span

PREFIX = "regex:"

_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\[pPxu]\{[^}]*\}|\\u[0-9a-fA-F]{4}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]|.", re.S
)
_ESCAPE = re.compile(r"\\u(\{[0-9a-fA-F]+\}|[0-9a-fA-F]{4})|\\.", re.S)
_FLAGS = re.compile(r"(?:\(\?[-imsU]+\))*")
_NEEDS_BACKTRACKING = re.compile(r"\(\?<?[=!]|\\[1-9]")
# RE2's own classes know only ASCII.
_CLASSES = {r"\w": r"\pL\pM\pN_", r"\d": r"\p{Nd}", r"\s": r"\s\pZ"}
_BOUNDARY, _NO_LETTER = r"\b", r"[^\pL\pM\pN_]"
_WINDOW = 2048  # bytes


def is_pattern(entry: str) -> bool:
    return entry[: len(PREFIX)].lower() == PREFIX


class Pattern:
    """An entry such as `regex:zorb\\w+`. It matches in any case, unless it starts with `(?-i)`."""

    def __init__(self, entry: str) -> None:
        source = entry[len(PREFIX) :].strip()
        if _compiled(source, source).search(b""):
            raise InputError(f"the pattern {source:.60} matches where there is no text at all")
        flags = source[: len(source) - len(body := _FLAGS.sub("", source, 1))]
        branches = list(_branches(body))
        # Each branch that has a boundary is compiled apart, as group 1 must be the match without its neighbours.
        free = ["|".join("".join(one) for one in branches if _BOUNDARY not in one)]
        forms = [f"({one})" for one in free if one] + [_bounded(one, source) for one in branches if _BOUNDARY in one]
        self._forms = [_compiled(flags + form, source) for form in forms]

    def find(self, text: str) -> Iterator[Span]:
        data = text.encode(errors="replace")
        for form in self._forms:
            done = place = at = 0  # `place` counts the characters in the first `done` bytes
            # A search may read far past its match. Looking near first keeps many matches from costing their square.
            while at < len(data) and (found := form.search(data, at, at + _WINDOW) or _far(form, data, at)):
                start, at = found.span(1)
                if start == at:
                    at += 1
                    continue
                place += _characters(data[done:start])
                yield place, place + _characters(data[start:at])
                done = start


def _far(form: Any, data: bytes, at: int) -> Any:
    return form.search(data, at) if len(data) - at > _WINDOW else None


def _characters(data: bytes) -> int:
    return len(data.decode(errors="replace"))


def _branches(source: str) -> Iterator[list[str]]:
    """The tokens between the bars that are in no group."""
    tokens, depth = list[str](), 0
    for token in _TOKEN.findall(source):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            yield tokens
            tokens = []
        else:
            tokens.append(token)
    yield tokens


def _bounded(tokens: list[str], source: str) -> str:
    """RE2 sees a boundary only beside an ASCII letter. One at either end can be spelled out for every script."""
    first, last = tokens[0] == _BOUNDARY, tokens[-1] == _BOUNDARY
    inner = tokens[first : len(tokens) - last]
    if _BOUNDARY in inner and not "".join(filter(str.isalpha, inner)).isascii():
        raise InputError(f"in the pattern {source:.60}, \\b works with these letters only at the start and the end")
    return f"(?:^|{_NO_LETTER})" * first + f"({''.join(inner)})" + f"(?:{_NO_LETTER}|$)" * last


def _in_every_script(token: str) -> str:
    if token.startswith(r"\Q"):
        return token
    if members := _CLASSES.get(token.lower()):
        return f"[{'^' * token.isupper()}{members}]"
    return _ESCAPE.sub(_respelled, token)


def _respelled(escape: re.Match[str]) -> str:
    return r"\x{" + escape[1].strip("{}") + "}" if escape[1] else _CLASSES.get(escape[0], escape[0])


def _compiled(form: str, source: str) -> Any:
    import re2

    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        return re2.compile("".join(map(_in_every_script, _TOKEN.findall(form))).encode(errors="replace"), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").partition(":")[0]
        if _NEEDS_BACKTRACKING.search(source):
            cause = "lookarounds and backreferences cannot be matched in linear time"
        raise InputError(f"the pattern {source:.60} cannot be used: {cause}") from None
