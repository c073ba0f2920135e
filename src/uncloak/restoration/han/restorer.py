"""Restores Chinese: the channels fill a lattice, the decoder reads it, and what is believed becomes edits."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from uncloak.hanzi.characters import characters
from uncloak.hanzi.script import HAN, chinese_spans, simplified
from uncloak.lexicon import Term
from uncloak.restoration.edits import Edit, Repair
from uncloak.restoration.han.by_ear import Keyboard
from uncloak.restoration.han.context import weigh
from uncloak.restoration.han.doubt import believed
from uncloak.restoration.han.han import HanChannels
from uncloak.restoration.han.latin import LatinChannels
from uncloak.restoration.han.lattice import HOLE, Lattice, Piece
from uncloak.restoration.han.proposals import Proposals
from uncloak.restoration.han.respellings import propose_respellings
from uncloak.restoration.han.sounds import Voices
from uncloak.restoration.han.symbols import SymbolChannels
from uncloak.restoration.han.vocabulary import Vocabulary, Weight
from uncloak.restoration.kinds import CONVENTIONAL, INITIALS, INVISIBLE, PINYIN, SEPARATOR, kind_names
from uncloak.restoration.protected import faces, links, names
from uncloak.text.spans import Span, Spans
from uncloak.text.words import Word

_BETWEEN_CHANCES = 40  # characters to a guess: any denser, and guesses are taken for more than chance


class ChineseRestorer:
    def __init__(self, terms: Iterable[Term]) -> None:
        self._vocabulary = Vocabulary(terms)
        more = frozenset("".join(self._vocabulary.custom)) - _usual_voices().known
        self._han, self._symbols, self._latin = _channels(Voices(more)) if more else _usual_channels()

    def repair(self, text: str, keep: Sequence[Span] = ()) -> list[Repair]:
        """The repairs of a text, in order. None touches a span in `keep`."""
        plain, traditional = _plain(text, keep), _is_traditional(text)
        repairs = [
            repair.moved(start)
            for start, end in chinese_spans(text)
            for repair in self._repairs(text[start:end], plain[start:end], traditional)
        ]
        # Much clean text has a doubted guess or two at ordinary words, which are not worth a second score.
        return repairs if len(repairs) * _BETWEEN_CHANCES > len(text) or any(map(self._is_telling, repairs)) else []

    def by_ear(self, text: str, keep: Sequence[Span], spans: Iterable[Span]) -> Iterator[tuple[int, int, str]]:
        """What would change if those spans were typed again from their sounds."""
        plain = _plain(text, keep)
        for start, end in spans:
            lattice = self._lattice(plain[start:end])
            for piece in self._keyboard.retype(lattice, Proposals(lattice, self._han, self._vocabulary).written):
                yield start + piece.start, start + piece.end, piece.word

    @cached_property
    def _keyboard(self) -> Keyboard:
        return Keyboard(self._vocabulary) if self._vocabulary.custom else _usual_keyboard()

    def _lattice(self, plain: str) -> Lattice:
        lattice = Lattice(plain)
        self._symbols.propose(lattice)
        self._latin.propose(lattice)
        return lattice

    def _repairs(self, text: str, plain: str, traditional: bool) -> Iterator[Repair]:
        lattice = self._lattice(plain)
        propose_respellings(lattice)
        weigh(lattice, self._han)
        for shown, bolder in believed(plain, Proposals(lattice, self._han, self._vocabulary), self._vocabulary):
            pieces = list(_changed(shown))
            taken = Spans((piece.start, piece.end) for piece in pieces)
            guesses = [piece for piece in _changed(bolder) if not taken.meet(piece.start, piece.end)]
            for piece in sorted(pieces + guesses):
                replacement = _spell(piece, text, plain, traditional)
                edit = Edit(piece.start, piece.end, text[piece.start : piece.end], replacement, kind_names(piece.kinds))
                # A user's term is reported in the form that they listed, even if it is a disguise of another word.
                show = (
                    taken.meet(piece.start, piece.end) and plain[piece.start : piece.end] not in self._vocabulary.listed
                )
                yield Repair(edit, _words(piece), show and self._is_sure(piece), show)

    def _is_telling(self, repair: Repair) -> bool:
        return repair.shown or bool(self._vocabulary.weight(simplified(repair.edit.replacement)))

    def _is_sure(self, piece: Piece) -> bool:
        plain = piece.kinds & CONVENTIONAL or not piece.kinds & ~(SEPARATOR | INVISIBLE)
        return bool(plain) and (not piece.word or self._vocabulary.weight(piece.word) >= Weight.ABUSIVE)


def _plain(text: str, keep: Sequence[Span]) -> str:
    """The text of a lattice, character for character."""
    plain = list(simplified(text).translate(_plain_forms()).replace(HOLE, " "))
    for start, end in [*keep, *links(text), *names(text), *faces(text)]:
        plain[start:end] = HOLE * (end - start)
    return "".join(plain)


def _changed(path: Sequence[Piece]) -> Iterator[Piece]:
    """A space between two words of pinyin goes with them."""
    for at, piece in enumerate(path):
        if piece.kinds:
            following = path[at + 1 : at + 3]
            spaced = len(following) == 2 and following[0].word == " " and following[1].kinds & (PINYIN | INITIALS)
            yield piece._replace(end=following[0].end) if spaced else piece


def _spell(piece: Piece, text: str, plain: str, traditional: bool) -> str:
    """Characters that were right stay as written. The others are in the script of the text."""
    written = dict(zip(plain[piece.start : piece.end], text[piece.start : piece.end], strict=True))
    forms = characters().traditional if traditional else {}
    return "".join(written.get(character) or forms.get(character, character) for character in piece.word)


def _words(piece: Piece) -> tuple[Word, ...]:
    starts = piece.places or (piece.start,) * len(piece.word)
    ends = (*piece.places[1:], piece.end) if piece.places else (piece.end,) * len(piece.word)
    return tuple(map(Word, starts, ends, piece.word))


def _is_traditional(text: str) -> bool:
    han = "".join(HAN.findall(text))
    old = sum(a != b for a, b in zip(han, simplified(han), strict=True))
    return old > sum(character in characters().traditional for character in han)


@cache
def _plain_forms() -> dict[int, str]:
    """Capitals, full-width and circled letters and digits, bracketed numerals and radicals, one for one."""
    codes = (*range(0x41, 0x5B), *range(0x2460, 0x24EB), *range(0x2F00, 0x2FD6), *range(0x3220, 0x32B1))
    wide = (*range(0xF900, 0xFB00), *range(0xFF10, 0xFF5B), *range(0x1D400, 0x1D800))
    forms = {code: re.sub(r"[().]", "", unicodedata.normalize("NFKC", chr(code))).lower() for code in (*codes, *wide)}
    kept = {ord("㊗"), ord("㊙")}  # they are emoji
    return {
        code: simplified(form) for code, form in forms.items() if len(form) == 1 and form.isalnum() and code not in kept
    } | {ord("〇"): "零"}


def _channels(voices: Voices) -> tuple[HanChannels, SymbolChannels, LatinChannels]:
    han = HanChannels(voices)
    return han, SymbolChannels(han), LatinChannels(voices)


@cache
def _usual_voices() -> Voices:
    return Voices()


@cache
def _usual_channels() -> tuple[HanChannels, SymbolChannels, LatinChannels]:
    return _channels(_usual_voices())


@cache
def _usual_keyboard() -> Keyboard:
    return Keyboard(Vocabulary(()))
