"""A scorer's options, which are strings on the command line and may be values in Python."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from uncloak.errors import InputError
from uncloak.survey import declared_language

Names = Annotated[tuple[str, ...], BeforeValidator(lambda text: filter(None, map(str.strip, text.split(","))))]
"""Written between commas."""
Languages = Annotated[Names, AfterValidator(lambda tags: tuple(dict.fromkeys(map(declared_language, tags))))]
Word = BeforeValidator(str.lower)
"""For a choice, which may be written in any case."""


def number(default: float | None, least: float) -> Any:
    return Field(default, ge=least, allow_inf_nan=False, description=f"a number from {least:g} up")


def choice(default: str | None, choices: Collection[str]) -> Any:
    return Field(default, description=f"one of {', '.join(choices)}")


class Options(BaseModel, extra="forbid", frozen=True):
    """Of a scorer that takes none. Each other kind has a subclass, whose descriptions say what a value must be."""

    @classmethod
    def read(cls, owner: str, given: Mapping[str, object]) -> Self:
        """No message shows a value, in case it is a key."""
        texts = {name.lower().replace("-", "_"): _written(value) for name, value in given.items() if value is not None}
        model = cls.suited_to(texts)
        try:
            return model.model_validate(texts)
        except ValidationError as error:
            name, fields = str(error.errors()[0]["loc"][0]), model.model_fields
        if name in fields:
            raise InputError(f"the scorer option {name} must be {fields[name].description}")
        raise InputError(f"{owner} has no scorer option {name!r}: it takes {', '.join(sorted(fields)) or 'none'}")

    @classmethod
    def suited_to(cls, given: Mapping[str, str]) -> type[Self]:
        """For a kind in which one option decides what the others are."""
        return cls


class OutsideOptions(Options, frozen=True):
    """Of a scorer that is not one of our models. Only its user knows which languages it was made for."""

    languages: Languages = Field((), description="ISO codes between commas, such as es,pt")


def _written(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
