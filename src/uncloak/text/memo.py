"""A bounded cache for what is known of short strings."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_LONGEST = 40


class Memo(dict[str, T]):
    """Unlike `lru_cache`, it keeps long strings out with no test of length on a hit. When full, it starts again."""

    def __init__(self, find: Callable[[str], T], most: int = 1 << 15) -> None:
        self._find, self._most = find, most

    def __missing__(self, key: str) -> T:
        found = self._find(key)
        if len(key) <= _LONGEST:
            if len(self) >= self._most:
                self.clear()
            self[key] = found
        return found
