"""Puts the routes together into one worker's application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from uncloak.server import errors
from uncloak.server.bodies import Bodies
from uncloak.server.calls import MODEL_HEADER
from uncloak.server.connections import Connections, note_loop_error
from uncloak.server.endpoint import Endpoint, Service, as_response
from uncloak.server.engine import Engine
from uncloak.server.lanes import Lanes
from uncloak.server.logs import log_fault, warn_seldom
from uncloak.server.moderations import moderate
from uncloak.server.pages import page_routes
from uncloak.server.perspective import errors as google
from uncloak.server.perspective.analyze import analyze
from uncloak.server.perspective.batch import batch, first_keys
from uncloak.server.perspective.discovery import ANALYZE_PATH, SUGGEST_PATH
from uncloak.server.perspective.suggest import suggest
from uncloak.server.refusals import Refusal
from uncloak.server.score import score
from uncloak.server.settings import Settings

_POLL_SECONDS = 0.5
_BATCH = Endpoint("batch", batch, google.refuse, inner_keys=first_keys)
_ENDPOINTS = {
    ANALYZE_PATH: Endpoint("analyze", analyze, google.refuse),
    SUGGEST_PATH: Endpoint("suggestscore", suggest, google.refuse),
    "/batch": _BATCH,
    "/batch/commentanalyzer/v1alpha1": _BATCH,
    "/v1/moderations": Endpoint("moderations", moderate, errors.refuse),
    "/v1/score": Endpoint("score", score, errors.refuse),
}


def create_app(settings: Settings, engine: Engine) -> Starlette:
    lanes = Lanes(settings.queue)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[dict[str, object]]:
        asyncio.get_running_loop().set_exception_handler(note_loop_error)
        watcher = asyncio.create_task(_watch_lists(engine))
        with suppress(asyncio.CancelledError):  # by a second Ctrl-C
            yield {"service": Service(settings, engine, lanes, Bodies()), "connections": Connections(settings.queue)}
        watcher.cancel()

    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=[MODEL_HEADER, "Retry-After"],
    )
    routes = [Route(path, endpoint.answer, methods=["POST"]) for path, endpoint in _ENDPOINTS.items()]
    app = Starlette(
        routes=[*routes, *page_routes()],
        middleware=[cors],
        exception_handlers={HTTPException: _no_route},
        lifespan=lifespan,
    )
    app.router.redirect_slashes = False  # behind a proxy, a redirect could lead the key elsewhere
    app.state.lanes = lanes
    return app


async def _watch_lists(engine: Engine) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        try:
            await asyncio.to_thread(engine.poll)
        except Exception as error:  # or no later change would be seen
            log_fault("Reloading the word lists", error)


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if request.method == "POST":
        warn_seldom("Refused a POST to a path that is no scoring route: check the address that the client was given.")
    refusal = Refusal(f"{error.detail}. The routes are described at /docs.", error.status_code, headers=error.headers)
    return as_response((errors.refuse if request.scope["path"].startswith("/v1/") else google.refuse)(refusal))
