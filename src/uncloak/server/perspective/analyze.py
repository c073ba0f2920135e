"""`comments:analyze`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from uncloak.errors import InputError
from uncloak.results import Decision, Result
from uncloak.scorers.checked import lacks
from uncloak.server import limits
from uncloak.server.calls import Call, Reply, Work, encode
from uncloak.server.payloads import parse
from uncloak.server.perspective.attributes import is_known, note_unsupported, our_name
from uncloak.server.perspective.comments import Offsets, checked_entry, plain_text
from uncloak.server.perspective.detected import detected_languages
from uncloak.server.perspective.errors import CommentError, UnknownAttribute, Unsupported
from uncloak.server.perspective.messages import (
    OFFERED_SCORE_TYPES,
    AnalyzeCommentRequest,
    AnalyzeCommentResponse,
    AttributeParameters,
    AttributeScores,
    CommentDecision,
    CommentRestoration,
    Score,
    SpanScore,
    TextEntry,
)
from uncloak.server.scoring import Manner, Question
from uncloak.server.settings import Settings
from uncloak.survey import declared_language
from uncloak.text.spans import Span

_LANGUAGES_ADVICE = "This server's /docs lists its languages. A text with no declared language is never refused."
_ATTRIBUTE_ADVICE = "uncloak does not judge this attribute. Leave it out, or set dropUnsupportedAttributes."


def analyze(call: Call) -> Work:
    analysis = prepare(call.body, call)
    check_cost([analysis], call.settings)
    (reply,), _ = yield from call.engine.score([analysis.question], analysis.reply)
    return reply


@dataclass(frozen=True)
class Analysis:
    """A request that has passed every check that needs no score."""

    entry: TextEntry
    question: Question
    attributes: Mapping[str, AttributeParameters]
    languages: list[str]
    restoration: bool
    terms: bool
    drop: bool
    client_token: str

    def reply(self, result: Result) -> Reply:
        offsets = Offsets(self.entry)
        spans = [(offsets.units(part.start, part.end), part.scores) for part in result.sentences]
        scores = {
            name: found
            for name, parameters in self.attributes.items()
            if self._judged(name, result)
            and (
                found := _scores(
                    our_name(name, result.scores), result, spans or [(offsets.whole, result.scores)], parameters
                )
            )
        }
        response: AnalyzeCommentResponse = {
            "attributeScores": scores,  # peRspective looks for them under the first key
            "languages": self.languages or [result.language],
            "clientToken": self.client_token,
            "detectedLanguages": detected_languages(result.restoration.text),
        }
        if not scores:
            del response["attributeScores"]
        if not self.client_token:
            del response["clientToken"]
        if self.restoration:
            response["restoration"] = _restoration(result, offsets)
        if self.terms:
            response["terms"] = [
                {"begin": begin, "end": end, "term": match.term, "category": match.category}
                for match in result.terms
                for begin, end in [offsets.units(match.start, match.end)]
            ]
        if self.question.manner.quotes and result.decision:
            response["decision"] = _decision(result.decision, offsets)
        return Reply(encode(response), models=[result.model])

    def _judged(self, name: str, result: Result) -> bool:
        if our_name(name, result.scores) in result.scores:
            return True
        note_unsupported(name, "attribute", self.drop)
        if self.drop:
            return False
        if is_known(name):
            raise Unsupported(name, self.languages or [result.language], self.languages, _ATTRIBUTE_ADVICE)
        raise UnknownAttribute(name)


def prepare(body: bytes, call: Call) -> Analysis:
    request = parse(body, AnalyzeCommentRequest)
    entry = checked_entry(request)
    limits.check_size(entry.text, call.settings.longest_comment)
    if not (attributes := request.requested_attributes):
        raise CommentError("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    if len(attributes) > limits.MAX_ATTRIBUTES:
        raise CommentError(f"A request may name {limits.MAX_ATTRIBUTES} attributes at most.")
    for name, parameters in attributes.items():
        if parameters.score_type not in OFFERED_SCORE_TYPES:
            raise CommentError(f"Requested score type {parameters.score_type} is not supported by attribute {name}")
    languages = [tag for tag in request.languages if tag.strip()]
    community = call.community_or_home(request.community_id)
    codes = {tag: _judged_code(tag, community.scorer.languages) for tag in languages}
    # The server's own setting does not reach this far: a site in another language must learn that it is not served.
    if lacking := [tag for tag in languages if not codes[tag]]:
        for name in attributes:
            note_unsupported(name, "language", request.drop_unsupported_attributes)
            if not request.drop_unsupported_attributes:
                raise Unsupported(name, lacking, languages, _LANGUAGES_ADVICE)
        attributes = {}
    # Several languages mean that the text mixes them, so none is a hint for the whole.
    hint, *more = set(codes.values()) or [None]
    asked = community.on_request(our_name(name, community.scorer.withheld) for name in attributes)
    sentences = request.span_annotations and bool(attributes)
    manner = Manner(None if more else hint, sentences, asked, community, quotes=request.include_decision)
    return Analysis(
        entry,
        Question(plain_text(entry), manner),
        attributes,
        languages,
        restoration=request.include_restoration,
        terms=request.include_terms,
        drop=request.drop_unsupported_attributes or call.settings.drop_unsupported,
        client_token=request.client_token,
    )


def check_cost(analyses: Sequence[Analysis], settings: Settings) -> None:
    limits.check_texts([analysis.entry.text for analysis in analyses], settings.longest_comment)
    by_sentence = [analysis for analysis in analyses if analysis.question.manner.sentences]
    limits.check_sentences([(analysis.question.text, len(analysis.attributes)) for analysis in by_sentence])


def _judged_code(tag: str, judged: tuple[str, ...] | None) -> str | None:
    """None if the tag names no language, or one that the scorer lacks."""
    try:
        code = declared_language(tag)
    except InputError:
        return None
    return None if lacks(judged, code) else code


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


def _decision(decision: Decision, offsets: Offsets) -> CommentDecision:
    shown: CommentDecision = {"action": decision.action, "reason": decision.reason}
    if decision.rule:
        shown["rule"] = decision.rule
    if decision.start is not None and decision.end is not None:
        shown["begin"], shown["end"] = offsets.units(decision.start, decision.end)
    return shown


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
