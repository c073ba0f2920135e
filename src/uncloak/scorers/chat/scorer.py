"""`chat:MODEL`: asks a language model whether a text is offensive, here or behind an OpenAI-compatible address."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from uncloak.errors import InputError
from uncloak.scorers.cache import Cache
from uncloak.scorers.chat.prompts import TEMPLATES, explanation_prompt, prompt, verdict
from uncloak.scorers.chat.tuned import tuned_template
from uncloak.scorers.checked import Failure, Refused, Scorer
from uncloak.scorers.options import OutsideOptions, Word, choice, number
from uncloak.scorers.remote.moderations import openai_service, openai_url
from uncloak.scorers.remote.service import HARMLESS, Post, ServiceOptions

_EXPLANATION_TOKENS = 400
_REFUSED, _CUT_OFF = {"refused": True}, "cut_off"

Ask = Callable[[Sequence[str], int], list[Any]]
"""From prompts, and the most tokens of a reply, to replies or failures. With 0 tokens, to the chance of 1.

A reply is as the cache keeps it: its text, or `_REFUSED`, or `{_CUT_OFF: text}`.
"""
Answer = Literal["text", "chance"]


class ChatOptions(OutsideOptions, frozen=True):
    url: str = ""
    template: Annotated[Literal[*TEMPLATES] | None, Word] = choice(None, TEMPLATES)  # type: ignore[valid-type]
    answer: Annotated[Answer, Word] = choice("text", get_args(Answer))
    max_tokens: float = number(256, 1)
    cache: str = ""

    @classmethod
    def suited_to(cls, given: Mapping[str, str]) -> Any:
        return _RemoteOptions if given.get("url") else _LocalOptions


class _LocalOptions(ChatOptions, frozen=True):
    revision: str = ""


class _RemoteOptions(ChatOptions, ServiceOptions, frozen=True):
    temperature: Annotated[float | None, BeforeValidator(lambda text: None if text == "default" else text)] = Field(
        0.0, ge=0, allow_inf_nan=False, description="a number from 0 up, or default"
    )


def build(argument: str, options: ChatOptions) -> Scorer:
    template = options.template or tuned_template(argument) or "english_text"
    graded, tokens, cache = options.answer == "chance", int(options.max_tokens), Cache(options.cache)
    if graded and options.url:
        raise InputError("the scorer option answer=chance needs a local model")
    name = f"chat:{argument} {template}"
    if isinstance(options, _RemoteOptions):
        ask = _remote(argument, cache, options)
    else:
        assert isinstance(options, _LocalOptions)
        ask = _local(argument, cache, options.revision)

    def score(texts: list[str]) -> list[float | Failure]:
        replies = iter(ask([prompt(template, text) for text in texts if text.strip()], 0 if graded else tokens))
        return [read(next(replies)) if text.strip() else 0.0 for text in texts]

    def read(reply: Any) -> Any:
        if reply == _REFUSED:
            return Refused(f"{name} refused to judge a text")
        if isinstance(reply, dict):
            return verdict(reply[_CUT_OFF], name, cut_off=True)
        return verdict(reply, name) if isinstance(reply, str) else reply

    def explain(text: str) -> str:
        [reply] = ask([explanation_prompt(template, text)], max(tokens, _EXPLANATION_TOKENS))
        if isinstance(reply, dict) and _CUT_OFF in reply:
            return f"{reply[_CUT_OFF].strip()} …"
        return reply.strip() if isinstance(reply, str) else f"No explanation: {read(reply)}"

    return Scorer(name, score, explainer=explain, attributes=("TOXICITY",))


def _cached(cache: Cache, question: object, ask: Callable[[], Any]) -> Any:
    if (reply := cache.get(question)) is None:
        try:
            cache.put(question, reply := ask())
        except Failure as failure:
            return failure
    return reply


def _local(model: str, cache: Cache, revision: str) -> Ask:
    from uncloak.scorers.chat.local import LocalChat

    chat = LocalChat(model, revision)

    def one(text: str, tokens: int) -> Any:
        return _kept(*chat.reply(text, tokens)) if tokens else chat.chance_of_one(text)

    return lambda prompts, tokens: [
        _cached(cache, [model, revision, text, tokens], partial(one, text, tokens)) for text in prompts
    ]


def _remote(model: str, cache: Cache, options: _RemoteOptions) -> Ask:
    url = openai_url(options.url, "chat/completions")
    # Reasoning models take only the default temperature, and OpenAI's only the newer name for the limit.
    temperature = {} if options.temperature is None else {"temperature": options.temperature}
    limit = "max_completion_tokens" if url.host == "api.openai.com" else "max_tokens"

    def request(text: str, tokens: int) -> dict[str, Any]:
        return {"model": model, "messages": [{"role": "user", "content": text}], limit: tokens, **temperature}

    service = openai_service(url, options, request(HARMLESS, int(options.max_tokens)))

    def reply(post: Post, body: dict[str, Any]) -> Any:
        try:
            first = post(body)["choices"][0]
            if first.get("finish_reason") == "content_filter" or first["message"].get("refusal"):
                return _REFUSED
            if not isinstance(content := first["message"].get("content") or "", str):
                raise TypeError
            return _kept(service.without_key(content), first.get("finish_reason") == "length")
        except (LookupError, TypeError, AttributeError):
            raise service.failure("answered with no message") from None

    def one(tokens: int, post: Post, text: str) -> Any:
        body = request(text, tokens)
        return _cached(cache, [str(url), body], partial(reply, post, body))

    return lambda prompts, tokens: service.each(partial(one, tokens), prompts)


def _kept(text: str, cut_off: bool) -> Any:
    return {_CUT_OFF: text} if cut_off else text
