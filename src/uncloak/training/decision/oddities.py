"""Harmless things that look like disguises, in kinds that the public texts hold too few of."""

import re
import sysconfig
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits

from uncloak.languages import packs
from uncloak.training.decision.disguises import WORD, Plant

_JOINTS = [*"---/.,:—😂", "...", "--", " 🙂 ", " - ", " & ", " | ", "! ", ". ", "'s ", "(s) "]
_ONSETS = ["b", "ch", "d", "f", "h", "k", "ks", "m", "n", "r", "s", "sh", "sh", "t", "ts", "y"]
_AS_DIGITS = str.maketrans("oieastbgl", "013457891")


def with_oddity(text: str, rng: Random) -> tuple[str, list[Plant]]:
    """The text with one put in, as a plant that means nothing, or made of its own words. Now and then, one alone."""
    words = list(WORD.finditer(text))
    if len(words) < 2:
        return text, []
    at = rng.randrange(len(words) - 1)
    word, following = words[at], words[at + 1]
    if rng.random() < 0.25 and text[word.end() : following.start()] == " ":
        joint = rng.choice(_JOINTS)
        return text[: word.end()] + joint + text[following.start() :], []
    [make] = rng.choices(list(_ODDITIES), list(_ODDITIES.values()))
    oddity = make(word[0], rng)
    before, after = ("", "") if rng.random() < 0.15 else (text[: word.start()], text[word.end() :])
    return before + oddity + after, [Plant(len(before), len(before) + len(oddity), ())]


def _filled(patterns: Sequence[str], word: str, rng: Random) -> str:
    """A is a capital, a a small letter, v a variable, 9 a digit, w the word, and W a common English one."""
    pools: dict[str, Sequence[str]] = {
        "A": ascii_uppercase + "AAS",
        "a": ascii_lowercase,
        "v": "abcfijkmnstxy",
        "9": digits + "01455",
        "w": [word],
        "W": _words("en", False),
    }
    return re.sub("[Aav9wW]", lambda slot: rng.choice(pools[slot[0]]), rng.choice(patterns))


def _pattern(patterns: str) -> Callable[[str, Random], str]:
    choices = [pattern.replace("␣", " ") for pattern in patterns.split()]
    return lambda word, rng: _filled(choices, word, rng)


@cache
def _words(language: str, rare: bool) -> list[str]:
    words = packs()[language].words
    return sorted(word for word in words.keys if (not words.is_listed(word) if rare else words.cost(word) < 12))


@cache
def _code_lines() -> list[str]:
    """Python's own library is code that every machine has."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))[:90]
    lines = {line.strip() for path in paths for line in path.read_text(encoding="utf-8", errors="replace").splitlines()}
    return sorted(line for line in lines if 8 < len(line) < 80 and re.search(r"[=(_%*]", line))


def _name(word: str, rng: Random) -> str:
    """Rare words of any language in Latin letters, with a capital: mostly names."""
    language = rng.choice(["en"] * 12 + ["tr", "id", "pl", "de", "sv", "hi-Latn", "cs", "fr", "es"])
    name = rng.choice(_words(language, True))
    syllables = "".join(rng.choice(_ONSETS) + rng.choice("aeiiou") for _ in range(rng.randint(2, 4)))
    return rng.choice([name, name, name, syllables, syllables[:-1]]).capitalize()


def _foreign_word(word: str, rng: Random) -> str:
    found = rng.choice(_words(rng.choice([code for code, pack in packs().items() if pack.settings.letters]), False))
    return rng.choice([found, found, found.capitalize()])


@cache
def _codes() -> list[str]:
    """A capital and digits, as roads and models have, that happen to spell a word. Short terms are among them."""
    words = [*_words("en", False), *sorted(packs()["en"].forms) * 8]
    codes = (word[0].upper() + word[1:].translate(_AS_DIGITS) for word in words if len(word) < 5)
    return [code for code in codes if code[1:].isdecimal()]


def _typo(word: str, rng: Random) -> str:
    """Of a word that does not matter."""
    word = rng.choice(_words("en", False))
    at = rng.randrange(len(word))
    if word in packs()["en"].forms or word in packs()["en"].words.loaded:
        return word
    return rng.choice(
        [word[:at] + word[at + 1 :], word[: at + 1] + word[at:], word[:at] + word[at : at + 2][::-1] + word[at + 2 :]]
    )


_ODDITIES: dict[Callable[[str, Random], str], float] = {
    _pattern(
        "A99 A9 A999 AA9 9A 9A9 A9A9 A9A AA99A AAA9 A-99 99-AA A$99 A$9 a99a a99a a9a W9a aaa999 a99_99 9999a 99a 9a9.9"
        " A++ A# A+ AAAs"
    ): 4,
    _pattern(
        "999 9999 99999 $999 $9 $99 #9 9% 99/99 9.99 9,999 99␣99 9-9 (9) 9) 99s 9␣9␣9 a␣$9 9! 9+ <9 @9"
        " 9x9 9*9 9***** 9␣**** A␣9"
    ): 2,
    _pattern(
        "A.A. A.A.A. a.a. a.a. re-W co-W A&A Aa.A. A/A a/a AAA AAAA AA A.␣A. A␣A␣A A,␣A,␣A␣W␣A a-W A-W W-A Aa.A w's"
        " w´s w(s) (a) a) A*** A.W"
    ): 3,
    _pattern(
        "v*v v*v A*A v*v*v v+v v^9 v(v) v(*) v[v] O(v*v) v/v v_v v<v v|v v%v ^v.*v$ -v␣-v␣-A"
        " |␣v␣|␣v␣|␣v␣| v,␣v,␣v 9v+v v*␣v *.aa"
    ): 3,
    _pattern(
        "W_W W_W_W __W__ W.W $W $w W() W.aaa #W #w @W @w @W99 @W_W W@W.com --W -W W=9 W:W <W> [w] {w} %W% /W/W W.W.W"
    ): 3,
    _pattern(
        "*w* **w** ***w*** _w_ ~~w~~ ||w|| w* *w w** w!!! w?! (w) w... ...w w~ w+ w^^ :w: w:)"
        " w<3 w;) >w !w w!1 w[9] w9 w² w™ w🙂"
    ): 4,
    _name: 6,
    _foreign_word: 2,
    _typo: 3,
    lambda word, rng: rng.choice(_codes()): 0.8,
    lambda word, rng: rng.choice(_code_lines()): 3,
    lambda word, rng: (
        rng.choice(["", "0x", "#"]) + "".join(rng.choices("0123456789abcdef", k=rng.choice([4, 6, 8, 12])))
    ): 0.5,
    lambda word, rng: "/" + "".join(rng.choices([*"bdfkpstʃʒθðŋɪʊəɛɔæ", "iː", "uː"], k=rng.randint(3, 5))) + "/": 0.3,
    lambda word, rng: "".join(
        rng.choices("ΑΒΕΗΙΚΜΝΟΡΣΤ" if rng.random() < 0.5 else "аеорсухкмтн", k=rng.randint(2, 4))
    ): 0.3,
}
