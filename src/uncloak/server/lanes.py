"""Runs work off the event loop, in bounded queues.

One text cannot be interrupted, and the worst take seconds. So requests are sorted by their work into lanes that have
their own threads. Within a lane, each has an equal share of the work: a small one passes larger ones that wait, those
with many texts take turns, and small ones of like size share a turn.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count

from starlette.requests import ClientDisconnect

from uncloak.server import metrics
from uncloak.server.calls import Reply, Work
from uncloak.server.refusals import Overloaded
from uncloak.server.scoring import Scoring, score_together

_TURN_SECONDS = 0.05
_TURN_SIZE = 8 * 1024  # of the requests that share a turn
_SLIGHT, _ALIKE = 512, 4  # above this size, none may be so many times that of another in its turn


@dataclass(eq=False)
class Job:
    work: Work
    size: int  # the bytes of its body, and once that is parsed, the work of its texts if that is more
    abandoned: Callable[[], Awaitable[bool]]
    scoring: Scoring | None = None  # what it is about to score
    outcome: Reply | Exception | None = None
    left: asyncio.Event = field(default_factory=asyncio.Event)
    queued: float = field(default_factory=time.perf_counter)
    since: float = 0.0  # its lane's clock when it came, or was last served

    @property
    def turn_size(self) -> int:
        return min(self.size, _TURN_SIZE)


class Lane:
    def __init__(self, name: str, largest: float, threads: int, places: int) -> None:
        self.largest = largest
        self.turns = 0  # that threads are in the middle of
        self._room, self._present, self._idle = threads + places, 0, threads
        # Fair queueing: a heap, by when each job's turn would end if all were served at once, and then by arrival.
        self._waiting: list[tuple[float, int, Job]] = []
        self._clock = 0.0  # the work that each would have had by now
        self._arrivals = count()
        self._drivers: set[asyncio.Task[None]] = set()  # the event loop alone would not keep them alive
        self._threads = ThreadPoolExecutor(threads, f"uncloak-{name}")
        self._waited = metrics.QUEUE_SECONDS.labels(name)

    @property
    def full(self) -> bool:
        return self._present >= self._room

    async def run(self, job: Job) -> Reply | None:
        """None if the job proves too large for this lane. One whose caller has hung up is dropped at its next turn."""
        if self.full:
            raise Overloaded
        self._present += 1
        job.left.clear()
        job.since = self._clock
        self._enqueue(job)
        if self._idle:
            self._idle -= 1
            self._drivers.add(driver := asyncio.create_task(self._drive()))
            driver.add_done_callback(self._drivers.discard)
        try:
            await job.left.wait()
        finally:
            self._present -= 1
        if not isinstance(job.outcome, Exception):
            return job.outcome
        try:
            raise job.outcome
        finally:
            job.outcome = None  # or the error and its traceback's frames would hold each other, and the body

    def _enqueue(self, job: Job) -> None:
        job.queued = time.perf_counter()
        heappush(self._waiting, (job.since + job.turn_size, next(self._arrivals), job))

    async def _drive(self) -> None:
        """Keeps one thread at work until nothing waits."""
        while self._waiting:
            jobs = self._take()
            for job in jobs:
                self._waited.observe(time.perf_counter() - job.queued)
                if await job.abandoned():
                    job.outcome = ClientDisconnect()
            self.turns += 1
            served = await asyncio.wrap_future(self._threads.submit(self._turn, jobs))
            self.turns -= 1
            self._clock += sum(job.turn_size for job in served) / max(1, self._present)
            for job in served:
                job.since = self._clock
            for job in jobs:
                if job.outcome or job.size > self.largest:
                    job.left.set()
                else:
                    self._enqueue(job)
        self._idle += 1

    def _take(self) -> list[Job]:
        jobs: list[Job] = []
        while self._waiting and _may_join(self._waiting[0][-1], jobs):
            jobs.append(heappop(self._waiting)[-1])
        return jobs

    def _turn(self, jobs: Sequence[Job]) -> set[Job]:
        """Gives those that were served. The first has two steps at least, which are all that one text needs.

        Texts can cost far more than their estimate, so the others are begun only while there is time.
        """
        end, steps, served = time.perf_counter() + _TURN_SECONDS, 0, set()

        def in_time() -> bool:
            return time.perf_counter() < end

        while (jobs := self._fitting(jobs)) and (steps < 2 or in_time()):
            score_together([job.scoring for job in jobs if job.scoring], in_time)
            for job in jobs:
                if job is jobs[0] or not job.scoring or job.scoring.done is not None or in_time():
                    if steps or job.scoring:  # and it is not merely being parsed
                        served.add(job)
                    _step(job)
            steps += 1
        return served

    def _fitting(self, jobs: Sequence[Job]) -> list[Job]:
        """Those that go on in this turn, now that more may be known of their work."""
        fitting: list[Job] = []
        for job in sorted(jobs, key=lambda job: job.size):
            if not job.outcome and job.size <= self.largest and _may_join(job, fitting):
                fitting.append(job)
        return [job for job in jobs if job in fitting]


class Lanes:
    """`queue` is the number of small requests that may wait. Larger ones cost more, so fewer of them may."""

    def __init__(self, queue: int) -> None:
        self.small = Lane("small", 2 * 1024, threads=2, places=queue)
        medium = Lane("medium", 32 * 1024, threads=2, places=queue // 4)
        self._by_size = (self.small, medium, Lane("large", math.inf, threads=1, places=queue // 8))
        self._keyless = Lane("keyless", math.inf, threads=1, places=queue // 8)

    @property
    def at_work(self) -> bool:
        return any(lane.turns for lane in (*self._by_size, self._keyless))

    async def run(self, job: Job, keyed: bool) -> Reply:
        while True:
            lane = next(lane for lane in self._by_size if job.size <= lane.largest) if keyed else self._keyless
            if reply := await lane.run(job):
                return reply


def _may_join(job: Job, turn: Sequence[Job]) -> bool:
    """All in a turn wait for each other."""
    sizes = [each.size for each in (job, *turn)]
    return not turn or (sum(sizes) <= _TURN_SIZE and max(sizes) <= max(_SLIGHT, _ALIKE * min(sizes)))


def _step(job: Job) -> None:
    """Runs a job to its next pause."""
    try:
        job.scoring = next(job.work)
    except StopIteration as done:
        job.outcome = done.value
    except Exception as error:
        job.outcome = error
    else:
        job.size = max(job.size, job.scoring.request_work if job.scoring else 0)
