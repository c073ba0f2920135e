"""JSON Schemas of the messages, for the documents that describe the routes."""

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

Schema = dict[str, Any]
REFERENCE = "#/components/schemas/{model}"


def definitions(messages: Iterable[type]) -> dict[str, Schema]:
    """Those of the messages and of all that they hold, by the names of their classes."""
    _, found = TypeAdapter.json_schemas(
        [(message, "validation", TypeAdapter(message)) for message in messages], ref_template=REFERENCE
    )
    schemas: dict[str, Schema] = found["$defs"]
    return schemas
