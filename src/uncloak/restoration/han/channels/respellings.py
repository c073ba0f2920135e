"""The channel for conventional disguises, such as 草泥马 and nmsl, which no rule of sound or shape need explain."""

import re
from collections import defaultdict
from pathlib import Path

from uncloak.hanzi.characters import ordinary
from uncloak.hanzi.script import HAN, simplified
from uncloak.hanzi.segments import text_cost
from uncloak.hanzi.terms import costs_with_terms
from uncloak.resources import read_toml
from uncloak.restoration.han.lattice import Lattice
from uncloak.restoration.kinds import CONVENTIONAL, HOMOPHONE, INITIALS, PINYIN, SOUND

_KINDS = {"initials": INITIALS, "pinyin": PINYIN, "digits": SOUND, "english": SOUND, "homophone": HOMOPHONE}
_COST, _ORDINARY_COST = 1.0, 8.0
_DOTS = re.compile(r"(?<![a-z0-9])[a-z](?:([ .*_/-])[a-z])(?:\1[a-z]){0,6}(?![a-z0-9])")


class Respellings:
    def __init__(self, path: Path) -> None:
        tables = read_toml(path)
        self._forms: dict[str, tuple[str, int]] = {form: (form, 0) for form in ordinary() if HAN.search(form)} | {
            simplified(form): (word, kinds)
            for name, kinds in _KINDS.items()
            for word, forms in tables[name].items()
            for form in forms.split()
        }
        self._lengths: dict[str, set[int]] = defaultdict(set)  # of the forms that open with each two characters
        for form in self._forms:
            self._lengths[form[:2]].add(len(form))

    def propose(self, lattice: Lattice) -> None:
        text = lattice.text
        found = [(*run.span(), run[0][::2]) for run in _DOTS.finditer(text)]
        for start in range(len(text) - 1):
            for length in self._lengths.get(text[start : start + 2], ()):
                end = start + length
                if end <= len(text) and not lattice.splits_letters(start) and not lattice.splits_letters(end):
                    found.append((start, end, text[start:end]))
        for start, end, form in found:
            if form not in self._forms:
                continue
            word, kinds = self._forms[form]
            if kinds:
                written = costs_with_terms().get(form, 99.0) if HAN.match(form) else 99.0
                cost = min(text_cost(word, costs_with_terms()) + _COST, written - _COST)
                lattice.add(start, end, word, cost, kinds | CONVENTIONAL)
            else:
                lattice.add(start, end, form, _ORDINARY_COST)
