"""How likely a string is as prose of one language. A cost is in nats."""

import math
import re
from collections.abc import Iterable
from itertools import accumulate, pairwise

from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.text.memo import Memo
from uncloak.text.words import LETTERS, PUNCTUATION

WORD = re.compile(f"{LETTERS.pattern}(?:['’]{LETTERS.pattern})?")
_PLAIN = 11.0  # a listed word that costs less is taken as meant
LIFT = 0.8  # the tables of pairs are small, so they count for less than they say
_SYMBOL, _STRAY, _CUT, _RARE = 5.0, 14.0, 0.5, 4.0
_BEAM, _LONGEST = 2, 20
_LEGIBLE = 2.3  # for each letter. Prose costs about 1.7, and random letters over 3
_FREE = str.maketrans("", "", f"{PUNCTUATION} \n-")


class Prose:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.pack = vocabulary, vocabulary.pack
        self.word_cost, self.is_plain = Memo(self._word_cost), Memo(self._is_plain)
        self.is_word = Memo(
            lambda written: (
                self.is_plain[written] or (len(written) > 1 and self.pack.words.is_common(self.pack.fold(written)))
            )
        )
        self._piece_cost = Memo(self._cost_as_piece)

    def words(self, text: str) -> list[str]:
        return list(map(self.pack.fold, WORD.findall(text)))

    def cost(self, text: str) -> float:
        words = self.words(text)
        symbols = len(WORD.sub("", text).translate(_FREE))
        return sum(map(self.word_cost.__getitem__, words)) - LIFT * self.lift(words) + _SYMBOL * symbols

    def lift(self, words: Iterable[str]) -> float:
        """How much likelier the words are in this order than apart."""
        return sum(self.pack.pairs.lift(*pair) for pair in pairwise(words))

    def is_odd(self, written: str) -> bool:
        """Whether it is no rightly spelled word, and not likely a name."""
        return not self.is_word[written] and not (written.istitle() and 4 < len(written) < 13)

    def is_legible(self, text: str) -> bool:
        """Whether it reads as the language, or is one of its terms or longer words."""
        words = self.words(text)
        letters = sum(map(len, words))
        if len(words) == 1 and letters > 3 and letters == len(text.strip()):
            return words[0] in self.vocabulary.terms or (letters > 4 and self.is_word[words[0]])
        return letters > 5 and self.cost(text) < _LEGIBLE * letters

    def cut(self, letters: str) -> tuple[float, list[str]]:
        """The likeliest words in a row of letters, and their cost."""
        table, terms, lift = self.pack.words, self.vocabulary.terms, self.pack.pairs.lift
        # For each place, the ways to get there: a cost, the last word, and the rank of the way to its start.
        ways: list[list[tuple[float, str, int]]] = [[(0.0, "", 0)], *([] for _ in letters)]
        for start in range(len(letters)):
            ways[start] = sorted(ways[start])[:_BEAM]
            ahead = letters[start : start + _LONGEST]
            words = {*table.keys.prefixes(ahead), *filter(terms.__contains__, accumulate(ahead)), ahead[0]}
            for word in words:
                cost = self._piece_cost[word]
                if cost >= _STRAY + _RARE and len(word) > 1:
                    continue
                offers = (
                    (so_far + cost - (LIFT * lift(last, word) if cost < _PLAIN else 0), word, rank)
                    for rank, (so_far, last, _) in enumerate(ways[start])
                )
                ways[start + len(word)].append(min(offers))
        total, word, rank = min(ways[-1])
        found, end = [], len(letters)
        while word:
            found.append(word)
            end -= len(word)
            _, word, rank = ways[end][rank]
        return total, found[::-1]

    def _cost_as_piece(self, word: str) -> float:
        """The table is full of scraps, into which anything could be cut."""
        return min(
            self.word_cost[word] + _CUT + _RARE * (not self.is_word[word]), _STRAY if len(word) == 1 else math.inf
        )

    def _word_cost(self, word: str) -> float:
        cost = self.pack.words.cost(word)
        if cost < math.inf:
            return cost
        return self.vocabulary.cost(word) if word in self.vocabulary.terms else self.pack.profile.unseen_cost(word)

    def _is_plain(self, written: str) -> bool:
        word, words = self.pack.fold(written), self.pack.words
        usual = words.cost(word) < (_PLAIN if len(word) > 1 else _PLAIN / 2) and (words.is_common(word) or "'" in word)
        return usual or word in self.vocabulary.terms or word.isdecimal()
