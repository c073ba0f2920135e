"""Runs work off the event loop, in bounded queues.

One text cannot be interrupted, and the worst take seconds. So requests are sorted by size into lanes that have their
own threads, and within a lane those with many texts take turns.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import ClientDisconnect

from uncloak.server import metrics
from uncloak.server.calls import Reply, Work
from uncloak.server.refusals import Overloaded

_TURN_SECONDS = 0.05


class Lane:
    def __init__(self, name: str, largest: float, threads: int, places: int) -> None:
        self.largest = largest
        self._free = threads + places
        self._turns = asyncio.Semaphore(threads)
        self._threads = ThreadPoolExecutor(threads, f"uncloak-{name}")
        self._waited = metrics.QUEUE_SECONDS.labels(name)

    @property
    def full(self) -> bool:
        return not self._free

    async def run(self, work: Work, abandoned: Callable[[], Awaitable[bool]]) -> Reply:
        """Work whose caller has hung up is dropped at its next turn."""
        if self.full:
            raise Overloaded
        self._free -= 1
        try:
            while True:
                asked = time.perf_counter()
                async with self._turns:
                    self._waited.observe(time.perf_counter() - asked)
                    if await abandoned():
                        raise ClientDisconnect
                    if reply := await asyncio.wrap_future(self._threads.submit(_turn, work)):
                        return reply
        finally:
            self._free += 1


class Lanes:
    """`queue` is the number of small requests that may wait. Larger ones cost more, so fewer of them may."""

    def __init__(self, queue: int) -> None:
        self.small = Lane("small", 2 * 1024, threads=2, places=queue)
        medium = Lane("medium", 64 * 1024, threads=2, places=queue // 4)
        self._all = (self.small, medium, Lane("large", math.inf, threads=1, places=queue // 8))

    def for_size(self, size: int) -> Lane:
        return next(lane for lane in self._all if size <= lane.largest)


def _turn(work: Work) -> Reply | None:
    end = time.perf_counter() + _TURN_SECONDS
    try:
        next(work)
        while time.perf_counter() < end:
            next(work)
    except StopIteration as done:
        reply: Reply = done.value
        return reply
    return None
