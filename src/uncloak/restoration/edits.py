"""What restoring returns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from uncloak.languages.packs import Weight
from uncloak.text.spans import Change
from uncloak.text.words import UNSPACED, Word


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
    """An edit, with the place of each of its words in the original."""

    edit: Edit
    words: tuple[Word, ...]
    sure: bool  # if not, the text is also scored without it
    shown: bool = True  # if not, only the scorer sees it
    weight: Weight = Weight.ORDINARY  # of its weightiest word
    rival: bool = False  # it is unlikely, and counts in full only in a text that is suspicious anyway

    def moved(self, offset: int) -> "Repair":
        old = self.edit
        edit = Edit(old.start + offset, old.end + offset, old.original, old.replacement, old.kinds)
        words = tuple(Word(start + offset, end + offset, key) for start, end, key in self.words)
        return Repair(edit, words, self.sure, self.shown, self.weight, self.rival)

    def only(self, word: Word, text: str) -> "Repair":
        """The repair of just one of several glued words, set apart from the others as its script does."""
        space = "" if UNSPACED.match(word.key) else " "
        replacement = space * (word.start > self.edit.start) + word.key + space * (word.end < self.edit.end)
        edit = Edit(word.start, word.end, text[word.start : word.end], replacement, self.edit.kinds)
        return replace(self, edit=edit, words=(word,))


def changes_of(repairs: Iterable[Repair]) -> list[Change]:
    return [(repair.edit.start, repair.edit.end, repair.edit.replacement) for repair in repairs]
