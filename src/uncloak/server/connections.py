"""Bounds how long a connection may keep the server waiting, and how many may. uvicorn does neither."""

import asyncio
import sys
import traceback
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

from uncloak.server import limits
from uncloak.server.logs import warn_seldom

_BESIDE_THE_QUEUE = 2_000
_SHARE_OF_FILES = 0.75  # the rest are for word lists, tables, pages and a remote scorer


class Connections:
    """Those of one worker. Past the limit, a new one takes the place of the one that has been quiet for longest."""

    def __init__(self, queue: int) -> None:
        self._most = _BESIDE_THE_QUEUE + 2 * queue
        if sys.platform != "win32":
            import resource

            if (files := resource.getrlimit(resource.RLIMIT_NOFILE)[0]) != resource.RLIM_INFINITY:
                self._most = min(self._most, int(files * _SHARE_OF_FILES))
        self._open: dict[Connection, None] = {}  # in the order in which they were last heard from

    def admit(self, connection: "Connection") -> None:
        if len(self._open) >= self._most and (quiet := next((one for one in self._open if one.waiting), None)):
            warn_seldom(f"Closed a quiet connection to make room: {self._most} were open, which is the limit.")
            self.forget(quiet)
            quiet.transport.abort()
        self._open[connection] = None

    def heard(self, connection: "Connection") -> None:
        self._open[connection] = self._open.pop(connection, None)

    def forget(self, connection: "Connection") -> None:
        self._open.pop(connection, None)


class Connection(H11Protocol):
    """From when it opens, and from each reply, a caller has a fixed time to read that and to begin its next request.

    h11, unlike httptools, limits the size of headers.
    """

    _timer: asyncio.TimerHandle | None = None

    @property
    def waiting(self) -> bool:
        """Whether it is the caller's turn: to send a request, to finish one, or to read."""
        return self._between_requests or self.cycle.more_body

    @property
    def _between_requests(self) -> bool:
        return not self.cycle or self.cycle.response_complete or self.flow.write_paused

    @property
    def _all(self) -> Connections:
        connections: Connections = self.app_state["connections"]
        return connections

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._all.admit(self)
        self._start_timer()

    def data_received(self, data: bytes) -> None:
        self._all.heard(self)
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._start_timer()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._all.forget(self)
        if self._timer:
            self._timer.cancel()

    def _start_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(limits.IDLE_SECONDS, self._time_is_up)

    def _time_is_up(self) -> None:
        if self._between_requests:
            self.transport.abort()  # closing would wait for ever for a reply to be read
        else:
            self._start_timer()


def note_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """With no file left to open, asyncio would log a traceback for each place in the backlog, every second."""
    error = context.get("exception")
    if isinstance(error, OSError):
        warn_seldom(f"A connection failed: {error.strerror or type(error).__name__}.")
    elif error:
        frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        warn_seldom(f"The event loop caught {type(error).__name__}:\n{frames}")
    else:
        warn_seldom(context["message"])
