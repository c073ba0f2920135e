"""Finds code: between backticks, as Markdown has it, and bare in a line of prose."""

import re
from collections.abc import Iterator
from itertools import pairwise

from uncloak.text.spans import Span

_BACKTICKS = re.compile("`+")
# What programs have and disguises lack. A disguise may hold any one of these symbols, but not in these forms.
_SYNTAX = re.compile(
    r"""[=!<>+*:-]=\ (?<=\ ...) | =\ (?<=[\w\])]\ =\ ) | (?:&&|\|\||<<|<>|=>)\ (?<=\ ...)
    | \((?<=[A-Za-z_]{2}\()(?:\)(?![A-Za-z])|[^()\n]{0,80}[()]{1,3}(?:;|\ ?\{|:$|\.[a-z]{2}))
    | \.(?<=[A-Za-z_\])]\.)[A-Za-z_]{2}\w{0,40}\((?![<|_])
    | ->(?<=\w->)\w | \[(?<=[A-Za-z_]\[)(?:\]\ |\w{1,20}\](?:[;,)\[]|\ [-+*=<>]))
    | \)(?:\ \{|;$) | (?:\+\+|--)[;)] | \#(?:include|define)\ """,
    re.VERBOSE | re.M,
)
_QUOTED_SYNTAX = re.compile(r"[=;{}\[\]\\]|\w\(|\w\w[._/:]\w\w|\w\*\w\b(?<!\w\w\*\w)| [-+*/%<>&|] | --?[a-z]")
_CHUNK = re.compile(r"[!-~]+")
_PROSE_WORD = re.compile(r"[A-Za-z']+[.,!?:]?")
_MOST_WORDS = 2  # in a row within code, as in "unsigned int"


def quoted_code(text: str) -> list[Span]:
    """From a run of backticks to the next of the same length. Backticks inside a word are a disguise."""
    runs = list(_BACKTICKS.finditer(text)) if "`" in text else []
    alike: dict[int, list[re.Match[str]]] = {}
    for run in runs:
        alike.setdefault(len(run[0]), []).append(run)
    closing = {first.start(): second.end() for some in alike.values() for first, second in pairwise(some)}
    found: list[Span] = []
    for run in runs:
        start, end = run.start(), closing.get(run.start(), 0)
        in_word = any(one.isascii() and one.isalpha() for one in text[start - 1 : start] + text[end : end + 1])
        if end and not in_word and (not found or start >= found[-1][1]):
            found.append((start, end))
    return found


def has_syntax(quoted: str) -> bool:
    return bool(_QUOTED_SYNTAX.search(quoted))


def bare_code(text: str) -> list[Span]:
    signs = [sign.start() for sign in _SYNTAX.finditer(text)][::-1]
    found = []
    for start, end in _symbolic_runs(text) if signs else ():
        while signs and signs[-1] < start:
            signs.pop()
        if signs and signs[-1] < end:
            found.append((start, end))
    return found


def _symbolic_runs(text: str) -> Iterator[Span]:
    """Rows of chunks on one line that have symbols, with the odd word among them and one word on either side."""
    start = end = previous_start = previous_end = words = -1
    for chunk in _CHUNK.finditer(text):
        adjoins = previous_end >= 0 and not text[previous_end : chunk.start()].strip(" \t")
        words = words + 1 if _PROSE_WORD.fullmatch(chunk[0]) else 0
        if start >= 0 and (not adjoins or words > _MOST_WORDS):
            yield start, end
            start = -1
        if start < 0 and not words:
            start = previous_start if adjoins else chunk.start()
        if words < 2:
            end = chunk.end()
        previous_start, previous_end = chunk.span()
    if start >= 0:
        yield start, end
