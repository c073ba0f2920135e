"""`openai:URL`: a service that speaks OpenAI's moderations."""

from functools import partial
from typing import Any

import httpx2

from uncloak.scorers.attributes import ON_REQUEST
from uncloak.scorers.cache import Cache
from uncloak.scorers.checked import Attempt, Failure, Scorer
from uncloak.scorers.remote.service import (
    HARMLESS,
    Body,
    Post,
    Rejected,
    Service,
    ServiceOptions,
    checked_scores,
    endpoint,
)

_TEXTS_A_REQUEST = 16
# Each attribute is the highest of its categories.
_CATEGORIES = {
    "TOXICITY": ("harassment", "harassment/threatening", "hate", "hate/threatening", "violence"),
    "THREAT": ("harassment/threatening", "hate/threatening", "violence"),
    "IDENTITY_ATTACK": ("hate", "hate/threatening"),
    "SEXUALLY_EXPLICIT": ("sexual", "sexual/minors"),
    "SELF_HARM": ("self-harm", "self-harm/intent", "self-harm/instructions"),
}


class ModerationOptions(ServiceOptions, frozen=True):
    model: str = ""


def openai_url(address: str, route: str) -> httpx2.URL:
    """`address` is what OpenAI's clients call the base URL, or just the host."""
    bare_host = endpoint(address).path == "/"
    return endpoint(address, "v1", route) if bare_host else endpoint(address, route)


def openai_service(url: httpx2.URL, options: ServiceOptions, trial: Body) -> Service:
    return Service(url, options, "OPENAI_API_KEY", "Authorization: Bearer {}", trial)


def build(argument: str, options: ModerationOptions) -> Scorer:
    name = f"openai:{argument} {options.model}".strip()
    score = _Moderations(argument, options)
    return Scorer(
        name, partial(score, ()), attributes=tuple(_CATEGORIES), function_for=lambda more: partial(score, more)
    )


class _Moderations:
    def __init__(self, address: str, options: ModerationOptions) -> None:
        self._request = {"model": options.model} if options.model else {}
        trial = {"input": [HARMLESS], **self._request}
        self._service = openai_service(openai_url(address, "moderations"), options, trial)
        self._cache = Cache(options.cache)

    def __call__(self, more: tuple[str, ...], texts: list[str]) -> list[Attempt]:
        """`more` are the attributes on request that are wanted."""
        answers = {text: self._cache.get(self._question(more, text)) for text in texts}
        answers |= {text: dict.fromkeys(_CATEGORIES, 0.0) for text in texts if not text.strip()}
        new = [text for text, answer in answers.items() if answer is None]
        batches = [new[start : start + _TEXTS_A_REQUEST] for start in range(0, len(new), _TEXTS_A_REQUEST)]
        for batch, attempts in zip(batches, self._service.each(partial(self._score, more), batches), strict=True):
            answers.update(zip(batch, attempts, strict=True))
        return [answers[text] for text in texts]

    def _score(self, more: tuple[str, ...], post: Post, texts: list[str]) -> list[Attempt]:
        try:
            results = post({"input": texts, **self._request})["results"]
            scores = [_attributes(result, more) for _, result in zip(texts, results, strict=True)]
        except Failure as failure:
            if isinstance(failure, Rejected) and len(texts) > 1:  # so that only the text that caused it fails
                return [attempt for text in texts for attempt in self._score(more, post, [text])]
            return [failure] * len(texts)
        except (LookupError, TypeError, ValueError, AttributeError):
            return [self._service.failure("answered with no scores")] * len(texts)
        for text, each in zip(texts, scores, strict=True):
            self._cache.put(self._question(more, text), each)
        return list(scores)

    def _question(self, more: tuple[str, ...], text: str) -> object:
        return [str(self._service.url), self._request, text, *more]


def _attributes(result: Any, more: tuple[str, ...]) -> dict[str, float]:
    """Our own server lists the categories whose 0 is no score."""
    asked = {
        attribute: names for attribute, names in _CATEGORIES.items() if attribute in more or attribute not in ON_REQUEST
    }
    wanted = {name for names in asked.values() for name in names}.difference(result.get("unjudged_categories", ()))
    given = checked_scores({name: value for name, value in result["category_scores"].items() if name in wanted})
    found = {attribute: [given[name] for name in names if name in given] for attribute, names in asked.items()}
    return {attribute: max(values) for attribute, values in found.items() if values}
