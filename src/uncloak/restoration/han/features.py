"""What the decision knows about a candidate. Costs and gains are in nats, and a flag is 0 or 1."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import log, log1p, tanh
from typing import NamedTuple

from uncloak.hanzi.characters import ordinary
from uncloak.hanzi.script import HAN
from uncloak.hanzi.segments import text_cost, word_cost, word_costs
from uncloak.languages.packs import Weight
from uncloak.restoration import kinds as kind
from uncloak.restoration.decision import squash
from uncloak.restoration.han.candidates import Candidate
from uncloak.restoration.han.channels.latin import is_english
from uncloak.restoration.han.sounds import character_cost
from uncloak.restoration.han.word_graph import WordGraph

_REACH = 120  # characters on either side that count as near
_MOST_GAIN = 25.0
_LETTERS = re.compile("[a-z]+")
_LONE_LETTER = re.compile("(?<![a-z])[a-z](?![a-z])")
_NOT_HAN = kind.EMOJI | kind.PINYIN | kind.INITIALS | kind.SOUND | kind.SEPARATOR | kind.INVISIBLE | kind.MASK


class Features(NamedTuple):
    # The decoder's view.
    gain: float
    margin: float
    runner_up: bool
    disguise_cost: float
    context_cost: float  # what the context model charges for its homophones
    # What it would be restored to.
    word_cost: float
    length: int
    words: int
    sensitive: bool
    abusive: bool
    users_term: bool
    short_list: float  # for a user's term, from 1 if it is their only one toward 0 in a long list
    word_is_near: bool  # in the open, elsewhere in the text
    # What is written.
    kept: int  # Han characters that stay
    replaced: int
    rarest_replaced: float
    written_cost: float  # as one word
    written_is_term: bool
    written_is_near: bool
    letters: int
    capitals: bool
    known_letters: bool  # an English word, or an abbreviation that is used openly
    lone_letter: bool
    lone_letters_near: int
    beside_alphanumeric: bool
    han_before: bool
    han_after: bool
    spans_pause: bool
    # Its kinds of disguise.
    homophone: bool
    emoji: bool
    picture: bool  # one emoji for a whole word, which hides nothing
    pinyin: bool
    initials: bool
    sound: bool
    lookalike: bool
    split: bool
    swapped: bool
    separator: bool
    invisible: bool
    repeat: bool
    mask: bool
    numeral: bool
    conventional: bool
    # How disguised the text near it is, itself aside.
    text_length: float
    adjacent_gain: float  # of the changes that touch it
    han_gain: float  # of the changes to Han characters
    han_density: float
    other_gain: float  # of those to emoji, letters and symbols
    other_density: float
    same_kind_gain: float
    weak_changes: float
    suspects: float  # characters that the context model takes for homophones
    suspect_density: float


def measure(candidates: Sequence[Candidate], graph: WordGraph, original: str) -> Iterator[Features]:
    """`original` is the lattice's text as it was written."""
    if not candidates:
        return
    text, vocabulary, likely = graph.lattice.text, graph.vocabulary, graph.lattice.likely
    near = _Surroundings(candidates, graph)
    for candidate in candidates:
        (start, end), word, kinds = candidate.span, candidate.word, _kinds(candidate)
        written, first, last = text[start:end], max(0, start - _REACH), min(len(text), end + _REACH)
        around, han = text[first:start] + " " + text[end:last], HAN.findall(written)
        replaced = [one for one in han if one not in word]
        letters = "".join(_LETTERS.findall(written))
        cost = sum(vocabulary.cost(edge.word) or text_cost(edge.word, word_costs()) for edge in candidate.edges)
        weight = max(vocabulary.weight(edge.word) for edge in candidate.edges)
        users = any(edge.word in vocabulary.custom for edge in candidate.edges)
        misfits = [
            likely.get(at, {}).get(one, 8.0)
            for at, one in enumerate(word if len(word) == len(written) and kinds & kind.HOMOPHONE else "", start)
            if one != text[at] and HAN.match(text, at)
        ]
        span = first, start, end, last
        han_gain, other_gain, suspects = (sums.around(*span) for sums in (near.han, near.other, near.suspects))
        size = last - first + 10
        yield Features(
            gain=squash(candidate.gain),
            margin=squash(candidate.margin),
            runner_up=candidate.margin < 0,
            disguise_cost=squash(sum(edge.cost for edge in candidate.edges) - cost),
            context_cost=squash(sum(misfits)),
            word_cost=min(cost, _MOST_GAIN),
            length=min(len(word), 4),
            words=min(len(candidate.edges), 3),
            sensitive=weight is Weight.SENSITIVE,
            abusive=weight is Weight.ABUSIVE,
            users_term=users,
            short_list=users * max(0.0, 1 - log(len(vocabulary.custom) or 1) / 10),
            word_is_near=len(word) > 1 and word in around,
            kept=min(len(han) - len(replaced), 4),
            replaced=min(len(replaced), 4),
            rarest_replaced=max(map(character_cost, replaced), default=7.0),
            written_cost=word_cost(written),
            written_is_term=bool(vocabulary.weight(written)),
            written_is_near=(written if end - start > 1 else text[max(0, start - 1) : end]) in around
            or (end - start == 1 and text[start : end + 1] in around),
            letters=min(len(letters), 6),
            capitals=original[start:end].isupper(),
            known_letters=len(letters) > 1 and (letters in ordinary() or is_english(letters)),
            lone_letter=len(letters) == 1,
            lone_letters_near=min(len(_LONE_LETTER.findall(around)), 3) if letters else 0,
            beside_alphanumeric=any(
                one.isascii() and one.isalnum() for one in text[max(0, start - 1) : start] + text[end : end + 1]
            ),
            han_before=bool(start and HAN.match(text, start - 1)),
            han_after=bool(HAN.match(text, end)),
            spans_pause=bool(kinds & kind.SEPARATOR) and any(one in " ，。、,!?！？" for one in written),
            homophone=bool(kinds & kind.HOMOPHONE),
            emoji=bool(kinds & kind.EMOJI),
            picture=_is_picture(candidate),
            pinyin=bool(kinds & kind.PINYIN),
            initials=bool(kinds & kind.INITIALS),
            sound=bool(kinds & kind.SOUND),
            lookalike=bool(kinds & kind.LOOKALIKE),
            split=bool(kinds & kind.SPLIT),
            swapped=bool(kinds & kind.SWAPPED),
            separator=bool(kinds & kind.SEPARATOR),
            invisible=bool(kinds & kind.INVISIBLE),
            repeat=bool(kinds & kind.REPEAT),
            mask=bool(kinds & kind.MASK),
            numeral=bool(kinds & kind.NUMERAL),
            conventional=bool(kinds & kind.CONVENTIONAL),
            text_length=log(last - first),
            adjacent_gain=log1p(near.ending.get(start, 0.0) + near.starting.get(end, 0.0)),
            han_gain=log1p(han_gain),
            han_density=log1p(50 * han_gain / size),
            other_gain=log1p(other_gain),
            other_density=log1p(50 * other_gain / size),
            same_kind_gain=log1p(near.of_kind(kinds).around(*span)),
            weak_changes=log1p(50 * near.count.around(*span) / size),
            suspects=log1p(suspects),
            suspect_density=log1p(50 * suspects / size),
        )


class _Sums:
    """Amounts at places of a text, in order."""

    def __init__(self, amounts: Iterable[tuple[int, float]]) -> None:
        pairs = list(amounts)
        self._places, self._sums = [at for at, _ in pairs], [0.0, *accumulate(amount for _, amount in pairs)]

    def around(self, first: int, start: int, end: int, last: int) -> float:
        """From `first` to `last`, without those from `start` to `end`."""
        a, b, c, d = (self._sums[bisect_left(self._places, at)] for at in (first, start, end, last))
        return b - a + d - c


class _Surroundings:
    def __init__(self, candidates: Sequence[Candidate], graph: WordGraph) -> None:
        best = [one for one in candidates if one.margin >= 0 and not _is_picture(one)]
        # Clean text has many small gains, and one large gain is no more evidence than a fair one.
        self._all = [(one.span[0], _kinds(one), tanh(max(0.0, one.gain) / 6) ** 3) for one in best]
        self.han = _Sums((at, gain) for at, kinds, gain in self._all if not kinds & _NOT_HAN)
        self.other = _Sums((at, gain) for at, kinds, gain in self._all if kinds & _NOT_HAN)
        self.count = _Sums((at, 1.0) for at, _, _ in self._all)
        self.suspects = _Sums(
            (at, 0.5 - 0.5 * tanh(min(costs.values()) / 2)) for at, costs in graph.lattice.likely.items()
        )
        self.starting = {one.span[0]: max(0.0, min(one.gain, _MOST_GAIN)) for one in best}
        self.ending = {one.span[1]: max(0.0, min(one.gain, _MOST_GAIN)) for one in best}
        self._kinds: dict[int, _Sums] = {}

    def of_kind(self, wanted: int) -> _Sums:
        if wanted not in self._kinds:
            self._kinds[wanted] = _Sums((at, gain) for at, kinds, gain in self._all if kinds & wanted)
        return self._kinds[wanted]


def _kinds(candidate: Candidate) -> int:
    kinds = 0
    for edge in candidate.edges:
        kinds |= edge.kinds
    return kinds


def _is_picture(candidate: Candidate) -> bool:
    edge = candidate.edges[0]
    return edge.kinds == kind.EMOJI and len(edge.word) > 1 and not edge.places
