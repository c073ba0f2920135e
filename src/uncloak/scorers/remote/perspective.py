"""`perspective:URL`: a service that speaks the Perspective API."""

from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.cache import Cache
from uncloak.scorers.checked import Attempt, Failure, Scorer
from uncloak.scorers.options import Options
from uncloak.scorers.remote.service import Post, Service, checked_scores, endpoint

_GOOGLE, _GOOGLES_QUOTA = "commentanalyzer.googleapis.com", 1.0  # requests a second, unless a project has more


def build(argument: str, options: Options) -> Scorer:
    url = endpoint(argument, "v1alpha1", "comments:analyze")
    rate = _GOOGLES_QUOTA * (url.host == _GOOGLE)
    service = Service(url, options, "PERSPECTIVE_API_KEY", "X-Goog-Api-Key: {}", rate)
    attributes = [name.upper() for name in options.names("attributes")] or ATTRIBUTES
    request = {
        "requestedAttributes": {name: {} for name in attributes},
        "dropUnsupportedAttributes": True,
        "doNotStore": True,
        **({"languages": languages} if (languages := options.names("language")) else {}),
    }
    cache = Cache(options.text("cache"))

    def score(post: Post, text: str) -> Attempt:
        if not text.strip():  # the protocol refuses it, and taking out a negation can leave nothing else
            return dict.fromkeys(attributes, 0.0)
        body = {"comment": {"text": text}, **request}
        if (scores := cache.get([str(url), body])) is None:
            try:
                given = post(body)["attributeScores"]
                # Protocol buffers leave out a value of 0.
                scores = checked_scores({name: each["summaryScore"].get("value", 0) for name, each in given.items()})
            except Failure as failure:
                return failure
            except (LookupError, TypeError, ValueError, AttributeError):
                return service.failure("answered with no scores")
            cache.put([str(url), body], scores)
        return dict(scores)

    return Scorer(f"perspective:{argument}", lambda texts: service.each(score, texts))
