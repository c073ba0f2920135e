"""Our own route, which gives the library's `Result` for one text or many."""

from dataclasses import asdict, replace

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from typing_extensions import TypedDict

from uncloak.results import Result
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.server import limits
from uncloak.server.calls import Call, Reply, Work, encode
from uncloak.server.payloads import parse
from uncloak.survey import declared_language


class ScoreRequest(BaseModel):
    """Holds either `text` or `texts`."""

    model_config = ConfigDict(strict=True, extra="forbid")

    text: str | None = Field(None, description="One text. The reply is its Result.")
    texts: list[str] | None = Field(None, description="Several texts. The reply holds their Results, in order.")
    language: str | None = Field(None, description="An ISO code, which is reported in place of the detected one.")
    sentences: bool = Field(False, description="Whether to score each sentence too.")
    shield: bool = Field(True, description="If false, the scorer alone sees the text as written.")

    @field_validator("language")
    @classmethod
    def _code(cls, tag: str | None) -> str | None:
        return None if tag is None else declared_language(tag[:40])

    @model_validator(mode="after")
    def _one_or_many(self) -> "ScoreRequest":
        if (self.text is None) == (self.texts is None):
            raise ValueError("Give either text or texts")
        return self


class Results(TypedDict):
    results: list[Result]


def score(call: Call) -> Work:
    request = parse(call.body, ScoreRequest)
    texts = [request.text or ""] if request.texts is None else request.texts
    limits.check_texts(texts, call.settings.max_text_bytes)
    if request.sentences:
        limits.check_sentences([(text, len(ATTRIBUTES)) for text in texts])

    def answer(result: Result) -> bytes:
        return encode(asdict(replace(result, language=request.language or result.language)))

    encoded, models = yield from call.engine.score(texts, answer, request.sentences, request.shield)
    return Reply(encoded[0] if request.texts is None else b'{"results":[%b]}' % b",".join(encoded), models=models)
