"""The fields that we add to a row, in a file or in Spark."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from uncloak.batch.table import listed, matching
from uncloak.errors import InputError
from uncloak.restoration.edits import Restoration
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.checked import Failure
from uncloak.shield import Shield, asking, attempts, has_policy, score_names

PREFIX = "uncloak_"
RESTORE = ("restored", "edits")
SCORE = (*RESTORE, "terms", "language", "model", *ATTRIBUTES)  # whatever the scorer, so that tables keep their shape
ACTION, REASON = "action", "reason"
WORST = "worst"  # the place of the text that the other fields are about, in a row that has several
CENSOR = ("censored",)
SENTENCES, ERROR, RAW = "sentences", "error", "raw"
REMARK = "remark"  # no field: what a run's summary is to say of a row

Answer = dict[str, Any]
Fields = Callable[[Iterable[str]], Iterator[Answer]]
"""From texts to our fields for each."""


def restoration_fields(restoration: Restoration) -> Answer:
    return {"restored": restoration.text, "edits": [asdict(edit) for edit in restoration.edits]}


def restore_fields(shield: Shield, texts: Iterable[str], language: str | None) -> Iterator[Answer]:
    return (restoration_fields(shield.restore(text)) for text in texts)


def censor_fields(shield: Shield, texts: Iterable[str], language: str | None) -> Iterator[Answer]:
    return ({"censored": shield.censor(text)} for text in texts)


def score_fields(
    shield: Shield, texts: Iterable[str], language: str | None, sentences: bool = False
) -> Iterator[Answer]:
    """A text that the scorer fails on has only an error."""
    unscored = dict.fromkeys(score_names(shield))
    for result in attempts(shield, texts, language, sentences):
        if isinstance(result, Failure):
            yield {ERROR: str(result)}
            continue
        yield {
            **restoration_fields(result.restoration),
            "terms": [asdict(match) for match in result.terms],
            "language": result.language,
            "model": result.model,
            **unscored,
            **result.scores,
            **({SENTENCES: [asdict(sentence) for sentence in result.sentences]} if sentences else {}),
            **({ACTION: result.decision.action, REASON: result.decision.reason} if result.decision else {}),
        }


def with_attributes(names: Iterable[str], shield: Shield) -> tuple[str, ...]:
    """Those fields, less any attribute that the shield does not give, then its other attributes, then its decision."""
    scores = score_names(shield)
    kept = (name for name in names if name in scores or name not in ATTRIBUTES)
    return tuple(dict.fromkeys((*kept, *scores, *(ACTION, REASON) * has_policy(shield))))


def giving(shield: Shield, fields: Iterable[str]) -> Shield:
    """To name an attribute as a field is to ask for it."""
    return asking(shield, (name for field in fields for name in matching(field, shield.attributes or ())))


def choose(wanted: Iterable[str], names: Sequence[str], setting: str) -> tuple[str, ...]:
    """Those of our fields that a user names, in any case."""
    chosen = []
    for name in wanted:
        if not (found := matching(name, names)):
            advice = ": only a policy gives that" if matching(name, (ACTION, REASON)) else ""
            raise InputError(f"{setting} takes {listed(names)}, not {name!r}{advice}")
        chosen += found
    return tuple(dict.fromkeys(chosen))


def free_name(name: str, taken: Container[str]) -> str:
    """A field of ours whose name is taken gets a prefix, so that the user's stays."""
    while name in taken:
        name = PREFIX + name
    return name
