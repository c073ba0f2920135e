"""What each community is scored with, which is replaced when its files change."""

from collections.abc import Iterable
from pathlib import Path

from uncloak.errors import InputError, ScorerError
from uncloak.languages.packs import REPORTED
from uncloak.policy.corrections import Corrections, Store
from uncloak.results import Result
from uncloak.scorers import make_scorer
from uncloak.scorers.checked import Scorer
from uncloak.scorers.selection import Selection
from uncloak.server import metrics
from uncloak.server.lists import Lists, Stamps, community_name, read_folder, stamps
from uncloak.server.logs import log
from uncloak.server.settings import Settings
from uncloak.shield import NoShield, Shield, attempts, follow
from uncloak.text.words import split_words

# A disguised text for each engine loads what the first real one would wait longest for.
_WARM_UP = ("Wh4t a n!ce d a y. 🙂", "今天天气真不措，我很 xihuan 🙂")
_LONGEST_PAUSE = 32  # in polls, between tries at a list that will not load
_MOST_CATEGORIES = 50  # that the metrics name. More are likely a column of something else


class Community:
    """One community as its files stood at one time. The server's own settings are the one with no name."""

    def __init__(self, name: str, lists: Lists, settings: Settings, scorer: Scorer, store: Store | None) -> None:
        self.name = name
        self.scorer = make_scorer(f"model:{lists.model}") if lists.model else scorer
        self.bare = NoShield(self.scorer, negation=settings.negation)
        self.shield = Shield(
            self.scorer, lists.terms, lists.allow, settings.negation, lookalikes=lists.lookalikes, policy=lists.policy
        )
        self.corrections = store and Corrections(store, name)
        if self.corrections:
            follow(self.shield, self.corrections)
        self.allowed_words = frozenset(word.key for phrase in lists.allow for word in split_words(phrase))
        own = {term.category for term in lists.terms}
        self.categories = frozenset((*REPORTED, *(own if len(own) <= _MOST_CATEGORIES else ())))
        for text in _WARM_UP:
            self.shield.restore(text)
        if lists.model:
            self.try_scorer()

    def __repr__(self) -> str:
        return f"Community({self.name!r})"

    def try_scorer(self) -> list[str]:
        """Gives the names of its models."""
        tried = list(attempts(self.shield, _WARM_UP))  # another scorer may lack one of the languages
        if not (models := [result.model for result in tried if isinstance(result, Result)]):
            raise ScorerError(str(tried[0]))
        return models

    def on_request(self, attributes: Iterable[str]) -> Selection:
        """Names only those that the scorer has to be asked for, so that more requests can be scored together."""
        wanted = set(attributes)
        return Selection(tuple(name for name in self.scorer.withheld if name in wanted))


class Watcher:
    """Keeps one community up to date. It is None until its files have loaded once."""

    def __init__(self, folder: Path | None, settings: Settings, scorer: Scorer, store: Store | None) -> None:
        self.name, self._folder, self._settings = community_name(folder), folder, settings
        self._shared = settings, scorer, store
        self._of = f" of {self.name!r}" if folder else ""
        self.community: Community | None = None
        self._read: Stamps | None = None
        self._seen: Stamps | None = None
        self._failure: tuple[Stamps, str] | None = None
        self._pause = self._polls_to_skip = 0

    def start(self, lists: Lists) -> None:
        """`lists` stay in force if the files have been broken since they were read."""
        try:
            self._adopt(lists)
        except InputError as error:
            raise InputError(f"{self._folder}: {error}" if self._folder else error) from error
        self._seen = lists.stamps
        if self._stamps() != lists.stamps:
            self.reload()

    def poll(self) -> None:
        """Reloads files that have changed and then kept still since the last poll, so none is read half written.

        One that fails is tried again, less and less often, since the cause may not lie in the file.
        """
        before, self._seen = self._seen, self._stamps()
        if before != self._seen:
            self._pause = self._polls_to_skip = 0
        elif self._polls_to_skip:
            self._polls_to_skip -= 1
        elif self._seen != self._read:
            self._pause = self._polls_to_skip = min(2 * self._pause + 1, _LONGEST_PAUSE)
            self.reload()

    def reload(self) -> None:
        try:
            lists = read_folder(self._settings, self._folder)
            self._adopt(lists)
        except (InputError, ScorerError, OSError) as error:
            before, self._failure = self._failure, (self._stamps(), str(error))
            if self._failure != before:
                metrics.RELOADS.labels("failed").inc()
                meanwhile = "the old ones stay in force" if self.community else "it is not served"
                log.error("The lists and policy%s were not loaded, and %s: %s", self._of, meanwhile, error)
        else:
            metrics.RELOADS.labels("loaded").inc()
            counts = len(lists.terms), len(lists.allow), len(lists.policy.rule) if lists.policy else 0
            log.info("Reloaded the word lists%s: %d banned, %d allowed, %d rules.", self._of, *counts)

    def _adopt(self, lists: Lists) -> None:
        self.community, self._read = Community(self.name, lists, *self._shared), lists.stamps
        for warning in lists.warnings:
            log.warning("%s%s", f"{self.name}: " if self._folder else "", warning)

    def _stamps(self) -> Stamps:
        return stamps(self._settings, self._folder)
