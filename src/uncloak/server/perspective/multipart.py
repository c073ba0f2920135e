"""Reads and writes the `multipart/mixed` bodies of a batch, whose parts are whole HTTP messages.

The standard library's parser follows nested parts to any depth, and cannot stop at a number of parts.
"""

import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus

from uncloak.server.calls import Reply
from uncloak.server.limits import check_count
from uncloak.server.refusals import Refusal

_MOST_HEADER_LINES = 100
_CONTENT_TYPE = re.compile(
    r'multipart/mixed\b.*?; *+boundary=(?:"(?P<quoted>[^"]{1,200})"|(?P<bare>[^\s";]{1,200}))', re.I
)
_HEADERS_END = re.compile(rb"(?:\A|\n)\r?(?:\n|\Z)")
_FOLD = re.compile(r"\r?\n(?=[ \t])")
_UNPRINTABLE = re.compile(r"[^ -~]")
_REQUEST_LINE = re.compile(rb"\s*+([A-Z]++) ++([!-~]{1,8192}+)(?: ++HTTP/\d(?:\.\d)?)? *+\r?(?:\n|\Z)")


@dataclass(frozen=True)
class Part:
    content_id: str | None
    payload: bytes


@dataclass(frozen=True)
class InnerRequest:
    method: str
    path: str
    query: str
    headers: dict[str, str]
    body: bytes


def split_parts(content_type: str, body: bytes) -> list[Part]:
    """Lines may end in LF or in CRLF."""
    delimiter, body = _delimiter(content_type), b"\n" + body
    spans, start = [], None
    for mark in delimiter.finditer(body):
        if start is not None:
            spans.append((start, mark.start()))
            check_count(len(spans))
        if mark[1]:
            break
        start = body.find(b"\n", mark.end()) + 1
    else:
        raise Refusal("The batch does not end with its closing boundary.")
    if not spans:
        raise Refusal("The batch has no parts.")
    split = (_split_headers(body[start:end].removesuffix(b"\r")) for start, end in spans)
    return [Part(headers.get("content-id"), payload) for headers, payload in split]


def first_request(content_type: str, start: bytes) -> InnerRequest:
    """That of the first part, from the start of a batch. Its body is not to be relied on."""
    start = b"\n" + start
    if not (mark := _delimiter(content_type).search(start)):
        raise Refusal("The batch has no parts.")
    return parse_request(_split_headers(start[start.find(b"\n", mark.end()) + 1 :])[1])


def parse_request(payload: bytes) -> InnerRequest:
    if not (line := _REQUEST_LINE.match(payload)):
        raise Refusal("A part must hold an HTTP request, such as POST /v1alpha1/comments:analyze HTTP/1.1.")
    path, _, query = line[2].decode().partition("?")
    return InnerRequest(line[1].decode(), path, query, *_split_headers(payload[line.end() :]))


def join_parts(answers: Iterable[tuple[str | None, Reply]]) -> tuple[bytes, str]:
    """The body and its Content-Type. Google's Python client needs CRLF, a reason phrase and an unfolded Content-ID."""
    boundary = f"batch_{uuid.uuid4().hex}"
    pieces = []
    for content_id, reply in answers:
        lines = [f"--{boundary}", "Content-Type: application/http"]
        if content_id is not None:
            inner = content_id.removeprefix("<").removesuffix(">")
            lines.append(f"Content-ID: <response-{_UNPRINTABLE.sub(' ', inner)}>")
        lines += ["", f"HTTP/1.1 {reply.status} {HTTPStatus(reply.status).phrase}"]
        lines += [f"{name}: {value}" for name, value in reply.all_headers().items()]
        lines += [f"Content-Length: {len(reply.body)}", "", ""]
        pieces += ["\r\n".join(lines).encode(), reply.body, b"\r\n"]
    return b"".join([*pieces, f"--{boundary}--\r\n".encode()]), f"multipart/mixed; boundary={boundary}"


def _delimiter(content_type: str) -> re.Pattern[bytes]:
    if not (declared := _CONTENT_TYPE.match(content_type)):
        raise Refusal("A batch needs the Content-Type multipart/mixed, with a boundary.")
    boundary = declared["quoted"] or declared["bare"]
    return re.compile(rb"\n--%b(--)?[ \t]*+(?=\r?\n|\Z)" % re.escape(boundary.encode("latin-1")))


def _split_headers(message: bytes) -> tuple[dict[str, str], bytes]:
    """The headers, unfolded and by their names in lower case, and what follows them."""
    end = _HEADERS_END.search(message)
    head, rest = (message[: end.start()], message[end.end() :]) if end else (message, b"")
    if head.count(b"\n") >= _MOST_HEADER_LINES:
        raise Refusal(f"A part may have {_MOST_HEADER_LINES} lines of headers at most.")
    fields = (line.partition(":") for line in _FOLD.sub("", head.decode("latin-1")).split("\n"))
    return {name.strip().lower(): value.strip() for name, _, value in fields}, rest
