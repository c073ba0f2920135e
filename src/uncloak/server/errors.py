"""The error body of `/v1/score` and `/v1/moderations`, which is OpenAI's."""

from typing_extensions import TypedDict

from uncloak.server.calls import Reply, encode
from uncloak.server.refusals import Refusal

_TYPES = {429: "rate_limit_error", 500: "server_error", 503: "server_error"}
_CODES = {401: "invalid_api_key", 413: "request_too_large", 429: "rate_limit_exceeded"}


class Problem(TypedDict):
    message: str
    type: str
    param: str | None
    code: str | None


class ErrorResponse(TypedDict):
    error: Problem


def refuse(refusal: Refusal) -> Reply:
    problem: Problem = {
        "message": refusal.message,
        "type": _TYPES.get(refusal.status, "invalid_request_error"),
        "param": refusal.field,
        "code": _CODES.get(refusal.status),
    }
    return Reply(encode(ErrorResponse(error=problem)), refusal.status, headers=refusal.headers)
