"""`perspective:URL`: a service that speaks the Perspective API."""

from collections.abc import Container
from functools import partial

from uncloak.scorers.attributes import ATTRIBUTES, ON_REQUEST
from uncloak.scorers.cache import Cache
from uncloak.scorers.checked import Attempt, Failure, Scorer
from uncloak.scorers.options import Names
from uncloak.scorers.remote.service import HARMLESS, Body, Post, Service, ServiceOptions, checked_scores, endpoint

_GOOGLE, _GOOGLES_QUOTA = "commentanalyzer.googleapis.com", 1.0  # requests a second, unless a project has more
_NOT_GOOGLES = "SELF_HARM"


class PerspectiveOptions(ServiceOptions, frozen=True):
    attributes: Names = ()
    language: Names = ()


def build(argument: str, options: PerspectiveOptions) -> Scorer:
    url = endpoint(argument, "v1alpha1", "comments:analyze")
    attributes = tuple(map(str.upper, options.attributes)) or ATTRIBUTES
    on_request = tuple(
        name for name in ON_REQUEST if not options.attributes and (url.host, name) != (_GOOGLE, _NOT_GOOGLES)
    )

    def request(text: str, more: tuple[str, ...] = ()) -> Body:
        return {
            "comment": {"text": text},
            "requestedAttributes": {name: {} for name in (*attributes, *more)},
            "dropUnsupportedAttributes": True,
            "doNotStore": True,
            **({"languages": options.language} if options.language else {}),
        }

    trial, rate = request(HARMLESS), _GOOGLES_QUOTA * (url.host == _GOOGLE)
    service = Service(url, options, "PERSPECTIVE_API_KEY", "X-Goog-Api-Key: {}", trial, rate)
    cache = Cache(options.cache)

    def is_whole(scores: Container[str]) -> bool:
        """It may lack the other attributes in some languages."""
        return "TOXICITY" in scores or "TOXICITY" not in attributes

    def score(more: tuple[str, ...], post: Post, text: str) -> Attempt:
        if not text.strip():  # the protocol refuses it, and taking out a negation can leave nothing else
            return dict.fromkeys((*attributes, *more), 0.0)
        body = request(text, more)
        if (scores := cache.get([str(url), body])) is None or not is_whole(scores):
            try:
                given = post(body)["attributeScores"]
                # Protocol buffers leave out a value of 0.
                scores = checked_scores({name: each["summaryScore"].get("value", 0) for name, each in given.items()})
            except Failure as failure:
                return failure
            except (LookupError, TypeError, ValueError, AttributeError):
                return service.failure("answered with no scores")
            if not is_whole(scores):
                return service.failure("answered with no TOXICITY")
            cache.put([str(url), body], scores)
        return dict(scores)

    return Scorer(
        f"perspective:{argument}",
        partial(service.each, partial(score, ())),
        attributes=(*attributes, *on_request),
        on_request=on_request,
        function_for=lambda more: partial(service.each, partial(score, more)),
    )
