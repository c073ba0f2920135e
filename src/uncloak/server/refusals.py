"""Why a request is not served. Each protocol words these in its own way."""

from collections.abc import Mapping

from uncloak.server.logs import warn_seldom


class Refusal(Exception):
    """Its message goes to the caller and may quote the request, so it is never logged."""

    cause: str | None = "it was malformed or over a limit"  # for the log; None if it has been logged already

    def __init__(
        self, message: str, status: int = 400, field: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.message, self.status, self.field = message, status, field
        self.headers = dict(headers or {})


class BadPayload(Refusal):
    """The body is not JSON, or a field has the wrong type."""


class BadKey(Refusal):
    cause = "its key was missing or wrong"

    def __init__(self, missing: bool) -> None:
        message = "This server needs an API key." if missing else "API key not valid. Please pass a valid API key."
        super().__init__(message, 401, headers={"WWW-Authenticate": "Bearer"})
        self.missing = missing


class TextTooLong(Refusal):
    cause = "a text was longer than --max-text-bytes"

    def __init__(self, size: int, limit: int) -> None:
        super().__init__(f"The text is too long: it has {size} bytes of UTF-8, and the limit is {limit}.")
        self.size, self.limit = size, limit


class Overloaded(Refusal):
    cause = "the queue was full; raise --workers or --queue"

    def __init__(self) -> None:
        super().__init__("The server's queue is full. Try again shortly.", 429, headers={"Retry-After": "1"})


def note_refusal(route: str, refusal: Refusal) -> None:
    """Many clients take an error for "not toxic" and say nothing, so the log may be the only place where it shows."""
    if refusal.cause:
        warn_seldom(f"Refused a request to {route}: {refusal.cause}.")
