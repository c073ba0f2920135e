"""Builds the model of Chinese words and pairs: open-gram's, mixed with counts from forums and everyday talk."""

import gzip
import math
import re
import struct
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import wordfreq

from uncloak.hanzi.script import HAN_RUN, simplified
from uncloak.hanzi.segments import BREAK, LONGEST_WORD, SCALE, segment
from uncloak.restoration.han.bigrams import UNPAIRED

_OPEN_GRAM_BREAKS = range(70, 80)
_SHARES = {"open-gram": 0.3, "wordfreq": 0.15, "ours": 0.55}
_LEAST_NEW_WORD = 2e-7
_DISCOUNT = 0.8
_LEAST_LIFT, _PAIRS = 0.4, 1_700_000

Pairs = dict[str, dict[str, float]]


def write_language(open_gram: Path, texts: Iterable[tuple[str, float]], listed: Iterable[str], target: Path) -> None:
    """`texts` come with weights. `listed` words join the vocabulary, whether or not any source has them."""
    their_words, their_rests, their_pairs = _open_gram(open_gram)
    frequent = {
        word: share
        for word, share in wordfreq.get_frequency_dict("zh").items()
        if _is_word(word) and (word in their_words or (share > _LEAST_NEW_WORD and len(word) <= 4))
    }
    rough = {word: 0.7 * their_words.get(word, 0) + 0.3 * frequent.get(word, 0) for word in their_words | frequent}
    rough |= {word: max(rough.get(word, 0), 3e-7) for word in listed if _is_word(word)}
    our_words, our_rests, our_pairs = _count(texts, {word: -math.log(share) for word, share in rough.items()})
    sources = {"open-gram": their_words, "wordfreq": frequent, "ours": our_words}
    shares = {
        word: max(0.2 * rough.get(word, 0), sum(_SHARES[name] * table.get(word, 0) for name, table in sources.items()))
        for word in rough | our_words
    }
    eighths = {word: round(-SCALE * math.log(share)) for word, share in shares.items()}
    words = sorted(eighths, key=lambda word: (eighths[word], word))
    lines = (f"{cost} {' '.join(some)}\n" for cost, some in groupby(words, eighths.__getitem__))
    (target / "words.txt.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))

    numbers = {word: number for number, word in enumerate(words[:UNPAIRED])}
    rests, rows = [], []
    for first, number in numbers.items():
        theirs, ours = their_pairs.get(first, {}), our_pairs.get(first, {})
        trust = (0.25 + 0.35 * (1 - our_rests[first]) if ours else 0.0) if theirs else 1.0
        rest = trust * our_rests.get(first, 1.0) + (1 - trust) * their_rests.get(first, 1.0)
        rests.append(round(-SCALE * math.log(rest)))
        for second in (theirs.keys() | ours.keys()) & numbers.keys():
            extra = trust * ours.get(second, 0.0) + (1 - trust) * theirs.get(second, 0.0)
            if (lift := math.log1p(extra / (rest * shares[second]))) > _LEAST_LIFT:
                rows.append((shares[first] * extra * lift, number << 16 | numbers[second], round(2 * lift)))
    _, keys, lifts = np.array(sorted(sorted(rows, reverse=True)[:_PAIRS], key=lambda row: row[1])).T
    steps = np.diff(keys, prepend=0).astype("<u4").view(np.uint8).reshape(-1, 4).T  # byte planes compress best
    lifts = (lifts * SCALE / 2).clip(0, 255).astype(np.uint8)
    np.savez_compressed(target / "pairs.npz", steps=steps.copy(), lifts=lifts, rests=np.array(rests, np.uint8))


def _is_word(word: str) -> bool:
    return bool(HAN_RUN.fullmatch(word)) and len(word) <= LONGEST_WORD and simplified(word) == word


def _open_gram(folder: Path) -> tuple[dict[str, float], dict[str, float], Pairs]:
    """Each word's share, the share that it leaves to unseen followers, and what seen followers get on top."""
    dictionary = (folder / "pydict_sc.bin").read_bytes()
    names = dictionary[struct.unpack_from("<I", dictionary, 8)[0] :].decode("utf-32-le").split("\0")
    words = {str(number): name for number, name in enumerate(names) if _is_word(name)}
    words |= {str(number): BREAK for number in _OPEN_GRAM_BREAKS}
    command = ["tslminfo", "--verbose", "--pr", str(folder / "lm_sc.t3g")]
    levels = re.split(
        r"^\\.*\n", subprocess.run(command, capture_output=True, text=True, check=True).stdout, flags=re.M
    )
    shares: dict[str, float] = defaultdict(float)
    rests: dict[str, float] = {}
    for number, share, rest, _ in map(str.split, levels[2].splitlines()):
        if number in words:
            shares[words[number]] += float(share)
            rests.setdefault(words[number], min(1.0, max(0.05, float(rest))))
    pairs: Pairs = defaultdict(lambda: defaultdict(float))
    for first, second, share, *_ in map(str.split, levels[3].splitlines()):
        if first in words and second in words and int(first) not in _OPEN_GRAM_BREAKS[1:]:
            pairs[words[first]][words[second]] += float(share)
    for word, followers in pairs.items():
        for follower, chance in followers.items():
            followers[follower] = max(0.0, chance - rests[word] * shares[follower])
    return dict(shares), rests, pairs


def _count(
    texts: Iterable[tuple[str, float]], costs: Mapping[str, float]
) -> tuple[dict[str, float], dict[str, float], Pairs]:
    """The same three tables by absolute discounting."""
    counts: Pairs = defaultdict(lambda: defaultdict(float))
    words: Counter[str] = Counter()
    for text, weight in texts:
        for first, second in dict.fromkeys(pairwise(_words(text, costs))):
            counts[first][second] += weight
            words[second] += round(10 * weight)
    pairs, rests = {}, {}
    for first, followers in counts.items():
        total = sum(followers.values()) + 3
        pairs[first] = {second: max(0.2 * count, count - _DISCOUNT) / total for second, count in followers.items()}
        rests[first] = 1 - sum(pairs[first].values())
    total = words.total()
    return {word: count / total for word, count in words.items()}, rests, pairs


def _words(text: str, costs: Mapping[str, float]) -> Iterator[str]:
    yield BREAK
    for run in HAN_RUN.findall(simplified(text)):
        yield from segment(run, costs)
        yield BREAK
