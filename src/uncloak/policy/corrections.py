"""Moderators' scores for particular texts, which take the place of the scorer's for those texts and their copies."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from uncloak.database import Database, Schema
from uncloak.results import Result, Sentence
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.text.words import PUNCTUATION, phrase_key

MODEL = "correction"  # joins the name of the model in a result that was corrected
_TOXIC = 0.5
_STOPS = frozenset(PUNCTUATION + "。，！？、；：")
_TABLE = """CREATE TABLE corrections (
    number INTEGER PRIMARY KEY AUTOINCREMENT, text BLOB, attribute TEXT, score REAL, UNIQUE (text, attribute)
)"""


class Store(Database):
    """An SQLite file that all of a server's workers share. It holds hashes of texts, and no texts."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, Schema("corrections", b"uncc", 1, _TABLE))


@dataclass(frozen=True)
class Corrections:
    """Those of one community."""

    store: Store
    community: str = ""

    def add(self, text: str, result: Result, scores: Mapping[str, float]) -> None:
        """They replace what was said before of the same attributes. A new TOXICITY replaces all the usual six."""
        replaced = {*scores, *(ATTRIBUTES if "TOXICITY" in scores else ())}
        keys = {self._key(text), self._key(result.restoration.text if _is_plain(result) else text)}
        with self.store.transaction() as file:
            old = [(key, name) for key in keys for name in replaced]
            file.executemany("DELETE FROM corrections WHERE text = ? AND attribute = ?", old)
            new = [(key, *score) for key in keys for score in scores.items()]
            file.executemany("INSERT INTO corrections (text, attribute, score) VALUES (?, ?, ?)", new)

    def find(self, text: str, result: Result) -> dict[str, float]:
        """Of the attributes that the result has. A text that is found harmless is no insult or threat either."""
        written, restored = self._key(text), self._key(result.restoration.text)
        with self.store.transaction() as file:
            query = "SELECT text, attribute, score FROM corrections WHERE text IN (?, ?) ORDER BY number"
            rows = file.execute(query, (written, restored)).fetchall()
        if not rows:
            return {}
        plain, own = _is_plain(result), {name for key, name, _ in rows if key == written}
        found = {
            name: score
            for name, score in {name: score for _, name, score in rows}.items()
            if name in result.scores and (plain or name in own or score >= result.scores[name])
        }
        if clears(found):
            return {
                name: min(score, found["TOXICITY"]) for name, score in result.scores.items() if name in ATTRIBUTES
            } | found
        return found

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(json.dumps([self.community, _words(text) or text.strip()]).encode()).digest()


def clears(scores: Mapping[str, float]) -> bool:
    return scores.get("TOXICITY", _TOXIC) < _TOXIC


def corrected(result: Result, scores: Mapping[str, float]) -> Result:
    """No sentence is left above the whole text, and the worst one rises with it."""
    highest = {name: max((part.scores.get(name, 0.0) for part in result.sentences), default=0.0) for name in scores}

    def sentence(part: Sentence) -> Sentence:
        own = {name: part.scores[name] for name in scores if name in part.scores}
        new = {name: scores[name] if old == highest[name] else min(old, scores[name]) for name, old in own.items()}
        return replace(part, scores=part.scores | new)

    return replace(
        result,
        scores={**result.scores, **scores},
        model=f"{result.model} + {MODEL}",
        sentences=tuple(map(sentence, result.sentences)),
        lowered_by=() if "TOXICITY" in scores else result.lowered_by,
    )


def _is_plain(result: Result) -> bool:
    """Whether the restored text can stand for the text. An edit may be wrong, or swallow abuse that was scored."""
    scored = set(_words(result.scored_text))
    more = scored.difference(_words(result.restoration.text))
    return not more or all(
        scored.issuperset(_words(edit.replacement)) and more.isdisjoint(_words(edit.original))
        for edit in result.restoration.edits
    )


def _words(text: str) -> list[str]:
    """Case, spacing and punctuation do not make another text of it. Emoji and other symbols do."""
    return [word for word in phrase_key(text) if word not in _STOPS]
