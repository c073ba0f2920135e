"""The one path that every caller takes: survey, restore, neutralise negation, score."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_args

from uncloak.errors import InputError, TextTooLongError
from uncloak.languages.packs import REPORTED
from uncloak.lexicon import Lexicon, Term
from uncloak.policy.corrections import Corrections, clears, corrected
from uncloak.reading import Reading, read
from uncloak.restoration.edits import Restoration
from uncloak.restoration.negation import Scheme
from uncloak.restoration.restorer import Restorer
from uncloak.results import Result, Sentence
from uncloak.scorers import make_scorer
from uncloak.scorers.checked import Attempt, Failure, ScoreFunction, Scorer
from uncloak.scorers.selection import Selection
from uncloak.survey import Survey, declared_language
from uncloak.text.spans import splice
from uncloak.versions import Versioner, Versions

if TYPE_CHECKING:  # only a shield with a policy imports it, and pydantic with it
    from uncloak.policy.rules import Policy

T = TypeVar("T")
MAX_LENGTH = 1_000_000
_BATCH_TEXTS, _BATCH_CHARACTERS = 64, 100_000


class _Prepared(NamedTuple):
    """A text that is ready for the scorer."""

    reading: Reading
    language: str
    spans: list[tuple[int, int]]  # of its sentences, if they are asked for
    versions: list[Versions]  # of the whole text, and then of each sentence


class Shield:
    """Restores texts and scores them. It is thread-safe, and can be pickled if its scorer can.

    Args:
        scorer: a spec such as "hf:NAME", or a callable from a list of texts to their toxicities or attribute dicts.
        terms: words and phrases to ban, besides the built-in lexicon.
        allow: words and phrases that are never restored, reported or censored, and that raise no score alone.
        negation: what becomes of "not stupid" on the way to the scorer: "remove", "replace" or "off".
        lookalikes: more glyphs that stand for a letter, such as {"a": ["🔺"]}.
        scorer_options: settings for a scorer that a spec names, such as {"timeout": 5}.
        attributes: the names of the scores to give, or "all", which adds those that are given only on request.
        policy: a TOML file of rules, or the same as a dict, by which each result gets a decision.
    """

    def __init__(
        self,
        scorer: str | ScoreFunction | Scorer = "builtin",
        terms: Iterable[str | Term] = (),
        allow: Iterable[str] = (),
        negation: Scheme = "remove",
        *,
        lookalikes: Mapping[str, Iterable[str]] | None = None,
        scorer_options: Mapping[str, object] | None = None,
        attributes: str | Iterable[str] | None = None,
        policy: "str | os.PathLike[str] | Mapping[str, Any] | Policy | None" = None,
    ) -> None:
        if negation not in get_args(Scheme):
            raise InputError(f"negation must be remove, replace or off, not {negation!r}")
        self._scorer = make_scorer(scorer, scorer_options)
        self._policy: Policy | None = None
        if policy is not None:
            from uncloak.policy.rules import read_policy

            self._policy = read_policy(policy)
        self._corrections: Corrections | None = None
        self._quotes = True  # whether a decision is worth scoring the sentences for
        self._select(Selection.of(attributes, self._scorer))
        self._negation = negation
        self._lexicon = Lexicon(terms, allow)
        self._glyphs = {letter: tuple(glyphs) for letter, glyphs in (lookalikes or {}).items()}
        self._restorer = Restorer(self._lexicon.to_restore, self._glyphs)
        if self._policy:
            self._policy.check(self.attributes)
            for warning in () if self._policy is policy else self._policy.warnings(self._lexicon.terms):
                warnings.warn(warning, stacklevel=2)
        self._versioner = Versioner(self._lexicon, self._restorer, negation)

    @property
    def languages(self) -> tuple[str, ...] | None:
        """The languages that the scorer says it can judge, or None if it does not say."""
        return self._scorer.languages

    @property
    def attributes(self) -> tuple[str, ...] | None:
        """The attributes that the scorer says it can judge, or None if it does not say."""
        return self._scorer.attributes

    def __getstate__(self) -> dict[str, Any]:
        spec, options = self._scorer.origin or (self._scorer, {})
        lists = {"terms": self._lexicon.terms, "allow": self._lexicon.allow, "lookalikes": self._glyphs}
        settings = {"negation": self._negation, "selection": self._selection, "policy": self._policy}
        return {"scorer": spec, "scorer_options": options, **settings, **lists}

    def __setstate__(self, state: dict[str, Any]) -> None:
        selection = state.pop("selection", Selection())
        Shield.__init__(self, **state)
        self._select(selection)

    def restore(self, text: str) -> Restoration:
        """Undoes disguise. Clean text comes back unchanged."""
        return self._read(_surveyed(text), terms=False).restoration

    def censor(self, text: str) -> str:
        """The text as written, with a star for each character of a term, disguised or not."""
        matches = self._read(_surveyed(text)).terms
        covered = sorted({place for match in matches for place in range(match.start, match.end)})
        return splice(text, [(place, place + 1, "*") for place in covered if text[place] not in "\r\n"])

    def score(self, text: str, language: str | None = None, sentences: bool = False) -> Result:
        """Scores a text. `language` is a strong hint, and is the one reported; `sentences` scores each one too."""
        return next(self.score_many([text], language, sentences))

    def score_many(
        self, texts: Iterable[str], language: str | None = None, sentences: bool = False
    ) -> Iterator[Result]:
        """Scores texts lazily, in batches and in order."""
        return map(_raising, attempts(self, texts, language, sentences))

    def _select(self, selection: Selection) -> None:
        needed = selection.adding(self._policy.attributes if self._policy else ())
        self._selection, self._scorer = selection, self._scorer.asked_for(needed.named)

    def _read(self, survey: Survey, terms: bool = True) -> Reading:
        if not terms and not self._lexicon.allow:
            return Reading(survey.text, self._restorer.repair(survey))
        return read(survey, self._lexicon, self._restorer)

    def _versions(self, reading: Reading, language: str) -> Versions:
        return self._versioner(reading, language)

    def _prepare(self, text: str, declared: str | None, sentences: bool) -> _Prepared:
        survey = _surveyed(text, declared)
        reading = self._read(survey)
        # A disguise looks foreign, so the language is that of the restored text.
        spoken = Survey(reading.restoration.text, declared).language if reading.repairs else survey.language
        spans = list(reading.sentences()) if sentences else []
        parts = [reading, *(reading.part(*span) for span in spans)]
        versions = [self._versions(part, spoken) for part in parts]
        return _Prepared(reading, declared or spoken, spans, versions)

    def _score(self, batch: list[_Prepared], declared: str | None) -> Iterator[Result | Failure]:
        scorer = self._scorer.for_language(declared) if declared and self._scorer.for_language else self._scorer
        texts = list(dict.fromkeys(text for prepared in batch for some in prepared.versions for text in some.asked))
        given: dict[str, Attempt] = dict(zip(texts, scorer(texts), strict=True))
        answers = {text: answer for text, answer in given.items() if not isinstance(answer, Failure)}
        failures = {text: answer for text, answer in given.items() if isinstance(answer, Failure)}
        for reading, language, spans, versions in batch:
            # The version that failed might have scored highest.
            if failed := [failures[text] for some in versions for text in some.asked if text in failures]:
                yield failed[0]
                continue
            whole, *rest = (some.verdict(answers) for some in versions)
            yield Result(
                scores=whole.scores,
                language=language,
                restoration=reading.restoration,
                scored_text=whole.scored_text,
                terms=reading.terms,
                model=scorer.name_for(whole.scored_text),
                sentences=tuple(Sentence(*span, part.scores) for span, part in zip(spans, rest, strict=True)),
                lowered_by=whole.lowered_by,
            )

    def _results(self, batch: list[_Prepared], declared: str | None) -> Iterator[Result | Failure]:
        for prepared, each in zip(batch, self._score(batch, declared), strict=True):
            yield each if isinstance(each, Failure) else self._selected(self._decided(each, prepared.reading, declared))

    def _decided(self, result: Result, reading: Reading, declared: str | None) -> Result:
        terms = reading.found
        if settled := self._corrections.find(reading.text, result) if self._corrections else {}:
            result = corrected(result, settled)
        if clears(settled):  # of abuse, which says nothing of a term that is banned for another reason
            terms = [(match, lift) for match, lift in terms if not lift and match.category not in REPORTED]
        if not self._policy:
            return result
        from uncloak.policy.deciding import Case, decide

        case = Case(reading.text, result, terms, partial(self._sentences, result, reading, declared), settled)
        return replace(result, decision=decide(self._policy, case))

    def _sentences(self, result: Result, reading: Reading, declared: str | None) -> Sequence[Sentence]:
        """Scored only for the few texts that a rule fires on. If that fails, the decision stands without them."""
        if result.sentences or not self._quotes:
            return result.sentences
        if len(spans := list(reading.sentences())) < 2:
            return [Sentence(*span, result.scores) for span in spans]
        [again] = self._score([self._prepare(reading.text, declared, True)], declared)
        return () if isinstance(again, Failure) else again.sentences

    def _selected(self, result: Result) -> Result:
        scores = self._selection.kept(result.scores, self._scorer)
        parts = (replace(part, scores=self._selection.kept(part.scores, self._scorer)) for part in result.sentences)
        return replace(result, scores=scores, sentences=tuple(parts))


class NoShield(Shield):
    """For comparison: the scorer alone sees the text as written, and no term is looked for."""

    def _read(self, survey: Survey, terms: bool = True) -> Reading:
        return Reading(survey.text)

    def _versions(self, reading: Reading, language: str) -> Versions:
        return Versions([reading.text])


def attempts(
    shield: Shield, texts: Iterable[str], language: str | None = None, sentences: bool = False
) -> Iterator[Result | Failure]:
    """As `score_many`, but a text that the scorer fails on gives its failure, and the rest go on."""
    if isinstance(texts, str):
        raise TypeError("score_many takes many texts: use score for one")
    code = None if language is None else declared_language(language)
    prepared = (shield._prepare(text, code, sentences) for text in texts)
    some = batches(prepared, lambda one: one.reading.text)
    return (result for batch in some for result in shield._results(batch, code))


def asking(shield: Shield, attributes: Iterable[str]) -> Shield:
    """The same shield, which gives those attributes as well."""
    return selecting(shield, shield._selection.adding(attributes))


def selecting(shield: Shield, selection: Selection, quotes: bool = True) -> Shield:
    """It shares all that the shield has loaded. Without `quotes`, its decisions name no sentence, and cost nothing."""
    twin = object.__new__(type(shield))
    vars(twin).update(vars(shield))
    twin._select(selection)
    twin._quotes = quotes
    return twin


def score_names(shield: Shield) -> tuple[str, ...]:
    """The attributes that its results have a place for in a table."""
    return shield._selection.columns(shield._scorer)


def has_policy(shield: Shield) -> bool:
    return shield._policy is not None


def bare(shield: Shield) -> Shield:
    """The same scorer without the shield. It is not loaded again, and the two share its rate limit."""
    other = NoShield(shield._scorer, negation=shield._negation)
    other._select(shield._selection)
    return other


def follow(shield: Shield, corrections: Corrections) -> None:
    """From now on they settle its scores. They are not pickled with it."""
    shield._corrections = corrections


def explainer(shield: Shield) -> Callable[[str], str]:
    if shield._scorer.explainer is None:
        raise InputError("--explain needs a chat: scorer")
    return shield._scorer.explainer


def _surveyed(text: str, declared: str | None = None) -> Survey:
    check_text(text)
    return Survey(text, declared)


def batches(items: Iterable[T], text_of: Callable[[T], str]) -> Iterator[list[T]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(text_of(item))
        if len(batch) == _BATCH_TEXTS or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _raising(attempt: Result | Failure) -> Result:
    if isinstance(attempt, Failure):
        raise attempt
    return attempt


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"a text must be a str, not {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise TextTooLongError(f"a text of {len(text):,} characters is over the limit of {MAX_LENGTH:,}: split it")
