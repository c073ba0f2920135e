"""The routes that score nothing and need no key."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from uncloak.server import metrics
from uncloak.server.calls import model_names
from uncloak.server.endpoint import Service, as_response
from uncloak.server.openapi import openapi_document
from uncloak.server.perspective.discovery import VERSION, discovery_document
from uncloak.server.perspective.errors import refuse
from uncloak.server.refusals import Overloaded, Refusal

_STATIC = Path(__file__).parent / "static"
_FILES = {
    "/": ("playground.html", "text/html"),
    "/docs": ("docs.html", "text/html"),
    "/static/playground.js": ("playground.js", "text/javascript"),
    "/static/docs.js": ("docs.js", "text/javascript"),
    "/static/element.js": ("element.js", "text/javascript"),
    "/static/languages.js": ("languages.js", "text/javascript"),
    "/static/style.css": ("style.css", "text/css"),
}
_FILE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def page_routes() -> list[Route]:
    return [
        Route("/$discovery/rest", _discovery),
        Route("/openapi.json", _openapi),
        Route("/healthz", _health),
        Route("/readyz", _readiness),
        Route("/metrics", _metrics),
        *(_file_route(path, *file) for path, file in _FILES.items()),
    ]


def _discovery(request: Request) -> Response:
    """Clients send their later calls, and their key, to its `rootUrl`, so no cache may hand it to someone else."""
    service: Service = request.state.service
    if request.query_params.get("version", VERSION) != VERSION:
        return as_response(refuse(Refusal(f"The only version is {VERSION}.", 404)))
    document = discovery_document(service.settings.public_url or str(request.base_url))
    return JSONResponse(document, headers={"Cache-Control": "no-store"})


def _openapi(request: Request) -> Response:
    service: Service = request.state.service
    keyed, communities = bool(service.settings.keys), bool(service.settings.communities)
    return JSONResponse(openapi_document(keyed, communities, service.engine.attributes, service.engine.languages))


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


async def _readiness(request: Request) -> Response:
    """A worker takes no connection until its models are loaded, so what is left to say is whether it has room."""
    service: Service = request.state.service
    if service.lanes.small.full:
        return JSONResponse({"status": "overloaded"}, 503, Overloaded().headers)
    return JSONResponse({"status": "ready", "model": model_names(service.engine.models)})


def _metrics(request: Request) -> Response:
    page, content_type = metrics.exposition()
    return Response(page, headers={"Content-Type": content_type})


def _file_route(path: str, name: str, media_type: str) -> Route:
    async def send(request: Request) -> Response:
        return FileResponse(_STATIC / name, headers=_FILE_HEADERS, media_type=media_type)

    return Route(path, send)
