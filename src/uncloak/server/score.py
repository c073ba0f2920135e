"""Our own route, which gives the library's `Result` for one text or many."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from typing_extensions import TypedDict

from uncloak.errors import InputError
from uncloak.results import Result, result_fields
from uncloak.scorers.selection import Selection
from uncloak.server import limits
from uncloak.server.calls import Call, Reply, Work, encode
from uncloak.server.payloads import parse
from uncloak.server.reasons import reasons
from uncloak.server.refusals import BadPayload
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
    attributes: list[str] | str | None = Field(None, description='The names of the scores to give, or "all".')
    community: str | None = Field(None, description="Whose word lists, policy and model to use.")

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
    """The library's Result. It has `reasons` on request, `decision` under a policy, and `lowered_by` unless empty."""

    reasons: tuple[str, ...] = ()


class Results(TypedDict):
    results: list[ScoreResponse]


def score(call: Call) -> Work:
    request = parse(call.body, ScoreRequest)
    texts = [request.text or ""] if request.texts is None else request.texts
    limits.check_texts(texts, call.settings.longest_comment)
    community = call.community(request.community)
    try:
        selection = Selection.of(request.attributes, community.scorer)
    except InputError as error:
        raise BadPayload(f"attributes: {error!s:.500}.", field="attributes") from None
    if request.sentences:
        count = len(selection.columns(community.scorer))
        limits.check_sentences([(text, count) for text in texts])

    def answer(result: Result) -> bytes:
        fields = result_fields(result)
        if request.reasons:
            fields["reasons"] = list(reasons(result, call.settings.negation, community.allowed_words))
        return encode(fields)

    manner = Manner(request.language, request.sentences, selection, community, quotes=True)
    encoded, models = yield from call.engine.score([Question(text, manner) for text in texts], answer, request.shield)
    return Reply(encoded[0] if request.texts is None else b'{"results":[%b]}' % b",".join(encoded), models=models)
