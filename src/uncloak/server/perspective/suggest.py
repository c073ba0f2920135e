"""`comments:suggestscore`."""

from uncloak.server import metrics
from uncloak.server.calls import Call, Reply, Work, encode
from uncloak.server.limits import MAX_ATTRIBUTES, MAX_KEPT_BYTES, byte_size
from uncloak.server.logs import warn_seldom
from uncloak.server.payloads import parse
from uncloak.server.perspective.comments import checked_entry, plain_text, utf16_length
from uncloak.server.perspective.detected import detected_languages
from uncloak.server.perspective.errors import CommentError
from uncloak.server.perspective.feedback import append_feedback, fits
from uncloak.server.perspective.messages import (
    OFFERED_SCORE_TYPES,
    SuggestCommentScoreRequest,
    SuggestCommentScoreResponse,
    SuggestedAttributeScores,
    TextEntry,
)

_LANGUAGE_SAMPLE = 500  # characters


def suggest(call: Call) -> Work:
    yield None  # every route is a generator, though this one scores nothing
    return acknowledge(call.body, call)


def acknowledge(body: bytes, call: Call) -> Reply:
    """The answer is the same whether or not the suggestion is kept.

    Any name of an attribute passes, since older versions of Coral send a moderation status as one.
    """
    request = parse(body, SuggestCommentScoreRequest)
    entry = checked_entry(request)
    if not 0 < len(request.attribute_scores) <= MAX_ATTRIBUTES:
        raise CommentError(f"attribute_scores must hold from 1 to {MAX_ATTRIBUTES} attributes.")
    length = utf16_length(entry.text)
    for name, scores in request.attribute_scores.items():
        _check_scores(name, scores, length)
    metrics.FEEDBACK.labels(_keep(request, entry, call)).inc()
    sample = plain_text(entry.model_copy(update={"text": entry.text[:_LANGUAGE_SAMPLE]}))
    response: SuggestCommentScoreResponse = {"detectedLanguages": detected_languages(sample)}
    if request.client_token:
        response["clientToken"] = request.client_token
    if request.languages:
        response["requestedLanguages"] = request.languages
    return Reply(encode(response))


def _check_scores(name: str, scores: SuggestedAttributeScores, length: int) -> None:
    given = [span.score for span in scores.span_scores] + ([scores.summary_score] if scores.summary_score else [])
    if not given:
        raise CommentError(f"Attribute {name} has neither a summary_score nor span_scores.")
    if other := [score.type for score in given if score.type not in OFFERED_SCORE_TYPES]:
        raise CommentError(f"Requested score type {other[0]} is not supported by attribute {name}")
    if not all(span.begin <= span.end <= length for span in scores.span_scores):
        raise CommentError(f"A span of attribute {name} does not lie within the comment.")


def _keep(request: SuggestCommentScoreRequest, entry: TextEntry, call: Call) -> str:
    if not call.settings.feedback:
        return "discarded"
    if byte_size(entry.text) > call.settings.longest_comment:
        warn_seldom("A suggested score was not kept: its text was longer than --max-text-bytes.")
        return "failed"
    if not fits(request):
        warn_seldom(f"A suggested score was not kept: its scores and ids had more than {MAX_KEPT_BYTES} bytes.")
        return "failed"
    try:
        append_feedback(call.settings.feedback, request, entry, call.engine.attributes)
    except OSError as error:
        warn_seldom(f"A suggested score was not kept: {call.settings.feedback}: {error.strerror}.")
        return "failed"
    return "kept"
