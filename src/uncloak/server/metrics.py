"""Prometheus metrics. A label's values are ours or the operator's, so no caller can write into them."""

import os
from collections.abc import Container

from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from uncloak.results import Result
from uncloak.scorers.attributes import with_usual
from uncloak.scorers.checked import Scorer
from uncloak.server.settings import METRICS_FOLDER

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 3, 10, 60)
_TWENTIETHS = tuple(step / 20 for step in range(1, 21))

REQUESTS = Counter("uncloak_requests", "Requests to the scoring routes.", ["route", "status"])
REQUEST_SECONDS = Histogram("uncloak_request_seconds", "Time to answer a request.", ["route"], buckets=_SECONDS)
QUEUE_SECONDS = Histogram("uncloak_queue_seconds", "Time spent waiting for a turn.", ["lane"], buckets=_SECONDS)
TEXTS = Counter("uncloak_texts", "Texts scored, by detected language.", ["language"])
UNSUPPORTED = Counter("uncloak_unsupported", "Attributes asked for and not scored.", ["attribute", "cause", "outcome"])
RELOADS = Counter("uncloak_list_reloads", "Times that a worker read changed word lists.", ["outcome"])
FEEDBACK = Counter("uncloak_feedback", "Suggested scores.", ["outcome"])
CORRECTIONS = Counter("uncloak_corrections", "Suggested scores that were to settle a text.", ["outcome"])
_SCORES = Histogram("uncloak_score", "The scores of texts.", ["attribute"], buckets=_TWENTIETHS)
_ACTIONS = Counter("uncloak_actions", "What a policy decided.", ["action", "language", "community"])
_DISGUISES = Counter("uncloak_disguises", "Texts with a kind of disguise.", ["kind"])
_TERMS = Counter("uncloak_terms", "Texts with a term of a category.", ["category"])


def count(result: Result, language: str, community: str, scorer: Scorer, categories: Container[str]) -> None:
    for attribute in result.scores.keys() & with_usual(scorer.attributes):
        _SCORES.labels(attribute).observe(result.scores[attribute])
    if result.decision:
        _ACTIONS.labels(result.decision.action, language, community).inc()
    for kind in {kind for edit in result.restoration.edits for kind in edit.kinds}:
        _DISGUISES.labels(kind).inc()
    for category in {match.category if match.category in categories else "other" for match in result.terms}:
        _TERMS.labels(category).inc()


def exposition() -> tuple[bytes, str]:
    """The page and its type. With several workers, it holds their sums."""
    registry = REGISTRY
    if METRICS_FOLDER in os.environ:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry), CONTENT_TYPE_LATEST
