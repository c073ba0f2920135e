"""The OpenAPI document of the routes that take JSON."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from uncloak.languages import packs
from uncloak.resources import VERSION
from uncloak.server.calls import MODEL_HEADER
from uncloak.server.errors import ErrorResponse
from uncloak.server.moderations import ModerationRequest, ModerationResponse
from uncloak.server.perspective import messages
from uncloak.server.perspective.discovery import ANALYZE_PATH, SUGGEST_PATH
from uncloak.server.schemas import REFERENCE, definitions
from uncloak.server.score import Results, ScoreRequest, ScoreResponse

_KEYED = "Every route here needs an API key. Send it as a bearer token, in ?key=, or in X-Goog-Api-Key."
_OPEN = "This server needs no API key, and accepts any."
_KEYS = {
    "bearer": {"type": "http", "scheme": "bearer"},
    "query": {"type": "apiKey", "in": "query", "name": "key"},
    "header": {"type": "apiKey", "in": "header", "name": "X-Goog-Api-Key"},
}


@dataclass(frozen=True)
class _Operation:
    path: str
    name: str
    summary: str
    example: dict[str, Any]
    request: type
    responses: tuple[type, ...]
    error: type


_COMMENT = {"comment": {"text": "you are an 1d!0t"}}
_OPERATIONS = (
    _Operation(
        "/v1/score",
        "score",
        "Restores and scores one text or many. Offsets are code points, half-open, into the original.",
        {"text": "you are an 1d!0t"},
        ScoreRequest,
        (ScoreResponse, Results),
        ErrorResponse,
    ),
    _Operation(
        ANALYZE_PATH,
        "analyze",
        "Scores a comment, in the protocol of the Perspective API.",
        {**_COMMENT, "requestedAttributes": {"TOXICITY": {}}},
        messages.AnalyzeCommentRequest,
        (messages.AnalyzeCommentResponse,),
        messages.StatusResponse,
    ),
    _Operation(
        SUGGEST_PATH,
        "suggestscore",
        "Suggests a better score, which is kept only if the server has a file for feedback or corrections.",
        {**_COMMENT, "attributeScores": {"TOXICITY": {"summaryScore": {"value": 1}}}},
        messages.SuggestCommentScoreRequest,
        (messages.SuggestCommentScoreResponse,),
        messages.StatusResponse,
    ),
    _Operation(
        "/v1/moderations",
        "moderations",
        "Scores texts in OpenAI's protocol. Each result lists the categories that were not judged.",
        {"input": "you are an 1d!0t"},
        ModerationRequest,
        (ModerationResponse,),
        ErrorResponse,
    ),
)


@cache
def openapi_document(
    keyed: bool, communities: bool, attributes: tuple[str, ...] | None, languages: tuple[str, ...] | None
) -> dict[str, Any]:
    """The attributes and languages are those that the scorer declares."""
    names = {code: pack.settings.name for code, pack in packs().items()}
    declared = {
        "x-attributes": attributes,
        "x-languages": languages,
        "x-language-names": names,
        "x-communities": communities,
    }
    used = {message: None for each in _OPERATIONS for message in (each.request, *each.responses, each.error)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "uncloak", "version": VERSION, "description": _KEYED if keyed else _OPEN, **declared},
        "servers": [{"url": "."}],
        "security": [{name: []} for name in _KEYS] + ([] if keyed else [{}]),
        "paths": {operation.path: {"post": _described(operation)} for operation in _OPERATIONS},
        "components": {"schemas": definitions(used), "securitySchemes": _KEYS},
    }


def _described(operation: _Operation) -> dict[str, Any]:
    model = {"description": "The name and version of what scored the texts.", "schema": {"type": "string"}}
    return {
        "operationId": operation.name,
        "summary": operation.summary,
        "requestBody": {"required": True, "content": _content((operation.request,), example=operation.example)},
        "responses": {
            "200": {"description": "Done.", "headers": {MODEL_HEADER: model}, "content": _content(operation.responses)},
            "default": {"description": "An error. A 429 has Retry-After.", "content": _content((operation.error,))},
        },
    }


def _content(choices: tuple[type, ...], **more: Any) -> dict[str, Any]:
    references = [{"$ref": REFERENCE.format(model=choice.__name__)} for choice in choices]
    return {"application/json": {"schema": {"anyOf": references} if references[1:] else references[0], **more}}
