"""Says why the text that was scored is not the restored text, by comparing the two."""

from collections import Counter
from collections.abc import Iterator, Set

from uncloak.restoration.negation import Scheme, neutralise
from uncloak.results import Result
from uncloak.survey import Survey
from uncloak.text.spans import splice
from uncloak.text.words import split_words

MARKUP = "Markup was left out."
NEGATION = "A negated insult was taken out or reworded, so that it does not count as one."
ALLOWED = "Words on this server's allow-list were left out."
UNRESTORED = "Part of the restoration is a guess, so the text was also scored without it, and that scored higher."
GUESS = "This is a guess at what was meant. It is too unsure to show as restored, but it scored higher."
CLUTTER = "Stray symbols beside a word were left out."


def reasons(result: Result, negation: Scheme, allowed_words: Set[str]) -> Iterator[str]:
    expected, scored = result.restoration.text, result.scored_text
    if scored == expected:
        return
    survey = Survey(expected, result.language)
    if cut := [tag for tag in survey.tags if expected[tag.start : tag.end] not in scored]:
        expected = splice(expected, cut)
        yield MARKUP
    if (neutral := neutralise(expected, negation, survey.language)) != expected:
        expected = neutral
        yield NEGATION
    before, after = _words(expected), _words(scored)
    lost, gained = (before - after).keys(), (after - before).keys()
    if not allowed_words.isdisjoint(lost):
        yield ALLOWED
    if gained or lost - allowed_words:
        kept = [edit for edit in result.restoration.edits if edit.original in scored]
        as_written = gained & _words(" ".join(edit.original for edit in kept)).keys()
        if unrestored := bool(as_written or (kept and not gained)):
            yield UNRESTORED
        if gained - as_written or not unrestored:
            yield GUESS
    elif not lost and expected.split() != scored.split():
        yield UNRESTORED if any(edit.original in scored for edit in result.restoration.edits) else CLUTTER


def _words(text: str) -> Counter[str]:
    return Counter(word.key for word in split_words(text))
