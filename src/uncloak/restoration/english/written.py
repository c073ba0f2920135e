"""The reading that always competes: the writer meant exactly this."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from uncloak.restoration.arcs import ACCENT
from uncloak.restoration.english.fillers import is_invisible
from uncloak.restoration.english.language import english
from uncloak.restoration.english.lookalikes import is_mark, unicode_arcs
from uncloak.restoration.english.markup import ENTITY, TAG
from uncloak.text.words import UNSPACED, fold

_SUFFIX = re.compile(r"['’‘´`;](?:s|t|d|m|re|ve|ll)(?![^\W_]|`)|\(e?s\)", re.I)
# U.S, a.m, D&D, f/2, F-16, 5233-NT, C++, A$5, l10n, 1,000.50
_ABBREVIATION = re.compile(
    r"(?:[A-Z](?:\.[A-Z]){1,2}|[A-Za-z][./&][A-Za-z\d]|[A-Z]{1,3}-\d{2,5}|\d{2,5}-[A-Z]{1,3}|[A-Z][+#]\+?"
    r"|[A-Z]{1,2}\$\d{1,9}|[a-z]1\d[a-z]"
    r"|\d{1,9}(?:[.,:/-]\d{1,9}){1,5})(?![^\W_])"
)
_PLURAL_INITIALS = re.compile(r"[A-Z]{2,4}s")
TRIPLE = re.compile(r"(.)\1\1", re.I)
_PART_NUMBER = re.compile(r"[A-Z]{1,2}\d{2,}[A-Z]?|[A-Za-z]\d+|\d+(?:[A-Za-z]|st|nd|rd|th|am|pm|[kmgt][bgm])")
_WORD_AND_NUMBER = re.compile(r"([a-z]{3,})\d+|\d+([a-z]{3,})")

# The cost of a symbol, by where it stands. Any other is _ODD_SYMBOL.
_OPENING = dict.fromkeys("\"'(“‘«¿¡", 3.0) | dict.fromkeys("[{<*_~`-#@$.", 4.5)
_CLOSING = dict.fromkeys(".,", 2.0) | dict.fromkeys("!?:;)\"'”’»…", 3.0) | dict.fromkeys("]}>*_~`-%", 4.5) | {"$": 8.5}
_INNER = dict.fromkeys("-/'’—–", 4.0) | dict.fromkeys(".,_&:()", 6.0)
_ALONE = dict.fromkeys(".,!?:;-()\"'*=/&|", 3.5)
_ODD_SYMBOL = 7.0
_BRACKETS = frozenset('[]{})>="\\')


class Literal(NamedTuple):
    end: int
    cost: float
    word: str  # lower case; "" for anything but a word or number


@lru_cache(maxsize=4096)
def in_word(character: str) -> bool:
    if character.isascii():
        return character.isalnum()
    return is_mark(character) or (not UNSPACED.match(character) and (character.isalnum() or _is_styled(character)))


@lru_cache(maxsize=4096)
def _sort(character: str) -> tuple[bool, bool]:
    return in_word(character), character.isspace()


def _is_styled(character: str) -> bool:
    return unicodedata.category(character) == "So" and any(arc.cost < 1 for arc in unicode_arcs(character))


def has_odd_case(word: str) -> bool:
    """Neither lower case, upper case nor capitalised."""
    return word[1:] != word[1:].lower() and word != word.upper() and not _PLURAL_INITIALS.fullmatch(word)


def literals(text: str) -> Iterator[tuple[int, Literal]]:
    """Ways to take the text as it stands, each with its start. They cover it from end to end."""
    start = 0
    for (wordlike, space), run in groupby(text, _sort):
        end = start + len(list(run))
        if wordlike:
            yield start, Literal(end, word_cost(text[start:end]), fold(text[start:end]))
            if short := _ABBREVIATION.match(text, start):
                yield start, Literal(short.end(), 5.0 + 2.0 * len(short[0]), fold(short[0]))
            if suffix := _SUFFIX.match(text, end):
                yield end, Literal(suffix.end(), 2.0, "")
                if (whole := fold(text[start:end] + "'" + suffix[0][1:])) in english().dictionary:
                    yield start, Literal(suffix.end(), english().dictionary[whole], whole)
        elif space:
            yield start, Literal(end, 0.0, "")
        else:
            yield from _symbols(text, start, end)
        start = end


def _symbols(text: str, start: int, end: int) -> Iterator[tuple[int, Literal]]:
    after_word, before_word = start > 0 and not text[start - 1].isspace(), end < len(text) and not text[end].isspace()
    usual = (_INNER if before_word else _CLOSING) if after_word else (_OPENING if before_word else _ALONE)
    for at in range(start, end):
        character = text[at]
        if at > start and text[at - 1] == character:
            cost = 1.0 if character not in "$@" else 5.0
        elif UNSPACED.match(character):
            cost = 1.0
        elif is_invisible(character):
            cost = 12.0 if usual is _INNER else 0.5
        else:
            cost = usual.get(character, _ODD_SYMBOL if character.isascii() or usual is _INNER else 4.0)
            if character in _BRACKETS:
                cost = min(cost, 5.0)
        yield at, Literal(at + 1, cost, "")
        if text.startswith("||", at) and usual is not _INNER:
            yield at, Literal(at + 2, 2.5, "")
        if character in "<[&" and (markup := TAG.match(text, at) or ENTITY.match(text, at)):
            yield at, Literal(markup.end(), 6.0, "")


def word_cost(written: str) -> float:
    """The cost of a run of letters and digits."""
    if written.isdecimal():
        return 5.5 + 1.2 * len(written)
    language, word = english(), fold(written)
    if word in language.dictionary:
        cost = language.dictionary[word] + (0.0 if language.is_common(word) else 3.0 if len(word) < 3 else 1.5)
    elif any(map(str.isdecimal, written)):
        return _code_cost(written)
    else:
        rare = language.rare_cost(word)
        cost = _unseen_cost(word) if rare is None else rare + (0.0 if TRIPLE.search(word) else 3.5)
        if written.istitle():  # a name, most likely
            cost -= 3.0
        elif (written.isascii() and written.isupper() and len(written) <= 4) or _PLURAL_INITIALS.fullmatch(written):
            cost = min(cost, 5.0 + 3.4 * len(written))
    return cost + 4.0 * has_odd_case(written)


def _code_cost(written: str) -> float:
    """Letters with digits: a part number, a unit, a user name or a hash."""
    if _PART_NUMBER.fullmatch(written):
        return 7.5 + 1.5 * len(written) + 3.5 * (written[0].isalpha() and written[-1].isalpha())
    if written.isascii() and (found := _WORD_AND_NUMBER.fullmatch(written.lower())):
        letters = found[1] or found[2]
        if english().is_common(letters):
            return english().dictionary[letters] + 8.5 + 1.2 * (len(written) - len(letters))
    return (6.0 if written.isupper() else 8.0) + 3.2 * len(written) + 4.0 * has_odd_case(written)


def _unseen_cost(word: str) -> float:
    if word.isascii():
        return english().unseen_cost(word)
    letters, extra, foreign = [], 0.0, 0
    for character in word:
        arcs = () if character.isascii() else unicode_arcs(character)
        letters.append(arcs[0].letter if arcs else "" if is_mark(character) else character)
        if not character.isascii():
            accent = is_mark(character) or (bool(arcs) and arcs[0].kinds == ACCENT)
            extra += 3.5 if accent else 8.0
            foreign += not accent and not (arcs and arcs[0].cost < 1)
    if foreign == len(word) and len({unicodedata.name(character, " ").split(" ")[0] for character in word}) == 1:
        return 10.0 + 3.0 * len(word)  # an ordinary word of another script
    return english().unseen_cost("".join(letters)) + extra
