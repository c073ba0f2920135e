"""What is known of one language."""

from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Literal

from uncloak.errors import InputError
from uncloak.languages.tables import PAIRS, PROFILE, WORDS, Pairs, Profile, Words
from uncloak.resources import read_toml
from uncloak.text.words import fold

REPORTED = ("insult", "profanity", "slur", "threat")
RESTORED_ONLY = ("group", "sensitive")


class Weight(IntEnum):
    """How much a word matters to a score, and so how likely it is to be hidden on purpose."""

    ORDINARY = 0
    LOADED = 1  # leans toxic in the training data
    SENSITIVE = 2  # in the lexicon, to be restored only
    ABUSIVE = 3  # reported


@dataclass(frozen=True)
class Sources:
    """What a pack's tables are built from, besides its own lexicon and sentences."""

    wordfreq: dict[str, float] = field(default_factory=dict)  # each of wordfreq's lists, with its share of the language
    spelling: Literal["simplemma", "symspell", None] = None  # tells words from common misspellings
    # Each file of the data folder, with the column that marks abuse, if any, or with whether its rows are abusive.
    corpus: dict[str, str | bool] = field(default_factory=dict)
    words: int = 200_000


@dataclass(frozen=True)
class Settings:
    """`pack.toml`. Every process reads it, and pydantic is slow to import, so a test checks its types."""

    format: Literal[1]
    name: str
    engine: Literal["alphabetic", "han"] = "alphabetic"
    # What spaces part: words, words with their endings attached, or nothing.
    spacing: Literal["words", "phrases", "none"] = "words"
    letters: str = ""
    vowels: str = ""
    keyboard: list[str] = field(default_factory=lambda: ["qwertyuiop", "asdfghjkl", "zxcvbnm"])  # its rows of letters
    lower: dict[str, str] = field(default_factory=dict)  # capitals whose small letters are not the usual ones
    capitals: list[str] = field(default_factory=list)  # words that are always written so
    lookalikes: str = "lookalikes.txt"
    # Patterns, each with the spelling that stands for all that sound like it.
    sounds: dict[str, str] = field(default_factory=dict)
    sources: Sources = field(default_factory=Sources)


class Pack:
    def __init__(self, folder: Path) -> None:
        self.folder, self.code = folder, folder.name
        try:
            given = read_toml(folder / "pack.toml")
            self.settings = Settings(sources=Sources(**given.pop("sources", {})), **given)
        except (TypeError, ValueError) as error:
            raise InputError(f"{folder / 'pack.toml'} is not a language pack: {error}") from error
        self._lower = str.maketrans(self.settings.lower)

    def fold(self, word: str) -> str:
        """The form under which the tables hold a word."""
        return fold(word.translate(self._lower) if self._lower else word)

    def data(self, name: str) -> dict[str, dict[str, str]]:
        """A TOML file of the pack, or nothing if it has none."""
        return read_toml(self.folder / name) if (self.folder / name).is_file() else {}

    @cached_property
    def terms(self) -> dict[str, tuple[str, ...]]:
        """Every form in the lexicon, by category. A category is a list, or a table from terms to their other forms."""
        found: dict[str, tuple[str, ...]] = dict.fromkeys((*REPORTED, *RESTORED_ONLY, "innocent"), ())
        for category, entries in self.data("lexicon.toml").items():
            listed = entries if isinstance(entries, str) else " ".join(map(" ".join, entries.items()))
            found[category] = tuple(form.replace("_", " ") for form in listed.split())
        return found

    @cached_property
    def forms(self) -> frozenset[str]:
        return frozenset(self.fold(form) for forms in self.terms.values() for form in forms)

    @cached_property
    def words(self) -> Words:
        return Words(self.folder / WORDS)

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self.folder / PAIRS, self.words)

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.folder / PROFILE)
