"""The way of every scoring request: its key, its body, its turn, and its reply."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from uncloak.server import metrics
from uncloak.server.bodies import Bodies
from uncloak.server.calls import Call, Handler, Reply
from uncloak.server.engine import Engine
from uncloak.server.keys import admits, check_keys, offered_keys
from uncloak.server.lanes import Job, Lanes
from uncloak.server.logs import log, log_fault
from uncloak.server.refusals import Refusal, note_refusal
from uncloak.server.settings import Settings

_HUNG_UP = 499  # nginx's number, which only the log and the metrics see


@dataclass(frozen=True)
class Service:
    """What the requests of one worker share."""

    settings: Settings
    engine: Engine
    lanes: Lanes
    bodies: Bodies


@dataclass(frozen=True)
class Endpoint:
    name: str
    handler: Handler
    refuse: Callable[[Refusal], Reply]
    # Where the body may hold the keys, which the handler then checks: those in its start, given its Content-Type.
    inner_keys: Callable[[str, bytes], list[str]] | None = None

    async def answer(self, request: Request) -> Response:
        service: Service = request.state.service
        start = time.perf_counter()
        try:
            reply = await self._serve(request, service)
        except Refusal as refusal:
            note_refusal(self.name, refusal)
            reply = self.refuse(refusal)
        except ClientDisconnect:
            reply = Reply(b"", _HUNG_UP)
        except asyncio.CancelledError:  # only uvicorn cancels, when it will wait no longer to stop
            reply = self.refuse(Refusal("The server is stopping.", 503, headers={"Connection": "close"}))
        except Exception as error:  # a scorer may raise anything
            log_fault(self.name, error)
            reply = self.refuse(Refusal("The server failed to score this request.", 500))
        seconds = time.perf_counter() - start
        metrics.REQUESTS.labels(self.name, reply.status).inc()
        metrics.REQUEST_SECONDS.labels(self.name).observe(seconds)
        if service.settings.access_log:
            caller = request.client.host if request.client else "-"
            log.info("%s %s %d %.0f ms", caller, self.name, reply.status, seconds * 1000)
        return as_response(reply)

    async def _serve(self, request: Request, service: Service) -> Reply:
        keys = offered_keys(request.scope["query_string"].decode("latin-1"), request.headers)
        known, content_type = service.settings.keys, request.headers.get("content-type", "")
        if not self.inner_keys:
            check_keys(keys, known)

        def has_key(start: bytes) -> bool:
            return admits(keys, known) or bool(self.inner_keys and admits(self.inner_keys(content_type, start), known))

        async with service.bodies.read(request, has_key) as (body, keyed):
            call = Call(body, content_type, keys, service.settings, service.engine)
            return await service.lanes.run(Job(self.handler(call), len(body), request.is_disconnected), keyed)


def as_response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.all_headers())
