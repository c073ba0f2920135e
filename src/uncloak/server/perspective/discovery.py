"""The discovery document, from which Google's clients learn the methods and where to send them."""

from functools import cache
from typing import Any

from uncloak.server.perspective.messages import (
    AnalyzeCommentRequest,
    AnalyzeCommentResponse,
    SuggestCommentScoreRequest,
    SuggestCommentScoreResponse,
)
from uncloak.server.schemas import Schema, definitions

VERSION = "v1alpha1"
ANALYZE_PATH, SUGGEST_PATH = f"/{VERSION}/comments:analyze", f"/{VERSION}/comments:suggestscore"
_METHODS = (
    (ANALYZE_PATH, "Scores a comment.", AnalyzeCommentRequest, AnalyzeCommentResponse),
    (SUGGEST_PATH, "Suggests a better score.", SuggestCommentScoreRequest, SuggestCommentScoreResponse),
)
_IGNORED = "$.xgafv access_token alt callback fields oauth_token prettyPrint quotaUser uploadType upload_protocol"
_FORMATS = {"number": "float", "integer": "int32"}


def discovery_document(root: str) -> dict[str, Any]:
    """It lists no OAuth scopes, or Google's Python client would go looking for credentials."""
    root = root.rstrip("/") + "/"
    ignored = {
        name: {"type": "boolean" if name == "prettyPrint" else "string", "location": "query", "description": "Ignored."}
        for name in _IGNORED.split()
    }
    methods = {
        name: {
            "id": f"commentanalyzer.comments.{name}",
            "path": path[1:],
            "flatPath": path[1:],
            "httpMethod": "POST",
            "description": description,
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": request.__name__},
            "response": {"$ref": response.__name__},
        }
        for path, description, request, response in _METHODS
        for name in [path.partition(":")[2]]
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"commentanalyzer:{VERSION}",
        "name": "commentanalyzer",
        "version": VERSION,
        "title": "uncloak",
        "description": "Toxicity scores in the protocol of the Perspective API.",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "basePath": "",
        "batchPath": "batch",
        "parameters": {"key": {"type": "string", "location": "query", "description": "The API key."}, **ignored},
        "schemas": _schemas(),
        "resources": {"comments": {"methods": methods}},
    }


@cache
def _schemas() -> dict[str, Schema]:
    found = definitions([message for _, _, *messages in _METHODS for message in messages])
    return {name: {"id": name, **_translated(schema)} for name, schema in found.items()}


def _translated(schema: Schema) -> Schema:
    """From JSON Schema to the older dialect of discovery documents, which has no unions and no null."""
    schema = {**schema, **schema.get("anyOf", [{}])[0]}
    kept: Schema = {key: schema[key] for key in ("type", "description", "enum") if key in schema}
    if "$ref" in schema:
        kept["$ref"] = schema["$ref"].rpartition("/")[2]
    if schema.get("type") in _FORMATS:
        kept["format"] = _FORMATS[schema["type"]]
    if "properties" in schema:
        kept["properties"] = {name: _translated(field) for name, field in schema["properties"].items()}
    return kept | {key: _translated(schema[key]) for key in ("items", "additionalProperties") if key in schema}
