"""The reading that always competes: the writer meant exactly this."""

import math
import re
import unicodedata

from uncloak.languages.packs import Pack
from uncloak.restoration.alphabetic.channels import in_word, is_invisible
from uncloak.text.words import MARKS, PUNCTUATION

TOKEN = re.compile(
    rf"(?P<word>(?:[^\W_\u0640][{MARKS}]*+)++(?:['’](?:s|t|d|m|re|ve|ll)\b)?)|(?P<symbol>\S)(?P=symbol)*"
)
_PLURAL_INITIALS = re.compile(r"[A-Z]{2,4}s")


def has_odd_case(word: str) -> bool:
    """Neither lower case, upper case nor capitalised."""
    return word[1:] != word[1:].lower() and word != word.upper() and not _PLURAL_INITIALS.fullmatch(word)


def written_cost(source: str, pack: Pack) -> float:
    """A rough price in nats. It ranks readings, and the decision learns how far to trust it."""
    if source.isalnum():
        return _word_cost(source, pack)
    cost = 0.0
    for token in TOKEN.finditer(source):
        if token["word"]:
            cost += _word_cost(token[0], pack)
        elif is_invisible(token[0][0]) or in_word(token[0][0]):
            cost += 8.0 * min(len(token[0]), 2)
        else:
            edge = (
                not source[token.end() : token.end() + 1].strip()
                or not source[token.start() - 1 : token.start()].strip()
            )
            cost += (3.0 if edge and token[0][0] in PUNCTUATION else 5.5) + min(len(token[0]) - 1, 8)
    return cost


def _word_cost(written: str, pack: Pack) -> float:
    if written.isdecimal():
        return 5.5 + 1.2 * len(written)
    word = pack.fold(written)
    if (cost := pack.words.cost(word)) < math.inf:
        cost += 0.0 if pack.words.is_common(word) else 3.0
    elif any(map(str.isdecimal, word)) or not unicodedata.is_normalized("NFKC", word):
        cost = 8.0 + 3.2 * len(word)
    else:
        foreign = [one for one in word if one not in pack.settings.letters]
        oddities = len(set(foreign)) + sum(map(bool, map(unicodedata.combining, foreign)))
        cost = pack.profile.unseen_cost(word) + 2.0 + 3.0 * oddities
    return cost + 4.0 * has_odd_case(written)
