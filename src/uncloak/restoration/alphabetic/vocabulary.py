"""The words that a string of letters may stand for: as it is, misspelt, masked, or glued together."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from uncloak.languages.packs import REPORTED, RESTORED_ONLY, Pack, Weight
from uncloak.lexicon import Term
from uncloak.restoration.alphabetic.channels import ANY_LETTER
from uncloak.text.memo import Memo
from uncloak.text.words import phrase_key

# People disguise the words that matter, so such a word is likelier under a disguise than in the open.
_PRIOR = {Weight.ORDINARY: 0.0, Weight.LOADED: 1.0, Weight.SENSITIVE: 3.5, Weight.ABUSIVE: 4.5}
_RAREST_TERM, _INITIALS, _FUNCTION_WORD = 14.5, 15.0, 7.0
_STRAY_LETTER, _GLUE, _AS_LIKELY = 5.0, 1.5, 1.0
_MOST_MASKED, _LONGEST_WORD = 3, 24
_ACCENT = re.compile("[\u0300-\u036f]")
_RUN = re.compile(r"(.)\1+")
_TRIPLE = re.compile(r"(.)\1\1")


class Guess(IntEnum):
    """How a word was reached from the letters that were read."""

    EXACT, UNLISTED, GLUED, CUSTOMARY, SOUND, UNACCENTED, NO_VOWELS = range(7)
    DROPPED_DOUBLE, DROPPED_VOWEL, DROPPED, ADDED, SWAPPED, OTHER_VOWEL, OTHER_LETTER = range(7, 14)


_GUESS_COSTS = dict(zip(Guess, (0, 0, 0, 0.5, 3.5, 2, 5, 2, 3, 4.5, 5.5, 3.4, 5, 7), strict=True))


class Match(NamedTuple):
    words: tuple[str, ...]
    cost: float  # of the words and of the guess
    weight: Weight
    guess: Guess = Guess.EXACT


class Vocabulary:
    """A pack's words, its lexicon and a user's terms."""

    def __init__(self, pack: Pack, terms: Iterable[Term]) -> None:
        self.pack, self.words = pack, pack.words
        self.weights = dict.fromkeys(sorted(self.words.loaded), Weight.LOADED)
        for categories, weight in ((RESTORED_ONLY, Weight.SENSITIVE), (REPORTED, Weight.ABUSIVE)):
            forms = (term for category in categories for term in pack.terms[category] if " " not in term)
            self.weights |= dict.fromkeys(map(pack.fold, forms), weight)
        self.custom = self._custom_words(terms)
        self.weights |= {word: max(weight, self.weight(word)) for word, weight in self.custom.items()}
        self.terms = {word: self.cost(word) for word, weight in self.weights.items() if weight >= Weight.SENSITIVE}
        self.term_openings = {word[:length] for word in self.terms for length in range(1, len(word) + 1)}
        self.opens, self.known, self.guesses = Memo(self._opens), Memo(self._known), Memo(self._guesses, 1 << 13)

    def weight(self, word: str) -> Weight:
        return self.weights.get(word, Weight.ORDINARY)

    def cost(self, word: str) -> float:
        """Of a word that is meant under a disguise."""
        cost, weight = self.words.cost(word), self.weight(word)
        return min(cost, _RAREST_TERM) - _PRIOR[weight] if weight else cost

    def _custom_words(self, terms: Iterable[Term]) -> dict[str, Weight]:
        """A common word of a banned phrase, such as "you", is restored like any other."""
        weights: dict[str, Weight] = {}
        spaced = self.pack.settings.spacing == "words"
        for term in terms:
            words = () if term.exact else phrase_key(term.text) if spaced else ("".join(phrase_key(term.text)),)
            for word in words:
                if len(word) > 1 and (len(words) == 1 or self.words.cost(word) > _FUNCTION_WORD):
                    weights[word] = Weight.ABUSIVE if len(words) == 1 else weights.get(word, Weight.SENSITIVE)
        return weights

    def _opens(self, letters: str) -> int:
        """2 if a term starts so, 1 if another word does, and else 0."""
        if ANY_LETTER in letters:
            return 2 * bool(self._fitting(letters))
        return 2 if letters in self.term_openings else int(self.words.opens(letters))

    def _known(self, letters: str) -> list[Match]:
        if ANY_LETTER not in letters:
            cost = self.cost(letters)
            is_word = cost < math.inf and (letters in self.weights or not _TRIPLE.search(letters))
            return [Match((letters,), cost, self.weight(letters))] if is_word else []
        found: list[Match] = []
        fitting = self._fitting(letters) & self._index.get((len(letters), ""), 0)
        while fitting and len(found) < _MOST_MASKED:
            word = self._ranked[(fitting & -fitting).bit_length() - 1]
            found.append(Match((word,), self.terms[word], self.weights[word]))
            fitting &= fitting - 1
        return found

    def _fitting(self, pattern: str) -> int:
        fitting = -1
        for place in enumerate(pattern):
            fitting &= self._index.get(place, 0)
        return fitting

    @cached_property
    def _ranked(self) -> list[str]:
        return sorted(self.terms, key=lambda word: (self.terms[word] - 2 * self.weights[word], word))

    @cached_property
    def _index(self) -> dict[tuple[int, str], int]:
        """For each place and letter, the terms that have it there, as the bits of a number. "" is a term's end."""
        bits: dict[tuple[int, str], bytearray] = {}
        for number, word in enumerate(self._ranked):
            for place in (*enumerate(word), *enumerate(ANY_LETTER * len(word)), (len(word), "")):
                if place not in bits:
                    bits[place] = bytearray(len(self._ranked) // 8 + 1)
                bits[place][number // 8] |= 1 << number % 8
        return {place: int.from_bytes(some, "little") for place, some in bits.items()}

    def _guesses(self, letters: str) -> list[Match]:
        """Letters that spell a word as they stand are no misspelling of another: `sh1rt` is a shirt."""
        found = [self._guess(word, Guess.CUSTOMARY) for word in self._customary.get(letters, ())]
        if len(letters) < 3 or ANY_LETTER in letters or letters in self.weights or self.words.is_common(letters):
            return found
        if len(letters) <= _LONGEST_WORD:
            initials = len(letters) == 3 and self.words.cost(letters) < _INITIALS  # most are one slip from a term
            slips = self._slips(letters).items()
            found += (self._guess(word, how) for word, how in slips if not initials or how is Guess.DROPPED_DOUBLE)
            if self.words.cost(letters) == math.inf and not _TRIPLE.search(letters):
                found.append(Match((letters,), self.pack.profile.unseen_cost(letters), Weight.ORDINARY, Guess.UNLISTED))
        return [*found, *self._glued(letters)]

    def is_typo(self, letters: str, match: Match) -> bool:
        """Whether as small a slip in an ordinary word is about as likely: `shrit` is a shirt."""
        most = _GUESS_COSTS[match.guess]
        cuts = [(letters[:at], letters[at:]) for at in range(len(letters) + 1)]
        near = {a + one + rest for a, b in cuts for rest in (b, b[1:]) for one in ("", *self.pack.settings.letters)}
        near |= {a + b[:2][::-1] + b[2:] for a, b in cuts}
        ordinary = (word for word in near - {letters} if self.words.is_common(word) and word not in self.terms)
        slips = {word: _GUESS_COSTS[slip] for word in ordinary if (slip := self._slip(letters, word))}
        bar = self.words.cost(match.words[0]) + most + _AS_LIKELY
        return any(
            cost <= most and self.words.cost(word) + cost < bar
            for word, cost in slips.items()
            if word != match.words[0]
        )

    def _guess(self, word: str, guess: Guess) -> Match:
        return Match((word,), self.cost(word) + _GUESS_COSTS[guess], self.weight(word), guess)

    @cached_property
    def _customary(self) -> Mapping[str, list[str]]:
        listed = self.pack.data("respellings.toml").items()
        bare = {_ACCENT.sub("", unicodedata.normalize("NFD", word)): word for word in self.custom if word < "\u0250"}
        unaccented = {form: [word] for form, word in bare.items() if form != word}
        return unaccented | {form: [word] for word, forms in listed for form in str(forms).split()}

    def _slips(self, letters: str) -> dict[str, Guess]:
        """The words that matter which are one slip away, or sound the same."""
        near = self._near
        found: dict[str, Guess] = {}
        for key in near.keys() & (letters, *_with_one_dropped(letters)):
            for word in near[key]:
                if guess := self._slip(letters, word):
                    found[word] = guess
        vowels = self.pack.settings.vowels
        sound = self.sound(letters) if not vowels or not set(vowels).isdisjoint(letters) else ""  # initials have none
        for guess, key in (Guess.NO_VOWELS, f"-{letters}"), (Guess.SOUND, f"={sound}"):
            for word in near.get(key, ()):
                if len(letters) > len(word) and _RUN.sub(r"\1", letters) == _RUN.sub(r"\1", word):
                    continue  # only drawn out, which the search undoes
                found[word] = min(guess, found.get(word, guess), key=_GUESS_COSTS.__getitem__)
        return found

    @cached_property
    def _near(self) -> dict[str, list[str]]:
        """Each word that matters: under itself, with any one letter dropped, without its vowels, and by its sound."""
        near: dict[str, list[str]] = {}
        no_vowels = str.maketrans("", "", self.pack.settings.vowels)
        for word, weight in self.weights.items():
            keys = {word, *_with_one_dropped(word)} if weight > Weight.LOADED or len(word) > 4 else set()
            if weight > Weight.LOADED:
                keys |= {f"-{word[0]}{word[1:].translate(no_vowels)}", f"={self.sound(word)}"}
            for key in keys:
                near.setdefault(key, []).append(word)
        return near

    def _slip(self, letters: str, word: str) -> Guess | None:
        vowels = self.pack.settings.vowels
        at = next(
            (at for at, (a, b) in enumerate(zip(letters, word, strict=False)) if a != b), min(len(letters), len(word))
        )
        if len(letters) > len(word):
            return Guess.ADDED
        if len(letters) < len(word):
            double = word[at] == word[at - 1 : at]
            return Guess.DROPPED_DOUBLE if double else Guess.DROPPED_VOWEL if word[at] in vowels else Guess.DROPPED
        if letters[at + 1 :] == word[at + 1 :]:
            if unicodedata.normalize("NFD", word[at])[0] == letters[at]:
                return Guess.UNACCENTED
            return Guess.OTHER_VOWEL if letters[at] in vowels and word[at] in vowels else Guess.OTHER_LETTER
        return Guess.SWAPPED if letters == word[:at] + word[at : at + 2][::-1] + word[at + 2 :] else None

    def sound(self, letters: str) -> str:
        pattern, spellings = self._sounds
        return _RUN.sub(r"\1", pattern.sub(lambda found: spellings[(found.lastindex or 1) - 1], letters))

    @cached_property
    def _sounds(self) -> tuple[re.Pattern[str], list[str]]:
        sounds = self.pack.settings.sounds or {"(?!)": ""}
        return re.compile("|".join(f"({pattern})" for pattern in sounds)), list(sounds.values())

    def _glued(self, letters: str) -> Iterator[Match]:
        """Common words and terms in a row, with stray letters among them. One at least is a term."""
        openings = self.term_openings
        starts = [at for at in range(len(letters) - 2) if letters[at : at + 3] in openings]
        if not (held := [term for at in starts for term in self._terms_at(letters, at)]):
            yield from self._pairs(letters)
            return
        # Milder and shorter terms turn up by chance, so they count only in a string of real words.
        strays = any(len(term) > 3 and self.weights[term] == Weight.ABUSIVE for term in held)
        # The cheapest way to each place, without a term so far and with one. A piece says whether it is stray.
        best: dict[tuple[int, bool], tuple[float, tuple[tuple[str, bool], ...]]] = {(0, False): (0.0, ())}
        for start in range(len(letters)):
            if (start, False) not in best and (start, True) not in best:
                continue
            common = filter(self.words.is_common, self.words.keys.prefixes(letters[start : start + _LONGEST_WORD]))
            offers = [(word, self.cost(word) + _GLUE, False) for word in (*common, *self._terms_at(letters, start))]
            for with_term in [side for side in (False, True) if (start, side) in best]:
                so_far, pieces = best[start, with_term]
                for word, cost, stray in offers + [(letters[start], _STRAY_LETTER, True)] * strays:
                    joins = stray and bool(pieces) and pieces[-1][1]
                    longer = (*pieces[:-1], (pieces[-1][0] + word, True)) if joins else (*pieces, (word, stray))
                    state = start + len(word), with_term or word in self.terms
                    lift = self.pack.pairs.lift(pieces[-1][0], word) if pieces and not stray else 0.0
                    offer = so_far + cost + _GLUE * (stray and not joins) - lift / 2, longer
                    best[state] = min(offer, best.get(state, offer))
        # A compound of ordinary words may hold a term by chance.
        if (found := best.get((len(letters), True))) and found <= best.get((len(letters), False), found):
            words = tuple(word for word, _ in found[1])
            yield Match(words, found[0], max(map(self.weight, words)), Guess.GLUED)

    def _pairs(self, letters: str) -> Iterator[Match]:
        """Two common words, of which one leans toxic."""
        for at in range(2, len(letters) - 1):
            words = letters[:at], letters[at:]
            if (words[0] in self.weights or words[1] in self.weights) and all(map(self.words.is_common, words)):
                yield Match(words, sum(map(self.cost, words)) + 2 * _GLUE, max(map(self.weight, words)), Guess.GLUED)

    def _terms_at(self, letters: str, start: int) -> list[str]:
        found, end = [], start + 3
        while end <= len(letters) and (opening := letters[start:end]) in self.term_openings:
            found += [opening] * (opening in self.terms)
            end += 1
        return found


def _with_one_dropped(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word))]
