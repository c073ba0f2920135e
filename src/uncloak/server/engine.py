"""Holds the shield that the routes score with, and replaces it when the word lists change."""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TypeVar

from uncloak.errors import InputError, ScorerError
from uncloak.results import Result
from uncloak.scorers import make_scorer
from uncloak.scorers.selection import Selection
from uncloak.server import metrics
from uncloak.server.lists import Lists, Stamps, read_lists, stamps
from uncloak.server.logs import log
from uncloak.server.scoring import Question, Scoring, chunks
from uncloak.server.settings import Settings
from uncloak.server.work import work
from uncloak.shield import NoShield, Shield, attempts
from uncloak.survey import Survey
from uncloak.text.words import split_words

# A disguised text for each engine loads what the first real one would wait longest for.
_WARM_UP = ("Wh4t a n!ce d a y. 🙂", "今天天气真不措，我很 xihuan 🙂")
_LONGEST_PAUSE = 32  # in polls, between tries at a list that will not load

Answer = TypeVar("Answer")


class Engine:
    def __init__(self, settings: Settings, lists: Lists) -> None:
        """`lists` stay in force if the files have been broken since they were read."""
        self._settings = settings
        self.scorer = make_scorer(settings.scorer, settings.scorer_options)
        self._bare = NoShield(self.scorer, negation=settings.negation)
        self.languages, self.attributes = self._bare.languages, self._bare.attributes
        self._adopt(lists)
        warmed = list(attempts(self._shield, _WARM_UP))  # another scorer may lack one of the languages
        self.models = [result.model for result in warmed if isinstance(result, Result)]
        if not self.models:
            raise ScorerError(str(warmed[0]))
        self._read = self._seen = lists.stamps
        self._failure: tuple[Stamps, str] | None = None
        self._pause = self._polls_to_skip = 0
        if stamps(settings) != lists.stamps:
            self.reload()

    def score(
        self, questions: Sequence[Question], answer: Callable[[Result], Answer], shielded: bool = True
    ) -> Generator[Scoring, None, tuple[list[Answer], list[str]]]:
        """Part of a route's work. Gives the `answer` to each text's result, in order, and the name of what scored it.

        It pauses before each few texts, and scores them all with the same lists.
        """
        shield = self._shield if shielded else self._bare
        answers, models = [], []
        works = [work(text, manner.sentences) for text, manner in questions]
        total = sum(works)
        for chunk in chunks(questions, works):
            yield (scoring := Scoring(shield, [question.text for question in chunk], chunk[0].manner, total))
            for result in scoring.results():
                # A declared language could be any code, and each would add a label.
                detected = Survey(result.restoration.text).language if scoring.manner.language else result.language
                metrics.TEXTS.labels(detected).inc()
                answers.append(answer(result))
                models.append(result.model)
        return answers, models

    def on_request(self, attributes: Iterable[str]) -> Selection:
        """Names only those that the scorer has to be asked for, so that more requests can be scored together."""
        wanted = set(attributes)
        return Selection(tuple(name for name in self.scorer.withheld if name in wanted))

    def poll(self) -> None:
        """Reloads lists that have changed and then kept still since the last poll, so none is read half written.

        One that fails is tried again, less and less often, since the cause may not lie in the file.
        """
        before, self._seen = self._seen, stamps(self._settings)
        if before != self._seen:
            self._pause = self._polls_to_skip = 0
        elif self._polls_to_skip:
            self._polls_to_skip -= 1
        elif self._seen != self._read:
            self._pause = self._polls_to_skip = min(2 * self._pause + 1, _LONGEST_PAUSE)
            self.reload()

    def reload(self) -> None:
        try:
            lists = read_lists(self._settings)
            self._adopt(lists)
        except (InputError, OSError) as error:
            before, self._failure = self._failure, (stamps(self._settings), str(error))
            if self._failure != before:
                metrics.RELOADS.labels("failed").inc()
                log.error("The word lists were not reloaded, and the old ones stay in force: %s", error)
        else:
            self._read = lists.stamps
            metrics.RELOADS.labels("loaded").inc()
            log.info("Reloaded the word lists: %d banned, %d allowed.", len(lists.terms), len(lists.allow))

    def _adopt(self, lists: Lists) -> None:
        shield = Shield(self.scorer, lists.terms, lists.allow, self._settings.negation, lookalikes=lists.lookalikes)
        for text in _WARM_UP:
            shield.restore(text)
        self._shield = shield
        self.allowed_words = frozenset(word.key for phrase in lists.allow for word in split_words(phrase))
