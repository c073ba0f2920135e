"""Judges a row that has several texts, in several columns or in a conversation, by the worst of them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from uncloak.batch.fields import ACTION, ERROR, WORST, Answer
from uncloak.batch.table import Row, matching
from uncloak.batch.values import to_json
from uncloak.errors import InputError
from uncloak.results import Action
from uncloak.shield import MAX_LENGTH

Texts = str | dict[str, str]
"""A row's one text or, by their places, its several."""

# Where a message has its words, in the formats of OpenAI, Anthropic, Gemini and ShareGPT. Others hold ids and images.
_SAID = ("content", "value", "text", "parts", "reasoning", "reasoning_content", "thinking", "refusal")
_CALLED = ("tool_calls", "function_call", "function")
_ARGUMENTS = ("arguments", "input")  # of a tool, under any names
_DEEPEST = 32


def row_texts(row: Row, columns: Sequence[str]) -> Texts:
    """Of several columns, a row may leave some out."""
    row.check()
    filled = [name for name in columns if matching(name, row.fields) and row.get(name) is not None] or columns[:1]
    texts: dict[str, str] = {}
    for name in filled:
        if isinstance(messages := row.get(name), list):
            places = (f"{name}[{index}]" for index in range(len(messages)))
            texts |= {place: _message(one, row, place) for place, one in zip(places, messages, strict=True)}
        elif columns[1:]:
            texts[name] = row.text(name)
        else:
            return row.text(name)
    return texts or {filled[0]: ""}


def worst_answer(answers: Mapping[str, Answer], limits: Mapping[str, float]) -> Answer:
    """Each score is the highest of any text. The other fields are those of the text that weighs most."""
    for place, answer in answers.items():
        if ERROR in answer:
            return {ERROR: f"{place}: {answer[ERROR]}"}
    scores: dict[str, float] = {}
    for answer in answers.values():
        scores |= {name: max(value, scores.get(name, 0.0)) for name, value in answer.items() if type(value) is float}

    def weight(place: str) -> tuple[float, ...]:
        answer = answers[place]
        above = any((answer.get(name) or 0.0) > limit for name, limit in limits.items())
        highest = max((answer.get(name) or 0.0 for name in limits or scores), default=0.0)
        return get_args(Action).index(answer.get(ACTION, "allow")), above, highest

    place = max(answers, key=weight)
    return {**answers[place], **scores, WORST: place}


def _message(message: Any, row: Row, place: str) -> str:
    if isinstance(message, Mapping):
        known = any(key in message for key in (*_SAID, *_CALLED))
    else:
        known = message is None or isinstance(message, str)
    if not known:
        raise InputError(f"{row.place}: {place} must be text, or a message with content, not {to_json(message):.60}")
    try:
        text = "\n".join(_strings(message, False, _DEEPEST))
    except InputError as error:
        raise InputError(f"{row.place}: {place} {error}") from error
    if len(text) > MAX_LENGTH:
        raise InputError(f"{row.place}: {place} has {len(text):,} characters, over the limit of {MAX_LENGTH:,}")
    return text


def _strings(value: Any, under_any_key: bool, depth: int) -> Iterator[str]:
    if not depth:
        raise InputError(f"is nested more than {_DEEPEST} deep")
    if isinstance(value, str | bytes):  # some writers of Parquet do not mark their strings as such
        yield value if isinstance(value, str) else value.decode(errors="replace")
    elif isinstance(value, list):
        yield from (text for item in value for text in _strings(item, under_any_key, depth - 1))
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if under_any_key or key in (*_SAID, *_CALLED, *_ARGUMENTS):
                yield from _strings(item, under_any_key or key in _ARGUMENTS, depth - 1)
