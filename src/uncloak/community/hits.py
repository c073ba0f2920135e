"""What each entry of a site's lists hits in a sample of its messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from uncloak.batch.lists import WordList
from uncloak.community.log import Log, Progress, tracked
from uncloak.community.trial import Tally, Trial
from uncloak.lexicon import Term
from uncloak.text.patterns import is_pattern
from uncloak.text.wildcards import parse_wildcard
from uncloak.text.words import phrase_key

FORMAT = 1


@dataclass(frozen=True)
class Entry:
    place: str
    term: Term
    tally: Tally
    repeats: str  # the place of an earlier entry that is the same

    @property
    def kind(self) -> str:
        text = self.term.text
        return "pattern" if is_pattern(text) else "wildcard" if parse_wildcard(text).is_open else "term"


@dataclass(frozen=True)
class Hits:
    messages: int
    hit: int
    labelled: bool
    terms: list[Entry]  # the most hit first
    allowed: list[Entry]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        lists = {"terms": list(map(self._fields, self.terms)), "allowed": list(map(self._fields, self.allowed))}
        return {"format": FORMAT, "messages": self.messages, "hit": self.hit, **lists, "notes": self.notes}

    def _fields(self, entry: Entry) -> dict[str, Any]:
        tally = entry.tally
        return {
            **{"text": entry.term.text, "kind": entry.kind, "place": entry.place, "repeats": entry.repeats or None},
            **{"messages": tally.messages, "disguised": tally.disguised, "alone": tally.alone},
            **({"removed": tally.removed, "kept": tally.kept} if self.labelled else {}),
            "forms": dict(tally.forms.most_common()),
            "examples": ["".join(example[:3]) for example in tally.examples],
        }


def list_hits(
    log: Log,
    banned: Sequence[WordList],
    allowed: Sequence[WordList],
    glyphs: Mapping[str, Sequence[str]],
    workers: int,
    progress: Progress,
) -> Hits:
    def tried(lists: Sequence[WordList], allow: list[str]) -> tuple[list[Entry], int]:
        entries, firsts = [], dict[object, Entry]()
        for place, term in (entry for one in lists for entry in one.entries):
            first = firsts.get(key := _identity(term))
            entries.append(Entry(place, term, first.tally if first else Tally(), first.place if first else ""))
            firsts.setdefault(key, entries[-1])
        distinct = list(firsts.values())
        trial = Trial([one.term for one in distinct], allow, glyphs)
        hit = trial.run(tracked(log, len(log), "Trying", progress), [one.tally for one in distinct], workers)
        count = sum(1 for _ in hit) if entries else 0
        return sorted(entries, key=lambda one: -one.tally.messages), count

    terms, hit = tried(banned, [term.text for one in allowed for term in one.terms])
    doubts = [f"{doubt}." for one in (*banned, *allowed) for doubt in one.doubts]
    return Hits(len(log), hit, log.labelled, terms, tried(allowed, [])[0], [*doubts, *log.notes])


def _identity(term: Term) -> object:
    if is_pattern(term.text):
        return term.text, term.exact
    stem, open_start, open_end = parse_wildcard(term.text)
    return phrase_key(stem), open_start, open_end, term.exact
