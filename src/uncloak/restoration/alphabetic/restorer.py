"""Restores a language that parts its words by spaces: the candidates that the decision picks become edits."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, groupby, pairwise

from uncloak.languages.packs import Pack, Weight
from uncloak.lexicon import Term
from uncloak.restoration import kinds
from uncloak.restoration.alphabetic.candidates import Candidates
from uncloak.restoration.alphabetic.channels import KINDS, Channels, Move, counts
from uncloak.restoration.alphabetic.features import FEATURES
from uncloak.restoration.alphabetic.rivals import Weighed, weigh
from uncloak.restoration.alphabetic.search import Candidate
from uncloak.restoration.alphabetic.vocabulary import Guess, Vocabulary
from uncloak.restoration.alphabetic.written import has_odd_case
from uncloak.restoration.decision import decision
from uncloak.restoration.edits import Edit, Repair
from uncloak.text.words import Word, phrase_key, split_words

_GUESSED = kinds.SPELLING | kinds.MASK | kinds.GLUED


class AlphabeticRestorer:
    def __init__(self, pack: Pack, terms: Iterable[Term], glyphs: Mapping[str, Iterable[str]]) -> None:
        self._pack, self.vocabulary = pack, Vocabulary(pack, terms)
        self.channels = Channels(pack, glyphs, "".join(self.vocabulary.custom))
        self._candidates = Candidates(self.vocabulary, self.channels, glyphs)

    def candidates(self, text: str, guest: bool) -> list[Weighed]:
        """Every edit that the decision is asked about. They may overlap."""
        found = self._candidates(text)
        return weigh(text, found, self.vocabulary, guest) if found else []

    def repair(self, text: str, guest: bool = False) -> list[Repair]:
        """The repairs of a text, in order. A `guest` language is read only for its terms."""
        if not (weighed := self.candidates(text, guest)):
            return []
        decide = decision("alphabetic", FEATURES)
        probabilities = decide.probabilities([row for _, row in weighed])
        taken, repairs, heading = bytearray(len(text)), [], text.istitle()
        for probability, (one, _) in sorted(zip(probabilities, weighed, strict=True), key=lambda pair: -pair[0]):
            if any(taken[one.start : one.end]):
                continue
            shown = probability >= decide.shown and not self._may_be_innocent(text, one, heading)
            if shown or (probability >= decide.scored and one.match.weight):
                taken[one.start : one.end] = b"\1" * (one.end - one.start)
                repairs.append(self._repair(text[one.start : one.end], one, shown).moved(one.start))
        return sorted(
            (one for one in repairs if one.edit.original != one.edit.replacement), key=lambda one: one.edit.start
        )

    def _may_be_innocent(self, text: str, one: Candidate, heading: bool) -> bool:
        """A mere misspelling may be of another word, and what sounds like abuse a foreign name."""
        if one.tally or one.match.guess <= Guess.CUSTOMARY or one.match.words[0] in self.vocabulary.custom:
            return False
        before = text[max(0, one.start - 3) : one.start].strip()
        capitalised = text[one.start : one.end].istitle() and before[-1:] not in ".!?"
        alike = one.match.guess is Guess.SOUND and self._pack.words.cost(one.letters) < math.inf
        return (capitalised and alike and not heading) or self.vocabulary.is_typo(one.letters, one.match)

    def _repair(self, source: str, one: Candidate, shown: bool) -> Repair:
        guess, (before, after) = one.match.guess, one.numbers
        found = sum({KINDS[move] for move, count in zip(Move, counts(one.tally), strict=True) if count})
        found |= kinds.GLUED * (guess is Guess.GLUED or bool(before or after)) | kinds.SPELLING * (guess > Guess.GLUED)
        pieces = [(0, before, source[:before])] * bool(before) + list(self._pieces(source[: len(source) - after], one))
        pieces += [(len(source) - after, len(source), source[-after:])] * bool(after)
        words = tuple(Word(start, end, key) for start, end, word in pieces for key in phrase_key(word))
        edit = Edit(
            0, len(source), source, " ".join(word for _, _, word in pieces), kinds.kind_names(found or kinds.CASE)
        )
        weight = one.match.weight
        sure = shown and (not found & _GUESSED or weight == Weight.ABUSIVE) and not self._swallows_term(source, words)
        # The guesses weigh a mere misspelling against ordinary words too, so they are the better judge of it.
        return Repair(edit, words, sure, shown, weight, rival=not shown and not one.tally)

    def _pieces(self, source: str, one: Candidate) -> Iterator[tuple[int, int, str]]:
        """Each word with its span, in the case that its writer used where that is clear."""
        words, places = one.match.words, one.places
        cuts = [0, *accumulate(map(len, words[:-1])), len(places)]
        for word, (first, last) in zip(words, pairwise(cuts), strict=True):
            start, end = places[first], len(source) if last == len(places) else places[last]
            if last < len(places):
                end = max(places[last - 1] + 1, start + len(source[start:end].rstrip("_-.&+*/")))
            letters = "".join(filter(str.isalpha, source[start:end]))
            if len(word) == last - first and not has_odd_case(letters):
                written = self._as_written(source, word, places[first:last])
                word = word if has_odd_case(written) else written
            if (len(letters) > 1 and letters.isupper()) or word in self._pack.settings.capitals:
                word = word.upper()
            elif source[start].isupper() and not has_odd_case(letters) and not word[0].isupper():
                word = word.capitalize()
            yield start, end, word

    def _as_written(self, source: str, word: str, places: tuple[int, ...]) -> str:
        """Letters that were right stay, where the tables hold them in another form, as they hold ß."""
        groups = groupby(zip(places, word, strict=True), lambda pair: pair[0])
        meant = [(source[at], "".join(letter for _, letter in group)) for at, group in groups]
        return "".join(written if self._pack.fold(written) == letters else letters for written, letters in meant)

    def _swallows_term(self, source: str, words: Iterable[Word]) -> bool:
        """A term that an edit swallows may have been the abuse."""
        terms = self.vocabulary.terms
        within = "".join(word.key for word in words if word.key in terms)
        restored = {word.key for word in words}
        return any(
            word.key in terms and word.key not in restored and not within.startswith(word.key)
            for word in split_words(source)
        )
