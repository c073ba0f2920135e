"""Turns a body into a checked message."""

import json
import re
from typing import Any, TypeVar

import pyjson5
from pydantic import BaseModel, ValidationError

from uncloak.server.limits import MAX_DEPTH, MAX_JSON_TOKENS
from uncloak.server.refusals import BadPayload

Message = TypeVar("Message", bound=BaseModel)

# Strings and comments are passed over whole. Nothing needs its closing mark, so no stretch is scanned twice.
_TOKEN = re.compile(
    r"""[\[\]{},] | "(?:[^"\\]++|\\.)*+"? | '(?:[^'\\]++|\\.)*+'?
    | //[^\r\n\u2028\u2029]*+ | /\*(?:[^*]++|\*(?!/))*+(?:\*/)?""",
    re.S | re.X,
)
_NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}


def parse(body: bytes, model: type[Message]) -> Message:
    """An empty body is an empty object."""
    fields = parse_json(body) if body.strip() else {}
    if not isinstance(fields, dict):
        raise BadPayload("The body must be a JSON object.")
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
        field = ".".join(map(str, first["loc"]))[:200]
        reason = "Input should be an object" if first["type"] == "model_type" else first["msg"]
        reason = reason.removeprefix("Value error, ")
        message = reason if not field or reason.startswith(f"{field} ") else f"{field}: {reason}"
        raise BadPayload(f"{message}.", field=field or None) from None


def parse_json(body: bytes) -> Any:
    """JSON or, failing that, JSON5: Google's own example has no quotes round its keys."""
    try:
        text = body.decode("utf-8-sig")
    except UnicodeError:
        raise BadPayload("The body is not UTF-8.") from None
    _check_shape(text)
    try:
        return json.loads(text, strict=False)
    except ValueError as error:
        try:
            return pyjson5.decode(text, maxdepth=MAX_DEPTH)
        except (pyjson5.Json5Exception, ValueError):
            raise BadPayload(f"The body is not JSON. {error}.") from None


def _check_shape(text: str) -> None:
    """A parser cannot be interrupted, and a few megabytes of `[],` would cost it a second and 200 MB."""
    depth = 0
    for count, token in enumerate(_TOKEN.finditer(text), 1):
        depth += _NESTING.get(text[token.start()], 0)
        if depth > MAX_DEPTH:
            raise BadPayload(f"The body is nested more than {MAX_DEPTH} deep.")
        if count > MAX_JSON_TOKENS:
            raise BadPayload(f"The body has more than {MAX_JSON_TOKENS} strings, brackets and commas.")
