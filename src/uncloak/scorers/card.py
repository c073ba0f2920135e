"""`model.json`, which describes a model folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from uncloak.errors import InputError

FORMAT = 2
CARD, GRAPH, TOKENIZER = "model.json", "model.onnx", "tokenizer.json"
MULTILINGUAL = "mul"  # ISO 639-2's code for several languages

Curves = dict[str, list[float]]  # for each attribute, the three numbers of its curve


@dataclass(frozen=True)
class Card:
    name: str
    version: str
    language: str  # one language's code, or `MULTILINGUAL`. It decides how a text is cut into tokens
    window: int
    calibration: Curves  # in the order of the graph's outputs, and for any language with no curves of its own
    languages: tuple[str, ...] = ()  # those that the model declares: by default, `language` alone
    calibration_by_language: dict[str, Curves] = field(default_factory=dict)
    sentences: bool = False  # whether a long text is judged by its sentences, and not by its highest window

    def __post_init__(self) -> None:
        object.__setattr__(self, "languages", tuple(self.languages) or (self.language,))

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}"

    def curves(self, language: str | None) -> list[list[float]]:
        """A curve for each output of the graph."""
        own = self.calibration_by_language.get(language or "", {})
        return [own.get(attribute, curve) for attribute, curve in self.calibration.items()]

    def write(self, folder: Path) -> None:
        (folder / CARD).write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Card":
        """Format 1 is format 2 without the fields that have defaults."""
        for name in (CARD, GRAPH, TOKENIZER):
            if not (folder / name).is_file():
                raise InputError(f"{folder} has no {name}: name a folder that `uncloak train` has finished")
        try:
            fields = json.loads((folder / CARD).read_bytes())
            if (found := fields.pop("format")) in range(1, FORMAT + 1):
                return cls(**fields)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"{folder / CARD} is damaged: {error}") from error
        raise InputError(f"{folder} has model format {found}, and this uncloak reads up to {FORMAT}: upgrade uncloak")
