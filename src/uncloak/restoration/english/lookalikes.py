"""The channel for glyphs that look like letters: digits, symbols, other scripts, styled and accented letters."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from uncloak.errors import InputError
from uncloak.resources import ENGLISH
from uncloak.restoration.arcs import ACCENT, LOOKALIKE, STRETCH, Arc
from uncloak.text.words import UNSPACED

_USUAL, _STRETCH, _STYLED = 2.0, 4.5, 0.5


def parse_table(lines: Iterable[str]) -> Iterator[tuple[str, str, float]]:
    """Each glyph of a look-alike table, with its letter and cost."""
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        letter, *glyphs = line.split()
        if not _is_letter(letter) or not glyphs:
            raise InputError(f"line {number}: expected a letter from a to z, then its look-alikes, as in 'a 4 @'")
        usual = glyphs.index("~") if "~" in glyphs else len(glyphs)
        yield from ((glyph, letter.lower(), _USUAL) for glyph in glyphs[:usual])
        yield from ((glyph, letter.lower(), _STRETCH) for glyph in glyphs[usual + 1 :])


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def is_mark(character: str) -> bool:
    return character >= "\u0300" and unicodedata.category(character) in ("Mn", "Me")


@lru_cache(maxsize=4096)
def unicode_arcs(character: str) -> tuple[Arc, ...]:
    """The Latin letters that a character outside ASCII passes for, likeliest first."""
    import anyascii
    import disarm

    if unicodedata.category(character) == "Cs":
        return ()
    name, plain = unicodedata.name(character, ""), anyascii.anyascii(character).strip("()[]")
    base = unicodedata.normalize("NFD", character)[0]
    arcs: dict[str, Arc] = {}

    def propose(letter: str, cost: float, kinds: int) -> None:
        if _is_letter(letter):
            arcs.setdefault(letter.lower(), Arc(1, letter.lower(), cost, kinds))

    if (name.startswith("LATIN") and "SMALL CAPITAL" not in name) or character == "ɪ":
        propose(plain, _USUAL, ACCENT)
    elif "LATIN" in name or "REGIONAL" in name or unicodedata.normalize("NFKC", character).isascii():
        propose(plain, _STYLED, LOOKALIKE)
    if not UNSPACED.match(character) or character in "丨〇丅":
        propose(disarm.normalize_confusables(base), _USUAL, LOOKALIKE)
        propose(disarm.normalize_confusables(base.upper()), _USUAL + 1, LOOKALIKE)
    if name.startswith(("GREEK", "CYRILLIC")):
        propose(plain, _STRETCH, LOOKALIKE | STRETCH)
    return tuple(arcs.values())


class Lookalikes:
    def __init__(self, extra: Mapping[str, Iterable[str]]) -> None:
        table = list(parse_table((ENGLISH / "lookalikes.txt").read_text(encoding="utf-8").splitlines()))
        for letter, glyphs in extra.items():
            if not _is_letter(letter):
                raise InputError(f"look-alikes are for a letter from a to z, not {letter!r}")
            table += [(glyph, letter.lower(), _USUAL) for glyph in glyphs if glyph]
        self.custom = frozenset(glyph for glyphs in extra.values() for glyph in glyphs if glyph)
        self._glyphs: dict[str, list[tuple[str, Arc]]] = {}
        for glyph, letter, cost in table:
            kinds = LOOKALIKE | STRETCH if cost == _STRETCH else LOOKALIKE
            for form in {glyph, glyph.upper()} if _is_letter(glyph) and glyph != "l" else {glyph}:
                self._glyphs.setdefault(form[0], []).append((form, Arc(len(form), letter, cost, kinds)))
        self._glyphs.setdefault("’", []).append(("’", Arc(1, "'", 0.0, 0)))

    @property
    def drawn(self) -> re.Pattern[str]:
        """Finds a glyph that is drawn with several characters, not all of them letters or digits, such as `|<`."""
        glyphs = (glyph for some in self._glyphs.values() for glyph, _ in some)
        return re.compile("|".join(re.escape(glyph) for glyph in glyphs if len(glyph) > 1 and not glyph.isalnum()))

    @property
    def openings(self) -> set[str]:
        """The first two characters of each glyph that has several."""
        return {glyph[:2] for some in self._glyphs.values() for glyph, _ in some if len(glyph) > 1}

    def __call__(self, text: str, at: int) -> list[Arc]:
        character = text[at]
        arcs = [arc for glyph, arc in self._glyphs.get(character, ()) if text.startswith(glyph, at)]
        if not character.isascii():
            arcs[:0] = unicode_arcs(character)
            if unicodedata.decomposition(character).startswith(("<wide>", "<font>", "<circle>")):
                narrow = unicodedata.normalize("NFKC", character)
                arcs += [arc for glyph, arc in self._glyphs.get(narrow, ()) if glyph == narrow]
        if character.isalnum() or character == "'":
            arcs.append(Arc(1, character.lower(), 0.0, 0))
        if not arcs or at + 1 == len(text) or not is_mark(text[at + 1]) or is_mark(character):
            return arcs
        end = at + 1
        while end < len(text) and is_mark(text[end]):
            end += 1
        return [Arc(end - at, arc.letter, arc.cost + 1, arc.kinds | ACCENT) for arc in arcs if arc.length == 1]
