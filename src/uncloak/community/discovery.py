"""Finds in a log what a site's lists lack: code words, new spellings of known terms, and terms that it allows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Literal, NamedTuple

from uncloak.batch.fields import ERROR, Answer
from uncloak.community.evidence import Count, cutoff, surprise
from uncloak.community.log import Log, Message, Progress, Spool, answered, tracked
from uncloak.community.mining import Case, Lead, is_novel, mine, rates
from uncloak.community.phrases import Runs, runs_of
from uncloak.community.spellings import Spellings
from uncloak.community.trial import Tally, Trial
from uncloak.errors import InputError, ScorerError
from uncloak.languages import DEFAULT, pack, packs
from uncloak.languages.commonness import UNKNOWN, word_costs_in
from uncloak.lexicon import Term
from uncloak.scorers.checked import Failure
from uncloak.shield import Shield, attempts
from uncloak.text.kana import in_hiragana
from uncloak.text.words import BY_CHARACTER, phrase_key, split_words

Kind = Literal["missed", "spelling", "company", "allowed"]

_MOSTLY, _NEARLY_ALWAYS = 0.5, 0.8  # shares of messages
_LIKE_FLAGGED = 0.6  # a term's messages must be removed this much as often as flagged ones, or else mostly
_FEW = 20  # messages
_MOST_PROBED, _MOST_SPELLINGS = 500, 50_000
_COMMONER = 20  # times, than its language's table has it


@dataclass(frozen=True)
class Plan:
    terms: Sequence[Term] = ()
    allow: Sequence[str] = ()
    glyphs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    threshold: float = 0.5
    least: int = 3  # messages
    top: int = 100
    scored: bool = False  # the log has its own scores
    workers: int = 1


@dataclass
class Finding:
    term: Term
    kind: Kind
    language: str
    evidence: float
    like: str = ""  # the term that it is a spelling of
    tally: Tally = field(default_factory=Tally)
    unflagged: Count = field(default_factory=Count)  # its messages under the threshold, and how many were removed
    missed: int = 0  # of its messages, those under the threshold that nobody kept


@dataclass
class Discovery:
    messages: int = 0
    flagged: int = 0
    removed: int = 0
    missed: int = 0  # removed, and under the threshold
    accounted: int = 0  # of those, the ones that hold a term in `to_ban`
    to_ban: list[Finding] = field(default_factory=list)
    to_allow: list[Finding] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Seen(NamedTuple):
    message: Message
    flagged: bool
    missed: bool  # it is not flagged, and holds none of the site's own terms
    restored: str
    runs: Runs
    terms: Sequence[str]


def discover(log: Log, shield: Shield, plan: Plan, progress: Progress) -> Discovery:
    with ExitStack() as stack:
        result = Discovery(notes=list(log.notes))
        seen = Spool(_scored(tracked(log, len(log), "Scoring", progress), shield, plan, result), stack)
        search = _Search(seen, shield, plan, log.labelled, progress)
        spellings = search.spellings()
        found = [*search.missed(), *spellings] if log.labelled else [*spellings, *search.company()]
        result.to_ban, result.accounted = search.tried(search.grouped(found)[: plan.top])
        result.to_allow = search.allowed() if log.labelled else []
    if log.labelled and result.flagged >= _FEW and search.share < _MOSTLY * _LIKE_FLAGGED:
        result.notes.append("Most flagged messages were kept. If nobody saw them, the terms to allow mean little.")
    return result


def _silent(texts: Sequence[str]) -> list[float]:
    return [0.0] * len(texts)


def _readings(shield: Shield, texts: Iterable[str]) -> Iterator[Answer]:
    for result in attempts(shield, texts):
        if isinstance(result, Failure):
            yield {ERROR: str(result)}
        elif "TOXICITY" not in result.scores:
            raise InputError("discover needs a scorer that judges TOXICITY")
        else:
            restored, terms = result.restoration.text, [match.term for match in result.terms]
            found = {"score": result.scores["TOXICITY"], "language": result.language, "model": result.model}
            yield {**found, "restored": restored, "runs": runs_of(restored), "terms": terms}


def _scored(log: Iterable[Message], shield: Shield, plan: Plan, result: Discovery) -> Iterator[_Seen]:
    """It also keeps the result's counts. With the log's own scores, only the lists can lift one."""
    reader = Shield(_silent, plan.terms, plan.allow, lookalikes=plan.glyphs) if plan.scored else shield
    models, failed, cause, listed = set[str](), 0, "", {term.text for term in plan.terms}
    for message, answer in answered(log, partial(_readings, reader), plan.workers):
        if ERROR in answer or (plan.scored and message.score is None):
            failed, cause = failed + 1, answer.get(ERROR, "their cells are empty")
            continue
        score = max(answer["score"], message.score or 0.0)
        flagged = score >= plan.threshold
        result.messages += 1
        result.flagged += flagged
        result.removed += bool(message.removed)
        missed = not flagged and listed.isdisjoint(answer["terms"])
        result.missed += bool(message.removed) and missed
        models.update(() if plan.scored else answer["model"].split(" + "))
        message = message._replace(score=score, language=answer["language"])
        yield _Seen(message, flagged, missed, answer["restored"], answer["runs"], answer["terms"])
    if not result.messages:
        raise ScorerError(f"no message has a score: {cause}")
    result.models = sorted(models)
    result.notes += [f"{failed:,} messages have no score, and were left out: {cause}."] if failed else []


class _Search:
    def __init__(self, seen: Spool[_Seen], shield: Shield, plan: Plan, labelled: bool, progress: Progress) -> None:
        self._spool, self._shield, self._plan, self._labelled, self._progress = seen, shield, plan, labelled, progress
        self._known = Spellings(plan.terms, built_in=True)
        self._listed = {phrase_key(text) for text in chain(plan.allow, (term.text for term in plan.terms))}
        self._chance = rates(self._unflagged())
        kept = [0, 0]
        for case in self._flagged():
            kept[case.outcome] += 1
        # Where moderators see only what is reported, they remove a small share of anything.
        self.share = min(_MOSTLY, _LIKE_FLAGGED * kept[False] / sum(kept)) if kept[False] >= _FEW else _MOSTLY

    def _seen(self, doing: str = "Counting") -> Iterator[_Seen]:
        return tracked(self._spool, len(self._spool), doing, self._progress)

    def _unflagged(self) -> Iterator[Case]:
        decided = (one for one in self._seen() if one.message.removed is not None and one.missed)
        return (Case(one.runs, one.message.language, bool(one.message.removed)) for one in decided)

    def _flagged(self) -> Iterator[Case]:
        decided = (one for one in self._seen() if one.message.removed is not None and one.flagged)
        return (Case(one.runs, one.message.language, not one.message.removed) for one in decided)

    def missed(self) -> list[Finding]:
        """What goes with removal, among the messages that we do not flag."""
        leads = mine(self._unflagged, self._chance, self._plan.least, self.share, self._bannable)
        return [self._finding(lead, "missed") for lead in islice(leads, 2 * self._plan.top)]

    def company(self) -> list[Finding]:
        """With no decisions: unfamiliar words that go with flagged messages, and are not flagged themselves."""

        def cases() -> Iterator[Case]:
            return (Case(one.runs, one.message.language, one.flagged) for one in self._seen())

        def sieve(leads: Sequence[Lead]) -> Iterator[Lead]:
            novel = [lead for lead in self._bannable(leads) if is_novel(lead) and not _is_in_lexicon(lead)]
            return (lead for lead, flagged, terms in self._probed(novel) if not flagged and not terms)

        leads = mine(cases, rates(cases()), self._plan.least, 0.0, sieve)
        return [self._finding(lead, "company") for lead in islice(leads, 2 * self._plan.top)]

    def spellings(self) -> list[Finding]:
        """Words near a known term that are far commoner here than in their language."""
        counts: dict[tuple[str, Term], Count] = defaultdict(Count)
        messages, languages, tokens = Counter[str](), dict[str, str](), Counter[str]()
        for message, _, _, restored, runs, terms in self._seen("Comparing spellings"):
            tokens[message.language] += sum(map(len, runs))
            for word, term in self._known.find(restored, chain.from_iterable(runs), message.language).items():
                if term.text not in terms and (word in messages or len(messages) < _MOST_SPELLINGS):
                    messages[word] += 1
                    languages.setdefault(word, message.language)
                    counts[word, term].add(message.removed is not None, bool(message.removed), 0.0)
        found = {}
        for (word, term), decided in counts.items():
            if messages[word] >= self._plan.least and (not decided.messages or decided.share >= self.share):
                cost = min(UNKNOWN, sum(word_costs_in(word, languages[word])))
                evidence = surprise(messages[word], _COMMONER * tokens[languages[word]] * math.exp(-cost))
                found[word] = Finding(replace(term, text=word), "spelling", languages[word], evidence, term.text)
        bar = cutoff((one.evidence for one in found.values()), len(messages))
        return [one for word, one in found.items() if one.evidence >= bar and phrase_key(word) not in self._listed]

    def allowed(self) -> list[Finding]:
        """Terms that are nearly always kept, and then whatever else is flagged on its own and kept."""

        def with_terms() -> Iterator[Case]:
            decided = (one for one in self._seen() if one.message.removed is not None and one.terms)
            return (
                Case([[term] for term in one.terms], one.message.language, not one.message.removed) for one in decided
            )

        def sieve(leads: Sequence[Lead]) -> Iterator[Lead]:
            return (lead for lead, flagged, terms in self._probed(leads) if flagged or terms)

        least, found = self._plan.least, dict[tuple[str, ...], Finding]()
        by_term = mine(with_terms, lambda _: _MOSTLY, least, _NEARLY_ALWAYS)
        for lead in chain(by_term, mine(self._flagged, rates(self._flagged()), least, _NEARLY_ALWAYS, sieve)):
            key = phrase_key(lead.text)
            if not any(key[at:end] in found for end in range(len(key) + 1) for at in range(end)):
                found[key] = Finding(Term(lead.text), "allowed", lead.language, lead.evidence)
        findings = _ranked(found.values())[: self._plan.top]
        self._tally(findings, (one.message for one in self._seen("Finding examples") if one.flagged or one.terms))
        return [one for one in findings if one.tally.kept > one.tally.removed]

    def grouped(self, found: Sequence[Finding]) -> list[Finding]:
        """A finding that restoring would read as a better one is dropped, since that one's tally will hold it."""
        unique = {phrase_key(one.term.text): one for one in reversed(found)}
        found = _ranked(unique.values(), self._labelled)[: 2 * self._plan.top]
        found = [one for at, one in enumerate(found) if not any(_is_piece(one, better) for better in found[:at])]
        places = {one.term.text: at for at, one in enumerate(found)}
        heads: list[Finding] = []
        for one in found:
            earlier = Spellings((head.term for head in heads), built_in=False)
            if head := earlier.like(one.term.text, one.language):
                one.like = one.like or head.text
            else:
                heads.append(one)
        trial = Trial([head.term for head in heads], self._plan.allow, self._plan.glyphs)
        first = {places[head.term.text] for head in heads}
        return [one for at, one in enumerate(found) if at in first or not trial.hits(one.term.text)]

    def tried(self, found: list[Finding]) -> tuple[list[Finding], int]:
        """Counts them as the list that they will be, under every disguise. Also gives how many misses they catch."""
        accounted = self._tally(found, (one.message for one in self._seen("Trying the terms")))
        kept, caught = [], 0
        for at, one in enumerate(found):
            new = {hit: count for hit, count in accounted.items() if at in hit}
            if self._holds(one) and (one.kind != "missed" or sum(new.values()) >= self._plan.least):
                one.evidence = one.unflagged.evidence if one.kind == "missed" else one.evidence
                kept.append(one)
                caught += sum(map(accounted.pop, new))
        return _ranked(kept, self._labelled), caught

    def _holds(self, one: Finding) -> bool:
        """A phrase from copies of one message says nothing of other messages."""
        tally = one.tally
        copies = len(tally.examples) == 1 and len(word_costs_in(one.term.text, one.language)) > 1
        pasted = copies and any(map(str.isalnum, tally.examples[0].before + tally.examples[0].after))
        return (
            tally.messages >= self._plan.least
            and not pasted
            and tally.removed >= self.share * (tally.removed + tally.kept)
        )

    def _tally(self, found: Sequence[Finding], messages: Iterable[Message]) -> Counter[frozenset[int]]:
        """Gives the counts of missed messages, by the places of the findings that hit them."""
        trial, accounted = (
            Trial([one.term for one in found], self._plan.allow, self._plan.glyphs),
            Counter[frozenset[int]](),
        )
        for message, hit in trial.run(messages, [one.tally for one in found], self._plan.workers) if found else ():
            if (message.score or 0.0) < self._plan.threshold:
                accounted[frozenset(hit)] += bool(message.removed)
                for one in map(found.__getitem__, hit):
                    one.missed += message.removed is not False
                    if message.removed is not None:
                        one.unflagged.add(1, message.removed, self._chance(message.language))
        for one in found:  # in the script and with the spaces that people use
            forms = (" ".join(form.split()) for form, _ in one.tally.forms.most_common())
            same = (form for form in forms if _key(form) == _key(one.term.text) and "*" not in form)
            one.term = replace(one.term, text=one.term.text if one.term.text.isascii() else next(same, one.term.text))
        return accounted

    def _bannable(self, leads: Sequence[Lead]) -> Iterator[Lead]:
        """The name of a group of people is never offered, however often it stands in abuse."""
        for lead in leads:
            groups = (pack(code).terms["group"] for code in {lead.language, DEFAULT} if code in packs())
            if phrase_key(lead.text) not in self._listed and not any(lead.text in some for some in groups):
                yield lead

    def _finding(self, lead: Lead, kind: Kind) -> Finding:
        if like := self._known.like(lead.text, lead.language):
            return Finding(replace(like, text=lead.text), kind, lead.language, lead.evidence, like.text)
        return Finding(Term(lead.text), kind, lead.language, lead.evidence)

    def _probed(self, leads: Sequence[Lead]) -> Iterator[tuple[Lead, bool, bool]]:
        """The best, each with whether it is flagged on its own, and whether it holds a term."""
        best = sorted(leads, key=lambda lead: -lead.evidence)[:_MOST_PROBED]
        for lead, answer in zip(best, _readings(self._shield, (lead.text for lead in best)), strict=True):
            if ERROR not in answer:
                yield lead, answer["score"] >= self._plan.threshold, bool(answer["terms"])


def _key(text: str) -> list[str]:
    return [word.key for word in in_hiragana(split_words(text))]


def _is_piece(one: Finding, of: Finding) -> bool:
    """Without spaces, a piece of a term is found along with it. Only removals of its own can vouch for it."""
    return one.kind != "missed" and bool(BY_CHARACTER.match(one.term.text)) and one.term.text in of.term.text


def _is_in_lexicon(lead: Lead) -> bool:
    return any(lead.text in pack(code).forms for code in {lead.language, DEFAULT} if code in packs())


def _ranked(found: Iterable[Finding], labelled: bool = False) -> list[Finding]:
    """What moderators bear out comes first."""
    return sorted(found, key=lambda one: (labelled and one.kind != "missed", -one.evidence, one.term.text))
