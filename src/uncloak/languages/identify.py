"""Says which language each stretch of spaced words is in, by the packs' profiles.

Each word has a cost in each language, and changing language has one too. The cheapest path is the answer.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import compress, count, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from uncloak.languages import DEFAULT, pack, packs
from uncloak.languages.tables import BUCKETS, LISTED, PROFILE, SCALE, UNSEEN, Profile, letter_buckets, script_of
from uncloak.resources import OTHER_LANGUAGES
from uncloak.text.memo import Memo
from uncloak.text.words import LETTERS, PUNCTUATION, fold

Costs = NDArray[np.float64]  # one for each language

_CHUNK = re.compile(r"\S+")
_PLAIN = re.compile(rf"{LETTERS.pattern}(?:'[a-z]{{1,2}})?")
_CLITIC = re.compile(r"'(?:s|t|d|m|re|ve|ll)$")
_TRIPLE = re.compile(r"(.)\1{2,}")
_AS_LETTERS = str.maketrans("0134578@$!|+", "oieastbasiit")
_SENTENCE_ENDS = (".", "!", "?", "؟", "।")
# The languages that have no profile, and that their script gives away.
_BY_SCRIPT = {
    "HEBREW": "he",
    "THAI": "th",
    "BENGALI": "bn",
    "TAMIL": "ta",
    "GEORGIAN": "ka",
    "ARMENIAN": "hy",
    "": "und",
}
# Costs, in nats: of taking up a language, of leaving one, and the most that one word can count for.
_DECLARED, _PACKED, _OTHER = -8.0, 3.5, 9.0
_WITHIN_SENTENCE, _BETWEEN_SENTENCES, _BETWEEN_SCRIPTS = 14.0, 7.0, 1.0
_STRANGE_WORD, _STRANGE_SCRIPT = 9.0, 30.0
_UNSURE, _UNSURE_OF_DEFAULT, _CHAT = 2.0, 4.0, 4.0
_FUNCTION_WORD, _RARE = 7.5, 15.0
_REACH, _SHORT, _FEW = 6, 6, 3  # words


class Passage(NamedTuple):
    """Prose in a language. The likeliest passages cover a text; others overlap them where it may be read otherwise."""

    start: int
    end: int
    language: str
    likeliest: bool = True


class _Word(NamedTuple):
    costs: Costs
    scripts: frozenset[str]


def identify(text: str, declared: str | None) -> list[Passage]:
    return _identifier().passages(text, declared)


class _Identifier:
    def __init__(self) -> None:
        self._profiles = {code: one.profile for code, one in packs().items() if (one.folder / PROFILE).is_file()}
        self._packed = list(self._profiles)
        self._abuse: dict[str, list[str]] = {}
        for code, profile in self._profiles.items():
            for term in profile.strings("abuse"):
                self._abuse.setdefault(term, []).append(code)
        self._profiles |= {path.stem: Profile(path) for path in sorted(OTHER_LANGUAGES.glob("*.npz"))}
        self._codes = [*self._profiles, *_BY_SCRIPT.values()]
        self._scripts = [*(profile.script for profile in self._profiles.values()), *_BY_SCRIPT]
        self._priors = np.array(
            [0 if code == DEFAULT else _PACKED if code in packs() else _OTHER for code in self._codes]
        )
        self._default = self._codes.index(DEFAULT)
        self._settled = np.array([_STRANGE_SCRIPT * (code != DEFAULT) for code in self._codes])
        self._rivals = [one for one in self._profiles.values() if one.script == self._profiles[DEFAULT].script]
        self._odd, self._doubts = Memo(self._oddness), Memo(self._doubt, 1 << 13)
        self._words, self._terms = Memo(self._word, 1 << 13), Memo(self._term, 1 << 13)

    def passages(self, text: str, declared: str | None) -> list[Passage]:
        headline = text.isupper() or (text.istitle() and text.count(" ") > 2)
        chunks = (text.lower() if headline else text).split()
        odd = list(map(self._odd.__getitem__, chunks))
        if declared in self._codes and declared != DEFAULT:
            opened = set(range(len(chunks)))
        else:
            opened = self._open(chunks, odd) if any(odd) or len(chunks) <= _SHORT else set()
        if not opened and not any(self._is_foreign_term(chunk) for chunk in compress(chunks, odd)):
            return [Passage(0, len(text), DEFAULT)]
        bounds = [0, *[chunk.start() for chunk in _CHUNK.finditer(text)][1:], len(text)]
        priors = self._priors + [_DECLARED * (code == declared) for code in self._codes]
        priors += _CHAT * (priors > 0) * (text.isascii() and len(chunks) <= _FEW)  # as "gg wp" is
        found = []
        for first, last, language, costs in self._runs(chunks, opened, priors):
            found.append(Passage(bounds[first], bounds[last], language))
            for rival in sorted(self._rivals_of(language, costs, chunks[first:last])):
                found.append(Passage(bounds[first], bounds[last], rival, False))
            for at in range(first, last):
                for guest in self._guests(chunks[at], language, at in opened) if odd[at] or at in opened else ():
                    found.append(Passage(bounds[max(first, at - _REACH)], bounds[min(last, at + _REACH)], guest, False))
        return found

    def _rivals_of(self, language: str, costs: Costs, chunks: Sequence[str]) -> set[str]:
        """What a run may as well be in. The default language is given more doubt, and its rivals must know a word."""
        margins = dict(zip(self._codes, costs - costs.min(), strict=True))
        second = self._codes[np.argsort(costs)[1]]
        found = {code for code, most in ((second, _UNSURE), (DEFAULT, _UNSURE_OF_DEFAULT)) if margins[code] < most}
        if language == DEFAULT and found - {DEFAULT}:
            unknown = [self._terms[chunk][0] for chunk in chunks if self._is_unknown(chunk)]
            found = {code for code in found & self._profiles.keys() if any(map(self._profiles[code].value, unknown))}
        return found - {language}

    def _oddness(self, chunk: str) -> int:
        """2 beyond ASCII, 1 for a word that is rare in the default language and is no name, and else 0."""
        word = chunk.strip(PUNCTUATION).replace("’", "'")
        if not word.isascii():
            return 2 * any(map(str.isalpha, word))
        cost = self._profiles[DEFAULT].cost(key := _CLITIC.sub("", word.lower()) if "'" in word else word.lower())
        if cost < (_FUNCTION_WORD if len(word) < 4 else math.inf) or key == word.upper() or word[0] in "@#":
            return 0
        if key in self._abuse:
            return DEFAULT not in self._abuse[key]
        return not (key.isalpha() and (word[0].isupper() or (len(key) > 6 and pack(DEFAULT).words.is_listed(key))))

    def _doubt(self, chunk: str) -> int:
        """An odd word's oddness, unless it is about as likely in the default language as in any other."""
        if (oddness := self._odd[chunk]) != 1:
            return oddness
        plain = _undisguised(chunk.strip(PUNCTUATION).lower().replace("’", "'").partition("'")[0])
        if plain in self._abuse:
            return DEFAULT not in self._abuse[plain]
        bar = min(self._profiles[DEFAULT].cost(plain), 16) - 3
        return any(one.cost(plain) < bar for one in self._rivals)

    def _is_foreign_term(self, chunk: str) -> bool:
        return bool(codes := self._terms[chunk][1]) and DEFAULT not in codes

    def _open(self, chunks: Sequence[str], odd: Sequence[int]) -> set[int]:
        """The words worth weighing: those around doubts that come together. Most English has none."""
        first = chunks[0].lower() if chunks else ""
        if len(chunks) == 1 and self._profiles[DEFAULT].value(first.strip(PUNCTUATION)):
            return set()
        chunks, odd, doubt = [first, *chunks[1:]], [self._odd[first], *odd[1:]], self._doubts.__getitem__
        if len(chunks) <= _SHORT:
            return set(range(len(chunks))) if any(map(self._is_unknown, chunks)) or any(map(doubt, chunks)) else set()
        close = (at for at in compress(count(), odd) if sum(odd[at : at + 3]) > 1)
        crowded = (at for at in close if doubt(chunks[at]) and sum(map(doubt, chunks[at : at + 3])) > 1)
        return {near for at in crowded for near in range(max(0, at - _REACH), min(len(chunks), at + _REACH + 2))}

    def _is_unknown(self, chunk: str) -> bool:
        """Whether it is no name, and no word of the default language."""
        word = chunk.strip(PUNCTUATION)
        return word[:1].isalpha() and not word[0].isupper() and pack(DEFAULT).words.cost(fold(word)) > _RARE

    def _runs(self, chunks: list[str], opened: set[int], priors: Costs) -> Iterator[tuple[int, int, str, Costs]]:
        """Viterbi's search. Gives each run of chunks with its language, and with its cost in every language."""
        places = [at for at in range(len(chunks)) if at in opened or not at or at - 1 in opened]
        rows = [self._evidence(chunks, at) if at in opened else self._settled for at in places]
        totals, steps, scripts = priors + rows[0], [], self._words[chunks[0]].scripts
        for at, row in zip(places[1:], rows[1:], strict=True):
            before, scripts = scripts, self._words[chunks[at]].scripts or scripts
            change = _BETWEEN_SENTENCES if chunks[at - 1].endswith(_SENTENCE_ENDS) else _WITHIN_SENTENCE
            best = int(totals.argmin())
            changed = totals[best] + priors.clip(0) + (_BETWEEN_SCRIPTS if before.isdisjoint(scripts) else change)
            steps.append((best, changed < totals))
            totals = np.minimum(totals, changed) + row
        path = [int(totals.argmin())]
        for best, changes in reversed(steps):
            path.append(best if changes[path[-1]] else path[-1])
        done, places = 0, [*places, len(chunks)]
        for number, run in groupby(reversed(path)):
            first, done = done, done + len(list(run))
            yield places[first], places[done], self._codes[number], sum(rows[first:done], priors)

    def _evidence(self, chunks: list[str], at: int) -> Costs:
        """A name says little of the language around it, and letters that are spelled out say less."""
        costs, chunk = self._words[chunks[at]].costs, chunks[at]
        spelled_out = len(chunk) == 1 and 1 in map(len, chunks[max(0, at - 1) : at] + chunks[at + 1 : at + 2])
        # A capital opens a sentence too, but a signature or a salutation is none.
        opens = chunks[at - 1].endswith(_SENTENCE_ENDS) if at else _is_sentence(chunks)
        name = chunk[0].isupper() and not opens
        share = 0.1 if spelled_out else 0.4 if name else 1.0
        return costs if share == 1 else np.where(costs < _STRANGE_SCRIPT, share * costs, costs)

    def _word(self, chunk: str) -> _Word:
        """A chunk with symbols in it is several words, or one in disguise. One that mixes scripts fits any of them."""
        word = fold(chunk[:80].strip(PUNCTUATION))
        parts = [word] if _PLAIN.fullmatch(word) else LETTERS.findall(word)
        scripts = frozenset(map(self._script, unicodedata.normalize("NFKC", "".join(parts)))) - {"none"}
        if not scripts or word.startswith(("@", "#")):
            return _Word(np.zeros(len(self._codes)), frozenset())
        possible = np.array([script in scripts for script in self._scripts])
        costs = np.zeros(len(self._codes))
        if len(scripts) == 1:
            [script] = scripts
            costs = sum((self._costs(part, script) for part in parts), costs)
            if (joined := _undisguised(word)) != word:
                costs = np.minimum(costs, self._costs(joined, script) + UNSEEN)
                costs *= 1 if word.replace("'", "").isalpha() else 0.7
            costs = (costs - costs[possible].min()).clip(0, _STRANGE_WORD)
        return _Word(np.where(possible, costs, _STRANGE_SCRIPT), scripts)

    def _script(self, letter: str) -> str:
        if letter.isascii():
            return "LATIN"
        script = script_of(letter)
        return script if script in self._scripts else "" if unicodedata.category(letter) == "Lo" else "none"

    def _costs(self, word: str, script: str) -> Costs:
        """Letters alone are weak evidence, so they count for little where no profile has the word."""
        trigrams, contexts = letter_buckets(word)
        costs = np.zeros(len(self._codes))
        unseen = UNSEEN + (self._letters[1][contexts].sum(0, int) - self._letters[0][trigrams].sum(0, int)) / SCALE
        values = np.array([one.value(word) if one.script == script else 0 for one in self._profiles.values()])
        costs[: len(values)] = (
            np.where(values, (values & ~LISTED) / SCALE, np.maximum(unseen, 14)) if values.any() else 0.4 * unseen
        )
        if values.any() and script == self._scripts[self._default]:  # its whole table is at hand, slang and all
            costs[self._default] = min(costs[self._default], pack(DEFAULT).words.cost(word))
        return costs

    @cached_property
    def _letters(self) -> list[NDArray[np.uint8]]:
        """The profiles' models of letters, side by side."""
        tables = [[one.arrays[name] for one in self._profiles.values()] for name in ("trigrams", "contexts")]
        return [np.stack(some, axis=1).reshape(BUCKETS, -1) for some in tables]

    def _term(self, chunk: str) -> tuple[str, Sequence[str]]:
        word = _undisguised(fold(chunk[:80].strip(PUNCTUATION)))
        return word, self._abuse.get(word, ()) if len(word) > 3 or not word.isascii() else ()

    def _guests(self, chunk: str, host: str, weighed: bool) -> Iterator[str]:
        """Other languages that a word must also be read in: it is abuse in one, or partly in its script."""
        word, codes = self._terms[chunk]
        if codes and host not in codes:
            guest, parts = DEFAULT if DEFAULT in codes else codes[0], LETTERS.findall(fold(chunk))
            # A compound of the host's own words, as "as-is", is no disguise.
            own = "".join(parts) == word and all(len(part) > 1 and is_false_friend(part, host, guest) for part in parts)
            yield from [] if own or is_false_friend(word, host, guest) else [guest]
        if weighed and len(scripts := self._words[chunk].scripts) > 1:
            for script in sorted(scripts - {self._scripts[self._codes.index(host)]}):
                alike = [code for code in self._packed if self._profiles[code].script == script]
                yield from [DEFAULT] if DEFAULT in alike else alike[:1]


def is_false_friend(word: str, host: str, guest: str) -> bool:
    """Whether a word that is abuse in the guest language is an ordinary one of the host, as "slut" is in Swedish."""
    if host == guest or host not in packs() or pack(host).settings.spacing != "words":
        return False
    words = pack(host).words
    return words.is_listed(word) and (guest != DEFAULT or words.cost(word) < pack(guest).profile.cost(word) + 2)


def _is_sentence(chunks: Sequence[str]) -> bool:
    return chunks[-1].endswith(_SENTENCE_ENDS) or any(chunk[0].islower() for chunk in chunks[1:_SHORT])


def _undisguised(word: str) -> str:
    """A rough guess, which is enough to tell a language by."""
    if word.isalpha() and word.isascii():
        return _TRIPLE.sub(r"\1", word)
    word = unicodedata.normalize("NFKC", word).replace("\u0640", "")
    latin = not any(letter > "\u024f" and letter.isalpha() for letter in word)
    return _TRIPLE.sub(r"\1", "".join(LETTERS.findall(word.translate(_AS_LETTERS) if latin else word)))


@cache
def _identifier() -> _Identifier:
    return _Identifier()
