"""Which of a scorer's attributes a caller is given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from uncloak.errors import InputError
from uncloak.scorers.attributes import with_usual
from uncloak.scorers.checked import Scorer

ALL = "all"


def attribute_name(written: str) -> str:
    """`self-harm` and `Self harm` are SELF_HARM."""
    return "_".join(written.replace("-", " ").upper().split())


@dataclass(frozen=True)
class Selection:
    named: tuple[str, ...] = ()
    only: bool = False  # if not, they are given beside all that the scorer gives unasked

    @classmethod
    def of(cls, wanted: str | Iterable[str] | None, scorer: Scorer) -> Self:
        """From names, which may stand between commas, or "all". A scorer that declares nothing may have any name."""
        if wanted is None:
            return cls()
        parts = [part.strip() for each in ([wanted] if isinstance(wanted, str) else wanted) for part in each.split(",")]
        declared = {attribute_name(name): name for name in scorer.attributes or ()}
        names = [part for part in parts if part and part.lower() != ALL]
        for name in names if declared else ():
            if attribute_name(name) not in declared:
                raise InputError(f"the scorer does not judge {name!r}: name {', '.join(declared.values())} or {ALL}")
        named = [declared.get(attribute_name(name), attribute_name(name)) for name in names]
        if ALL in map(str.lower, parts):
            return cls(tuple(dict.fromkeys([*declared.values(), *named])))
        if not named:
            raise InputError(f"attributes needs a name such as TOXICITY, or {ALL}")
        return cls(tuple(dict.fromkeys(named)), only=True)

    def adding(self, names: Iterable[str]) -> Self:
        return type(self)(tuple(dict.fromkeys((*self.named, *names))), self.only)

    def columns(self, scorer: Scorer) -> tuple[str, ...]:
        """Those that a table has a place for, whether or not a text gets them."""
        if self.only:
            return self.named
        return with_usual((*(name for name in scorer.attributes or () if self._has(name, scorer)), *self.named))

    def kept(self, scores: Mapping[str, float], scorer: Scorer) -> dict[str, float]:
        return {name: score for name, score in scores.items() if self._has(name, scorer)}

    def _has(self, name: str, scorer: Scorer) -> bool:
        return name in self.named or not (self.only or name in scorer.withheld)
