"""`model.json`, which describes a model folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from uncloak.errors import InputError

FORMAT = 1
CARD, GRAPH, TOKENIZER = "model.json", "model.onnx", "tokenizer.json"


@dataclass(frozen=True)
class Card:
    name: str
    version: str
    language: str
    window: int
    # In the order of the graph's outputs: each attribute with the three numbers of its curve.
    calibration: dict[str, list[float]]

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}"

    def write(self, folder: Path) -> None:
        (folder / CARD).write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Card":
        for name in (CARD, GRAPH, TOKENIZER):
            if not (folder / name).is_file():
                raise InputError(f"{folder} has no {name}: name a folder that `uncloak train` has finished")
        try:
            fields = json.loads((folder / CARD).read_bytes())
            if (found := fields.pop("format")) == FORMAT:
                return cls(**fields)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(f"{folder / CARD} is damaged: {error}") from error
        raise InputError(f"{folder} has model format {found}, and this uncloak reads format {FORMAT}: upgrade uncloak")
