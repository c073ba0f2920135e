"""A short term in disguise can pass for a price or a stray word, as in "their @$5" and "up your as 5".

That is too doubtful to edit. But where it ends a sentence, after a word that expects the term, the scorer sees it.
"""

import re
from collections.abc import Callable, Iterator

from uncloak.restoration.edits import Edit, Repair
from uncloak.restoration.english.language import english
from uncloak.restoration.english.shapes import AS_LETTERS
from uncloak.restoration.english.vocabulary import Weight
from uncloak.text.words import Word

_ODD_ENDING = re.compile(r"[0-9$@;][^\s.!?]{0,4}(?=[.!?]{1,9}(?:\s|$)|$)")
_FORMS = [re.compile(rf"\b([A-Za-z]+) ({form})$") for form in (r"\S{3,9}", r"\S{1,4} {1,2}\S{1,4}")]
_CODE = re.compile(r"[A-Za-z]?\$?\d+[A-Za-z]?")  # A55, 45s, A$5
_NO_LETTER = re.compile("[^a-z]")
_REACH, _EXPECTED = 32, 1.25  # characters, and nats


def hunches(text: str, weight: Callable[[str], Weight]) -> Iterator[Repair]:
    floor = 0
    for ending in _ODD_ENDING.finditer(text):
        for form in _FORMS:
            found = form.search(text, max(floor, ending.end() - _REACH), ending.end())
            if found and not _CODE.fullmatch(found[2]):
                term = _NO_LETTER.sub("", found[2].lower().translate(AS_LETTERS))
                if weight(term) == Weight.ABUSIVE and english().lift(found[1].lower(), term) >= _EXPECTED:
                    start, floor = found.span(2)
                    edit = Edit(start, floor, found[2], term, ("lookalike",))
                    yield Repair(edit, (Word(start, floor, term),), sure=False, shown=False)
                    break
