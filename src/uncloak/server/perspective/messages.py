"""Perspective's messages. The discovery document and the OpenAPI document are both made from these.

Requests follow protobuf's rules for JSON: a name may be in either spelling, null means unset, an enum may be given by
its number, and a number may be in quotes. Unknown fields are ignored.
"""

from typing import Annotated, Any, NotRequired, Required

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel
from typing_extensions import TypedDict

TEXT_TYPES = ("TEXT_TYPE_UNSPECIFIED", "PLAIN_TEXT", "HTML")
SCORE_TYPES = ("SCORE_TYPE_UNSPECIFIED", "PROBABILITY", "STD_DEV_SCORE", "PERCENTILE", "RAW")
OFFERED_SCORE_TYPES = SCORE_TYPES[:2]


def _enum(names: tuple[str, ...]) -> BeforeValidator:
    """A value that is not among `names` passes, since each field has its own error for that."""
    numbered = dict(enumerate(names))
    return BeforeValidator(lambda given: numbered.get(given, str(given)) if type(given) is int else given)


def _repeated(given: Any) -> Any:
    """R writes a list of one item as the item."""
    return given if isinstance(given, list) else [given]


def _object(given: Any) -> Any:
    """PHP and R write an empty object as an empty list."""
    return {} if given is None or given == [] else given


def _requiring(*fields: str) -> ConfigDict:
    """For the schema alone. These fields have defaults, since a missing one has an error in Google's own words."""
    return ConfigDict(json_schema_extra={"required": list(fields)})


TextType = Annotated[str, _enum(TEXT_TYPES), Field(json_schema_extra={"enum": list(TEXT_TYPES)})]
ScoreType = Annotated[str, _enum(SCORE_TYPES), Field(json_schema_extra={"enum": list(OFFERED_SCORE_TYPES)})]
Languages = Annotated[list[str], BeforeValidator(_repeated), Field(max_length=32)]


class Proto(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, given: Any) -> Any:
        if not isinstance(given := _object(given), dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


class TextEntry(Proto):
    model_config = _requiring("text")

    text: str = ""
    type: TextType = TEXT_TYPES[0]


class ArticleAndParentComment(Proto):
    article: TextEntry | None = None
    parent_comment: TextEntry | None = None


class Context(Proto):
    """Accepted, and not used in scoring."""

    entries: Annotated[list[TextEntry], BeforeValidator(_repeated)] = []
    article_and_parent_comment: ArticleAndParentComment | None = None


class AttributeParameters(Proto):
    score_type: ScoreType = SCORE_TYPES[0]
    score_threshold: float | None = Field(None, description="Lower scores are left out.")


class CommentRequest(Proto):
    comment: TextEntry | None = None
    context: Context | None = None
    languages: Languages = Field([], description="The text's languages. If absent, the language is detected.")
    client_token: str = Field("", description="Returned unchanged.")
    community_id: str = Field("", description="Whose word lists, policy and model to use, if the server has them.")
    session_id: str = ""


class AnalyzeCommentRequest(CommentRequest):
    model_config = _requiring("comment", "requestedAttributes")

    requested_attributes: Annotated[dict[str, AttributeParameters], BeforeValidator(_object)] = Field(
        {}, description="By the names of the attributes, such as TOXICITY."
    )
    span_annotations: bool = Field(False, description="Whether to score each sentence too.")
    drop_unsupported_attributes: bool = Field(False, description="Whether to leave out what cannot be judged.")
    do_not_store: bool = Field(False, description="A text that is analysed is never stored, whatever this says.")
    include_restoration: bool = Field(False, description="Not Perspective's: adds the restored text and its edits.")
    include_terms: bool = Field(False, description="Not Perspective's: adds the terms that were found.")
    include_decision: bool = Field(False, description="Not Perspective's: adds the policy's decision, if there is one.")


class SuggestedScore(Proto):
    value: float = Field(0.0, ge=0, le=1)  # protobuf leaves out a zero
    type: ScoreType = SCORE_TYPES[1]


class SuggestedSpanScore(Proto):
    begin: int = Field(ge=0)
    end: int = Field(ge=0)
    score: SuggestedScore


class SuggestedAttributeScores(Proto):
    """Holds `summaryScore`, `spanScores` or both."""

    summary_score: SuggestedScore | None = None
    span_scores: Annotated[list[SuggestedSpanScore], BeforeValidator(_repeated)] = []


class SuggestCommentScoreRequest(CommentRequest):
    model_config = _requiring("comment", "attributeScores")

    attribute_scores: Annotated[dict[str, SuggestedAttributeScores], BeforeValidator(_object)] = {}


class Score(TypedDict):
    value: float
    type: str


class SpanScore(TypedDict):
    """Offsets are UTF-16 code units, half-open, into the text as it was sent."""

    begin: int
    end: int
    score: Score


class AttributeScores(TypedDict):
    spanScores: list[SpanScore]
    summaryScore: NotRequired[Score]


class CommentEdit(TypedDict):
    """One disguise that was undone. Offsets are as in a SpanScore."""

    begin: int
    end: int
    original: str
    replacement: str
    kinds: list[str]


class CommentRestoration(TypedDict):
    text: str
    edits: list[CommentEdit]


class CommentTerm(TypedDict):
    """A word or phrase of a list. Offsets are as in a SpanScore."""

    begin: int
    end: int
    term: str
    category: str


class CommentDecision(TypedDict):
    """The action is allow, review or remove. The offsets are those of the sentence or term behind it."""

    action: str
    reason: str
    rule: NotRequired[str]
    begin: NotRequired[int]
    end: NotRequired[int]


class AnalyzeCommentResponse(TypedDict, total=False):
    attributeScores: dict[str, AttributeScores]
    languages: Required[list[str]]
    clientToken: str
    detectedLanguages: Required[list[str]]
    restoration: CommentRestoration
    terms: list[CommentTerm]
    decision: CommentDecision


class SuggestCommentScoreResponse(TypedDict, total=False):
    clientToken: str
    detectedLanguages: Required[list[str]]
    requestedLanguages: list[str]


class Status(TypedDict):
    code: int
    message: str
    status: str
    details: list[dict[str, Any]]


class StatusResponse(TypedDict):
    error: Status
