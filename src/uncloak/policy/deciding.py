"""Finds the rule that fires on a text, and says why."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass

from uncloak.lexicon import Match
from uncloak.policy.rules import Policy, Rule, category_name
from uncloak.results import Decision, Result, Sentence
from uncloak.text.spans import Span

_QUOTED = 120  # characters


@dataclass(frozen=True)
class Case:
    text: str
    result: Result
    terms: Sequence[tuple[Match, float]]  # all that were found, each with the score that it lifts the text to
    sentences: Callable[[], Sequence[Sentence]]  # which may have to be scored first
    corrected: Container[str] = ()  # the attributes whose scores are a moderator's


def decide(policy: Policy, case: Case) -> Decision:
    """A text is never let through for want of a score: that is left to a person."""
    blind = None
    decision = Decision(policy.default, "no rule fires")
    for rule in policy.rule:
        term = next((match for match, _ in case.terms if category_name(match.category) in rule.category), None)
        if not rule.covers(case.result.language) or (rule.category and not term):
            continue
        if rule.lowered and not case.result.lowered_by:
            continue
        if rule.threshold and rule.attribute not in case.result.scores:
            blind = blind or (rule if rule.action != "allow" else None)
        elif not rule.threshold or case.result.scores[rule.attribute] >= rule.threshold:
            causes = list(_causes(rule, term, case))
            span = next((span for _, span in causes if span), (None, None))
            decision = Decision(rule.action, f"{rule.name}: {'; '.join(why for why, _ in causes)}", rule.name, *span)
            break
    if blind and decision.action == "allow":
        return Decision("review", f"{blind.name}: the scorer gave this text no {blind.attribute}", blind.name)
    return decision


def _causes(rule: Rule, term: Match | None, case: Case) -> Iterator[tuple[str, Span | None]]:
    if term:
        yield _named(term, case.text), (term.start, term.end)
    if rule.threshold:
        source, span = _source(rule.attribute, case)
        score = case.result.scores[rule.attribute]
        shown = next((text for digits in (2, 3, 4) if float(text := f"{score:.{digits}f}") >= rule.threshold), score)
        yield f"{rule.attribute} {shown} reaches {rule.threshold:g}{source}", span
    if rule.lowered:
        yield f"it scores lower for the allowed {', '.join(map(_quoted, case.result.lowered_by))}", None
    if rule.languages or rule.except_languages:
        yield f"its language is {case.result.language}", None


def _source(attribute: str, case: Case) -> tuple[str, Span | None]:
    if attribute in case.corrected:
        return ", as a moderator decided", None
    for match, lift in case.terms if attribute == "TOXICITY" else ():
        if lift >= case.result.scores[attribute]:
            return f", for {_named(match, case.text)}", (match.start, match.end)
    if not (sentences := case.sentences()):
        return "", None
    worst = max(sentences, key=lambda sentence: sentence.scores.get(attribute, 0.0))
    where = "most of all in" if sentences[1:] else "in"
    return f", {where} {_quoted(case.text[worst.start : worst.end])}", (worst.start, worst.end)


def _named(match: Match, text: str) -> str:
    written = text[match.start : match.end]
    disguise = "" if written.casefold() == match.term.casefold() else f", written {_quoted(written)}"
    return f"the {match.category} term {_quoted(match.term)}{disguise}"


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:_QUOTED]}{'…' * (len(line) > _QUOTED)}”"
