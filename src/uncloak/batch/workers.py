"""Runs a function on all cores, in order, in processes that cannot outlive this one.

A worker is a fresh interpreter that reads tasks from its standard input, and exits the moment that is closed, which
happens however its parent ends. The standard library's pools leave their workers behind after a SIGKILL.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from itertools import chain
from typing import Any, Self, TypeVar

from uncloak.batch.fields import Answer, Fields
from uncloak.cores import one_thread
from uncloak.errors import InputError, ScorerError

Key = TypeVar("Key")
_FEW_TEXTS, _FEW_TASKS = 512, 8  # are done here, in less time than workers take to start
_AHEAD = 4  # tasks for each worker, so that one slow task holds up none of the others


class Workers:
    def __init__(self, function: Fields, count: int) -> None:
        self._function, self._count = function, count
        self._threads = ThreadPoolExecutor(count)  # each waits on a process of its own
        self._own = threading.local()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._starting, self._closed, self._texts = threading.Lock(), False, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._closed = True
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass

    def map(self, tasks: Iterable[tuple[Key, list[str]] | None]) -> Iterator[tuple[Key, list[Answer]]]:
        """Each task's key with the answers for its texts. It reads a few tasks ahead, but not past a None."""
        held: list[tuple[Key, list[str]]] = []  # until it is clear whether workers are worth starting
        pending: deque[tuple[Key, Future[list[Answer]]]] = deque()
        for task in chain(tasks, [None]):
            if task:
                held.append(task)
                self._texts += len(task[1])
            if self._count > 1 and (pending or self._texts > _FEW_TEXTS or len(held) > _FEW_TASKS):
                pending += [(key, self._threads.submit(self._ask, texts)) for key, texts in held]
                held = []
            elif self._count == 1 or not task:
                yield from ((key, self._answer_here(texts)) for key, texts in held)
                held = []
            while pending and (not task or pending[0][1].done() or len(pending) >= _AHEAD * self._count):
                key, future = pending.popleft()
                yield key, future.result()

    def _answer_here(self, texts: list[str]) -> list[Answer]:
        with one_thread() if self._count == 1 else nullcontext():
            return list(self._function(texts))

    def _ask(self, texts: list[str]) -> list[Answer]:
        messages: list[Any] = [texts]
        if not hasattr(self._own, "process"):
            self._own.process = self._start()
            messages.insert(0, pickle.dumps(self._function))
        process = self._own.process
        try:
            for message in messages:
                pickle.dump(message, process.stdin)
            process.stdin.flush()
            answer: list[Answer] | Exception = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            process.kill()
            cause = f"a worker ended with status {process.wait()}; if memory ran out, use fewer with --workers"
            raise ScorerError(cause) from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        path = os.pathsep.join(folder or os.curdir for folder in sys.path)
        environment = {**os.environ, "PYTHONPATH": path, "OMP_NUM_THREADS": "1"}
        with self._starting:
            if self._closed:
                raise ScorerError("the run has ended")
            # In a group of its own, it is spared the terminal's Ctrl-C, which is for the parent to handle.
            pipe = subprocess.PIPE
            self._processes.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, process_group=0))
            return self._processes[-1]


def serve() -> None:
    """A worker's life."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a scorer prints is not a reply
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    pickled, function = inbox.get(), None
    with one_thread(), suppress(BrokenPipeError):
        while True:
            texts = inbox.get()
            try:
                function = function or pickle.loads(pickled)
                reply: object = list(function(texts))
            except (InputError, ScorerError, OSError) as error:
                reply = error
            except Exception:  # which may not survive pickling
                reply = RuntimeError(f"a worker failed:\n{traceback.format_exc()}")
            pickle.dump(reply, replies)
            replies.flush()
    os._exit(0)
