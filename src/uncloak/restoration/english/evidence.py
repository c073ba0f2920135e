"""When a likely reading is still no disguise. `e-mail`, `untill`, `$path` and `Dr.K` are how people write.

Costs rank readings, but text full of symbols is costly as written too, and then any reading beats it. So a reading
also has to show intent, and the less its word matters to a score, the more it has to show.
"""

import math
import re
import unicodedata

from uncloak.restoration.arcs import ACCENT, INVISIBLE, LOOKALIKE, MARKUP, MASK, REPEAT, SEPARATOR, SPELLING, STRETCH
from uncloak.restoration.english.language import english
from uncloak.restoration.english.lookalikes import is_mark
from uncloak.restoration.english.vocabulary import Entry, Weight
from uncloak.restoration.english.written import TRIPLE, has_odd_case

_USUAL_SEPARATOR = re.compile(r"\. |, |\.{3}|[-_./'’&\s]|[^\x00-\x7f]")
_MARKED_WORD = re.compile(r"[$#@(<\[+!]([A-Za-z]{3,})|([A-Za-z]{3,})(?:\d+|[!+#(])|\d+([A-Za-z]{3,})")
_SPELLED_OUT = re.compile(r"\S([\W_])(?:\S\1)+\S")
_PUNCTUATED_GAP = re.compile(r"[.,:;?/>)\]'\"]\s|\s[:;>/\['\"]")
_HEAVY = re.compile(r"([^\w\s]|_)\1|\d")  # a doubled separator, or a digit as well
_LETTERS = re.compile(r"[A-Za-z]+")
_RARE_SHORT_WORD = 11.5
_PREFIX = {1: 0.0, 2: 11.5}  # by length, the cost up to which a piece passes for a word or prefix


def is_credible(source: str, entry: Entry, kinds: int) -> bool:
    """Refuses a guess that is piled on other guesses, or that rests on too little of a word."""
    length, guessed = len(entry.word), kinds & SPELLING
    if kinds & MASK and not _fits_mask(source, entry, kinds):
        return False
    if (
        guessed
        and not entry.kinds
        and (entry.weight < Weight.SENSITIVE or length < 4 or (length < 6 and has_odd_case(source)))
    ):
        return False  # an added letter
    if guessed and kinds & SEPARATOR and not _SPELLED_OUT.fullmatch(source) and (length < 6 or len(source.split()) > 1):
        return False
    if kinds & STRETCH and (
        guessed or kinds & MASK or (length < 6 and (kinds & SEPARATOR or entry.weight < Weight.SENSITIVE))
    ):
        return False
    if not any(map(str.isalpha, source)) and source.isascii():
        if entry.weight == Weight.ABUSIVE:
            return not guessed and " " not in source
        return kinds == LOOKALIKE and (entry.weight == Weight.SENSITIVE or english().is_function_word(entry.word))
    if (
        entry.weight < Weight.SENSITIVE
        and length > 4
        and 5 * sum(map(str.isalpha, source)) < length
        and source.isascii()
    ):
        return False
    if kinds & SEPARATOR:
        words = [word for word in _LETTERS.findall(source.lower()) if len(word) > 2 and english().is_common(word)]
        if entry.word in words or (words and entry.weight < Weight.ABUSIVE and _PUNCTUATED_GAP.search(source)):
            return False  # a whole word, and something else after or before it
        if length < 4 and re.search(r"\s[-|]|[,|]\s", source):
            return False  # a list, a table or a command's flags
    if entry.weight < Weight.SENSITIVE and length < 4:
        return english().is_common(entry.word) and english().dictionary[entry.word] < _RARE_SHORT_WORD
    return True


def shows_intent(source: str, entry: Entry, kinds: int) -> bool:
    """Whether `source`, read through `kinds` of change, looks disguised rather than merely written that way."""
    if entry.weight == Weight.ABUSIVE or any(map(has_odd_case, _LETTERS.findall(source))):
        return True
    if (marked := _MARKED_WORD.fullmatch(source)) and english().is_common(marked[marked.lastindex or 0].lower()):
        return entry.weight == Weight.SENSITIVE and source[-1] != "5"
    if entry.weight < Weight.SENSITIVE and len(entry.word) < 4 and kinds & SEPARATOR:
        if english().is_function_word(entry.word) and len(entry.word) == 3 and _HEAVY.search(source):
            return True
        return bool(_SPELLED_OUT.fullmatch(source)) and source.islower() and " " in source
    if len(source) == 1:
        return False
    if kinds & (LOOKALIKE | INVISIBLE | MARKUP | MASK) or (kinds & REPEAT and TRIPLE.search(source)):
        return True
    if kinds & SEPARATOR:
        return _is_broken_up(source, entry)
    if kinds == REPEAT and source.lower() == entry.word + entry.word[-1] and entry.word[-1] not in "ls":
        return len(entry.word) > 2  # drawn out, as in "heyy"; "untill" is a slip
    if kinds & ACCENT:
        return entry.weight == Weight.SENSITIVE or sum(map(is_mark, unicodedata.normalize("NFD", source))) >= 3
    return entry.weight == Weight.SENSITIVE or (entry.weight == Weight.LOADED and len(entry.word) > 3)


def _fits_mask(source: str, entry: Entry, kinds: int) -> bool:
    """Something of the word must show. Stars are masks by custom; other symbols must fit the word exactly."""
    starred = "*" in source
    if source[-1] == "*" != source[-2:-1] and len(entry.word) > 4 and entry.word[-1] == "s" != entry.word[-2]:
        return False  # nobody hides only a plural's ending
    if kinds & SPELLING and source.endswith("**"):
        return False
    if kinds & SPELLING and source[-1].isalpha() and source[-1].lower() != entry.word[-1] and len(source) < 5:
        return False
    if entry.weight < Weight.SENSITIVE or not any(map(str.isalpha, source)):
        return False
    if not starred and (kinds & (SPELLING | SEPARATOR | REPEAT) or not source[0].isalpha() or source[-1] in "?!-_^"):
        return False
    if not starred and any(map(str.isdecimal, source)):
        return sum(map(str.isalpha, source)) >= max(3, len(source) - 2)
    ends_in_letter = source[-1].isalpha() and (source[-1] != "x" or entry.word[-1] == "x" or len(source) > 3)
    return entry.weight == Weight.ABUSIVE or (source[0].isalpha() and (ends_in_letter or (starred and len(source) > 3)))


def _is_broken_up(source: str, entry: Entry) -> bool:
    pieces = _USUAL_SEPARATOR.split(source)
    if not all(piece.isalpha() for piece in pieces):
        return True
    if all(len(piece) == 1 for piece in pieces):
        return entry.weight == Weight.SENSITIVE or not ("." in source and source.isupper())
    if (entry.weight == Weight.SENSITIVE and min(map(len, pieces)) < 3) or len(pieces) > 3:
        return True
    if re.fullmatch(r"[A-Za-z](?:[-/'’][A-Za-z]+)|[A-Za-z]+['’][A-Za-z]{1,2}", source):
        return False  # e-mail, w/it, o'clock, ass'n
    return not all(map(passes_for_piece, pieces))


def passes_for_piece(piece: str) -> bool:
    """Whether it is a word or a prefix, of which people make compounds."""
    word = piece.lower()
    return english().is_common(word) or english().dictionary.get(word, math.inf) < _PREFIX.get(len(word), 30)
