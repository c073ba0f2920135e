"""`chat:MODEL`: asks a language model whether a text is offensive, here or behind an OpenAI-compatible address."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from uncloak.errors import InputError
from uncloak.scorers.cache import Cache
from uncloak.scorers.chat.prompts import TEMPLATES, explanation_prompt, prompt, verdict
from uncloak.scorers.chat.tuned import tuned_template
from uncloak.scorers.checked import Failure, Refused, Scorer
from uncloak.scorers.options import Options

_EXPLANATION_TOKENS = 400
_REFUSED = {"refused": True}

Ask = Callable[[Sequence[str], int], list[Any]]
"""From prompts, and the most tokens of a reply, to replies or failures. With 0 tokens, to the chance of 1."""


def build(argument: str, options: Options) -> Scorer:
    template = options.choice("template", TEMPLATES, tuned_template(argument) or "english_text")
    graded = options.choice("answer", ("text", "chance"), "text") == "chance"
    address, cache = options.text("url"), Cache(options.text("cache"))
    if graded and address:
        raise InputError("the scorer option answer=chance needs a local model")
    tokens = int(options.number("max_tokens", 256 if address else 24, 1))
    name = f"chat:{argument} {template}"
    ask = _remote(argument, address, cache, options) if address else _local(argument, cache, options)

    def score(texts: list[str]) -> list[float | Failure]:
        replies = iter(ask([prompt(template, text) for text in texts if text.strip()], 0 if graded else tokens))
        return [read(next(replies)) if text.strip() else 0.0 for text in texts]

    def read(reply: Any) -> Any:
        if reply == _REFUSED:
            return Refused(f"{name} refused to judge a text")
        return verdict(reply, name) if isinstance(reply, str) else reply

    def explain(text: str) -> str:
        [reply] = ask([explanation_prompt(template, text)], max(tokens, _EXPLANATION_TOKENS))
        return reply.strip() if isinstance(reply, str) else f"No explanation: {read(reply)}"

    return Scorer(name, score, explainer=explain)


def _cached(cache: Cache, question: object, ask: Callable[[], Any]) -> Any:
    if (reply := cache.get(question)) is None:
        try:
            cache.put(question, reply := ask())
        except Failure as failure:
            return failure
    return reply


def _local(model: str, cache: Cache, options: Options) -> Ask:
    from uncloak.scorers.chat.local import LocalChat

    revision = options.text("revision")
    options.finish()
    chat = LocalChat(model, revision)

    def one(text: str, tokens: int) -> str | float:
        return chat.reply(text, tokens) if tokens else chat.chance_of_one(text)

    return lambda prompts, tokens: [
        _cached(cache, [model, revision, text, tokens], partial(one, text, tokens)) for text in prompts
    ]


def _remote(model: str, address: str, cache: Cache, options: Options) -> Ask:
    from uncloak.scorers.remote.moderations import openai_service
    from uncloak.scorers.remote.service import Post

    service = openai_service(address, "chat/completions", options)
    # Reasoning models take only the default temperature, and OpenAI's only the newer name for the limit.
    temperature = (
        {} if options.text("temperature") == "default" else {"temperature": options.number("temperature", 0, 0)}
    )
    limit = "max_completion_tokens" if service.url.host == "api.openai.com" else "max_tokens"

    def reply(post: Post, body: dict[str, Any]) -> Any:
        try:
            choice = post(body)["choices"][0]
            if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
                return _REFUSED
            return service.without_key(choice["message"]["content"] or "")
        except (LookupError, TypeError, AttributeError):
            raise service.failure("answered with no message") from None

    def one(tokens: int, post: Post, text: str) -> Any:
        body = {"model": model, "messages": [{"role": "user", "content": text}], limit: tokens, **temperature}
        return _cached(cache, [str(service.url), body], partial(reply, post, body))

    return lambda prompts, tokens: service.each(partial(one, tokens), prompts)
