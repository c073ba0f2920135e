"""Starts and stops the server's processes."""

import ctypes
import gc
import logging.config
import multiprocessing
import os
import platform
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from tempfile import TemporaryDirectory

import uvicorn
from starlette.applications import Starlette
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from uncloak.errors import InputError, ScorerError
from uncloak.server import logs
from uncloak.server.app import create_app
from uncloak.server.calls import model_names
from uncloak.server.connections import Connection
from uncloak.server.engine import Engine
from uncloak.server.limits import IDLE_SECONDS
from uncloak.server.lists import Files, read_lists
from uncloak.server.logs import log
from uncloak.server.perspective.feedback import open_feedback
from uncloak.server.settings import METRICS_FOLDER, Settings

_SHUTDOWN_SECONDS = 60
_SWITCH_SECONDS = 0.001
_M_ARENA_MAX = -8  # from malloc.h


def serve(settings: Settings) -> None:
    """Returns after SIGINT or SIGTERM, once the requests in flight are answered."""
    logging.config.dictConfig(logs.CONFIG)
    lists = read_lists(settings)
    if settings.feedback:
        open_feedback(settings.feedback).close()
    with listen(settings) as listener:
        host, port = listener.getsockname()[:2]
        if not settings.keys and not ip_address(host).is_loopback:
            log.warning("Anyone who can reach %s can use this server, since it has no keys: set one with --key.", host)
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        (_run_one if settings.workers == 1 else _run_several)(settings, lists, listener, address)
    log.info("Stopped.")


def listen(settings: Settings) -> socket.socket:
    """A connection that comes while the models load waits for them, and is not refused."""
    host = settings.host.strip("[]")
    try:
        listener = socket.create_server(
            (host, settings.port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {host} port {settings.port}: {reason}; see --host and --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits for an acknowledgement
    return listener


def _run_one(settings: Settings, lists: Files, listener: socket.socket, address: str) -> None:
    # uvicorn raises the signal again when it has stopped, and SIGTERM's default would make that a failure.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and (settings.files or settings.communities):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the usual way to ask for a reload, which here needs no asking
    with suppress(KeyboardInterrupt):
        app = _load(settings, lists, address)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn_config(settings, lambda: app)).run([listener])
        if app.state.lanes.at_work:
            log.info("Stopped, in the middle of a text that nobody waits for.")
            os._exit(0)  # Python would wait for the scorer, which cannot be interrupted


class _Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        """While the workers finish, a new caller is refused at once, and not left in a backlog that nobody reads."""
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def _run_several(settings: Settings, lists: Files, listener: socket.socket, address: str) -> None:
    supervisor = _Supervisor(uvicorn_config(settings, partial(_load_worker, settings, lists, address)), [listener])
    with TemporaryDirectory(prefix="uncloak-metrics-") as folder:
        os.environ[METRICS_FOLDER] = folder
        supervisor.run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise InputError("a worker could not start")


def _load_worker(settings: Settings, lists: Files, address: str) -> Starlette:
    threading.Thread(target=_stop_with_the_supervisor, daemon=True).start()
    try:
        return _load(settings, lists, address)
    except Exception as error:
        log.error("%s", error, exc_info=not isinstance(error, InputError | ScorerError))
        sys.exit(STARTUP_FAILURE)  # with any other status, it would be started again for ever


def _stop_with_the_supervisor() -> None:
    """One that is killed cannot stop its workers, which would go on holding the port."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        log.warning("Process %d is stopping, since the one that started it is gone.", os.getpid())
        signal.raise_signal(signal.SIGTERM)


def _load(settings: Settings, lists: Files, address: str) -> Starlette:
    if platform.libc_ver()[0] == "glibc":
        # It would give each scoring thread a heap of its own, and each heap would keep some 20 MB that it had freed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    gc.disable()
    engine = Engine(settings, lists)
    gc.freeze()  # the tables stay for good, and each full collection would stop every request to walk them
    gc.enable()
    # A small request gives up the interpreter's lock many times, and should not wait long for a large one each time.
    sys.setswitchinterval(_SWITCH_SECONDS)
    log.info("Ready at %s with %s (process %d).", address, model_names(engine.models), os.getpid())
    return create_app(settings, engine)


def uvicorn_config(settings: Settings, factory: Callable[[], Starlette]) -> uvicorn.Config:
    return uvicorn.Config(
        factory,
        factory=True,
        workers=settings.workers,
        http=Connection,
        ws="none",
        lifespan="on",
        log_config=logs.CONFIG,
        access_log=False,  # uvicorn's would hold the query, and so the key
        server_header=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=10,
    )
