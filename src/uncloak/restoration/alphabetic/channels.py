"""What each character may stand for: a letter, any letter, or nothing."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from uncloak.errors import InputError
from uncloak.languages.packs import Pack
from uncloak.restoration import kinds
from uncloak.text.markup import COLOUR_CODES
from uncloak.text.memo import Memo
from uncloak.text.words import UNSPACED

NOTHING, ANY_LETTER = "", "*"
WALL = "\x1c"  # counts as a space, and no word reaches across it
_BLANKS = frozenset("\u115f\u1160\u2800\u3164\uffa0\u034f\u0640")  # the last is Arabic's tatweel


class Move(IntEnum):
    """One step of a disguise. The decision sees how often a reading takes each."""

    LOOKALIKE, FAR_LOOKALIKE, DRAWN, OTHER_LETTER, OTHER_SCRIPT, STYLED, ACCENT = range(7)
    REPEAT, TRIPLE, INVISIBLE, MARKUP, STAR_MASK, OTHER_MASK = range(7, 13)
    SPACE, DOT, HYPHEN, APOSTROPHE, UNDERSCORE, STAR, COMMA, SLASH, SYMBOL, DIGIT, PICTURE, DOUBLED = range(13, 25)
    OWN_ACCENT = 25  # on a letter of the language itself


# Each move's kind of disguise, and its cost in nats. The costs only steer the search: the decision is fitted.
_MOVES: dict[int, dict[Move, float]] = {
    kinds.LOOKALIKE: {Move.LOOKALIKE: 2, Move.FAR_LOOKALIKE: 4.5, Move.DRAWN: 2.5, Move.OTHER_LETTER: 3},
    kinds.ACCENT: {Move.ACCENT: 2, Move.OWN_ACCENT: 5},
    kinds.REPEAT: {Move.REPEAT: 2.5, Move.TRIPLE: 1},
    kinds.INVISIBLE: {Move.INVISIBLE: 0.3},
    kinds.MARKUP: {Move.MARKUP: 1},
    kinds.MASK: {Move.STAR_MASK: 1.5, Move.OTHER_MASK: 4},
    kinds.SEPARATOR: dict.fromkeys(map(Move, range(Move.SPACE, Move.DOUBLED)), 2.5) | {Move.DOUBLED: 0.2},
}
_MOVES[kinds.LOOKALIKE] |= {Move.OTHER_SCRIPT: 1.5, Move.STYLED: 0.5}
_MOVES[kinds.SEPARATOR] |= {Move.SPACE: 3, Move.SYMBOL: 4, Move.DIGIT: 5}
COSTS = {move: cost for some in _MOVES.values() for move, cost in some.items()}
KINDS = {move: kind for kind, some in _MOVES.items() for move in some}
_SEPARATORS = {".": Move.DOT, "-": Move.HYPHEN, "_": Move.UNDERSCORE, "*": Move.STAR, "`": Move.MARKUP}
_SEPARATORS |= (
    dict.fromkeys("'’´", Move.APOSTROPHE) | dict.fromkeys(",;:", Move.COMMA) | dict.fromkeys("/\\~=", Move.SLASH)
)
_MASKS = dict.fromkeys("*＊∗█", Move.STAR_MASK) | dict.fromkeys("•#%@$&_-!?^xX0123456789", Move.OTHER_MASK)


def tally(move: Move) -> int:
    """Counts of moves are the bytes of one integer, so that the search can add them at once."""
    return 1 << 8 * move


def counts(total: int) -> bytes:
    return total.to_bytes(len(Move) + 1, "little")[:-1]


class Arc(NamedTuple):
    glyph: str
    letters: str
    cost: float
    tally: int


def parse_table(lines: Iterable[str]) -> Iterator[tuple[str, str, bool]]:
    """Each glyph of a look-alike table, with its letter, and whether it is far-fetched."""
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        letter, *glyphs = line.split()
        if not _is_letter(letter) or not glyphs:
            raise InputError(f"line {number}: expected a letter, then its look-alikes, as in 'a 4 @'")
        usual = glyphs.index("~") if "~" in glyphs else len(glyphs)
        yield from ((glyph, letter.lower(), at > usual) for at, glyph in enumerate(glyphs) if at != usual)


def lookalikes(pack: Pack, extra: Mapping[str, Iterable[str]]) -> list[tuple[str, str, bool]]:
    """A pack's table, and a user's."""
    path = pack.folder / pack.settings.lookalikes
    table = list(parse_table(path.read_text(encoding="utf-8").splitlines())) if path.is_file() else []
    return table + [(glyph, letter.lower(), False) for letter, glyphs in extra.items() for glyph in glyphs if glyph]


def check_lookalikes(extra: Mapping[str, Iterable[str]]) -> None:
    for letter in extra:
        if not _is_letter(letter):
            raise InputError(f"look-alikes are for one letter, such as one from a to z, not {letter!r}")


def _is_letter(text: str) -> bool:
    return len(text) == 1 and unicodedata.category(text)[0] in "LM"


def is_invisible(character: str) -> bool:
    if character.isspace():
        return False
    return character in _BLANKS or "\ufe00" <= character <= "\ufe0f" or unicodedata.category(character) in ("Cf", "Cc")


@lru_cache(maxsize=4096)
def in_word(character: str) -> bool:
    """Whether it is a letter, a digit or an accent, in any style."""
    if character.isascii():
        return character.isalnum()
    sort = unicodedata.category(character)
    if sort == "So":
        return any(move is Move.STYLED for _, move in latin_twins(character))
    return sort[0] in "LMN" and not UNSPACED.match(character) and not is_invisible(character)


@lru_cache(maxsize=4096)
def latin_twins(character: str) -> tuple[tuple[str, Move], ...]:
    """The ASCII letters and digits that another character passes for, likeliest first."""
    import anyascii
    import disarm

    if unicodedata.category(character) == "Cs" or (UNSPACED.match(character) and character not in "丨〇丅"):
        return ()
    name, plain = unicodedata.name(character, ""), anyascii.anyascii(character).strip("()[]")
    base, twins = unicodedata.normalize("NFD", character)[0], []
    if (name.startswith("LATIN") and "SMALL CAPITAL" not in name) or character == "ɪ":
        twins.append((plain, Move.ACCENT))
    elif "LATIN" in name or "REGIONAL" in name or unicodedata.normalize("NFKC", character).isascii():
        twins.append((plain, Move.STYLED))
    twins += ((disarm.normalize_confusables(one), Move.OTHER_SCRIPT) for one in (base, base.upper()))
    if name.startswith(("GREEK", "CYRILLIC")):
        twins.append((plain, Move.FAR_LOOKALIKE))
    found = {twin.lower(): move for twin, move in reversed(twins) if len(twin) == 1 and twin.isascii()}
    return tuple(sorted(found.items(), key=lambda twin: COSTS[twin[1]]))


class Channels:
    """`arcs[character]` are the readings of the glyphs that start with it."""

    def __init__(self, pack: Pack, extra: Mapping[str, Iterable[str]], more_letters: Iterable[str]) -> None:
        """`more_letters` are those of a user's terms, which may be in any script."""
        self._pack, self._letters = pack, {*pack.settings.letters, *more_letters}
        self._accented: dict[str, list[str]] = {}  # the letters that a plain one is the base or the twin of
        for letter in sorted(one for one in self._letters if not one.isascii()):
            twins = [] if letter in pack.settings.letters else [twin for twin, _ in latin_twins(letter)]
            for base in {unicodedata.normalize("NFD", letter)[0], *twins} - {letter}:
                self._accented.setdefault(base, []).append(letter)
        self._glyphs: dict[str, list[tuple[str, str, Move]]] = {}
        for glyph, letter, far in lookalikes(pack, extra):
            move = Move.FAR_LOOKALIKE if far else Move.LOOKALIKE if len(glyph) == 1 else Move.DRAWN
            if glyph.isalpha() and not far:
                move = Move.OTHER_LETTER if glyph.lower()[0] in pack.settings.letters else Move.OTHER_SCRIPT
            for form in {glyph, glyph.upper()} if len(glyph) == 1 and glyph != "l" else {glyph}:
                self._glyphs.setdefault(form[0], []).append((form, letter, move))
        for code in (*COLOUR_CODES, "||", "~~"):
            self._glyphs.setdefault(code[0], []).append((code, NOTHING, Move.MARKUP))
        self.arcs = Memo(self._arcs, 1 << 12)
        self.stand_ins = {
            (glyph, letter)
            for some in self._glyphs.values()
            for glyph, letter, move in some
            if move is Move.OTHER_LETTER or set(glyph) <= set(pack.settings.letters)
        }
        # Letters in a row that can stand only for themselves, so that the search takes them in one step.
        own = "".join(one for one in pack.settings.letters if sum(len(arc.glyph) == 1 for arc in self.arcs[one]) == 1)
        drawn = "|".join(re.escape(arc.glyph) for one in own for arc in self.arcs[one] if len(arc.glyph) > 1) or "(?!)"
        self.inert = re.compile(rf"(?:(?!{drawn})([{own}])(?!\1))+" if own else "(?!)")

    def may_spell(self, symbols: str) -> bool:
        """Whether a run of symbols is at all like a letter, or a short word."""
        usual = (arc for one in set(symbols) for arc in self.arcs[one] if arc.cost < COSTS[Move.FAR_LOOKALIKE])
        return any(arc.letters not in (NOTHING, ANY_LETTER, "'") and arc.glyph in symbols for arc in usual)

    def _arcs(self, character: str) -> list[Arc]:
        readings = [*self._glyphs.get(character, ()), *self._as_filler(character)]
        own = self._pack.fold(character)
        if not character.isascii():
            if (base := unicodedata.normalize("NFD", own)[0]) != own and base in self._letters:
                readings.append((character, base, Move.OWN_ACCENT if own in self._letters else Move.ACCENT))
            for twin, move in latin_twins(character) if own not in self._letters else ():
                inner = [
                    (glyph, letter) for glyph, letter, how in self._glyphs.get(twin, ()) if how != Move.FAR_LOOKALIKE
                ]
                readings += [(character, twin, move)] if twin in self._letters else []
                if twin not in self._letters:
                    readings += ((character, letter, Move.LOOKALIKE) for glyph, letter in inner if glyph == twin)
        arcs = [Arc(glyph, letters, COSTS[move], tally(move)) for glyph, letters, move in readings]
        # A glyph hides the accent along with the letter.
        arcs += [
            arc._replace(letters=letter, cost=arc.cost + 0.5)
            for arc in arcs
            if arc.tally not in map(tally, (Move.FAR_LOOKALIKE, Move.ACCENT, Move.OWN_ACCENT))
            for letter in self._accented.get(arc.letters, ())
        ]
        foreign = (one for one in self._accented.get(own, ()) if one not in self._pack.settings.letters)
        arcs += (Arc(character, letter, COSTS[Move.OTHER_SCRIPT], tally(Move.OTHER_SCRIPT)) for letter in foreign)
        if own == "'" or (own and set(own) <= self._letters):
            arcs.append(Arc(character, own, 0.0, 0))
        return list({arc[:2]: arc for arc in sorted(arcs, key=lambda arc: -arc.cost)}.values())

    def _as_filler(self, character: str) -> Iterator[tuple[str, str, Move]]:
        if character in _MASKS:
            yield character, ANY_LETTER, _MASKS[character]
        if character in self._letters or character == WALL:
            return
        if is_invisible(character):
            yield character, NOTHING, Move.INVISIBLE
        elif unicodedata.category(character)[0] == "M":
            yield character, NOTHING, Move.ACCENT
        elif character.isspace():
            yield character, NOTHING, Move.SPACE
        elif character.isdecimal():
            yield character, NOTHING, Move.DIGIT
        elif not in_word(character):
            yield character, NOTHING, _SEPARATORS.get(character, Move.SYMBOL if character.isascii() else Move.PICTURE)
