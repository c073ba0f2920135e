"""What a route is given, and what it gives back."""

import json
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from uncloak.server.communities import Community
from uncloak.server.engine import Engine
from uncloak.server.logs import warn_seldom
from uncloak.server.refusals import BadPayload
from uncloak.server.scoring import Scoring
from uncloak.server.settings import Settings

MODEL_HEADER = "X-Uncloak-Model"


@dataclass(frozen=True)
class Call:
    body: bytes
    content_type: str
    keys: Sequence[str]  # those that the caller offered
    settings: Settings
    engine: Engine

    def community(self, name: str | None) -> Community:
        """As our own field names it."""
        if not (found := self.engine.community(name or "")):
            raise BadPayload(f"community: this server has no {name!r:.100}.", field="community")
        return found

    def community_or_home(self, name: str) -> Community:
        """Perspective's clients send ids of their own accord, and take an error for "not toxic"."""
        if not (found := self.engine.community(name)) and self.settings.communities:
            warn_seldom("A request's communityId names no folder of --communities, so the server's own settings apply.")
        return found or self.engine.home


@dataclass(frozen=True)
class Reply:
    body: bytes
    status: int = 200
    models: Sequence[str] = ()  # what scored each text
    content_type: str = "application/json; charset=UTF-8"
    headers: Mapping[str, str] = field(default_factory=dict)

    def all_headers(self) -> dict[str, str]:
        named = {MODEL_HEADER: quote(model_names(self.models), " +:/", errors="replace")} if self.models else {}
        return {"Content-Type": self.content_type, **named, **self.headers}


Work = Generator[Scoring | None, None, Reply]
"""A route's work, which runs off the event loop. Where it yields, another request may take a turn.

It yields what it is about to score, if anything, so that this can be scored with the texts of other requests.
"""

Handler = Callable[[Call], Work]


def encode(value: Any) -> bytes:
    """JSON in ASCII, which carries a lone surrogate, and which every client's multipart parser leaves alone."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def model_names(models: Sequence[str]) -> str:
    """Each model once, written as in a `Result`."""
    return " + ".join(dict.fromkeys(name for model in models for name in model.split(" + ")))
