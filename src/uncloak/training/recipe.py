"""A recipe: how a model is built, and the manifest of its data. docs/training.md explains the fields."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)
from pydantic import model_validator as validator

from uncloak.errors import InputError
from uncloak.languages import packs
from uncloak.resources import read_toml
from uncloak.scorers.attributes import ATTRIBUTES, ON_REQUEST
from uncloak.training.labels import READERS, TARGETS

FORMAT = 2
OWN_ROWS = ("written", "lexicon")  # the project's own, which every recipe may use beside its sources
_OF_THE_EXPORT = ("average", "steadied_average", "regress", "blend", "distilling", "embedding_range")
Share = Annotated[float, Field(ge=0, le=1)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(_Table):
    model_config = ConfigDict(extra="ignore")  # its makers, licence and rows are for people to read

    name: str
    file: str
    sha256: str
    labels: str
    language: str | None = None
    sentences: bool = False

    @validator(mode="after")
    def _has_reader(self) -> Self:
        if self.labels not in READERS:
            raise ValueError(f"labels must be one of {', '.join(READERS)}, not {self.labels!r}")
        return self


class Mix(_Table):
    """Which rows are taken, and how they are varied."""

    seed: NonNegativeInt
    thousand_tokens: dict[str, NonNegativeFloat] = {}
    passes: dict[str, NonNegativeInt] = {}
    rows: dict[str, tuple[NonNegativeFloat, NonNegativeFloat]] = {}
    longest: PositiveInt | None = None
    padded: NonNegativeInt = 0
    unmarked: Share = 0
    unpunctuated: Share = 0
    cloaked: Share = 0
    cloaked_if_toxic: Share = 0
    cloaks: dict[str, NonNegativeFloat] = {}
    highest_cloak_rate: Share = 0.25
    shuffled: bool = False


class Stage(Mix):
    rate: NonNegativeFloat
    final_rate: NonNegativeInt | NonNegativeFloat  # a checkpoint of format 1 tells 0 from 0.0
    batch_tokens: PositiveInt = 1536
    outputs: int = Field(len(ATTRIBUTES), ge=len(ATTRIBUTES), le=len(TARGETS))
    attacked: dict[str, tuple[NonNegativeFloat, NonNegativeFloat]] = {}
    queries: PositiveInt = 20
    frozen: NonNegativeInt | None = None
    steadied: bool = False
    labelled: Share = 0


class Round(_Table):
    work: Share
    passes: PositiveFloat
    rate: NonNegativeFloat
    final_rate: NonNegativeFloat


class Distilling(Mix):
    rounds: list[Round] = Field(min_length=1)


class Recipe(_Table):
    format: int
    name: str
    language: Literal["en", "zh", "mul"] = "en"
    languages: tuple[str, ...] = ()
    base: str
    layers: PositiveInt | None = None
    inner: PositiveInt | None = None
    vocabulary: PositiveInt = 80_000
    frozen: NonNegativeInt | None = None
    window: int = Field(ge=24)
    teacher: Literal["linear", "english"] | None = None
    held_out_one_in: int = Field(25, ge=2)
    doubted: dict[str, Share] = {}
    average: PositiveInt = 1
    steadied_average: tuple[PositiveInt, ...] = ()
    regress: dict[str, dict[str, Share]] = {}
    blend: dict[str, float] = {"TOXICITY": 1.0}
    distilling: Distilling | None = None
    embedding_range: int = Field(127, ge=1, le=127)
    calibration: dict[str, list[str]]
    stages: list[Stage] = Field(alias="stage", min_length=1)
    sources: list[Source] = Field(alias="source", min_length=1)

    @validator(mode="after")
    def _is_consistent(self) -> Self:
        if missing := [name for name in ATTRIBUTES if name not in self.calibration]:
            raise ValueError(f"a calibration needs {missing[0]!r}")
        if untrained := set(self.attributes) - set(TARGETS[: self.stages[-1].outputs]):
            raise ValueError(f"to calibrate {min(untrained)}, the last stage needs outputs = {len(TARGETS)}")
        for field, outputs in ("blend", self.blend), *(("regress", shares) for shares in self.regress.values()):
            if unknown := set(outputs) - set(TARGETS):
                raise ValueError(f"{field} takes {', '.join(TARGETS)}, not {min(unknown)!r}")
        if (self.language == "mul") != bool(self.languages):
            raise ValueError('languages goes with language = "mul", which needs it')
        if unknown := set(self.languages) - set(packs()):
            raise ValueError(f"languages has {min(unknown)!r}, for which there is no pack")
        mixes = [*self.stages, *([self.distilling] if self.distilling else [])]
        chosen = [[*mix.thousand_tokens, *mix.passes, *mix.rows] for mix in mixes]
        if not all(chosen):
            raise ValueError("a stage, and distilling too, needs 'rows', 'passes' or 'thousand_tokens'")
        if (steadied := [stage.steadied for stage in self.stages]) != sorted(steadied) or steadied[0]:
            raise ValueError("the stages that are steadied come after all the others, of which there must be one")
        if not set(self.steadied_average) <= {number for number, one in enumerate(steadied, 1) if one}:
            raise ValueError("steadied_average takes the numbers of steadied stages, counted from 1")
        chosen += [list(self.regress), *(list(stage.attacked) for stage in self.stages)]
        known = {source.name + part for source in self.sources for part in ("", "_sentences")}
        named = {name.partition("/")[0] for names in (*chosen, *self.calibration.values()) for name in names}
        if unknown := named - known - {*OWN_ROWS, "ratings", "screened"}:
            raise ValueError(f"no source is named {min(unknown)!r}")
        return self

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(name for name in (*ATTRIBUTES, *ON_REQUEST) if name in self.calibration)

    @property
    def declared(self) -> tuple[str, ...]:
        return self.languages or (self.language,)

    def inputs(self, stages: int) -> dict[str, Any]:
        """What decides the weights after so many stages. Defaults are left out, so a new field changes nothing."""
        unused = {"format", "name", *_OF_THE_EXPORT} - ({"average"} if self.stages[stages - 1].steadied else set())
        fields = self.model_dump(exclude_defaults=True, exclude=unused)
        sources = [{key: value for key, value in source.items() if key != "file"} for source in fields["sources"]]
        return fields | {"stages": fields["stages"][:stages], "sources": sources}

    def round_inputs(self, rounds: int) -> dict[str, Any]:
        """The same, after so many rounds of distilling."""
        fields = self.model_dump(exclude_defaults=True, include=set(_OF_THE_EXPORT) - {"embedding_range"})
        del fields["distilling"]["rounds"][rounds:]
        return self.inputs(len(self.stages)) | fields


def read_recipe(path: Path) -> Recipe:
    try:
        fields = read_toml(path)
        if fields.get("format", FORMAT) not in range(1, FORMAT + 1):
            raise InputError(f"{path} has recipe format {fields['format']}, and this uncloak reads up to {FORMAT}")
        return Recipe.model_validate(_upgraded(fields) if fields.get("format") == 1 else fields)
    except ValidationError as error:
        raise InputError(f"{path}: {_first_problem(error)}") from error
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not a recipe: {error}") from error


def _upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    """In format 1, the language settled what format 2 spells out, and a field that meant nothing was ignored."""
    chinese = fields.get("language") == "zh"
    stages: list[dict[str, Any]] = [
        {key: value for key, value in stage.items() if key in Stage.model_fields}
        | {"outputs": TARGETS.index("RATING") + (1 if chinese else 2 * stage.get("graded", False))}
        for stage in fields.get("stage", [])
    ]
    every_name = [name for stage in stages for name in stage.get("rows", {})]
    settled = {"doubted": dict.fromkeys(every_name, 0.02)} if chinese else {"teacher": "linear"}
    kept = {key: value for key, value in fields.items() if key in {*Recipe.model_fields, "source"}}
    return kept | settled | {"stage": stages}


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = [part for part in ("recipe", *problem["loc"]) if isinstance(part, str)]
    if problem["type"] == "missing":
        return f"a {place[-2]} needs {place[-1]!r}"
    message = problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join(place[1:])}: {message}" if place[1:] else message
