"""Scores an experiment's texts in chunks, which are saved so that a run that is cut short can resume."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from uncloak.evaluation.sides import Progress, Side, both_sides
from uncloak.scorers.cache import Cache
from uncloak.scorers.checked import Failure, Refused, Unparseable
from uncloak.shield import Shield, explainer

SAVED = ".progress.db"
_CHUNK = 128
_FAILURES = {kind.kind: kind for kind in (Failure, Refused, Unparseable)}


@dataclass(frozen=True)
class Contestant:
    """A scorer that is loaded only when its turn comes, since several may not fit in memory."""

    name: str
    settings: Mapping[str, Any]
    load: Callable[[], Shield]


@dataclass
class Runner:
    saved: Cache
    progress: Progress
    total: int = 1  # texts to score
    _done: int = 0

    def start(self, contestant: Contestant, warm_up: Sequence[str]) -> "Turn":
        shield = contestant.load()
        sides = both_sides(shield)
        for side in sides.values():
            side.warm_up(warm_up)
        return Turn(self, contestant, shield, sides)

    def advance(self, doing: str, texts: int) -> None:
        self._done += texts
        self.progress(doing, self._done / self.total)


@dataclass
class Turn:
    runner: Runner
    contestant: Contestant
    shield: Shield
    sides: Mapping[str, Side]

    def __post_init__(self) -> None:
        self._identity = [self.contestant.settings, self.models]  # work that was saved under another is not found

    @property
    def models(self) -> list[str]:
        return sorted(set().union(*(side.models for side in self.sides.values())))

    def scores(self, side: str, texts: Sequence[str], doing: str) -> list[float | Failure]:
        chunks = (texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK))
        return [score for chunk in chunks for score in self._chunk(side, chunk, doing)[0]]

    def timed(self, side: str, texts: Sequence[str], doing: str) -> tuple[list[float | Failure], list[float]]:
        """One text to a call, with the seconds of each that was new."""
        calls = [self._chunk(side, [text], doing) for text in texts]
        return [scores[0] for scores, _ in calls], [seconds for _, seconds in calls if seconds is not None]

    def explanation(self, text: str) -> str | None:
        return explainer(self.shield)(text) if self.contestant.name.startswith("chat:") else None

    def _chunk(self, side: str, texts: Sequence[str], doing: str) -> tuple[list[float | Failure], float | None]:
        """A chunk with an error in it is not saved, so that resuming asks again."""
        question = [self._identity, side, texts]
        if (saved := self.runner.saved.get(question)) is None:
            scores, seconds = self.sides[side].score(texts)
            saved = [[score.kind if isinstance(score, Failure) else score for score in scores], seconds]
            if Failure.kind not in saved[0]:
                self.runner.saved.put(question, saved)
        self.runner.advance(f"{self.contestant.name}: {doing}", len(texts))
        return [_FAILURES[score]() if isinstance(score, str) else score for score in saved[0]], saved[1]


@contextmanager
def running(folder: Path, resume: bool, progress: Progress) -> Iterator[Runner]:
    """The saved work is removed once the block has ended well."""
    if not resume:
        (folder / SAVED).unlink(missing_ok=True)
    saved = Cache(str(folder / SAVED))
    try:
        yield Runner(saved, progress)
    finally:
        saved.close()
    (folder / SAVED).unlink()
