"""Holds the communities that the routes score for, and scores."""

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import TypeVar

from uncloak.policy.corrections import Store
from uncloak.results import Result
from uncloak.scorers import make_scorer
from uncloak.server import metrics
from uncloak.server.communities import Community, Watcher
from uncloak.server.lists import Files, folders
from uncloak.server.logs import log, warn_seldom
from uncloak.server.scoring import Question, Scoring, chunks
from uncloak.server.settings import Settings
from uncloak.server.work import work
from uncloak.survey import Survey

Answer = TypeVar("Answer")


class Engine:
    def __init__(self, settings: Settings, files: Files) -> None:
        self._settings = settings
        self._scorer = make_scorer(settings.scorer, settings.scorer_options)
        self._store = Store(settings.corrections) if settings.corrections else None
        self.languages, self.attributes = self._scorer.languages, self._scorer.attributes
        self._watchers = {folder: self._watcher(folder) for folder in files}
        for folder, lists in files.items():
            self._watchers[folder].start(lists)
        self._by_name = {watcher.name: watcher for watcher in self._watchers.values()}
        self.models = self.home.try_scorer()

    @property
    def home(self) -> Community:
        """For the requests that name no community."""
        community = self._watchers[None].community
        assert community
        return community

    def community(self, name: str) -> Community | None:
        watcher = self._by_name.get(name)
        return watcher.community if watcher else None

    def score(
        self,
        questions: Sequence[Question],
        answer: Callable[[Result], Answer],
        shielded: bool = True,
        counted: bool = True,
    ) -> Generator[Scoring, None, tuple[list[Answer], list[str]]]:
        """Part of a route's work. Gives the `answer` to each text's result, in order, and the name of what scored it.

        It pauses before each few texts, and scores them all with the same lists.
        """
        home, answers, models = self.home, [], []
        works = [work(text, manner.sentences) for text, manner in questions]
        total = sum(works)
        for chunk in chunks(questions, works):
            manner = chunk[0].manner
            community = manner.community or home
            shield = community.shield if shielded else community.bare
            yield (scoring := Scoring(shield, [question.text for question in chunk], manner, total))
            for result in scoring.results():
                if counted:
                    # A declared language could be any code, and each would add a label.
                    detected = Survey(result.restoration.text).language if manner.language else result.language
                    metrics.TEXTS.labels(detected).inc()
                    if shielded:
                        metrics.count(result, detected, community.name, community.scorer, community.categories)
                answers.append(answer(result))
                models.append(result.model)
        return answers, models

    def poll(self) -> None:
        try:
            found = [None, *folders(self._settings)]
        except OSError as error:
            warn_seldom(f"The communities stay as they are: {self._settings.communities}: {error.strerror}.")
            found = list(self._watchers)
        for folder in self._watchers.keys() - found:
            log.info("The community %r is gone.", self._watchers[folder].name)
        self._watchers = {folder: self._watchers.get(folder) or self._watcher(folder) for folder in found}
        self._by_name = {watcher.name: watcher for watcher in self._watchers.values()}
        for watcher in self._watchers.values():
            watcher.poll()

    def _watcher(self, folder: Path | None) -> Watcher:
        return Watcher(folder, self._settings, self._scorer, self._store)
