"""Gathers a text's guesses, and keeps of each what is worth a scorer's time."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from uncloak.hanzi.script import HAN
from uncloak.languages import DEFAULT, pack, packs
from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.restorer import AlphabeticRestorer
from uncloak.restoration.guesses.encodings import unescaped
from uncloak.restoration.guesses.prose import WORD, Prose
from uncloak.restoration.guesses.speller import Speller
from uncloak.restoration.guesses.tricks import Tricks
from uncloak.restoration.offers import SEVERAL
from uncloak.restoration.restorer import Restorer
from uncloak.survey import Survey
from uncloak.text.spans import Change, Spans, splice
from uncloak.text.words import BY_CHARACTER, PUNCTUATION

_SHORT = 240  # characters. Of a longer text, only the sentences in which a guess may matter are scored again
_SENTENCE = re.compile(rf"[^.!?\n]{{1,{_SHORT}}}(?:[.!?\n]+|\b|$)|\S", re.S)
# Moving spaces drops these, which may be a disguise. It is compiled when first used: wide ranges take milliseconds.
_TELLING = rf"[\d@$*]|{BY_CHARACTER.pattern}"
_PICTURE = re.compile("[\U0001f300-\U0001faff]")
_FAR_LIKELIER = 8.0  # in nats: by so much must a trick beat restoring to take its place
_PLAIN_WORDS = 2  # of the default language, by which it is taken to be there among unspaced text


class Guess(NamedTuple):
    text: str
    language: str
    rival: bool = False  # another reading is likelier


class Unwrapped(NamedTuple):
    text: str
    language: str
    explains: bool  # it is the whole text, and all that it changed became words: other guesses would be mere chance
    replaces: bool  # and none of what it changed was a word or an emoji, so the text as written says nothing more


class _Reader(NamedTuple):
    prose: Prose
    speller: Speller
    tricks: Tricks


class Guesser:
    def __init__(self, restorer: Restorer) -> None:
        self._restorer, self._readers = restorer, dict[str, _Reader]()

    def unwrapped(self, text: str, restored: str, language: str) -> Unwrapped | None:
        """The text with the tricks undone that were played on the whole of it. It has yet to be restored."""
        decoded = unescaped(text)
        codes = self._languages(decoded, language)
        if DEFAULT not in codes and (not codes or self._reader(codes[0]).tricks.has_scraps(decoded)):
            codes.append(DEFAULT)
        undone = [Guess(self._reader(code).tricks.undone(decoded, restored), code) for code in codes]
        if len(undone) > 1 and any(one.text != text for one in undone):
            undone.sort(key=lambda one: self._reader(one.language).prose.cost(one.text))
        whole, code, _ = undone[0]
        if not (part := self._new_part(whole, text, code, whole=len(whole) <= _SHORT)):
            return None
        new = set(WORD.findall(whole)) - set(WORD.findall(text))
        complete = len(whole) <= _SHORT and len(re.findall(_TELLING, whole)) >= len(re.findall(_TELLING, decoded))
        prose = self._reader(code).prose
        legible = len(new) > 1 and not any(map(prose.is_odd, new))
        legible = legible and prose.cost(whole) + _FAR_LIKELIER < prose.cost(restored)
        lost = set(WORD.findall(text)) - set(WORD.findall(whole))
        garble = not any(len(word) > 2 and prose.is_word[word] for word in lost)
        garble = garble and set(_PICTURE.findall(text)).issubset(whole)
        explains = complete and (legible or whole == decoded)
        return Unwrapped(part, code, explains, explains and garble)

    def respelt(self, restored: str, unguessed: str, language: str) -> Iterator[Guess]:
        """`unguessed` lacks the edits of `restored` that may be wrong, so that it can be read in another way."""
        sources = [unguessed, restored] if len(restored) <= _SHORT else [unguessed]
        for code in self._languages(restored, language):
            _, speller, tricks = self._reader(code)
            for text in dict.fromkeys(_excerpt(one, speller.may_matter) for one in sources):
                for rank, changes in enumerate(speller.respellings(text).readings):
                    if changes and (guess := self._applied(text, changes, code)) != text:
                        part = self._new_part(guess, restored, code, whole=len(restored) <= _SHORT)
                        yield from [Guess(part, code, rank > 0)] * bool(part)
            if (disentangled := tricks.disentangled(restored)) != restored:
                yield Guess(disentangled, code, True)

    def settled(self, text: str, language: str) -> str:
        """With the respellings that are beyond doubt. A scorer may take garble for abuse, so it gets this instead."""
        if len(text) > _SHORT or self._languages(text, language) != [language]:
            return text
        sure = self._reader(language).speller.respellings(text).sure
        return self._applied(text, sure, language) if sure else text

    def reread(self, text: str) -> list[Guess]:
        """The guesses at Han text."""
        if not HAN.search(text):
            return []
        survey = Survey(text)
        return [Guess(guess, survey.language, rival) for guess, rival in self._restorer.han_guesses(survey)]

    def _applied(self, text: str, changes: Sequence[Change], language: str) -> str:
        """Links are full of words that no table has, so only abuse is guessed there."""
        links, weight = Spans(Survey(text).links), self._reader(language).prose.vocabulary.weight
        kept = [
            (start, end, words)
            for start, end, words in changes
            if not links.meet(start, end) or (" " in words and Weight.ABUSIVE in map(weight, words.split()))
        ]
        respelt, prose = splice(text, kept), self._reader(language).prose
        # Where a whole text is scrambled, the nearest words are near by chance.
        words = WORD.findall(respelt)
        return respelt if sum(not prose.is_odd(word) for word in words) * 2 > len(words) else text

    def _new_part(self, guess: str, text: str, language: str, whole: bool) -> str:
        if guess == text:
            return ""
        if whole:
            return guess.strip()
        prose = self._reader(language).prose
        known = {prose.pack.fold(chunk.strip(PUNCTUATION)) for chunk in text.split()}

        def matters(sentence: str) -> bool:
            new = {prose.pack.fold(chunk.strip(PUNCTUATION)) for chunk in sentence.split()} - known
            return len(new) >= SEVERAL or not new.isdisjoint(prose.vocabulary.weights)

        return "".join(filter(matters, _SENTENCE.findall(guess)))

    def _languages(self, text: str, spoken: str) -> list[str]:
        """A garbled text looks foreign, so the default language is tried wherever it knows as many words."""
        if spoken == DEFAULT:
            return [DEFAULT]
        own = spoken in packs() and pack(spoken).settings.engine == "alphabetic"
        own = own and pack(spoken).settings.spacing == "words"
        words = WORD.findall(text)

        def known(code: str) -> int:
            return sum(pack(code).profile.cost(pack(code).fold(word)) < 11 for word in words)

        return [spoken] * own + [DEFAULT] * (known(DEFAULT) >= (known(spoken) if own else _PLAIN_WORDS))

    def _reader(self, language: str) -> _Reader:
        if language not in self._readers:
            engine = self._restorer.engine(language)
            assert isinstance(engine, AlphabeticRestorer)
            prose = Prose(engine.vocabulary)
            self._readers[language] = _Reader(prose, Speller(prose, engine.channels), Tricks(prose))
        return self._readers[language]


def _excerpt(text: str, matters: Callable[[str], bool]) -> str:
    return text if len(text) <= _SHORT else "".join(filter(matters, _SENTENCE.findall(text)))
