"""`comments:analyze`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from uncloak.errors import InputError
from uncloak.results import Result
from uncloak.server import limits
from uncloak.server.calls import Call, Reply, Work, encode
from uncloak.server.payloads import parse
from uncloak.server.perspective.attributes import is_known, note_unsupported, our_name
from uncloak.server.perspective.comments import Offsets, checked_entry, plain_text
from uncloak.server.perspective.errors import CommentError, UnknownAttribute, Unsupported
from uncloak.server.perspective.messages import (
    SCORE_TYPES,
    AnalyzeCommentRequest,
    AnalyzeCommentResponse,
    AttributeParameters,
    AttributeScores,
    CommentRestoration,
    Score,
    SpanScore,
    TextEntry,
)
from uncloak.server.settings import Settings
from uncloak.survey import SCORED, declared_language
from uncloak.text.spans import Span

_LANGUAGES_ADVICE = "uncloak scores English and Chinese. A text with no declared language is never refused."
_ATTRIBUTE_ADVICE = "uncloak does not judge this attribute. Leave it out, or set dropUnsupportedAttributes."


def analyze(call: Call) -> Work:
    analysis = prepare(call.body, call.settings)
    check_cost([analysis], call.settings)
    (reply,), _ = yield from call.engine.score([analysis.text], analysis.reply, analysis.sentences)
    return reply


@dataclass(frozen=True)
class Analysis:
    """A request that has passed every check that needs no score."""

    entry: TextEntry
    text: str  # what is to be scored
    attributes: Mapping[str, AttributeParameters]
    languages: list[str]
    sentences: bool
    restoration: bool
    drop: bool
    client_token: str

    def reply(self, result: Result) -> Reply:
        offsets = Offsets(self.entry)
        spans = [(offsets.units(part.start, part.end), part.scores) for part in result.sentences]
        scores = {
            name: found
            for name, parameters in self.attributes.items()
            if self._judged(name, result)
            and (found := _scores(our_name(name), result, spans or [(offsets.whole, result.scores)], parameters))
        }
        # peRspective looks for the scores under the first key.
        response: AnalyzeCommentResponse = {"attributeScores": scores} if scores else {}
        response["languages"] = self.languages or [result.language]
        if self.client_token:
            response["clientToken"] = self.client_token
        response["detectedLanguages"] = [result.language]
        if self.restoration:
            response["restoration"] = _restoration(result, offsets)
        return Reply(encode(response), models=[result.model])

    def _judged(self, name: str, result: Result) -> bool:
        if our_name(name) in result.scores:
            return True
        note_unsupported(name, "attribute", self.drop)
        if self.drop:
            return False
        if is_known(name):
            raise Unsupported(name, self.languages or [result.language], self.languages, _ATTRIBUTE_ADVICE)
        raise UnknownAttribute(name)


def prepare(body: bytes, settings: Settings) -> Analysis:
    request = parse(body, AnalyzeCommentRequest)
    entry = checked_entry(request)
    limits.check_size(entry.text, settings.max_text_bytes)
    if not (attributes := request.requested_attributes):
        raise CommentError("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    if len(attributes) > limits.MAX_ATTRIBUTES:
        raise CommentError(f"A request may name {limits.MAX_ATTRIBUTES} attributes at most.")
    for name, parameters in attributes.items():
        if parameters.score_type not in SCORE_TYPES[:2]:
            raise CommentError(f"Requested score type {parameters.score_type} is not supported by attribute {name}")
    languages = [tag for tag in request.languages if tag.strip()]
    # The server's own setting does not reach this far: a site in another language must learn that it is not served.
    if lacking := [tag for tag in languages if not _is_scored(tag)]:
        for name in attributes:
            note_unsupported(name, "language", request.drop_unsupported_attributes)
            if not request.drop_unsupported_attributes:
                raise Unsupported(name, lacking, languages, _LANGUAGES_ADVICE)
        attributes = {}
    return Analysis(
        entry,
        plain_text(entry),
        attributes,
        languages,
        sentences=request.span_annotations and bool(attributes),
        restoration=request.include_restoration,
        drop=request.drop_unsupported_attributes or settings.drop_unsupported,
        client_token=request.client_token,
    )


def check_cost(analyses: Sequence[Analysis], settings: Settings) -> None:
    limits.check_texts([analysis.entry.text for analysis in analyses], settings.max_text_bytes)
    limits.check_sentences([(analysis.text, len(analysis.attributes)) for analysis in analyses if analysis.sentences])


def _is_scored(tag: str) -> bool:
    try:
        return declared_language(tag) in SCORED
    except InputError:
        return False


def _scores(
    name: str, result: Result, spans: Sequence[tuple[Span, Mapping[str, float]]], parameters: AttributeParameters
) -> AttributeScores | None:
    """The summary and the spans each pass the threshold or not. None if nothing does."""
    threshold = parameters.score_threshold or 0.0
    kept: list[SpanScore] = [
        {"begin": begin, "end": end, "score": score}
        for (begin, end), scores in spans
        if name in scores and (score := _score(scores[name]))["value"] >= threshold
    ]
    if (summary := _score(result.scores[name]))["value"] >= threshold:
        return {"spanScores": kept, "summaryScore": summary}
    return {"spanScores": kept} if kept else None


def _score(value: float) -> Score:
    """With as many digits as Google's 32-bit floats had."""
    return {"value": float(f"{value:.7g}"), "type": "PROBABILITY"}


def _restoration(result: Result, offsets: Offsets) -> CommentRestoration:
    return {
        "text": result.restoration.text,
        "edits": [
            {
                "begin": begin,
                "end": end,
                "original": offsets.written(edit.start, edit.end),
                "replacement": edit.replacement,
                "kinds": list(edit.kinds),
            }
            for edit in result.restoration.edits
            for begin, end in [offsets.units(edit.start, edit.end)]
        ],
    }
