"""Holds the shield that the routes score with, and replaces it when the word lists change."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from uncloak.errors import InputError, ScorerError
from uncloak.results import Result
from uncloak.server import metrics
from uncloak.server.lists import Lists, read_lists, stamps
from uncloak.server.logs import log
from uncloak.server.scoring import Scoring, chunks
from uncloak.server.settings import Settings
from uncloak.shield import Shield, attempts, bare, with_lists
from uncloak.survey import Survey

# One disguised text in each language loads all that the first real one would wait for.
_WARM_UP = ("Wh4t a n!ce d a y. 🙂", "今天天气真不措，我很 xihuan 🙂")

Answer = TypeVar("Answer")


class Engine:
    def __init__(self, settings: Settings, lists: Lists) -> None:
        """Loads both languages. `lists` stay in force if the files have been broken since they were read."""
        self._settings = settings
        self._bare = bare(Shield(settings.scorer, negation=settings.negation, scorer_options=settings.scorer_options))
        self._shield = self._build(lists)
        warmed = list(attempts(self._shield, _WARM_UP))  # another scorer may lack one of the languages
        self.models = [result.model for result in warmed if isinstance(result, Result)]
        if not self.models:
            raise ScorerError(str(warmed[0]))
        self._read = self._seen = lists.stamps
        if stamps(settings) != lists.stamps:
            self.reload()

    def score(
        self, texts: Iterable[str], answer: Callable[[Result], Answer], sentences: bool = False, shielded: bool = True
    ) -> Generator[Scoring, None, tuple[list[Answer], list[str]]]:
        """Part of a route's work. Gives the `answer` to each text's result, in order, and the name of what scored it.

        It pauses before each few texts, and scores them all with the same lists.
        """
        shield = self._shield if shielded else self._bare
        answers, models = [], []
        for chunk in chunks(texts):
            yield (scoring := Scoring(shield, chunk, sentences))
            for result in scoring.results():
                metrics.TEXTS.labels(result.language).inc()
                answers.append(answer(result))
                models.append(result.model)
        return answers, models

    def language(self, text: str) -> str:
        """As a `Result` would have it, at the cost of restoring alone."""
        return Survey(self._shield.restore(text).text).language

    def poll(self) -> None:
        """Reloads lists that have changed and then kept still since the last poll, so none is read half written."""
        before, self._seen = self._seen, stamps(self._settings)
        if before == self._seen != self._read:
            self.reload()

    def reload(self) -> None:
        self._read = stamps(self._settings)
        try:
            lists = read_lists(self._settings)
            self._shield = self._build(lists)
        except (InputError, OSError) as error:
            metrics.RELOADS.labels("failed").inc()
            log.error("The word lists were not reloaded, and the old ones stay in force: %s", error)
        else:
            metrics.RELOADS.labels("loaded").inc()
            log.info("Reloaded the word lists: %d banned, %d allowed.", len(lists.terms), len(lists.allow))

    def _build(self, lists: Lists) -> Shield:
        shield = with_lists(self._bare, lists.terms, lists.allow, lists.lookalikes)
        for text in _WARM_UP:
            shield.restore(text)
        return shield
