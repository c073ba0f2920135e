"""Bolder readings of Han text, for the scorer alone. Each starts from the text without its noise."""

import re
from collections.abc import Iterator, Sequence

from uncloak.hanzi.characters import syllables
from uncloak.hanzi.script import HAN, HAN_RANGES, HAN_RUN
from uncloak.hanzi.segments import segment, word_costs
from uncloak.hanzi.terms import costs_with_terms
from uncloak.restoration.edits import changes_of
from uncloak.restoration.han import filling
from uncloak.restoration.han.channels.latin import is_english
from uncloak.restoration.han.order import is_backward, reunited
from uncloak.restoration.han.restorer import HanRestorer, plain_text
from uncloak.restoration.offers import SEVERAL, readings
from uncloak.text.spans import Span, splice

_WORDLIKE, _SIGN = f"[{HAN_RANGES}a-z]", r"[ \u3000._/|~+=#&^`'·•丨\u00ad\u200b-\u200f\u2060\ufeff✨-]"
_NOISE = re.compile(
    rf"(?<=[{HAN_RANGES}]){_SIGN}{{1,3}}(?={_WORDLIKE}|[，。！？])|(?<=[a-z]){_SIGN}{{1,3}}(?=[{HAN_RANGES}])"
    rf"|(?<=[a-z])[、。·丨&#~\u200b-\u200f\u2060\ufeff]{{1,2}}(?=[a-z])|(?<={_WORDLIKE})([、。*＊])\1(?={_WORDLIKE})"
)
_STAR = re.compile(rf"(?<=[{HAN_RANGES}])[*＊ ](?={_WORDLIKE})|(?<=[a-z])[*＊](?=[{HAN_RANGES}])")  # or a mask
_REPEATED = re.compile(rf"([{HAN_RANGES}])\1+|([a-z])\2\2+|([a-z]{{2,6}}?)(?: ?\3)+")
_NEAR, _RIVALS = 7, 4  # characters; readings


def guesses(engine: HanRestorer, text: str, keep: Sequence[Span]) -> Iterator[tuple[str, bool]]:
    """In its own order, as it sounds, and with its holes filled. Each says whether it is a mere rival."""
    written = plain_text(text, keep)
    dropped = noise(written)
    quiet, plain = _without(dropped, text, written)
    joined, heard = _without([star.start() for star in _STAR.finditer(plain)], quiet, plain)
    if is_backward(joined):
        yield joined[::-1], False
    repairs = engine.retyped(joined, heard)
    mended = heard != written and _words(heard) < _words(written)  # the noise was in a word, not between clauses
    if mended or len(repairs) >= SEVERAL or any(repair.weight for repair in repairs):
        yield splice(joined, changes_of(repairs)), False
    if len(HAN_RUN.findall(heard)) < len(HAN_RUN.findall(written)):
        # A pause hides a homophone from its neighbours, and in the wrong place it sways a scorer too.
        joined = splice(joined, changes_of(engine.repair_as(joined, heard)))
        yield joined, True
    if (moved := reunited(joined)) != joined:
        yield moved, True
    offers = [
        offer
        for start, end in filling.around_holes(plain)
        for offer in filling.offered(engine.candidates(quiet[start:end], plain[start:end], bold=True), start)
    ]
    yield from ((_STAR.sub("", splice(quiet, changes)), True) for changes in readings(offers, _RIVALS) if changes)


def noise(text: str) -> list[int]:
    """The places to drop from the text of a lattice: signs between characters, and then repeats."""
    dropped = {at for run in _NOISE.finditer(text) for at in range(*run.span())}
    kept = [at for at in range(len(text)) if at not in dropped]
    for run in _REPEATED.finditer(joined := "".join(map(text.__getitem__, kept))):
        if _is_stutter(run, joined):
            dropped.update(kept[run.end(run.lastindex or 0) : run.end()])
    return sorted(dropped)


def _is_stutter(run: re.Match[str], text: str) -> bool:
    """Not a doubled word, the drawn-out end of a clause, or letters that recur in English."""
    if run[1]:
        return run[0] not in word_costs() and text[run.end() : run.end() + 1].isalpha()
    among_han = HAN.search(text, max(0, run.start() - 2), run.end() + _NEAR)
    return bool(among_han) and (not run[3] or run[3] in syllables()) and not is_english(run[0])


def _without(places: Sequence[int], *texts: str) -> Iterator[str]:
    return (splice(text, [(at, at + 1, "") for at in places]) for text in texts)


def _words(text: str) -> int:
    return sum(len(segment(run, costs_with_terms())) for run in HAN_RUN.findall(text))
