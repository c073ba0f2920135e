"""`/batch`: many calls in one request. Each part has its own key, and succeeds or fails alone."""

from collections.abc import Callable, Generator
from typing import TypeVar
from urllib.parse import unquote

from uncloak.server.calls import Call, Reply, Work
from uncloak.server.keys import check_keys, offered_keys
from uncloak.server.perspective.analyze import Analysis, check_cost, prepare
from uncloak.server.perspective.discovery import ANALYZE_PATH, SUGGEST_PATH
from uncloak.server.perspective.errors import refuse
from uncloak.server.perspective.multipart import Part, first_request, join_parts, parse_request, split_parts
from uncloak.server.perspective.suggest import acknowledge
from uncloak.server.refusals import Refusal, note_refusal
from uncloak.server.scoring import Scoring

Outcome = TypeVar("Outcome")


def batch(call: Call) -> Work:
    """Every part is checked before any is acted on."""
    parts = split_parts(call.content_type, call.body)
    replies: dict[int, Reply] = {}
    analyses: dict[int, Analysis] = {}
    suggestions: dict[int, bytes] = {}  # as bodies, which are far smaller than their parsed forms
    for at, part in enumerate(parts):
        match _or_refusal(_prepare, part, call):
            case Analysis() as analysis:
                analyses[at] = analysis
            case bytes() as suggestion:
                suggestions[at] = suggestion
            case Reply() as reply:
                replies[at] = reply
        yield None
    check_cost(list(analyses.values()), call.settings)
    order = sorted(analyses, key=lambda at: str(analyses[at].question.manner))  # so that like ones are scored together
    replies.update(zip(order, (yield from _analyze([analyses[at] for at in order], call)), strict=True))
    for at, suggestion in suggestions.items():
        try:
            replies[at] = yield from acknowledge(suggestion, call)
        except Refusal as refusal:
            replies[at] = _refused(refusal)
        yield None
    body, content_type = join_parts((part.content_id, replies[at]) for at, part in enumerate(parts))
    models = [model for reply in replies.values() for model in reply.models]
    return Reply(body, models=models, content_type=content_type)


def first_keys(content_type: str, start: bytes) -> list[str]:
    """Google's Python client gives each part a key, and the batch none."""
    try:
        request = first_request(content_type, start)
    except Refusal:
        return []
    return offered_keys(request.query, request.headers)


def _analyze(analyses: list[Analysis], call: Call) -> Generator[Scoring, None, list[Reply]]:
    questions, owners = [analysis.question for analysis in analyses], iter(analyses)
    replies, _ = yield from call.engine.score(questions, lambda result: _or_refusal(next(owners).reply, result))
    return replies


def _prepare(part: Part, call: Call) -> Analysis | bytes:
    """Only the end of a part's address counts: before it may stand a proxy's prefix, or a host that is never called."""
    request = parse_request(part.payload)
    check_keys([*call.keys, *offered_keys(request.query, request.headers)], call.settings.keys)
    path = "/" + unquote(request.path)
    if request.method == "POST" and path.endswith(ANALYZE_PATH):
        return prepare(request.body, call)
    if request.method == "POST" and path.endswith(SUGGEST_PATH):
        return request.body
    raise Refusal(f"A part must be a POST to {ANALYZE_PATH} or {SUGGEST_PATH}.", 404)


def _or_refusal(step: Callable[..., Outcome], *arguments: object) -> Outcome | Reply:
    try:
        return step(*arguments)
    except Refusal as refusal:
        return _refused(refusal)


def _refused(refusal: Refusal) -> Reply:
    note_refusal("batch", refusal)
    return refuse(refusal)
