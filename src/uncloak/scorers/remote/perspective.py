"""`perspective:URL`: a service that speaks the Perspective API."""

from collections.abc import Container

from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.cache import Cache
from uncloak.scorers.checked import Attempt, Failure, Scorer
from uncloak.scorers.options import Names
from uncloak.scorers.remote.service import HARMLESS, Post, Service, ServiceOptions, checked_scores, endpoint

_GOOGLE, _GOOGLES_QUOTA = "commentanalyzer.googleapis.com", 1.0  # requests a second, unless a project has more


class PerspectiveOptions(ServiceOptions, frozen=True):
    attributes: Names = ()
    language: Names = ()


def build(argument: str, options: PerspectiveOptions) -> Scorer:
    url = endpoint(argument, "v1alpha1", "comments:analyze")
    attributes = tuple(map(str.upper, options.attributes)) or ATTRIBUTES
    request = {
        "requestedAttributes": {name: {} for name in attributes},
        "dropUnsupportedAttributes": True,
        "doNotStore": True,
        **({"languages": options.language} if options.language else {}),
    }
    trial, rate = {"comment": {"text": HARMLESS}, **request}, _GOOGLES_QUOTA * (url.host == _GOOGLE)
    service = Service(url, options, "PERSPECTIVE_API_KEY", "X-Goog-Api-Key: {}", trial, rate)
    cache = Cache(options.cache)

    def is_whole(scores: Container[str]) -> bool:
        """It may lack the other attributes in some languages."""
        return "TOXICITY" in scores or "TOXICITY" not in attributes

    def score(post: Post, text: str) -> Attempt:
        if not text.strip():  # the protocol refuses it, and taking out a negation can leave nothing else
            return dict.fromkeys(attributes, 0.0)
        body = {"comment": {"text": text}, **request}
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

    return Scorer(f"perspective:{argument}", lambda texts: service.each(score, texts), attributes=attributes)
