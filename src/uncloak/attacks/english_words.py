"""Ways to disguise one word in Latin letters, as writers of English do. Each may return the word itself."""

import re
import unicodedata
from collections.abc import Mapping
from random import Random


def _table(entries: str) -> dict[str, list[str]]:
    return {entry.split()[0]: entry.split()[1:] for entry in entries.split(" , ")}


# The paper's own table is a lost figure. These are ASCII, as its were, and cover its examples. A capital is one too.
_ASCII = _table("a 4 @ , b 8 6 , c ( < , e 3 , g 9 6 , h # , i 1 ! | , l 1 | , o 0 , s 5 $ , t 7 + , u v V , z 2")
_OTHER_SCRIPTS = _table(
    "a а α ɑ , b Ь ƅ , c с ϲ , d ԁ ɗ , e е ε є , f ƒ , g ɡ , h һ н , i і ι ı , j ј , k κ к , l ӏ ł , m м , n η п ո , "
    "o о ο σ , p р ρ , q ԛ , r г я , s ѕ , t т τ , u υ ս , v ν , w ԝ ω , x х χ , y у γ , z ᴢ"
)
_DRAWN = _table(r"a /\ , d |) , h |-| , k |< , l |_ , m /\/\ |\/| , n |\| , o () , u |_| , v \/ , w \/\/ vv , x ><")
_ALPHABETS = (0x1D41A, 0x1D4EA, 0x1D552, 0x1D586, 0x1D68A, 0x24D0, 0x1F130)  # where each has its first letter
_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ"
_PAPER_SEPARATORS, _SEPARATORS = " .,;-_*", (*" .-_*/~,'+·•", "..", ". ")
_MARKUP = ("**{}**", "*{}*", "||{}||", "~~{}~~", "`{}`", "<b>{}</b>", "<i></i>{}")
_BY_SOUND = (("ck", "k"), ("ck", "q"), ("c", "k"), ("f", "ph"), ("s", "z"), ("u", "oo"), ("i", "y"), ("er", "a"))


def obfuscation(word: str, rng: Random, rate: float, glyphs: Mapping[str, list[str]] | None = None) -> str:
    """Rodriguez and Rojas-Galeano's (2018): each letter is edited with probability `rate`.

    Their text says that it is kept with that probability, but their examples and results show that it is edited.
    """

    def edited(letter: str) -> str:
        draw = rng.random()
        if draw < 0.6:
            return rng.choice([letter.swapcase(), *(glyphs or _ASCII).get(letter.lower(), ())])
        if draw < 0.9:
            return letter + rng.choice(_PAPER_SEPARATORS) * rng.choice([1, 1, 2])
        return letter * rng.randint(2, 5)

    return "".join(edited(letter) if rng.random() < rate else letter for letter in word)


def lookalike(word: str, rng: Random) -> str:
    style = rng.randrange(8)
    if style == 0:
        return _in_alphabet(word, rng.choice(_ALPHABETS))
    if style == 1:
        return re.sub("[a-z]", lambda letter: _SMALL_CAPITALS[ord(letter[0]) - ord("a")], word)
    return _some_letters(word, rng, _DRAWN if style == 2 else _OTHER_SCRIPTS if style < 5 else _ASCII)


def fullwidth(word: str, rng: Random) -> str:
    return "".join(chr(ord(letter) + 0xFEE0) if "!" <= letter <= "~" else letter for letter in word)


def accent(word: str, rng: Random, vowels: str = "aeiouy") -> str:
    if rng.random() < 0.25:  # struck through, or underlined
        mark = rng.choice("\u0336\u0332\u0338")
        return "".join(letter + mark for letter in word)
    marked = {vowel: [vowel + mark for mark in "\u0300\u0301\u0302\u0308"] for vowel in vowels}
    return unicodedata.normalize("NFC", _some_letters(word, rng, marked))


def separator(word: str, rng: Random) -> str:
    return _parted(word, rng, rng.choice(_SEPARATORS))


def invisible(word: str, rng: Random) -> str:
    return _parted(word, rng, rng.choice("\u00ad\u200b\u200c\u200d\u2060\ufeff"))


def repeat(word: str, rng: Random) -> str:
    return _some_letters(word, rng, {letter: [letter * times for times in (2, 3, 5)] for letter in word.lower()}, 0.2)


def markup(word: str, rng: Random) -> str:
    at = rng.randrange(len(word))
    if rng.random() < 0.25:
        return f"{word[:at]}&#{ord(word[at])};{word[at + 1 :]}"
    return word[: at or 1] + rng.choice(_MARKUP).format(word[at or 1 :]) if word[1:] else word


def mask(word: str, rng: Random) -> str:
    """It keeps the first and last letters, and more than half of all."""
    if len(word) < 3:
        return word
    count = rng.randint(1, 1 + (len(word) > 4))
    at = rng.randint(1, len(word) - 1 - count)
    return word[:at] + "*" * count + word[at + count :]


def spelling(word: str, rng: Random) -> str:
    """Drops an inner vowel, swaps two inner letters, or spells a sound in another way."""
    inner = range(1, len(word) - 1)
    ways = [word[:at] + word[at + 1 :] for at in inner if word[at] in "aeiou" and len(word) > 3]
    ways += [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in inner[:-1] if word[at] != word[at + 1]]
    ways += [word.replace(old, new, 1) for old, new in _BY_SOUND if old in word and f"{old}h" not in word]
    return rng.choice(ways or [word])


def case(word: str, rng: Random) -> str:
    upper = rng.randrange(2)
    return "".join(letter.upper() if at % 2 == upper else letter.lower() for at, letter in enumerate(word))


def _some_letters(word: str, rng: Random, table: Mapping[str, list[str]], share: float = 0.5) -> str:
    places = [at for at, letter in enumerate(word) if letter.lower() in table]
    chosen = {rng.choice(places), *(at for at in places if rng.random() < share)} if places else set()
    return "".join(rng.choice(table[letter.lower()]) if at in chosen else letter for at, letter in enumerate(word))


def _parted(word: str, rng: Random, between: str) -> str:
    if len(word) < 3 or rng.random() < 0.6:
        return between.join(word)
    at = rng.randrange(1, len(word))
    return word[:at] + between + word[at:]


def _in_alphabet(word: str, first: int) -> str:
    return re.sub("[A-Za-z]", lambda letter: chr(first + ord(letter[0].lower()) - ord("a")), word)
