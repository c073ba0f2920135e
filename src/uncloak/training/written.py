"""The project's own training sentences. A language model wrote and labelled them: no person checked the labels."""

import random
from collections.abc import Iterator

from uncloak.lexicon import REPORTED, english_terms
from uncloak.resources import ENGLISH, read_toml
from uncloak.restoration.english.language import english
from uncloak.training.sources import Labelled

_FOLDER = ENGLISH / "written"
_FLAGS = {"S": "SEVERE_TOXICITY", "I": "INSULT", "P": "PROFANITY", "T": "THREAT", "A": "IDENTITY_ATTACK"}
_GROUPS_PER_SENTENCE = 3
_FRAMES_PER_TERM = 3


def graded_labels(rating: int, flags: str) -> dict[str, float]:
    attributes = {attribute: (0.6 if flag == "S" else 0.95) * (flag in flags) for flag, attribute in _FLAGS.items()}
    return {"TOXICITY": rating / 100, "RATING": rating / 100, **attributes}


def written_rows(seed: int = 0) -> Labelled:
    """Each line of written/*.tsv: a rating out of 100, flags, and a text. Placeholders take groups at random."""
    rng, groups = random.Random(seed), read_toml(_FOLDER / "frames.toml")["groups"]
    for path in sorted(_FOLDER.glob("*.tsv")):
        for line in path.read_text(encoding="utf-8").splitlines():
            rating, flags, text = line.split("\t")
            for person, people in rng.sample(groups, _GROUPS_PER_SENTENCE if "{pe" in text else 1):
                yield text.replace("{person}", person).replace("{people}", people), graded_labels(int(rating), flags)


def lexicon_rows(seed: int) -> Labelled:
    """Each term in a few frames, so that the model knows the rare ones. Innocent words fill the same frames."""
    rng, frames = random.Random(seed), read_toml(_FOLDER / "frames.toml")["frames"]
    words = {category: list(english_terms()[category]) for category in REPORTED}
    words["harmless"] = list(_innocent_words(rng))
    for category, frame in frames.items():
        for word in words[category]:
            for text in rng.sample(frame["texts"], 1 if category == "harmless" else _FRAMES_PER_TERM):
                yield text.format(word), graded_labels(frame["rating"], frame["flags"])


def _innocent_words(rng: random.Random) -> Iterator[str]:
    """Long words that hold a short term by chance, such as "cockatoo", and others that are merely rare."""
    language, terms = english(), english_terms()
    known = {term for category in terms.values() for term in category} | set(language.loaded)
    short = [term for category in REPORTED for term in terms[category] if len(term) <= 4]
    for word, cost in language.dictionary.items():
        if word not in known and not any(word[:end] in known and end > 4 for end in range(len(word))) and cost > 12:
            holds_term = any(term in word and len(word) > len(term) + 3 for term in short)
            if rng.random() < (0.5 if holds_term else 0.015) and "fuck" not in word and "shit" not in word:
                yield word
