"""The phrases of a message, each as its tokens joined by spaces. A token is a word, or an unspaced character."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from uncloak.languages.commonness import words_in
from uncloak.text import markup
from uncloak.text.kana import full_width
from uncloak.text.spans import blanked, splice
from uncloak.text.unmasking import unmasked_words
from uncloak.text.words import BY_CHARACTER, split_words

Runs = Sequence[Sequence[str]]  # tokens, as far as punctuation lets them run

_LONGEST = 8  # characters without spaces, or half as many words
_LONGEST_TOKEN = 40
_MOST_COUNTED = 100_000  # phrases of each length
_MENTION = re.compile(r"(?<!\w)@[A-Za-z0-9_.]+")  # whom people abuse is no code word
_SPACELESS_JOINT = re.compile(f"(?<={BY_CHARACTER.pattern}) (?={BY_CHARACTER.pattern})")


class Frequent(NamedTuple):
    phrases: set[str]
    examined: int


def runs_of(restored: str) -> list[list[str]]:
    """Words that restoring does not know are unmasked, so that their disguises are counted together."""
    hidden = [*(tag[:2] for tag in markup.tags(restored)), *(name.span() for name in _MENTION.finditer(restored))]
    text = blanked(restored, hidden, ".")
    text, runs, reach = splice(text, unmasked_words(text)), list[list[str]](), -1
    for start, end, key in full_width(split_words(text)):
        if len(key) > _LONGEST_TOKEN or not (key[0].isalnum() or unicodedata.category(key[0]) == "So"):
            continue
        gap = text[reach:start] if runs else "\n"
        if gap in ("'", "’"):
            runs[-1][-1] += f"'{key}"
        elif gap.strip(" -_*\ufe0f"):
            runs.append([key])
        else:
            runs[-1].append(key)
        reach = end
    return runs


def as_text(phrase: str) -> str:
    return _SPACELESS_JOINT.sub("", phrase)


def costs_of(phrase: str, language: str) -> list[tuple[str, float]]:
    return words_in(as_text(phrase).replace("'", " "), language)


def phrases_in(runs: Runs, known: Container[str]) -> set[str]:
    """`known` holds the beginnings of all its phrases."""
    found = set()
    for run in runs:
        for start, phrase in enumerate(run):
            end = start + 1
            while phrase in known:
                found.add(phrase)
                if end == len(run):
                    break
                phrase, end = f"{phrase} {run[end]}", end + 1
    return found


def frequent_phrases(messages: Iterable[Runs], least: int) -> Frequent:
    """Those in at least so many messages. There is a pass for each length, which extends only what is frequent."""
    found, examined, shorter = set[str](), 0, set[str]()
    for length in range(1, _LONGEST + 1):
        counts, lost = Counter[str](), 0
        for runs in messages:
            counts.update(set(_of_length(runs, length, shorter)))
            if len(counts) > _MOST_COUNTED:  # as Misra and Gries do: no count falls short by more than `lost`
                step = sorted(counts.values())[len(counts) // 2]
                examined += len(counts) // 2
                counts, lost = Counter({one: n - step for one, n in counts.items() if n > step}), lost + step
        examined += len(counts)
        if not (shorter := {phrase for phrase, count in counts.items() if count + lost >= least}):
            break
        found |= shorter
    return Frequent(found, examined)


def _of_length(runs: Runs, length: int, shorter: Container[str]) -> Iterator[str]:
    for run in runs:
        if length == 1:
            yield from run
            continue
        known = [" ".join(run[at : at + length - 1]) in shorter for at in range(len(run) - length + 2)]
        for at in (at for at in range(len(known) - 1) if known[at] and known[at + 1]):
            tokens = run[at : at + length]
            if 2 * length <= _LONGEST or sum(2 - bool(BY_CHARACTER.match(one)) for one in tokens) <= _LONGEST:
                yield " ".join(tokens)
