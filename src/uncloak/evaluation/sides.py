"""Scores texts with a scorer alone and behind the shield, and keeps count of time and failures."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from uncloak.attacks.recipes import attack, toxicity
from uncloak.scorers.checked import Failure
from uncloak.shield import Shield, attempts, bare
from uncloak.survey import Survey

UNSHIELDED, SHIELDED = SIDES = ("unshielded", "shielded")
_WARM_UP, _WARM_UP_LENGTH = "lookalike-all+separator-all", 200
Progress = Callable[[str, float], None]
"""Is told what is being done, and the share of all the work that is done."""


@dataclass
class Side:
    shield: Shield
    models: set[str] = field(default_factory=set)
    causes: Counter[str] = field(default_factory=Counter)  # the messages of failures
    scored_as: dict[str, str] = field(default_factory=dict)  # for the texts that the scorer saw in another form
    _known: dict[str, float | Failure] = field(default_factory=dict)

    def score(self, texts: Sequence[str]) -> tuple[list[float | Failure], float | None]:
        """Each text's toxicity, and the seconds for each that was new. No text is paid for twice."""
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        start = time.perf_counter()
        for text, attempt in zip(new, attempts(self.shield, new), strict=True):
            if isinstance(attempt, Failure):
                self._known[text] = attempt
                self.causes[str(attempt)] += 1
            else:
                self._known[text] = toxicity(attempt) or 0.0
                self.models.update(attempt.model.split(" + "))
                if attempt.scored_text != text:
                    self.scored_as[text] = attempt.scored_text
        seconds = (time.perf_counter() - start) / len(new) if new else None
        return [self._known[text] for text in texts], seconds

    def judge(self, texts: list[str]) -> list[float | None]:
        """As an attack asks: it is not told why a query failed."""
        return [score if isinstance(score, float) else None for score in self.score(texts)[0]]

    def warm_up(self, texts: Sequence[str]) -> None:
        """So that loading is not timed."""
        self.score(texts)
        self.causes.clear()


def warm_up_texts(texts: Iterable[str]) -> list[str]:
    """A disguised text in each language, which has a shield load all that it will need for these."""
    one_of_each = {Survey(start).language: start for text in texts for start in [text[:_WARM_UP_LENGTH]]}
    return [f"{attack(text, _WARM_UP)} 🙂" for text in one_of_each.values()]


def both_sides(shield: Shield) -> dict[str, Side]:
    return {UNSHIELDED: Side(bare(shield)), SHIELDED: Side(shield)}
