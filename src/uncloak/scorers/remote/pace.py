"""Spaces out the requests of all threads."""

import threading
import time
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


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or a date."""
    if header.strip().replace(".", "", 1).isdecimal():
        return float(header)
    try:
        when = parsedate_to_datetime(header)
    except ValueError:
        return None
    return max(0.0, (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
