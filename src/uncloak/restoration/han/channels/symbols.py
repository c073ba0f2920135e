"""Channels for what is neither Han nor a letter: emoji, noise, masks and pauses."""

import re
from functools import cache, lru_cache

import emoji

from uncloak.hanzi.characters import bare, emoji_readings
from uncloak.hanzi.script import HAN, HAN_RANGES, HAN_RUN
from uncloak.hanzi.segments import BREAK, text_cost, word_cost, word_costs
from uncloak.hanzi.terms import categories
from uncloak.languages.packs import REPORTED
from uncloak.restoration.han.channels.characters import CharacterChannels
from uncloak.restoration.han.lattice import ALPHANUMERIC, HOLE, SYMBOL, ConfusionSet, Edge, Gap, Lattice, Slot
from uncloak.restoration.kinds import EMOJI, HOMOPHONE, INVISIBLE, LOOKALIKE, MASK, SEPARATOR, STRETCH

_TOKEN = re.compile(f"(?P<symbol>{SYMBOL})|(?P<letter>{ALPHANUMERIC})|[{HAN_RANGES}]+")
_PAUSES = re.compile(r"[，。、！？；：,!?;:\n\r“”\"（）()《》]")
_INVISIBLE = re.compile("[\u00ad\u034f\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe00-\ufe0f\ufeff]+")
_SPELLED_OUT = re.compile(
    f"(?<![{HAN_RANGES}])[{HAN_RANGES}](([^\\w\0]|_)\\2{{0,2}})(?:[{HAN_RANGES}]\\1)+[{HAN_RANGES}]"
)
_STARS = re.compile(r"[*＊×□]{1,2}")
_LONE_STAR = re.compile(r"[*＊×](?![*＊×^])")
_EXPRESSIVE = re.compile(
    "[\U0001f600-\U0001f64f\U0001f910-\U0001f92f\U0001f970-\U0001f97a\U0001fae0-\U0001fae8❤♥\U0001f493-\U0001f49f✨🎉🌹👍💪]"
)
_FIRST_READING, _NEXT_READING, _BY_SOUND, _PART_OF_READING = 0.7, 1.8, 3.0, 5.0
_AS_EMOJI, _AS_FEELING, _INSIDE_WORD, _AS_NOISE = 11.0, 2.5, 2.0, 7.0
_MASK, _UNUSUAL_MASK, _AS_STAR, _LETTER_AS_NOISE = 3.0, 5.5, 7.0, 5.0


class SymbolChannels:
    def __init__(self, han: CharacterChannels) -> None:
        self._han = han
        self._options = lru_cache(maxsize=1024)(self._emoji_options)

    def propose(self, lattice: Lattice) -> None:
        text, done = lattice.text, 0
        spelled_out = {at for run in _SPELLED_OUT.finditer(text) for at in range(*run.span())}
        for token in _TOKEN.finditer(text):
            if token.start() > done:
                _between(lattice, done, token.start(), done in spelled_out)
            if token["symbol"]:
                self._symbol(lattice, *token.span())
            elif token["letter"] and len(token[0]) <= 3 and _within_word(text, *token.span()):
                lattice.gaps[token.start()] = Gap(token.end(), _LETTER_AS_NOISE, SEPARATOR, for_terms=True)
            done = token.end()
        if done < len(text):
            _between(lattice, done, len(text), False)
        for start in sorted(lattice.gaps, reverse=True):  # several kinds of noise in a row are one gap
            if after := lattice.gaps.get((gap := lattice.gaps[start]).end):
                for_terms = gap.for_terms or after.for_terms
                cost = gap.cost + after.cost if gap.for_terms and after.for_terms else max(gap.cost, after.cost) + 0.05
                lattice.gaps[start] = Gap(after.end, cost, gap.kinds | after.kinds, for_terms)

    def _symbol(self, lattice: Lattice, start: int, end: int) -> None:
        text = lattice.text
        symbol = _bare(text[start:end])
        again = _bare(text[max(0, 2 * start - end) : start]) == symbol or text.startswith(text[start:end], end)
        cost = (
            (_AS_FEELING if _EXPRESSIVE.match(symbol) else _AS_EMOJI)
            - again
            + _INSIDE_WORD * _within_word(text, start, end)
        )
        lattice.add(start, end, BREAK, cost + word_cost(BREAK))
        lattice.gaps[start] = Gap(
            end, 0.5 if text.startswith(text[start:end], end) else _AS_NOISE, SEPARATOR, for_terms=True
        )
        if symbol == "¿":
            mark = "?" if "?" in text[max(0, start - 3) : end + 3] else "？"
            lattice.edges[start].append(Edge(start, end, mark, lattice.bigrams.pause, -2.0, LOOKALIKE))
            return
        if text.startswith(text[start:end] * 2, max(0, 2 * start - end)) and text.startswith(text[start:end], end):
            return  # the inside of a run
        readings = emoji_readings().get(symbol, [])
        if not readings and not emoji.is_emoji(text[start:end]):
            return
        # Beside the word that it shows, an emoji is an illustration.
        nearby = text[max(0, start - 3) : start] + BREAK + text[end : end + 2]
        if any(word in nearby for word in readings[:2]) and not _within_word(text, start, end):
            return
        lattice.slots[start].append(Slot(end, self._options(symbol)))
        for rank, word in enumerate(readings):
            if len(word) > 1 and HAN_RUN.fullmatch(word):
                cost = _FIRST_READING + rank * _NEXT_READING + text_cost(word, word_costs())
                lattice.add(start, end, word, cost, EMOJI)

    def _emoji_options(self, symbol: str) -> ConfusionSet:
        """What it means, and what that sounds like. The context adds any character that it insists on."""
        groups = []
        for rank, word in enumerate(filter(HAN_RUN.fullmatch, emoji_readings().get(symbol, []))):
            cost = _FIRST_READING + rank * _NEXT_READING
            groups.append((list(word), cost + _PART_OF_READING * (len(word) > 1), EMOJI))
            if len(word) == 1 and rank < 3:
                groups += self._han.sounding_like(word, cost + _BY_SOUND, EMOJI | HOMOPHONE)
        return ConfusionSet(groups)


def _between(lattice: Lattice, start: int, end: int, spelled_out: bool) -> None:
    """Punctuation, space, or another script. As written, it is a pause."""
    text = lattice.text[start:end]
    pause = bool(_PAUSES.search(text))
    odd = 0.0 if pause or start == 0 or end == len(lattice.text) else 1.0 if text.isspace() else 3.0
    if start and _LONE_STAR.match(text):
        odd = _AS_STAR
    lattice.add(start, end, BREAK, odd + word_cost(BREAK))
    if HOLE in text or sum(map(str.isalpha, text)) > 1:
        return
    if _INVISIBLE.fullmatch(text):
        lattice.gaps[start] = Gap(end, -3.0, INVISIBLE)
    elif spelled_out:
        lattice.gaps[start] = Gap(end, 2.0 if pause else -1.0, SEPARATOR)
    else:
        lattice.gaps[start] = Gap(end, 7.0 if pause else 4.5 if text.isspace() else 2.0, SEPARATOR)
    if 0 < start < end < len(lattice.text) and lattice.gaps[start].cost < 0:
        lattice.edges[start].append(Edge(start, end, "", -1, 0.0, lattice.gaps[start].kinds))
    if stars := _STARS.match(text):
        for at in range(start, start + stars.end()):
            lattice.slots[at].append(Slot(at + 1, _masked(), alone=False, for_terms=True))
            if at + 1 < end:
                lattice.add(at + 1, end, BREAK, word_cost(BREAK))


def _bare(symbol: str) -> str:
    """A keycap's frame means nothing around another emoji."""
    return bare(symbol) if symbol[:1].isascii() else bare(symbol).replace("\u20e3", "")


def _within_word(text: str, start: int, end: int) -> bool:
    return bool(start and HAN.match(text, start - 1) and HAN.match(text, end))


@cache
def _masked() -> ConfusionSet:
    """The characters that people mostly star out, and any other of an abusive term."""
    others = "".join(term for term, category in categories().items() if category in REPORTED)
    return ConfusionSet([("逼屄操肏妈屌婊贱屎死杀鸡狗猪痴", _MASK, MASK), (others, _UNUSUAL_MASK, MASK | STRETCH)])
