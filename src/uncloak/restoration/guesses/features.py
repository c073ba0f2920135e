"""What the decision knows about a respelling. Costs and gains are in nats, and a flag is 0 or 1."""

from math import log
from typing import NamedTuple

from rapidfuzz.distance import OSA

from uncloak.languages import DEFAULT
from uncloak.languages.packs import Weight
from uncloak.restoration.decision import squash
from uncloak.restoration.guesses.arcs import Standing
from uncloak.restoration.guesses.prose import Prose
from uncloak.text.spans import Span


class Setting(NamedTuple):
    """Of the words around a stretch."""

    doubtful: float  # their share
    leaning: int  # toward abuse, in the open
    words: int


class Features(NamedTuple):
    # The search's view.
    gain: float
    behind: float
    margin: float
    share: float
    lift_before: float
    lift_after: float
    disguise: float
    disguise_by_letter: float
    slips: int
    # What it would be respelt to.
    word_cost: float
    length: float
    words: int
    loaded: bool
    sensitive: bool
    abusive: bool
    # What is written.
    written_cost: float
    written_is_listed: bool
    written_leans: bool
    pieces: int
    whole_pieces: float  # the share of them that are words
    letters_missing: int
    distance: float
    same_first: bool
    same_last: bool
    digits: float
    symbols: float
    stars: int
    foreign: float
    capitalised: bool
    capitals: bool
    opens: bool
    stuck_before: bool  # to letters, through a symbol
    stuck_after: bool
    symbol_before: bool
    symbol_after: bool
    # The text.
    doubtful: float
    leaning: int
    text_length: float
    default_language: bool


def measure(one: Standing, text: str, span: Span, setting: Setting, prose: Prose) -> Features:
    (start, end), arc = span, one.arc
    assert arc.disguise
    written, meant = text[start:end], "".join(arc.words)
    folded, pieces = prose.pack.fold(written), prose.words(written)
    letters, weight = "".join(pieces), max(map(prose.vocabulary.weight, arc.words))
    before, after = text[max(0, start - 3) : start].rpartition(" ")[2], text[end : end + 3].partition(" ")[0]
    return Features(
        gain=squash(one.gain),
        behind=one.behind,
        margin=squash(one.margin),
        share=one.share,
        lift_before=one.lifts[0],
        lift_after=one.lifts[1],
        disguise=squash(arc.disguise.cost),
        disguise_by_letter=min(arc.disguise.cost / len(meant), 6.0),
        slips=arc.disguise.slips,
        word_cost=squash(max(map(prose.word_cost.__getitem__, arc.words))),
        length=log(len(meant)),
        words=min(len(arc.words), 4),
        loaded=weight is Weight.LOADED,
        sensitive=weight is Weight.SENSITIVE,
        abusive=weight is Weight.ABUSIVE,
        written_cost=min(prose.pack.words.cost(folded), 21.0),
        written_is_listed=prose.pack.words.is_listed(folded),
        written_leans=not prose.vocabulary.weights.keys().isdisjoint(pieces),
        pieces=min(len(written.split()), 5),
        whole_pieces=sum(len(piece) > 1 and prose.is_word[piece] for piece in pieces) / max(1, len(pieces)),
        letters_missing=max(-3, min(len(meant) - len(letters), 4)),
        distance=OSA.normalized_distance(letters, meant),
        same_first=folded[0] == meant[0],
        same_last=folded[-1] == meant[-1],
        digits=sum(map(str.isdecimal, written)) / len(written),
        symbols=sum(not (character.isalnum() or character == " ") for character in written) / len(written),
        stars=min(written.count("*"), 3),
        foreign=sum(letter not in prose.pack.settings.letters for letter in letters) / len(written),
        capitalised=written.istitle(),
        capitals=written.isupper(),
        opens=text[max(0, start - 2) : start].strip() in ("", ".", "!", "?"),
        stuck_before=any(map(str.isalnum, before)),
        stuck_after=any(map(str.isalnum, after)),
        symbol_before=bool(before),
        symbol_after=bool(after.strip(".,!?")),
        doubtful=setting.doubtful,
        leaning=min(setting.leaning, 3),
        text_length=log(setting.words),
        default_language=prose.pack.code == DEFAULT,
    )
