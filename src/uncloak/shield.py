"""The one path that every caller takes: restore, neutralise negation, score."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, get_args

from uncloak.errors import InputError, TextTooLongError
from uncloak.identification import declared_language, detect_language
from uncloak.lexicon import Lexicon, Term
from uncloak.reading import Reading, read
from uncloak.restoration.edits import Restoration
from uncloak.restoration.english.lookalikes import Lookalikes
from uncloak.restoration.negation import Scheme, neutralise
from uncloak.restoration.restorer import Restorer
from uncloak.results import Result, Sentence
from uncloak.scorers import make_scorer
from uncloak.scorers.checked import Attempt, Failure, ScoreFunction
from uncloak.text.spans import splice
from uncloak.text.words import split_words

MAX_LENGTH = 1_000_000
_BATCH_TEXTS, _BATCH_CHARACTERS = 64, 100_000


class Shield:
    """Restores texts and scores them. It is thread-safe, and can be pickled if its scorer can.

    Args:
        scorer: a spec such as "hf:NAME", or a callable from a list of texts to their toxicities or attribute dicts.
        terms: words and phrases to ban, besides the built-in lexicon.
        allow: words and phrases that are never restored, reported or censored, and that the scorer does not see.
        negation: what becomes of "not stupid" on the way to the scorer: "remove", "replace" or "off".
        lookalikes: more glyphs that stand for a letter, such as {"a": ["🔺"]}.
        scorer_options: settings for a scorer that a spec names, such as {"timeout": 5}.
    """

    def __init__(
        self,
        scorer: str | ScoreFunction = "builtin",
        terms: Iterable[str | Term] = (),
        allow: Iterable[str] = (),
        negation: Scheme = "remove",
        *,
        lookalikes: Mapping[str, Iterable[str]] | None = None,
        scorer_options: Mapping[str, object] | None = None,
    ) -> None:
        if negation not in get_args(Scheme):
            raise InputError(f"negation must be remove, replace or off, not {negation!r}")
        self._spec, self._options = scorer, dict(scorer_options or {})
        self._scorer = make_scorer(scorer, self._options)
        self._negation = negation
        self._set_lists(terms, allow, lookalikes)

    def _set_lists(
        self, terms: Iterable[str | Term], allow: Iterable[str], lookalikes: Mapping[str, Iterable[str]] | None
    ) -> None:
        self._lexicon = Lexicon(terms, allow)
        self._glyphs = {letter: tuple(glyphs) for letter, glyphs in (lookalikes or {}).items()}
        self._restorer = Restorer(self._lexicon.terms, Lookalikes(self._glyphs))

    def __getstate__(self) -> dict[str, Any]:
        lists = {"terms": self._lexicon.terms, "allow": self._lexicon.allow, "lookalikes": self._glyphs}
        return {"scorer": self._spec, "scorer_options": self._options, "negation": self._negation, **lists}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Shield.__init__(self, **state)

    def restore(self, text: str) -> Restoration:
        """Undoes disguise. Clean text comes back unchanged."""
        return self._read(text, terms=False).restoration

    def censor(self, text: str) -> str:
        """The text as written, with a star for each character of a term, disguised or not."""
        matches = self._read(text).terms
        covered = sorted({place for match in matches for place in range(match.start, match.end)})
        return splice(text, [(place, place + 1, "*") for place in covered if text[place] not in "\r\n"])

    def score(self, text: str, language: str | None = None, sentences: bool = False) -> Result:
        """Scores a text. `language` is reported instead of the detected one; `sentences` scores each one too."""
        return next(self.score_many([text], language, sentences))

    def score_many(
        self, texts: Iterable[str], language: str | None = None, sentences: bool = False
    ) -> Iterator[Result]:
        """Scores texts lazily, in batches and in order."""
        return map(_raising, attempts(self, texts, language, sentences))

    def _read(self, text: str, terms: bool = True) -> Reading:
        check_text(text)
        if not terms and not self._lexicon.allow:
            return Reading(text, self._restorer.repair(text), (), (), ())
        return read(text, self._lexicon, self._restorer)

    def _heard(self, reading: Reading) -> Reading:
        heard = self._restorer.by_ear(reading.text, reading.hidden, reading.repairs)
        return replace(reading, heard=heard) if heard else reading

    def _versions(self, reading: Reading) -> list[str]:
        return [neutralise(version, self._negation) for version in reading.versions()]

    def _batches(self, texts: Iterable[str]) -> Iterator[list[Reading]]:
        batch, size = [], 0
        for text in texts:
            batch.append(self._heard(self._read(text)))
            size += len(text)
            if len(batch) == _BATCH_TEXTS or size > _BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _score(self, batch: list[Reading], language: str | None, sentences: bool) -> Iterator[Result | Failure]:
        spans = [list(reading.sentences()) if sentences else [] for reading in batch]
        readings = [
            [reading, *(reading.part(*span) for span in some)] for reading, some in zip(batch, spans, strict=True)
        ]
        versions = [[self._versions(reading) for reading in some] for some in readings]
        texts = list(dict.fromkeys(text for some in versions for each in some for text in each))
        given: dict[str, Attempt] = dict(zip(texts, self._scorer(texts), strict=True))
        answers = {text: answer for text, answer in given.items() if not isinstance(answer, Failure)}
        failures = {text: answer for text, answer in given.items() if isinstance(answer, Failure)}
        for parts, part_versions, part_spans in zip(readings, versions, spans, strict=True):
            # The version that failed might have scored highest.
            if failed := [failures[text] for each in part_versions for text in each if text in failures]:
                yield failed[0]
                continue
            whole, *rest = (
                _highest([answers[text] for text in each], part.lift)
                for part, each in zip(parts, part_versions, strict=True)
            )
            reading = parts[0]
            scored_text = max(part_versions[0], key=lambda text: answers[text].get("TOXICITY", 0.0))
            yield Result(
                scores=whole,
                language=language or detect_language(reading),
                restoration=reading.restoration,
                scored_text=scored_text,
                terms=reading.terms,
                model=self._scorer.name_for(scored_text),
                sentences=tuple(Sentence(*span, scores) for span, scores in zip(part_spans, rest, strict=True)),
            )


class NoShield(Shield):
    """For comparison: the scorer alone sees the text as written, and no term is looked for."""

    def _read(self, text: str, terms: bool = True) -> Reading:
        check_text(text)
        return Reading(text, (), (), (), split_words(text))

    def _versions(self, reading: Reading) -> list[str]:
        return [reading.text]


def attempts(
    shield: Shield, texts: Iterable[str], language: str | None = None, sentences: bool = False
) -> Iterator[Result | Failure]:
    """As `score_many`, but a text that the scorer fails on gives its failure, and the rest go on."""
    if isinstance(texts, str):
        raise TypeError("score_many takes many texts: use score for one")
    code = None if language is None else declared_language(language)
    return (result for batch in shield._batches(texts) for result in shield._score(batch, code, sentences))


def bare(shield: Shield) -> Shield:
    """The same scorer without the shield. It is not loaded again, and the two share its rate limit."""
    other = object.__new__(NoShield)
    vars(other).update(vars(shield))
    return other


def with_lists(
    shield: Shield, terms: Iterable[Term], allow: Iterable[str], lookalikes: Mapping[str, Iterable[str]] | None
) -> Shield:
    """The same scorer, likewise, behind other word lists."""
    other = object.__new__(Shield)
    vars(other).update(vars(shield))
    other._set_lists(terms, allow, lookalikes)
    return other


def explainer(shield: Shield) -> Callable[[str], str]:
    if shield._scorer.explainer is None:
        raise InputError("--explain needs a chat: scorer")
    return shield._scorer.explainer


def _raising(attempt: Result | Failure) -> Result:
    if isinstance(attempt, Failure):
        raise attempt
    return attempt


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"a text must be a str, not {type(text).__name__}")
    if len(text) > MAX_LENGTH:
        raise TextTooLongError(f"a text of {len(text):,} characters is over the limit of {MAX_LENGTH:,}: split it")


def _highest(answers: list[dict[str, float]], lift: float) -> dict[str, float]:
    """So that no version of a text can lower its score."""
    scores: dict[str, float] = {}
    for answer in [*answers, {"TOXICITY": lift} if lift else {}]:
        for attribute, value in answer.items():
            scores[attribute] = max(value, scores.get(attribute, 0.0))
    return scores
