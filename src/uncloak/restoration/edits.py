"""What restoring returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from uncloak.words import Word


@dataclass(frozen=True)
class Edit:
    """One change. Offsets are code points, half-open, into the original text."""

    start: int
    end: int
    original: str
    replacement: str
    kinds: tuple[str, ...]


@dataclass(frozen=True)
class Restoration:
    """The text as its writer meant it, and the edits, in order, that lead to it from the original."""

    text: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Repair:
    """An edit, with the place of each of its words in the original, and whether it is safe to score it alone."""

    edit: Edit
    words: tuple[Word, ...]
    sure: bool

    def moved(self, offset: int) -> "Repair":
        edit = replace(self.edit, start=self.edit.start + offset, end=self.edit.end + offset)
        return Repair(edit, tuple(Word(start + offset, end + offset, key) for start, end, key in self.words), self.sure)

    def only(self, word: Word, text: str) -> "Repair":
        """The repair of just one of several glued words, set apart from the others by spaces."""
        replacement = " " * (word.start > self.edit.start) + word.key + " " * (word.end < self.edit.end)
        edit = Edit(word.start, word.end, text[word.start : word.end], replacement, self.edit.kinds)
        return Repair(edit, (word,), self.sure)


def splice(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """Replaces spans of a text. Where spans overlap, the later one takes only what is left."""
    parts, done = [], 0
    for start, end, replacement in sorted(changes):
        if end > done:
            parts += [text[done:start], replacement]
            done = end
    return "".join(parts) + text[done:]
