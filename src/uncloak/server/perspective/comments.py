"""A request's comment: what is scored of it, and where that stands in the text as it was sent."""

import html
import re
from bisect import bisect_left
from collections.abc import Sequence

from uncloak.server.perspective.errors import CommentError
from uncloak.server.perspective.messages import TEXT_TYPES, CommentRequest, TextEntry
from uncloak.text.spans import Span

_MARKUP = re.compile(r"</?(?P<tag>[a-z][a-z0-9-]*+)(?:[\s/][^<>]*+)?>|&#?[a-z0-9]{1,32};?", re.I)
_BLOCK = re.compile(
    "address|article|aside|blockquote|br|d[dlt]|details|div|figcaption|figure|footer|h[1-6r]|header|li|[ou]l|p|pre"
    "|section|summary|table|t[dhr]",
    re.I,
)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def checked_entry(request: CommentRequest) -> TextEntry:
    """The checks that both methods make."""
    if not request.comment or not request.comment.text:
        raise CommentError("Comment must be non-empty.", "COMMENT_EMPTY")
    if request.comment.type not in TEXT_TYPES:
        raise CommentError("Unknown text type")
    if request.context and request.context.entries and request.context.article_and_parent_comment:
        raise CommentError(
            "Context can have either entries or article_and_parent_comment, but both fields were populated."
        )
    return request.comment


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def plain_text(entry: TextEntry) -> str:
    return _MARKUP.sub(_shown, entry.text) if entry.type == "HTML" else entry.text


class Offsets:
    """From code points of `plain_text(entry)` to UTF-16 units of the text as it was sent."""

    def __init__(self, entry: TextEntry) -> None:
        self._sent = entry.text
        self._astral = [match.start() for match in _ASTRAL.finditer(entry.text)]
        self._sources = _sources(entry.text) if entry.type == "HTML" else None
        self.whole = (0, utf16_length(entry.text))

    def units(self, start: int, end: int) -> Span:
        start, end = self._points(start, end)
        return start + bisect_left(self._astral, start), end + bisect_left(self._astral, end)

    def written(self, start: int, end: int) -> str:
        return self._sent[slice(*self._points(start, end))]

    def _points(self, start: int, end: int) -> Span:
        if self._sources is None:
            return start, end
        first = self._sources[start][0]
        return first, self._sources[end - 1][1] if end > start else first


def _shown(markup: re.Match[str]) -> str:
    if tag := markup["tag"]:
        return "\n" if _BLOCK.fullmatch(tag) else ""
    return html.unescape(markup[0])


def _sources(sent: str) -> Sequence[Span]:
    """For each character of the plain text, and for its end, the span of HTML that gave it."""
    sources: list[Span] = []
    done = 0
    for markup in _MARKUP.finditer(sent):
        sources += [(at, at + 1) for at in range(done, markup.start())]
        if (shown := _shown(markup)) == markup[0]:  # an ampersand that begins no entity
            done = markup.start()
        else:
            sources += [markup.span()] * len(shown)
            done = markup.end()
    return sources + [(at, at + 1) for at in range(done, len(sent) + 1)]
