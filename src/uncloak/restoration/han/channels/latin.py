"""Channels for letters and digits: pinyin, initials, numerals, and English words used for their sound."""

import re
from functools import lru_cache

from uncloak.hanzi.characters import latin_readings, ordinary, sounds_of, syllables
from uncloak.hanzi.script import HAN, HAN_RUN
from uncloak.hanzi.segments import text_cost, word_cost, word_costs
from uncloak.languages import DEFAULT, pack
from uncloak.restoration.han.bigrams import UNPAIRED
from uncloak.restoration.han.lattice import ALPHANUMERIC, ConfusionSet, Edge, Gap, Lattice, Slot
from uncloak.restoration.han.sounds import SoundIndex
from uncloak.restoration.kinds import INITIALS, NUMERAL, PINYIN, SOUND

_STRETCH = re.compile(rf"{ALPHANUMERIC}(?:[ '.\-]{ALPHANUMERIC})*")
_TOKEN = re.compile("[a-z]+|[0-9]+")
_DIGITS = "零一二三四五六七八九"
_LONGEST_SYLLABLE, _MOST_INITIALS, _NEAREST_HAN = 6, 10, 4
_SYLLABLE, _INITIAL, _NEAR = 0.3, 1.0, 4.0
_FIRST_READING, _NEXT_READING = 2.0, 0.7
_ECHO = 2.0
_EMOTICON = re.compile(r"[a-z0-9]_+[a-z0-9](?![a-z0-9])")
_MEASURE = re.compile(  # 250g, 1080p, s5290, f5
    r"(?<![a-z0-9])(?:[0-9]+(?:[kmgt]b|[kmg]|[km]g|[cmk]m|ml|[kmg]?hz|(?<=0)[pvw])|[a-z][0-9]{4,}|f[0-9]{1,2})(?![a-z0-9])"
)
_ORDINARY, _ENGLISH, _COMMON_ENGLISH = 8.0, 11.0, 10.0


class LatinChannels:
    def __init__(self, sounds: SoundIndex) -> None:
        self._sounds = sounds
        self._syllable = lru_cache(maxsize=512)(self._syllable_options)
        self._initial = lru_cache(maxsize=32)(self._initial_options)
        self._echo = lru_cache(maxsize=512)(self._echo_options)
        self._sound = lru_cache(maxsize=512)(self._sound_options)

    def propose(self, lattice: Lattice) -> None:
        text = lattice.text
        faces = {at for face in _EMOTICON.finditer(text) if face[0][0] == face[0][-1] for at in range(*face.span())}
        measures = {at for measure in _MEASURE.finditer(text) for at in range(*measure.span())}
        for stretch in _STRETCH.finditer(text):
            tokens = list(_TOKEN.finditer(text, *stretch.span()))
            for token in tokens:
                lattice.edges[token.start()].append(_as_written(lattice, token))
            near = (
                text[max(0, stretch.start() - _NEAREST_HAN) : stretch.start()]
                + text[stretch.end() : stretch.end() + _NEAREST_HAN]
            )
            prose = sum(is_english(token[0]) and not _is_pinyin(token[0]) for token in tokens) > 1
            if (
                prose
                or stretch.start() in faces
                or not (HAN.search(near) or all(_is_pinyin(token[0]) for token in tokens))
            ):
                continue
            for token in tokens:
                if token.start() not in measures:
                    self._read(lattice, token)
                if text[token.end() : token.end() + 1] in (" ", "'") and token.end() < stretch.end():
                    lattice.gaps[token.end()] = Gap(token.end() + 1, 0.0, 0)
                    lattice.edges[token.end()].append(Edge(token.end(), token.end() + 1, " ", -1, 0.0))

    def _read(self, lattice: Lattice, token: re.Match[str]) -> None:
        written, (start, end) = token[0], token.span()
        if (options := self._sound(written)).choices:
            lattice.slots[start].append(Slot(end, options, alone=written.isalpha(), for_terms=written.isdigit()))
            lattice.slots[start].append(Slot(end, self._echo(written), alone=False, for_terms=True))
        if written.isdigit():
            return
        for rank, word in enumerate(latin_readings().get(written, [])):
            if len(word) > 1 and HAN_RUN.fullmatch(word):
                cost = _FIRST_READING + rank * _NEXT_READING + text_cost(word, word_costs())
                lattice.add(start, end, word, cost, SOUND)
        pinyin = _is_pinyin(written)
        if not pinyin and (len(written) > _MOST_INITIALS or (len(written) > 3 and is_english(written))):
            return
        for at in range(start, end):
            for last in range(at + 1, min(end, at + _LONGEST_SYLLABLE) + 1):
                if (letters := lattice.text[at:last]) in syllables():
                    lattice.slots[at].append(Slot(last, self._syllable(letters)))
                elif (len(letters) == 1 or letters in ("zh", "ch", "sh")) and (not pinyin or len(written) <= 3):
                    lattice.slots[at].append(Slot(last, self._initial(letters)))

    def _syllable_options(self, syllable: str) -> ConfusionSet:
        groups = [(self._sounds.exact(syllable), _SYLLABLE, PINYIN), (self._sounds.near(syllable), _NEAR, PINYIN)]
        if len(syllable) == 1:
            groups.append((self._sounds.starting(syllable), _INITIAL, INITIALS))
        return ConfusionSet(groups)

    def _initial_options(self, letters: str) -> ConfusionSet:
        return ConfusionSet([(self._sounds.starting(letters), _INITIAL, INITIALS)])

    def _sound_options(self, written: str) -> ConfusionSet:
        readings = [word for word in latin_readings().get(written, []) if HAN.fullmatch(word)]
        groups = [([word], _FIRST_READING + rank * _NEXT_READING, SOUND) for rank, word in enumerate(readings)]
        if len(written) == 1 and written.isdigit():
            groups.append(([_DIGITS[int(written)]], 1.0, NUMERAL))
        return ConfusionSet(groups)

    def _echo_options(self, written: str) -> ConfusionSet:
        """What sounds like its readings."""
        choices = self._sound(written).choices.items()
        return ConfusionSet((self._sounds.exact(sounds_of(one)[0]), cost + _ECHO, SOUND) for one, (cost, _) in choices)


def _as_written(lattice: Lattice, token: re.Match[str]) -> Edge:
    written = token[0]
    if written.isdigit():  # it goes with the same words as a numeral does
        return Edge(*token.span(), written, lattice.bigrams.numbers["三"], word_cost("三"))
    cost = _ORDINARY if written in ordinary() else _ENGLISH if is_english(written) else 6.5 + 2.8 * len(written)
    return Edge(*token.span(), written, UNPAIRED, cost + 1.5 * (len(written) > 1 and written in syllables()))


def is_english(word: str) -> bool:
    words = pack(DEFAULT).words
    return words.is_listed(word) and (len(word) > 3 or words.cost(word) < _COMMON_ENGLISH)


def _is_pinyin(word: str) -> bool:
    """Whether it can be cut into syllables."""
    reached = {0}
    for end in range(1, len(word) + 1):
        starts = range(max(0, end - _LONGEST_SYLLABLE), end)
        if any(start in reached and word[start:end] in syllables() and word[start:end] not in "nm" for start in starts):
            reached.add(end)
    return len(word) in reached
