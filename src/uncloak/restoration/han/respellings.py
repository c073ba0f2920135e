"""The channel for conventional disguises, such as 草泥马 and nmsl, which no rule of sound or shape need explain."""

import re
from functools import cache

from uncloak.hanzi.characters import ordinary
from uncloak.hanzi.script import HAN, simplified
from uncloak.hanzi.segments import text_cost
from uncloak.hanzi.terms import costs_with_terms
from uncloak.resources import CHINESE, read_toml
from uncloak.restoration.han.language import UNPAIRED, chinese
from uncloak.restoration.han.lattice import Lattice, Piece
from uncloak.restoration.kinds import CONVENTIONAL, HOMOPHONE, INITIALS, PINYIN, SOUND

_KINDS = {"initials": INITIALS, "pinyin": PINYIN, "digits": SOUND, "english": SOUND, "homophone": HOMOPHONE}
_COST, _ORDINARY_COST = 1.0, 8.0
_DOTS = re.compile(r"(?<![a-z0-9])[a-z](?:([ .*_/-])[a-z])(?:\1[a-z]){0,6}(?![a-z0-9])")


def propose_respellings(lattice: Lattice) -> None:
    text, forms = lattice.text, _forms()
    found = [(*run.span(), run[0][::2]) for run in _DOTS.finditer(text)]
    for start in range(len(text) - 1):
        for length in _lengths().get(text[start : start + 2], ()):
            end = start + length
            if end <= len(text) and not _joined(text, start) and not _joined(text, end):
                found.append((start, end, text[start:end]))
    for start, end, form in found:
        if form in forms:
            word, kinds = forms[form]
            if not kinds:
                lattice.pieces[start].append(Piece(start, end, form, UNPAIRED, _ORDINARY_COST))
                continue
            written = costs_with_terms().get(form, 99.0) if HAN.match(form) else 99.0
            cost = min(text_cost(word, costs_with_terms()) + _COST, written - _COST)
            number = chinese().numbers.get(word, UNPAIRED)
            lattice.pieces[start].append(Piece(start, end, word, number, cost, kinds | CONVENTIONAL))


def _joined(text: str, at: int) -> bool:
    """Whether a run of letters and digits goes on across this place."""
    pair = text[at - 1 : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()


@cache
def _forms() -> dict[str, tuple[str, int]]:
    tables = read_toml(CHINESE / "respellings.toml")
    return {form: (form, 0) for form in ordinary() if HAN.search(form)} | {
        simplified(form): (word, kinds)
        for name, kinds in _KINDS.items()
        for word, forms in tables[name].items()
        for form in forms.split()
    }


@cache
def _lengths() -> dict[str, set[int]]:
    """The lengths of the forms that open with each two characters."""
    table: dict[str, set[int]] = {}
    for form in _forms():
        table.setdefault(form[:2], set()).add(len(form))
    return table
