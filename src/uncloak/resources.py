"""Where the shipped data is."""

import tomllib
from pathlib import Path
from typing import Any

ENGLISH = Path(__file__).parent / "data" / "english"


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))
