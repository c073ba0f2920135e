"""Our own route, which gives the library's `Result` for one text or many."""

from dataclasses import asdict, dataclass

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from typing_extensions import TypedDict

from uncloak.results import Result
from uncloak.scorers.attributes import with_usual
from uncloak.server import limits
from uncloak.server.calls import Call, Reply, Work, encode
from uncloak.server.payloads import parse
from uncloak.server.reasons import reasons
from uncloak.server.scoring import Manner, Question
from uncloak.survey import declared_language


class ScoreRequest(BaseModel):
    """Holds either `text` or `texts`."""

    model_config = ConfigDict(strict=True, extra="forbid")

    text: str | None = Field(None, description="One text. The reply is its Result.")
    texts: list[str] | None = Field(None, description="Several texts. The reply holds their Results, in order.")
    language: str | None = Field(None, description="An ISO code. It is a strong hint, and is the one reported.")
    sentences: bool = Field(False, description="Whether to score each sentence too.")
    reasons: bool = Field(False, description="Whether to say why scored_text is not the restored text.")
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


@dataclass(frozen=True)
class ScoreResponse(Result):
    """The library's Result. It has `reasons` only if they were asked for."""

    reasons: tuple[str, ...] = ()


class Results(TypedDict):
    results: list[ScoreResponse]


def score(call: Call) -> Work:
    request = parse(call.body, ScoreRequest)
    texts = [request.text or ""] if request.texts is None else request.texts
    limits.check_texts(texts, call.settings.longest_comment)
    if request.sentences:
        limits.check_sentences([(text, len(with_usual(call.engine.attributes))) for text in texts])

    def answer(result: Result) -> bytes:
        fields = asdict(result)
        if request.reasons:
            fields["reasons"] = list(reasons(result, call.settings.negation, call.engine.allowed_words))
        return encode(fields)

    manner = Manner(request.language, request.sentences)
    encoded, models = yield from call.engine.score([Question(text, manner) for text in texts], answer, request.shield)
    return Reply(encoded[0] if request.texts is None else b'{"results":[%b]}' % b",".join(encoded), models=models)
