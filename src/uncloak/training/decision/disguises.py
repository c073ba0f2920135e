"""Plants disguises in a text, and remembers what each stands for."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

from uncloak.attacks import english_words as attacks
from uncloak.languages.packs import Weight
from uncloak.restoration.alphabetic.channels import lookalikes
from uncloak.restoration.alphabetic.vocabulary import Vocabulary
from uncloak.text.hangul import decomposed
from uncloak.text.markup import COLOUR_CODES
from uncloak.text.words import BY_CHARACTER, MARKS

WORD = re.compile(
    rf"(?<![\w@#&/'’*{MARKS}])(?:[^\W\d_][{MARKS}]*)+(?![\w*{MARKS}]|['’]t)|(?<=\b[dl]['’])[^\W\d_]{{3,}}"
)
_USUAL_SEPARATORS, _RARE_SEPARATORS = ".-_*", [*" ,;/|~+'·•&=", "..", "__", "--", "**", ". ", "👏", "😂", "\n"]

# What may stand around a word, and be no part of its disguise.
_FRAMES = [
    *("#|", "@|", "|'s") * 2,
    "_|_",
    "*|*",
    "**|**",
    "(|)",
    '"|"',
    "😂|😂",
    "^1|",
    ":|:",
    "|.com",
    "|_",
    "|*",
    "|!!",
]


class Plant(NamedTuple):
    start: int
    end: int
    meant: tuple[str, ...]  # any of these is right


Way = Callable[[str, Random], str]


class Planter:
    """Words that matter are disguised more often than others, and in more ways."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._pack = vocabulary, vocabulary.pack
        self._glyphs: list[dict[str, list[str]]] = [{}, {}]  # the usual ones, and all
        for glyph, letter, far in lookalikes(self._pack, {}):
            self._glyphs[1].setdefault(letter, []).append(glyph)
            if not far and len(glyph) == 1 and glyph.isascii():
                self._glyphs[0].setdefault(letter, []).append(glyph)
        self._terms = sorted(word for word in vocabulary.terms if word.isalpha())
        self._customary = self._pack.data("respellings.toml")
        latin = "a" in self._pack.settings.letters
        self._any_word: dict[Way, float] = {
            self._light: 8,
            self._heavy: 3,
            self._leet: 1.5,
            self._stacked: 0.8,
            self._any_glyph: 1,
            attacks.separator: 1.5,
            attacks.invisible: 0.3,
            attacks.markup: 0.4,
            self._coloured: 0.15,
            self._cut: 0.7,
        }
        if latin:
            self._any_word |= {
                self._obfuscated: 9 if self._pack.code == "en" else 1,
                attacks.lookalike: 1.5,
                self._styled: 0.4,
            }
        self._loaded = self._any_word | {self._slip: 9, self._drawn_out: 5, attacks.accent: 0.7}
        self._term = self._loaded | {
            self._slip: 11,
            self._masked: 3,
            self._slip_and_more: 2,
            self._leet: 3,
            self._stacked: 2.5,
            attacks.accent: 1,
            self._cut: 1.5,
        }

    def plant(self, text: str, rng: Random) -> tuple[str, list[Plant]]:
        words = list(WORD.finditer(text))
        if not words:
            return text, []
        weights = [self._vocabulary.weight(self._pack.fold(word[0])) for word in words]
        [at] = rng.choices(
            range(len(words)),
            [
                (min(len(word[0]), 5) - 0.8) * (1, 5, 12, 25)[weight]
                for word, weight in zip(words, weights, strict=True)
            ],
        )
        style = rng.random()
        if style < (0, 0.04, 0.07, 0.14)[weights[at]]:
            start, end, written, meant = self._glued(text, words, at, rng)
            return text[:start] + written + text[end:], [Plant(start, start + len(written), meant)]
        # A writer keeps to one way: for one word, for a few in a row, or all over.
        chosen = range(max(0, at - rng.randint(0, 2)), at + rng.randint(1, 2)) if style > 0.7 else [at]
        chosen = [other for other in range(len(words)) if other == at or rng.random() < 0.6] if style > 0.9 else chosen
        ways = (self._any_word, self._loaded, self._term, self._term)[
            min(weights[other] for other in chosen if other < len(words))
        ]
        [way] = rng.choices(list(ways), list(ways.values()))
        result, plants, done = "", [], 0
        for other in (other for other in chosen if other < len(words)):
            plain = words[other][0]
            if weights[other] >= Weight.SENSITIVE and rng.random() < 0.25:
                plain = rng.choice(self._terms)
            written = way(plain, rng)
            if self._vocabulary.weight(plain.lower()) == Weight.ABUSIVE and rng.random() < 0.04:
                written = self._odd_case(plain, rng)
            elif self._vocabulary.words.is_common(self._pack.fold(written)):
                written = plain
            before, after = (rng.choice(_FRAMES) if rng.random() < 0.07 else "|").split("|")
            result += text[done : words[other].start()] + before
            plants.append(Plant(len(result), len(result) + len(written), (self._pack.fold(plain),)))
            result, done = result + written + after, words[other].end()
        return result + text[done:], plants

    def _edited(
        self, word: str, places: list[int], rng: Random, glyphs: dict[str, list[str]], separators: list[str]
    ) -> str:
        letters = list(word)
        for at in places:
            letter, draw = self._pack.fold(word[at]), rng.random()
            if draw < 0.5 and letter in glyphs:
                letters[at] = rng.choice(glyphs[letter])
            elif draw < 0.8 and at + 1 < len(word):
                letters[at] += rng.choice(
                    [*separators, *["\u0640" * rng.randint(1, 3)] * 3 * ("\u0620" < letter < "\u064b")]
                )
            elif not re.match(f"[{MARKS}]", letter):
                letters[at] += letter * rng.choice([2, 2, 2, 3, 5])
        return "".join(letters)

    def _light(self, word: str, rng: Random) -> str:
        places = rng.sample(range(len(word)), min(len(word), rng.choice([1, 1, 2, 2, 3])))
        return self._edited(word, places, rng, self._glyphs[0], [*_USUAL_SEPARATORS])

    def _heavy(self, word: str, rng: Random) -> str:
        places = [at for at in range(len(word)) if rng.random() < 0.5]
        return self._edited(word, places, rng, self._glyphs[0], [*_USUAL_SEPARATORS * 2, *_RARE_SEPARATORS])

    def _leet(self, word: str, rng: Random) -> str:
        """A few letters, each by the same glyph throughout."""
        usual = self._glyphs[0]
        glyphs = {one: rng.choice(usual[one]) for one in sorted(usual.keys() & set(word)) if rng.random() < 0.6}
        return word.translate(str.maketrans(glyphs))

    def _stacked(self, word: str, rng: Random) -> str:
        first = rng.choice([attacks.repeat, attacks.repeat, self._drawn_out, self._leet])
        then = rng.choice([attacks.separator, attacks.separator, attacks.accent, attacks.lookalike, self._styled])
        return then(first(word, rng), rng)

    def _any_glyph(self, word: str, rng: Random) -> str:
        places, glyphs = rng.sample(range(len(word)), min(len(word), rng.randint(1, 2))), self._glyphs[1]
        return "".join(rng.choice(glyphs.get(one, [one])) if at in places else one for at, one in enumerate(word))

    def _obfuscated(self, word: str, rng: Random) -> str:
        written = attacks.obfuscation(word, rng, rng.choice([0.3, 0.5, 0.5, 0.99, 0.99]))
        return "".join(one.swapcase() if rng.random() < 0.05 else one for one in written)

    def _styled(self, word: str, rng: Random) -> str:
        word = rng.choice([word, word, word, attacks.repeat(word, rng)])
        indicators = [chr(0x1F1E6 + ord(one) - 97) if "a" <= one <= "z" else one for one in word.lower()]
        struck = "".join(
            one + "".join(chr(rng.randint(0x300, 0x36F)) for _ in range(rng.randint(1, 3))) for one in word
        )
        return rng.choice([attacks.fullwidth(word, rng), attacks.fullwidth(word, rng), " ".join(indicators), struck])

    def _coloured(self, word: str, rng: Random) -> str:
        return "".join(
            one + rng.choice(COLOUR_CODES) * (at < len(word) - 1 and rng.random() < 0.3) for at, one in enumerate(word)
        )

    def _cut(self, word: str, rng: Random) -> str:
        """By spaces. An ordinary word is not cut into others, as nobody could tell."""
        cuts = sorted(rng.sample(range(1, len(word)), min(len(word) - 1, rng.choice([1, 1, 2, 3]))))
        parts = [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]
        plain = all(self._vocabulary.words.is_common(self._pack.fold(part)) for part in parts)
        return word if plain and self._pack.fold(word) not in self._vocabulary.terms else " ".join(parts)

    def _drawn_out(self, word: str, rng: Random) -> str:
        at = rng.choice([len(word) - 1, rng.randrange(len(word))])
        return word[: at + 1] + word[at] * rng.choice([1, 1, 1, 1, 1, 2, 3, 4, 12]) + word[at + 1 :]

    def _slip(self, word: str, rng: Random) -> str:
        if len(word) < 4:
            return word
        letters, vowels = self._pack.settings.letters[:33], self._pack.settings.vowels or " "
        at = rng.randrange(1, len(word))
        vowel = word[at] in vowels
        customary = str(self._customary.get(word, "")).split()
        ways = {
            re.sub(r"(.)\1", r"\1", word, count=1): 6.0,
            word[:at] + word[at + 1 :]: 4 if vowel else 1.5,
            word[:at] + word[at : at + 2][::-1] + word[at + 2 :]: 2.5,
            word[: at + 1] + rng.choice(letters + vowels * 3 + "xxx") + word[at + 1 :]: 1.5,
            word[:at] + rng.choice(vowels if vowel else letters) + word[at + 1 :]: 2 if vowel else 0.3,
            word[0] + re.sub(f"[{vowels}]", "", word[1:]): 0.3,
            attacks.spelling(word, rng): 2,
            rng.choice(customary or [word]): 8,
            word: 0.01,
        }
        [written] = rng.choices(list(ways), list(ways.values()))
        return rng.choice([written] * 6 + [written.capitalize(), written.upper()] * 2 + [self._odd_case(written, rng)])

    def _slip_and_more(self, word: str, rng: Random) -> str:
        return rng.choice([self._light, self._leet, attacks.separator, attacks.lookalike])(self._slip(word, rng), rng)

    def _masked(self, word: str, rng: Random) -> str:
        if len(word) < 3:
            return word
        abusive = self._vocabulary.weight(self._pack.fold(word)) == Weight.ABUSIVE
        count = rng.choice([1, 1, 1, 2, 2, len(word) - 2, len(word) - 1]) if abusive else 1
        count = min(count, len(word) - 1)
        at = rng.randint(1, max(1, len(word) - count - (count == 1 or rng.random() < 0.5)))
        signs = "*" if count > 2 or rng.random() < 0.7 else "#%@$&_-!?x"
        written = word[:at] + "".join(rng.choices(signs, k=count)) + word[at + count :]
        return self._light(written, rng) if rng.random() < 0.05 else written

    def _odd_case(self, word: str, rng: Random) -> str:
        return "".join(rng.choice([one.upper(), one.lower()]) for one in word)

    def _glued(
        self, text: str, words: list[re.Match[str]], at: int, rng: Random
    ) -> tuple[int, int, str, tuple[str, ...]]:
        word, draw, (start, end) = words[at][0], rng.random(), words[at].span()
        plain, written = (
            self._pack.fold(word),
            rng.choice([word] * 4 + [way(word, rng) for way in (self._any_glyph, self._light, self._leet)]),
        )
        if plain not in self._vocabulary.terms:
            draw, written = 1, word
        if draw < 0.15:
            number = str(rng.randrange(10 ** rng.randint(1, 4)))
            return start, end, rng.choice([written + number, written + number, number + written]), (plain,)
        if draw < 0.3:
            left, right = (rng.choice("xzqo") * rng.choice(lengths) for lengths in ([1, 2, 2, 3], [0, 0, 2]))
            return start, end, left + written + right, (f"{left} {plain} {right}".strip(), plain)
        if draw < 0.36:
            times = rng.randint(2, 4)
            return start, end, word * times, (" ".join([plain] * times),)
        before, after = rng.choice([(0, 1), (0, 1), (1, 0), *[(rng.randint(0, 3), rng.randint(0, 2))] * 2 * (draw < 1)])
        first, last = max(0, at - before), min(len(words) - 1, at + after)
        parts = text[words[first].start() : words[last].end()].split()
        if len(parts) != last - first + 1 or not "".join(parts).isalpha():
            return start, end, word, (plain,)
        meant, parts[at - first] = self._pack.fold(" ".join(parts)), written
        glue = rng.choice(["", "", "", "", "_", "_", "&", "+", *".-" * (len(parts) > 3)])
        parts = [part.capitalize() for part in parts] if not glue and rng.random() < 0.25 else parts
        return words[first].start(), words[last].end(), glue.join(parts), (meant,)


def plant_unspaced(text: str, vocabulary: Vocabulary, rng: Random) -> tuple[str, list[Plant]]:
    """Each plant is a gap that stands for nothing, or one character in another form."""
    glyphs = {letter: glyph for glyph, letter, _ in reversed(lookalikes(vocabulary.pack, {}))}
    in_terms = {
        at for term in vocabulary.terms if (found := text.find(term)) >= 0 for at in range(found, found + len(term))
    }
    letters = [found.start() for found in BY_CHARACTER.finditer(text)]
    centre = rng.choice(sorted(in_terms) if in_terms and rng.random() < 0.7 else letters or [0])
    chosen = {at for at in letters if at == centre or (abs(at - centre) < 4 and rng.random() < 0.25)}
    result, plants = "", []
    for at, character in enumerate(text):
        for written, meant in (
            _unspaced_edit(text, at, glyphs, at + 1 in in_terms and at in in_terms, rng)
            if at in chosen
            else [(character, character)]
        ):
            plants += [Plant(len(result), len(result) + len(written), (meant,))] * (written != meant)
            result += written
    return result, plants


def _unspaced_edit(text: str, at: int, glyphs: dict[str, str], in_term: bool, rng: Random) -> Iterator[tuple[str, str]]:
    character, hangul = text[at], "가" <= text[at] <= "힣"
    if rng.random() < 0.4 and (hangul or (character in glyphs and (character < "ァ" or rng.random() < 0.3))):
        written = decomposed(character) if hangul else glyphs[character]
        yield (
            "".join(
                glyphs.get(one, one) if hangul and place and rng.random() < 0.05 else one
                for place, one in enumerate(written)
            ),
            character,
        )
        return
    yield character, character
    if BY_CHARACTER.match(text, at + 1):
        rare = [*"  ,/~@2・❤", ".."] if in_term else []
        yield rng.choice([*_USUAL_SEPARATORS * 2, *"1" * (6 if hangul else in_term), "\u200b", *rare]), ""
