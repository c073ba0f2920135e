"""A policy: rules from scores, terms and languages to actions, and the TOML file that holds them."""

import os
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool, ValidationError, model_validator

from uncloak.errors import InputError
from uncloak.languages.packs import REPORTED
from uncloak.lexicon import Term
from uncloak.results import Action
from uncloak.scorers.selection import attribute_name
from uncloak.survey import declared_language

FORMAT = 1
_ACTIONS = "allow, review or remove"
_CODES = 'a list of ISO codes, such as ["en", "de"]'


def category_name(written: str) -> str:
    return " ".join(written.casefold().split())


def _several(given: object) -> object:
    return [part for part in given.split(",") if part.strip()] if isinstance(given, str) else given


_Action = Annotated[Action, BeforeValidator(lambda given: given.strip().lower() if isinstance(given, str) else given)]
_Attribute = Annotated[str, AfterValidator(attribute_name)]
_Categories = Annotated[tuple[Annotated[str, AfterValidator(category_name)], ...], BeforeValidator(_several)]
_Languages = Annotated[tuple[Annotated[str, AfterValidator(declared_language)], ...], BeforeValidator(_several)]


class Rule(BaseModel, extra="forbid", frozen=True, defer_build=True):
    """It fires if all of its conditions hold. A description says what a value must be."""

    name: str = Field(min_length=1, description="a text in quotes")
    action: _Action = Field(description=_ACTIONS)
    attribute: _Attribute = Field("", description='one name, such as "TOXICITY"')
    threshold: float | None = Field(None, gt=0, le=1, strict=True, description="a number above 0 and up to 1")
    category: _Categories = Field((), min_length=1, description='a name such as "spam", or a list of them')
    languages: _Languages = Field((), min_length=1, description=_CODES)
    except_languages: _Languages = Field((), min_length=1, description=_CODES)
    lowered: StrictBool = Field(False, description="true or false")

    @model_validator(mode="after")
    def _has_sense(self) -> Self:
        if bool(self.attribute) != (self.threshold is not None):
            raise ValueError("attribute and threshold go together")
        if self.languages and self.except_languages:
            raise ValueError("give languages or except_languages, not both")
        if not (self.attribute or self.category or self.languages or self.except_languages or self.lowered):
            raise ValueError("it has no condition: give attribute and threshold, category, languages or lowered")
        return self

    def covers(self, language: str) -> bool:
        return language in self.languages if self.languages else language not in self.except_languages

    def hides(self, later: "Rule") -> bool:
        """Whether it fires on every text that the other would, and does something else with it."""
        if later.languages:
            languages = all(map(self.covers, later.languages))
        else:
            languages = not self.languages and set(self.except_languages) <= set(later.except_languages)
        return (
            self.action != later.action
            and languages
            and self.attribute in ("", later.attribute)
            and (self.threshold or 0) <= (later.threshold or 0)
            and (not self.category or (bool(later.category) and set(later.category) <= set(self.category)))
            and self.lowered <= later.lowered
        )


class Policy(BaseModel, extra="forbid", frozen=True, defer_build=True):
    """The first rule that fires decides."""

    format: int = Field(FORMAT, ge=1, strict=True, description=str(FORMAT))
    default: _Action = Field("allow", description=_ACTIONS)
    rule: tuple[Rule, ...] = Field((), description="a list of tables, each under a line [[rule]]")

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule.attribute for rule in self.rule if rule.attribute))

    def check(self, judged: Collection[str] | None) -> None:
        """`judged` are the attributes that the scorer declares."""
        for rule in self.rule:
            if judged and rule.attribute and rule.attribute not in judged:
                lacking = f"needs {rule.attribute}, and the scorer judges {', '.join(judged)}"
                raise InputError(f"the policy's rule {rule.name!r} {lacking}")

    def warnings(self, terms: Iterable[Term]) -> Iterator[str]:
        """No error, since a list may be empty for now."""
        listed = {*REPORTED, *(category_name(term.category) for term in terms)}
        for rule in self.rule:
            for category in rule.category:
                if category not in listed:
                    yield f"The policy's rule {rule.name!r} names the category {category!r}, which no term has."


def read_policy(source: "str | os.PathLike[str] | Mapping[str, Any] | Policy") -> Policy:
    if isinstance(source, Policy):
        return source
    if isinstance(source, Mapping):
        return _checked(source, "the policy")
    return parse_policy(policy_text(Path(source).expanduser()), str(source))


def policy_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read the policy {path}: {error.strerror}") from error
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text: save it as that")
    return text


def parse_policy(text: str, place: str) -> Policy:
    try:
        fields = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = 'write texts in straight quotes, as in action = "review", plain spaces, and 0.8 with a point'
        raise InputError(f"{place} is not TOML: {error}; {advice}") from error
    if "format" not in fields:  # as in a file that is empty, or half written
        raise InputError(f"{place} is no policy: its first line must be format = {FORMAT}")
    return _checked(fields, place)


def _checked(fields: Mapping[str, Any], place: str) -> Policy:
    if isinstance(found := fields.get("format"), int) and found > FORMAT:
        raise InputError(f"{place} has policy format {found}, and this uncloak reads up to {FORMAT}: upgrade uncloak")
    if isinstance(rules := fields.get("rule"), list | tuple):
        named = [{"name": f"rule {n}", **one} if isinstance(one, Mapping) else one for n, one in enumerate(rules, 1)]
        fields = {**fields, "rule": named}
    try:
        policy = Policy.model_validate(fields)
    except ValidationError as error:
        # A misspelt key also leaves another one missing, and is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(_explained(first, place)) from None
    for index, rule in enumerate(policy.rule):
        if earlier := next((one for one in policy.rule[:index] if one.hides(rule)), None):
            cause = f"{earlier.name!r} takes all its texts, and the first rule that fires decides"
            raise InputError(f"{place}: move {rule.name!r} up, since {cause}")
    return policy


def _explained(error: Mapping[str, Any], place: str) -> str:
    path, fields = error["loc"], Policy.model_fields
    if path[0] == "rule" and len(path) > 1:
        place, path, fields = f"{place}, rule {path[1] + 1}", path[2:], Rule.model_fields
    if not path:
        return f"{place}: {error['msg'].removeprefix('Value error, ')}"
    if path[0] not in fields:
        return f"{place}: {path[0]!r} is no setting; there are {', '.join(fields)}"
    given = "" if error["type"] == "missing" else f", not {error['input']!r:.60}"
    return f"{place}: {path[0]} must be {fields[path[0]].description}{given}"
