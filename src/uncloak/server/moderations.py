"""OpenAI's moderations route, answered from the same scores."""

import uuid
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator
from typing_extensions import TypedDict

from uncloak.server import limits
from uncloak.server.calls import Call, Reply, Work, encode, model_names
from uncloak.server.payloads import parse
from uncloak.server.pieces import pieces
from uncloak.server.scoring import Manner, Question
from uncloak.server.settings import COMMENT_BYTES

# Each category takes the lowest of its attributes. One that has none is not judged.
CATEGORIES: dict[str, tuple[str, ...]] = {
    "harassment": ("TOXICITY",),
    "harassment/threatening": ("THREAT",),
    "hate": ("IDENTITY_ATTACK",),
    "hate/threatening": ("IDENTITY_ATTACK", "THREAT"),
    "illicit": (),
    "illicit/violent": (),
    "self-harm": ("SELF_HARM",),
    "self-harm/instructions": ("SELF_HARM",),
    "self-harm/intent": ("SELF_HARM",),
    "sexual": ("SEXUALLY_EXPLICIT",),
    "sexual/minors": (),
    "violence": ("THREAT",),
    "violence/graphic": (),
}


class TextPart(TypedDict):
    type: Literal["text"]
    text: str


class ModerationRequest(BaseModel):
    input: str | list[str] | list[TextPart] = Field(description="A text, several texts, or the parts of one text.")
    model: str | None = Field(None, description="Any name is accepted, and none changes the scorer.")
    community: str | None = Field(None, description="Not OpenAI's: whose word lists and model to use.")

    @field_validator("input", mode="before")
    @classmethod
    def _only_text(cls, given: Any) -> Any:
        """Says what is wrong in one sentence, where the union's own errors would take three."""
        items = given if isinstance(given, list) else [given]
        parts = [item for item in items if isinstance(item, dict)] if items is given else []
        if any(part.get("type") == "image_url" for part in parts):
            raise ValueError("This server judges text, and not images")
        texts = [part.get("text") for part in parts if part.get("type") == "text"] or items
        if not items or sum(isinstance(text, str) for text in texts) < len(items):
            raise ValueError("Give a string, or a list of one or more strings or text parts")
        return given

    def texts(self) -> list[str]:
        if isinstance(self.input, str):
            return [self.input]
        strings = [item for item in self.input if isinstance(item, str)]
        return strings or ["\n".join(item["text"] for item in self.input if not isinstance(item, str))]


class Moderation(TypedDict):
    """A category in `unjudged_categories` was not looked at: its `false` and its 0 do not mean that it is safe."""

    flagged: bool
    categories: dict[str, bool]
    category_scores: dict[str, float]
    category_applied_input_types: dict[str, list[str]]
    unjudged_categories: list[str]


class ModerationResponse(TypedDict):
    id: str
    model: str
    results: list[Moderation]


def moderate(call: Call) -> Work:
    request = parse(call.body, ModerationRequest)
    texts, community = request.texts(), call.community(request.community)
    limits.check_texts(texts, call.settings.longest_prompt)
    cut = [list(pieces(text)) if limits.byte_size(text) > COMMENT_BYTES else [text] for text in texts]
    asked = community.on_request(name for names in CATEGORIES.values() for name in names)
    manner = Manner(attributes=asked, community=community)
    questions = [Question(piece, manner) for some in cut for piece in some]
    scores, models = yield from call.engine.score(questions, lambda result: result.scores)
    in_order = iter(scores)
    results = [_moderation(_highest(islice(in_order, len(some))), call.settings.flag_threshold) for some in cut]
    response: ModerationResponse = {"id": f"modr-{uuid.uuid4().hex}", "model": model_names(models), "results": results}
    return Reply(encode(response), models=models)


def _highest(answers: Iterable[Mapping[str, float]]) -> dict[str, float]:
    highest: dict[str, float] = {}
    for scores in answers:
        highest |= {name: max(score, highest.get(name, 0.0)) for name, score in scores.items()}
    return highest


def _moderation(scores: Mapping[str, float], threshold: float) -> Moderation:
    judged = {
        category: min(scores[name] for name in attributes)
        for category, attributes in CATEGORIES.items()
        if attributes and scores.keys() >= set(attributes)
    }
    flags = {category: category in judged and judged[category] >= threshold for category in CATEGORIES}
    return {
        "flagged": any(flags.values()),
        "categories": flags,
        "category_scores": {category: judged.get(category, 0.0) for category in CATEGORIES},
        "category_applied_input_types": {category: ["text"] if category in judged else [] for category in CATEGORIES},
        "unjudged_categories": [category for category in CATEGORIES if category not in judged],
    }
