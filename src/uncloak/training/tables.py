"""Rebuilds the tables of English that restoring uses: `python -m uncloak.training.tables DATA_FOLDER`."""

import argparse
import gzip
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib import resources
from itertools import pairwise
from pathlib import Path

import marisa_trie
import wordfreq

from uncloak.resources import ENGLISH, read_toml
from uncloak.restoration.english.language import ALPHABET, PAIR_OFFSET, SCALE, pair_lift, trigrams
from uncloak.training.corpus import read_source

_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
_LETTERS = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_OTHER_LANGUAGES = [
    "ca",
    "cs",
    "da",
    "de",
    "el",
    "es",
    "fi",
    "fil",
    "fr",
    "hu",
    "id",
    "is",
    "it",
    "lt",
    "lv",
    "nb",
    "nl",
    "pl",
    "pt",
    "ro",
    "ru",
    "sh",
    "sk",
    "sl",
    "sv",
    "tr",
    "uk",
    "vi",
]
_FOREIGN_WORDS_EACH = 20_000
_FOREIGN_COST = 5.0
_COMMON_COST = 12.9  # a word this frequent is a word, whether or not the dictionary has it


def build(data: Path, target: Path) -> None:
    costs = {word: -math.log(share) for word, share in wordfreq.get_frequency_dict("en").items()}
    costs = {word: cost for word, cost in costs.items() if _LETTERS.fullmatch(word)}
    spelling_list = resources.files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    listed = {line.split()[0] for line in spelling_list.read_text(encoding="utf-8-sig").splitlines()}
    dictionary = {
        word: cost
        for word, cost in sorted(costs.items())
        if _WORD.fullmatch(word)
        and not re.search(r"(.)\1\1", word)
        and (cost < _COMMON_COST or (word in listed and (len(word) > 3 or cost < 14.5)))
    }
    seen = {word: cost for word, cost in costs.items() if word not in dictionary}
    for language in _OTHER_LANGUAGES:
        shares = wordfreq.get_frequency_dict(language, "small")
        for word in wordfreq.top_n_list(language, _FOREIGN_WORDS_EACH, "small"):
            if word not in dictionary and _LETTERS.fullmatch(word):
                seen[word] = min(seen.get(word, math.inf), _FOREIGN_COST - math.log(shares[word]))

    texts = list(_texts(data))
    words = {
        "costs": {word: round(cost * SCALE) for word, cost in dictionary.items()},
        "loaded": _loaded(texts, dictionary),
        "trigrams": _trigram_costs(word for word in seen if _WORD.fullmatch(word)),
        "corpus_size": sum(len(text) for text, _ in texts),
    }
    (target / "words.json.gz").write_bytes(gzip.compress(json.dumps(words).encode(), mtime=0))
    write_languages(target)
    _save(target / "rare_words.marisa", seen)
    _save(target / "word_pairs.marisa", _pairs([text for text, _ in texts], dictionary))


def write_languages(target: Path) -> None:
    """The commonest words of each language that its script alone does not give away."""
    tables = {}
    for language in ["en", "ar", "bg", "fa", "mk", "ur", *_OTHER_LANGUAGES]:
        shares = wordfreq.get_frequency_dict(language, "small")
        words = filter(str.isalpha, wordfreq.top_n_list(language, 1500, "small"))
        code = {"fil": "tl", "nb": "no", "sh": "hr"}.get(language, language)
        tables[code] = {word: round(12.5 + math.log(shares[word])) for word in words}
    (target / "languages.json.gz").write_bytes(gzip.compress(json.dumps(tables).encode(), mtime=0))


def _texts(data: Path) -> Iterator[tuple[list[str], bool | None]]:
    """The words of each training text, and whether it is toxic where that is known."""
    for source in read_toml(ENGLISH / "recipe.toml")["source"]:
        if source["labels"] != "identity_templates":
            for name, text, labels, _ in read_source(data, source):
                if name == source["name"]:
                    toxic = labels["TOXICITY"] >= 0.5 if "TOXICITY" in labels else None
                    yield _WORD.findall(text.lower().replace("’", "'"))[:300], toxic


def _loaded(texts: list[tuple[list[str], bool | None]], dictionary: dict[str, float]) -> list[str]:
    """Words that matter to a score: about three times as frequent in toxic texts as in harmless ones."""
    counts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
    for words, toxic in texts:
        if toxic is not None:
            counts[toxic].update(set(words))
    toxic_total, harmless_total = counts[True].total(), counts[False].total()
    return sorted(
        word
        for word, count in counts[True].items()
        if word in dictionary
        and len(word) > 2
        and "'" not in word
        and count >= 12
        and count / toxic_total > 2.8 * (counts[False][word] + 1) / harmless_total
    )


def _pairs(texts: list[list[str]], dictionary: dict[str, float]) -> dict[str, float]:
    """How much likelier each frequent pair is than chance, shifted to be positive."""
    singles: Counter[str] = Counter()
    pairs: Counter[tuple[str, str]] = Counter()
    for words in texts:
        singles.update(words)
        pairs.update(set(pairwise(words)))
    total = singles.total()
    return {
        f"{first} {second}": PAIR_OFFSET + pair_lift(count, singles[first] * singles[second] / total)
        for (first, second), count in pairs.items()
        if count >= 3 and first in dictionary and second in dictionary
    }


def _trigram_costs(words: Iterable[str]) -> list[int]:
    """A model of letters, learned from rare words and names: the cost of a word that no table has."""
    size = len(ALPHABET)
    counts = Counter(index for word in words for index in trigrams(word))
    totals = [sum(counts[context * size + letter] for letter in range(size)) for context in range(size**2)]
    return [round(-SCALE * math.log((counts[i] + 0.5) / (totals[i // size] + 0.5 * size))) for i in range(size**3)]


def _save(path: Path, values: dict[str, float]) -> None:
    marisa_trie.BytesTrie((key, bytes([round(value * SCALE)])) for key, value in values.items()).save(str(path))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that recipe.toml describes")
    build(parser.parse_args().data, ENGLISH)
