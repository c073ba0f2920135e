"""Prometheus metrics. Every label has a fixed set of values, so no caller can write into them."""

import os

from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from uncloak.server.settings import METRICS_FOLDER

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5, 3, 10, 60)

REQUESTS = Counter("uncloak_requests", "Requests to the scoring routes.", ["route", "status"])
REQUEST_SECONDS = Histogram("uncloak_request_seconds", "Time to answer a request.", ["route"], buckets=_SECONDS)
QUEUE_SECONDS = Histogram("uncloak_queue_seconds", "Time spent waiting for a turn.", ["lane"], buckets=_SECONDS)
TEXTS = Counter("uncloak_texts", "Texts scored, by detected language.", ["language"])
UNSUPPORTED = Counter("uncloak_unsupported", "Attributes asked for and not scored.", ["attribute", "cause", "outcome"])
RELOADS = Counter("uncloak_list_reloads", "Times that a worker read changed word lists.", ["outcome"])
FEEDBACK = Counter("uncloak_feedback", "Suggested scores.", ["outcome"])


def exposition() -> tuple[bytes, str]:
    """The page and its type. With several workers, it holds their sums."""
    registry = REGISTRY
    if METRICS_FOLDER in os.environ:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry), CONTENT_TYPE_LATEST
