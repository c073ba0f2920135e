"""A scorer's options, which are strings on the command line and may be values in Python."""

import math
from collections.abc import Collection, Mapping

from uncloak.errors import InputError


class Options:
    def __init__(self, owner: str, given: Mapping[str, object]) -> None:
        self._owner = owner
        self._given = {name.lower().replace("-", "_"): str(value) for name, value in given.items() if value is not None}
        self._known: list[str] = []

    def text(self, name: str, default: str = "") -> str:
        self._known.append(name)
        return self._given.get(name, default)

    def names(self, name: str) -> list[str]:
        return [part.strip() for part in self.text(name).split(",") if part.strip()]

    def choice(self, name: str, choices: Collection[str], default: str) -> str:
        if (value := self.text(name, default).lower()) not in choices:
            raise InputError(f"the scorer option {name} must be one of {', '.join(choices)}, not {value!r}")
        return value

    def number(self, name: str, default: float, least: float) -> float:
        text = self.text(name, str(default))
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not least <= value < math.inf:
            raise InputError(f"the scorer option {name} must be a number from {least:g} up, not {text!r}")
        return value

    def finish(self) -> None:
        """Refuses any option that nothing has asked for. Its value is not shown, in case it is a key."""
        if unknown := sorted(self._given.keys() - set(self._known)):
            known = f"it takes {', '.join(sorted(set(self._known)))}" if self._known else "it takes none"
            raise InputError(f"{self._owner} has no scorer option {unknown[0]!r}: {known}")
