"""Runs work off the event loop, in bounded queues.

One text cannot be interrupted, and the worst take seconds. So requests are sorted by size into lanes that have their
own threads. Within a lane, those with many texts take turns, and small ones that had to wait share a turn.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from starlette.requests import ClientDisconnect

from uncloak.server import metrics
from uncloak.server.calls import Reply, Work
from uncloak.server.refusals import Overloaded
from uncloak.server.scoring import Scoring, score_together

_TURN_SECONDS = 0.05
_TURN_BYTES = 8 * 1024  # of the bodies of requests that share a turn


@dataclass
class Job:
    work: Work
    size: int
    abandoned: Callable[[], Awaitable[bool]]
    outcome: Reply | Exception | None = None
    finished: asyncio.Event = field(default_factory=asyncio.Event)
    queued: float = field(default_factory=time.perf_counter)


class Lane:
    def __init__(self, name: str, largest: float, threads: int, places: int) -> None:
        self.largest = largest
        self._free, self._idle = threads + places, threads
        self._waiting: deque[Job] = deque()
        self._drivers: set[asyncio.Task[None]] = set()  # the event loop alone would not keep them alive
        self._threads = ThreadPoolExecutor(threads, f"uncloak-{name}")
        self._waited = metrics.QUEUE_SECONDS.labels(name)

    @property
    def full(self) -> bool:
        return not self._free

    async def run(self, job: Job) -> Reply:
        """A job whose caller has hung up is dropped at its next turn."""
        if self.full:
            raise Overloaded
        self._free -= 1
        self._waiting.append(job)
        if self._idle:
            self._idle -= 1
            self._drivers.add(driver := asyncio.create_task(self._drive()))
            driver.add_done_callback(self._drivers.discard)
        try:
            await job.finished.wait()
        finally:
            self._free += 1
        if isinstance(job.outcome, Reply):
            return job.outcome
        try:
            raise job.outcome or ClientDisconnect
        finally:
            job.outcome = None  # or the error and its traceback's frames would hold each other, and the body

    async def _drive(self) -> None:
        """Keeps one thread at work until nothing waits."""
        while self._waiting:
            jobs = []
            for job in self._take():
                self._waited.observe(time.perf_counter() - job.queued)
                if await job.abandoned():
                    job.finished.set()
                else:
                    jobs.append(job)
            await asyncio.wrap_future(self._threads.submit(_turn, jobs))
            for job in jobs:
                if job.outcome:
                    job.finished.set()
                else:
                    job.queued = time.perf_counter()
                    self._waiting.append(job)
        self._idle += 1

    def _take(self) -> list[Job]:
        jobs = [self._waiting.popleft()]
        size = jobs[0].size
        while self._waiting and (size := size + self._waiting[0].size) <= _TURN_BYTES:
            jobs.append(self._waiting.popleft())
        return jobs


class Lanes:
    """`queue` is the number of small requests that may wait. Larger ones cost more, so fewer of them may."""

    def __init__(self, queue: int) -> None:
        self.small = Lane("small", 2 * 1024, threads=2, places=queue)
        medium = Lane("medium", 64 * 1024, threads=2, places=queue // 4)
        self._all = (self.small, medium, Lane("large", math.inf, threads=1, places=queue // 8))

    async def run(self, job: Job) -> Reply:
        return await next(lane for lane in self._all if job.size <= lane.largest).run(job)


def _turn(jobs: Sequence[Job]) -> None:
    """Has two steps at least, which are all that a request with one text needs."""
    end = time.perf_counter() + _TURN_SECONDS
    scorings = _step(jobs)
    while True:
        score_together(scorings)
        scorings = _step(jobs)
        if all(job.outcome for job in jobs) or time.perf_counter() > end:
            return


def _step(jobs: Sequence[Job]) -> list[Scoring]:
    """Runs each job to its next pause, and gives what they are about to score."""
    scorings = []
    for job in jobs:
        try:
            if not job.outcome and (scoring := next(job.work)):
                scorings.append(scoring)
        except StopIteration as done:
            job.outcome = done.value
        except Exception as error:
            job.outcome = error
    return scorings
