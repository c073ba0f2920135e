"""Works out which outputs of someone else's classifier stand for which attribute."""

import re
from collections.abc import Sequence

from uncloak.errors import InputError

_WORDS = {
    "TOXICITY": "toxic toxicity offensive offense offensive_language abusive abuse harmful unsafe 冒犯",
    "SEVERE_TOXICITY": "severe_toxic severe_toxicity",
    "INSULT": "insult insulting",
    "PROFANITY": "obscene obscenity profanity profane",
    "THREAT": "threat threatening",
    "IDENTITY_ATTACK": "identity_hate identity_attack hate hateful hate_speech hatespeech",
}
_ATTRIBUTE_OF = {word: attribute for attribute, words in _WORDS.items() for word in words.split()}
_HARMLESS = re.compile(r"(?:non?|not)_?(?:toxic|offens|abus|hate|harm)\w*|neutral|normal|neither|safe|clean|ok|benign")


def is_multi_label(labels: Sequence[str], problem_type: str | None) -> bool:
    """Older models do not say. One whose labels are all kinds of abuse has no way to pass a text but to score each."""
    if problem_type in ("multi_label_classification", "single_label_classification"):
        return problem_type == "multi_label_classification"
    plain = list(map(_plain, labels))
    return len(plain) == 1 or (sum(map(_ATTRIBUTE_OF.__contains__, plain)) > 2 and not any(map(_HARMLESS.match, plain)))


def outputs_by_attribute(labels: Sequence[str], chosen: Sequence[str], multi_label: bool) -> dict[str, list[int]]:
    """`chosen` are the toxic labels, by name or number, if the user gave them."""
    plain = list(map(_plain, labels))
    found: dict[str, list[int]] = {}
    for index, label in enumerate(plain):
        if label in _ATTRIBUTE_OF:
            found.setdefault(_ATTRIBUTE_OF[label], []).append(index)
    harmless = [index for index, label in enumerate(plain) if _HARMLESS.fullmatch(label)]
    if chosen:
        toxic = sorted({_index(label, labels) for label in chosen})
    elif multi_label and "TOXICITY" in found:
        toxic = found["TOXICITY"]
    elif found:
        toxic = sorted(index for some in found.values() for index in some)
    elif len(labels) == 2 and len(harmless) == 1 and plain[harmless[0]].startswith("no"):
        toxic = [1 - harmless[0]]
    else:
        raise InputError(f"say which label means toxic with --scorer-option label=NAME; {_listed(labels)}")
    return {"TOXICITY": toxic} | {name: some for name, some in found.items() if name != "TOXICITY"}


def _index(label: str, labels: Sequence[str]) -> int:
    plain = list(map(_plain, labels))
    if _plain(label) in plain:
        return plain.index(_plain(label))
    if label.isdecimal() and int(label) < len(labels):
        return int(label)
    raise InputError(f"the model has no label {label!r}; {_listed(labels)}")


def _plain(label: str) -> str:
    return re.sub(r"[\W_]+", "_", label.lower()).strip("_")


def _listed(labels: Sequence[str]) -> str:
    return f"its labels are {', '.join(labels[:20])}"
