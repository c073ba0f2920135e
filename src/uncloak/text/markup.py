"""HTML, BBCode and chat colour codes: where they stand, and what a reader sees in their place."""

import html
import re
from html.parser import HTMLParser
from typing import NamedTuple

from uncloak.text.spans import Span

_INLINE = frozenset(
    "a abbr b big cite code color del em font i ins kbd mark q s size small span spoiler strike strong sub sup "  # noqa: SIM905
    "tt u url wbr".split()
)
_BLOCK = frozenset(
    "article blockquote body br center dd div dl dt h1 h2 h3 h4 h5 h6 head hr html img li list ol p pre quote section "  # noqa: SIM905
    "table tbody td th thead title tr ul".split()
)
# Python's HTML parser gives no offsets within a tag, and takes "a<b" for the start of one, so it only reads what is
# found here.
_MARKUP = re.compile(
    r"""<(?P<end>/?)(?P<name>[a-z][a-z0-9:-]{0,30})(?P<rest>(?:\s[^<>]{0,1000})?/?)>
    | \[(?P<bb_end>/?)(?P<bb_name>[a-z]{1,12})(?P<bb_rest>=[^\[\]]{0,300})?\]
    | <!--[^>]{0,1000}--> | <!doctype[^<>]{0,200}>
    | §(?:[a-fk-or]|[0-9](?![0-9]*(?:[\s.(]|$)))
    | &(?:\#[0-9]{1,7}|\#x[0-9a-f]{1,6}|[a-z]{2,12});""",
    re.VERBOSE | re.I,
)
_PROSE = re.compile(r"[^\W\d_]{2}[ ,]+[^\W\d_]|[^\x00-\x7f]{2}")
_EMPHASIS = ("||", "**", "__", "~~", "`", "*", "_")
COLOUR_CODES = [*(sign + code for sign in "&§" for code in "0123456789abcdefklmnor"), *(f"^{n}" for n in range(10))]


class Tag(NamedTuple):
    """A tag, a comment, a colour code or an entity."""

    start: int
    end: int
    seen: str  # nothing for what may stand inside a word, a space for what parts words, or an entity's character


def tags(text: str) -> list[Tag]:
    """An unknown name makes a tag only if it is closed somewhere, or has an attribute with a value."""
    if not ("<" in text or "[" in text or "&" in text or "§" in text):
        return []
    matches = list(_MARKUP.finditer(text))
    closed = {(match["name"] or match["bb_name"]).lower() for match in matches if match["end"] or match["bb_end"]}
    found = []
    for match in matches:
        name, rest = (match["name"] or match["bb_name"] or "").lower(), match["rest"] or match["bb_rest"] or ""
        if match[0][0] == "&":
            if len(seen := html.unescape(match[0])) == 1:
                found.append(Tag(*match.span(), seen))
        elif (
            not name or name in closed or "=" in rest or (match["name"] and name in _INLINE | _BLOCK and len(rest) < 3)
        ):
            found.append(Tag(*match.span(), "" if not name or name in _INLINE else " "))
    return found


class _Attributes(HTMLParser):
    said = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.said = " ".join(name if value is None else f"|{value}|" for name, value in attrs)


def holds_prose(tag: str) -> bool:
    """Whether a tag has words in a row: in a value, as attributes without one, or as a comment."""
    if not _PROSE.search(tag):
        return False
    parser = _Attributes()
    parser.feed(tag)
    return bool(_PROSE.search(parser.said or tag))


def balanced(text: str, span: Span, floor: int, ceiling: int) -> Span:
    """Widens a word's span over the partners of the markers inside it, so that restoring leaves none dangling."""
    start, end = span
    inside = text[start:end]
    if start - 2 >= floor and text[start - 2 : start] in COLOUR_CODES and text[start - 2] in inside:
        start -= 2
    for marker in _EMPHASIS:
        if inside.count(marker) % 2:
            if text.endswith(marker, floor, start):
                start -= len(marker)
            elif text.startswith(marker, end, ceiling):
                end += len(marker)
        inside = inside.replace(marker, "")
    if named := [match for match in _MARKUP.finditer(inside) if match["name"] or match["bb_name"]]:
        before = list(_MARKUP.finditer(text, max(floor, start - 300), start))
        if _closes(named[0]) and before and before[-1].end() == start and not _closes(before[-1]):
            start = before[-1].start()
        if not _closes(named[-1]) and (after := _MARKUP.match(text, end, ceiling)) and _closes(after):
            end = after.end()
    return start, end


def _closes(tag: re.Match[str]) -> bool:
    return bool(tag["end"] or tag["bb_end"])
