"""The server's log, which holds no text and no key."""

import logging
import threading
import time
import traceback
from typing import Any

log = logging.getLogger("uncloak.server")

CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%S"}},
    "handlers": {"errors": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {
        log.name: {"handlers": ["errors"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["errors"], "level": "WARNING", "propagate": False},
    },
}

_QUIET_SECONDS = 60
_MOST_REMEMBERED = 1_000
_said: dict[str, float] = {}
_lock = threading.Lock()


def warn_seldom(message: str) -> None:
    """The same warning once a minute at most, since some clients retry for ever."""
    now = time.monotonic()
    with _lock:
        if now < _said.get(message, now):
            return
        if len(_said) >= _MOST_REMEMBERED:
            _said.clear()
        _said[message] = now + _QUIET_SECONDS
    log.warning(message)


def log_fault(doing: str, error: BaseException) -> None:
    """Where it went wrong, without the error's own message, which may quote a text."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    log.error("%s failed with %s:\n%s", doing, type(error).__name__, frames)
