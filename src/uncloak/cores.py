"""How many cores this process may use."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_ALONE = ContextVar("one_thread", default=False)


@cache
def cores() -> int:
    """A container sees all of its host's cores, but may have the time of only a few."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or a quota of "max"
        quota, period = map(int, _QUOTA.read_text().split())
        return min(count, math.ceil(quota / period))
    return count


def threads() -> int:
    """How many threads a model may run on."""
    return 1 if _ALONE.get() else cores()


@contextmanager
def one_thread() -> Iterator[None]:
    """For a worker, whose neighbours have the other cores."""
    token = _ALONE.set(True)
    try:
        yield
    finally:
        _ALONE.reset(token)
