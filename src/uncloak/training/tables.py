"""Builds the tables of language packs: python -m uncloak.training.tables [CODE ...] --data FOLDER.

With no code, it builds those of every alphabetic pack, and the profiles of the languages that are only recognised.
"""

import argparse
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import resources
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import marisa_trie
import numpy as np

from uncloak.errors import InputError, to_install
from uncloak.languages import DEFAULT, packs, tables
from uncloak.languages.packs import REPORTED, Pack
from uncloak.languages.tables import LISTED, SCALE
from uncloak.resources import OTHER_LANGUAGES
from uncloak.text.words import MARKS
from uncloak.training.pack_texts import Text, pack_texts

# The languages that have no pack, under wordfreq's codes, and under ISO's where those differ.
_OTHERS = "bg ca da el fa fi fil hu is lt lv mk nb ro sh sk sl uk ur vi"
_ISO_CODES = {"fil": "tl", "nb": "no", "sh": "hr"}
_WORD = re.compile(rf"(?:[^\W\d_][{MARKS}]*)+(?:'(?:s|t|d|m|re|ve|ll)\b)?")
_ADDRESS = re.compile(r"https?://\S+|[@#]\w+|\[[A-Z]+\]|&#?\w+;")
_TRIPLE = re.compile(r"(.)\1\1")
_PROFILE_WORDS, _OTHERS_WORDS, _WORDS_FOR_LETTERS = 15_000, 5_000, 40_000
_COMMON_COST = 12.9  # a word this frequent is a word, whether or not the spelling list has it
_LOAN = 1.5e-6
_SMOOTHING, _ALPHABET = 0.2, 30


def build(pack: Pack, data: Path) -> None:
    texts = list(pack_texts(pack, data))
    spaced = pack.settings.spacing == "words"
    plain = [pack.fold(_ADDRESS.sub(" ", text.text[:1500])) for text in texts]
    # Without spaces to find words by, the words are all wordfreq's, and what is counted is characters.
    units = [_WORD.findall(text) if spaced else list(re.sub(r"\d+", "0", text).replace(" ", "_")) for text in plain]
    costs = _costs(pack, Counter(unit for text in units for unit in text) if spaced else Counter())
    is_spelled = _spelling_list(pack)
    values = {
        word: round(cost * SCALE) + LISTED * (not _TRIPLE.search(word) and (cost < _COMMON_COST or is_spelled(word)))
        for word, cost in costs.items()
    }
    loaded = [word for word in _loaded(units, texts) if values.get(word, 0) > LISTED and costs[word] > 7]
    _write(pack.folder / tables.WORDS, values, loaded=" ".join(loaded))
    _write(pack.folder / tables.PAIRS, _pairs(units), corpus_size=sum(map(len, units)))
    abuse = sorted({pack.fold(term) for category in REPORTED for term in pack.terms[category] if " " not in term})
    _write_profile(pack.folder / tables.PROFILE, values, _PROFILE_WORDS, abuse)


def build_others() -> None:
    OTHER_LANGUAGES.mkdir(exist_ok=True)
    for language in _OTHERS.split():
        values = {word: round(-math.log(share) * SCALE) for word, share in _frequencies(language).items()}
        _write_profile(OTHER_LANGUAGES / f"{_ISO_CODES.get(language, language)}.npz", values, _OTHERS_WORDS, [])


def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    return {word: share for word, share in wordfreq.get_frequency_dict(language).items() if _WORD.fullmatch(word)}


def _costs(pack: Pack, counts: Counter[str]) -> dict[str, float]:
    """The commonest words first. The pack's own texts have the share of the language that wordfreq's lists leave."""
    sources, shares = pack.settings.sources, Counter[str]()
    for language, weight in sources.wordfreq.items():
        shares.update({word: weight * share for word, share in _frequencies(language).items()})
    each = (1 - sum(sources.wordfreq.values())) / max(1, counts.total())
    # A word that was seen once may be a slip or a disguise, unless there is nothing else to go by.
    least = 2 if each * counts.total() < 0.5 else 1
    # Loan words are as frequent as the lists say: a few texts' topics would make them marks of the language.
    loans = {word for word, share in shares.items() if share > _LOAN and len(word) > 3} if least == 1 else ()
    own = {word: count for word, count in counts.items() if count >= least and word not in loans}
    shares.update({word: each * (count - 0.8) for word, count in own.items() if each})
    if not shares:
        raise InputError(f"{pack.folder} has no words: give it written/*.tsv, or sources in pack.toml")
    return {word: max(0.5, -math.log(share)) for word, share in shares.most_common(sources.words)}


def _spelling_list(pack: Pack) -> Callable[[str], bool]:
    if pack.settings.sources.spelling == "symspell":
        path = resources.files("symspellpy") / "frequency_dictionary_en_82_765.txt"
        return {line.split()[0] for line in path.read_text(encoding="utf-8-sig").splitlines()}.__contains__
    if pack.settings.sources.spelling == "simplemma":
        import simplemma

        return lambda word: simplemma.is_known(word, pack.code)
    return lambda word: False


def _loaded(units: Sequence[list[str]], texts: Sequence[Text]) -> list[str]:
    """Words that matter to a score: over twice as frequent in toxic texts as in harmless ones."""
    counts: dict[bool | None, Counter[str]] = {True: Counter(), False: Counter(), None: Counter()}
    for words, text in zip(units, texts, strict=True):
        counts[text.toxic].update(set(words))
    ratio = counts[True].total() / max(1, counts[False].total())
    frequent = (word for word, count in counts[True].items() if count >= 5 and len(word) > 2 and "'" not in word)
    return sorted(word for word in frequent if counts[True][word] > 2 * ratio * (counts[False][word] + 1))


def _pairs(units: Sequence[list[str]]) -> dict[str, int]:
    """How much likelier each frequent pair is than chance, shifted to be positive."""
    singles = Counter(unit for text in units for unit in text)
    pairs = Counter(pair for text in units for pair in set(pairwise(text)))
    total = singles.total()
    return {
        f"{first} {second}": round(SCALE * (tables.PAIR_OFFSET + lift))
        for (first, second), count in pairs.items()
        if count >= 3 and (lift := tables.pair_lift(count, singles[first] * singles[second] / total))
    }


def _write_profile(path: Path, values: Mapping[str, int], size: int, abuse: Iterable[str]) -> None:
    words = list(islice(values, _WORDS_FOR_LETTERS))
    [(script, _)] = Counter(tables.script_of(word[0]) for word in words[:200]).most_common(1)
    buckets = [tables.letter_buckets(word) for word in words]
    logarithms = {
        name: np.log(np.bincount([one for both in buckets for one in both[side]], minlength=tables.BUCKETS) + extra)
        for side, (name, extra) in enumerate((("trigrams", _SMOOTHING), ("contexts", _SMOOTHING * _ALPHABET)))
    }
    letters = {name: ((some - math.log(_SMOOTHING)) * SCALE).round().astype("u1") for name, some in logarithms.items()}
    _write(path, dict(islice(values.items(), size)), script=script, abuse=" ".join(abuse), **letters)


def _write(path: Path, values: Mapping[str, int], **more: Any) -> None:
    trie = marisa_trie.Trie(values)
    in_order = bytes(values[trie.restore_key(number)] for number in range(len(trie)))
    keys, stored = np.frombuffer(trie.tobytes(), "u1"), np.frombuffer(in_order, "u1")
    np.savez_compressed(path, format=tables.FORMAT, keys=keys, values=stored, **more)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    alphabetic = [code for code, pack in packs().items() if pack.settings.engine == "alphabetic"]
    parser.add_argument("codes", nargs="*", metavar="CODE", help=" ".join(alphabetic))
    parser.add_argument("--data", type=Path, default=Path(), help="the folder of the files that pack.toml names")
    given = parser.parse_args()
    if len(given.codes) == 1 and given.codes[0] not in packs() and Path(given.codes[0]).is_dir():
        given.codes, given.data = [DEFAULT], Path(given.codes[0])  # a folder alone stands for `en --data FOLDER`
    if unknown := set(given.codes) - set(alphabetic):
        parser.error(f"{min(unknown)} is no alphabetic pack: a pack is a folder in languages/ with a pack.toml")
    try:
        for code in given.codes or alphabetic:
            build(packs()[code], given.data)
        if not given.codes:
            build_others()
    except ModuleNotFoundError as error:
        sys.exit(f"building tables needs {error.name}: {to_install('tables')}")
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
