"""Tries terms on messages, and tallies what each one hits."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from uncloak.batch.fields import Answer
from uncloak.community.log import Message, answered
from uncloak.lexicon import Lexicon, Term
from uncloak.reading import read
from uncloak.restoration.restorer import Restorer
from uncloak.survey import Survey
from uncloak.text.spans import Spans
from uncloak.text.words import fold

_MOST_FORMS, _LONGEST_FORM, _AROUND, _EXAMPLES = 50, 80, 70, 3


class Example(NamedTuple):
    before: str
    hit: str
    after: str
    removed: bool | None
    score: float | None


@dataclass
class Tally:
    """Counts of messages."""

    messages: int = 0
    disguised: int = 0  # where only restoring found it
    alone: int = 0  # that no other term hits
    removed: int = 0
    kept: int = 0
    forms: Counter[str] = field(default_factory=Counter)  # as it was written
    examples: list[Example] = field(default_factory=list)  # a few different ones for each decision

    def add(self, message: Message, spans: Sequence[tuple[int, int, bool]], alone: bool) -> None:
        self.messages += 1
        self.disguised += all(disguised for _, _, disguised in spans)
        self.alone += alone
        self.removed += message.removed is True
        self.kept += message.removed is False
        text, (start, end, _) = message.text, spans[0]
        for form in dict.fromkeys(text[a : min(b, a + _LONGEST_FORM)].lower() for a, b, _ in spans):
            if form not in self.forms and len(self.forms) == _MOST_FORMS:
                del self.forms[min(self.forms, key=self.forms.__getitem__)]
            self.forms[form] += 1
        if sum(one.removed == message.removed for one in self.examples) < _EXAMPLES:
            end = min(end, start + 2 * _AROUND)
            before = "…" * (start > _AROUND) + text[max(0, start - _AROUND) : start]
            after = text[end : end + _AROUND] + "…" * (end + _AROUND < len(text))
            if all(fold("".join(one[:3])) != fold(before + text[start:end] + after) for one in self.examples):
                self.examples.append(Example(before, text[start:end], after, message.removed, message.score))


class Trial:
    """Reads texts as a shield with these lists would. It is pickled for workers before it has read any."""

    def __init__(self, terms: Sequence[Term], allow: Sequence[str], glyphs: Mapping[str, Sequence[str]]) -> None:
        self._lists = terms, allow, glyphs

    def __reduce__(self) -> tuple[object, ...]:
        return Trial, self._lists

    @cached_property
    def _readers(self) -> tuple[Lexicon, Restorer]:
        terms, allow, glyphs = self._lists
        # Each term's place goes where its category was, which tells its matches from the built-in ones.
        lexicon = Lexicon([replace(term, category=str(at)) for at, term in enumerate(terms)], allow)
        return lexicon, Restorer(lexicon.to_restore, glyphs)

    def hits(self, text: str) -> dict[int, list[tuple[int, int, bool]]]:
        """By each term's place in the list: its spans, and whether each is in disguise."""
        lexicon, restorer = self._readers
        reading, found = read(Survey(text), lexicon, restorer), dict[int, list[tuple[int, int, bool]]]()
        edited = Spans((one.edit.start, one.edit.end) for one in reading.repairs if one.shown)
        for match in dict.fromkeys(match for match, _ in reading.found if match.category.isdecimal()):
            found.setdefault(int(match.category), []).append(
                (match.start, match.end, edited.meet(match.start, match.end))
            )
        return found

    def __call__(self, texts: Iterable[str]) -> Iterator[Answer]:
        return ({"hits": self.hits(text)} for text in texts)

    def run(
        self, messages: Iterable[Message], tallies: Sequence[Tally], workers: int
    ) -> Iterator[tuple[Message, list[int]]]:
        """Fills a tally for each term, and yields each message that is hit, with the places of its terms."""
        for message, answer in answered(messages, self, workers):
            for at, spans in answer["hits"].items():
                tallies[at].add(message, spans, len(answer["hits"]) == 1)
            if answer["hits"]:
                yield message, list(answer["hits"])
