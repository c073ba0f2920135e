"""Spaces out the requests of all threads."""

import threading
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime


class Pace:
    def __init__(self, per_second: float) -> None:
        """0 sets no limit."""
        self._interval = 1 / per_second if per_second else 0.0
        self._next, self._lock = 0.0, threading.Lock()

    def wait(self, stop: threading.Event) -> None:
        """Returns when it is this thread's turn, or when `stop` is set."""
        while not stop.is_set():
            with self._lock:
                now = time.monotonic()
                if (left := self._next - now) <= 0:
                    self._next = now + self._interval
                    return
            stop.wait(left)

    def hold(self, seconds: float) -> None:
        """A service that asks for a pause means every thread."""
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)


def asked_pause(headers: Mapping[str, str]) -> float | None:
    """In seconds. OpenAI's and Azure's finer header comes first, as in their clients."""
    milliseconds = _number(headers.get("retry-after-ms", ""))
    return retry_after(headers.get("retry-after", "")) if milliseconds is None else milliseconds / 1000


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or a date."""
    if (seconds := _number(header)) is not None:
        return seconds
    try:
        when = parsedate_to_datetime(header)
    except ValueError:
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())


def _number(header: str) -> float | None:
    return float(header) if header.strip().replace(".", "", 1).isdecimal() else None
