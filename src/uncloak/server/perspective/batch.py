"""`/batch`: many calls in one request. Each part has its own key, and succeeds or fails alone."""

from urllib.parse import unquote

from uncloak.server.calls import Call, Reply, Work
from uncloak.server.keys import check_keys, offered_keys
from uncloak.server.perspective.analyze import Analysis, check_cost, prepare
from uncloak.server.perspective.discovery import ANALYZE_PATH, SUGGEST_PATH
from uncloak.server.perspective.errors import refuse
from uncloak.server.perspective.multipart import Part, join_parts, parse_request, split_parts
from uncloak.server.perspective.suggest import acknowledge
from uncloak.server.refusals import Refusal, note_refusal

Prepared = Analysis | bytes | Reply  # a suggestion waits as its body, which is far smaller than its parsed form


def batch(call: Call) -> Work:
    parts = split_parts(call.content_type, call.body)
    prepared: list[Prepared] = []
    for part in parts:
        try:
            prepared.append(_prepare(part, call))
        except Refusal as refusal:
            prepared.append(_refused(refusal))
        yield
    analyses = [item for item in prepared if isinstance(item, Analysis)]
    check_cost(analyses, call.settings)
    results = {
        sentences: call.engine.score([item.text for item in analyses if item.sentences == sentences], sentences)
        for sentences in (False, True)
    }
    replies = []
    for item in prepared:
        try:
            if isinstance(item, Analysis):
                replies.append(item.reply(next(results[item.sentences])))
            else:
                replies.append(item if isinstance(item, Reply) else acknowledge(item, call))
        except Refusal as refusal:
            replies.append(_refused(refusal))
        yield
    body, content_type = join_parts(zip([part.content_id for part in parts], replies, strict=True))
    return Reply(body, models=[model for reply in replies for model in reply.models], content_type=content_type)


def _prepare(part: Part, call: Call) -> Prepared:
    """Only the end of a part's address counts: before it may stand a proxy's prefix, or a host that is never called."""
    request = parse_request(part.payload)
    check_keys([*call.keys, *offered_keys(request.query, request.headers)], call.settings.keys)
    path = "/" + unquote(request.path)
    if request.method == "POST" and path.endswith(ANALYZE_PATH):
        return prepare(request.body, call.settings)
    if request.method == "POST" and path.endswith(SUGGEST_PATH):
        return request.body
    raise Refusal(f"A part must be a POST to {ANALYZE_PATH} or {SUGGEST_PATH}.", 404)


def _refused(refusal: Refusal) -> Reply:
    note_refusal("batch", refusal)
    return refuse(refusal)
