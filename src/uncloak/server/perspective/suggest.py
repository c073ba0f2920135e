"""`comments:suggestscore`."""

from collections.abc import Generator

from uncloak.errors import InputError
from uncloak.server import metrics
from uncloak.server.calls import Call, Reply, Work, encode
from uncloak.server.communities import Community
from uncloak.server.limits import MAX_ATTRIBUTES, MAX_KEPT_BYTES, byte_size
from uncloak.server.logs import warn_seldom
from uncloak.server.payloads import parse
from uncloak.server.perspective.comments import checked_entry, plain_text, utf16_length
from uncloak.server.perspective.detected import detected_languages
from uncloak.server.perspective.errors import CommentError
from uncloak.server.perspective.feedback import append_feedback, fits, whole_scores
from uncloak.server.perspective.messages import (
    OFFERED_SCORE_TYPES,
    SuggestCommentScoreRequest,
    SuggestCommentScoreResponse,
    SuggestedAttributeScores,
    TextEntry,
)
from uncloak.server.scoring import Manner, Question, Scoring

_LANGUAGE_SAMPLE = 500  # characters


def suggest(call: Call) -> Work:
    return acknowledge(call.body, call)


def acknowledge(body: bytes, call: Call) -> Work:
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
    community = call.community_or_home(request.community_id)
    metrics.FEEDBACK.labels(_keep(request, entry, call, community)).inc()
    if community.corrections:
        metrics.CORRECTIONS.labels((yield from _correct(request, entry, call, community))).inc()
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


def _keep(request: SuggestCommentScoreRequest, entry: TextEntry, call: Call, community: Community) -> str:
    if not call.settings.feedback:
        return "discarded"
    if byte_size(entry.text) > call.settings.longest_comment:
        warn_seldom("A suggested score was not kept: its text was longer than --max-text-bytes.")
        return "failed"
    if not fits(request):
        warn_seldom(f"A suggested score was not kept: its scores and ids had more than {MAX_KEPT_BYTES} bytes.")
        return "failed"
    try:
        append_feedback(call.settings.feedback, request, entry, community.scorer.attributes)
    except OSError as error:
        warn_seldom(f"A suggested score was not kept: {call.settings.feedback}: {error.strerror}.")
        return "failed"
    return "kept"


def _correct(
    request: SuggestCommentScoreRequest, entry: TextEntry, call: Call, community: Community
) -> Generator[Scoring, None, str]:
    assert community.corrections
    if not (scores := whole_scores(request, entry, community.scorer.attributes)):
        warn_seldom("A suggestion settled nothing: it had no score for the whole text, of an attribute that we judge.")
        return "discarded"
    if byte_size(entry.text) > call.settings.longest_comment:
        warn_seldom("A correction was not kept: its text was longer than --max-text-bytes.")
        return "failed"
    question = Question(plain_text(entry), Manner(community=community))
    (result,), _ = yield from call.engine.score([question], lambda result: result, counted=False)
    try:
        community.corrections.add(question.text, result, scores)
    except InputError as error:
        warn_seldom(f"A correction was not kept: {error}.")
        return "failed"
    return "kept"
