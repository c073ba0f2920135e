"""Restores Han text: the channels fill a lattice, the decoder reads it, and the decision sorts what it would change."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import product
from typing import NamedTuple

from uncloak.hanzi.characters import characters
from uncloak.hanzi.script import HAN, chinese_spans, simplified
from uncloak.languages.packs import Pack, Weight
from uncloak.lexicon import Term
from uncloak.restoration.decision import decision
from uncloak.restoration.edits import Edit, Repair
from uncloak.restoration.han import filling
from uncloak.restoration.han.bigrams import Bigrams, read_pairs
from uncloak.restoration.han.candidates import Candidate, find_candidates
from uncloak.restoration.han.channels.characters import CharacterChannels
from uncloak.restoration.han.channels.latin import LatinChannels
from uncloak.restoration.han.channels.respellings import Respellings
from uncloak.restoration.han.channels.symbols import SymbolChannels
from uncloak.restoration.han.context import ContextModel
from uncloak.restoration.han.features import Features, measure
from uncloak.restoration.han.filling import BoldGraph
from uncloak.restoration.han.lattice import HOLE, SYMBOL, Edge, Lattice
from uncloak.restoration.han.phonetic import InputMethod
from uncloak.restoration.han.sounds import SoundIndex
from uncloak.restoration.han.triage import Doubts, Triage
from uncloak.restoration.han.vocabulary import Vocabulary
from uncloak.restoration.han.word_graph import WordGraph, first_prefixes
from uncloak.restoration.kinds import CONVENTIONAL, INITIALS, INVISIBLE, PINYIN, SEPARATOR, kind_names
from uncloak.restoration.offers import LIKELY
from uncloak.text.spans import Span
from uncloak.text.words import Word

_WINDOW, _MARGIN = 1200, 120  # characters that are decided at once, and that are read on either side of them
_DENSE = 2  # edits. With so many, the written text is garble, and is not scored unless one of them breaks a term
_TERM = 3  # characters that a term may reach beyond an edit
_SPELLED_OR_DRAWN = re.compile(f"[a-z]{{2}}|{SYMBOL}")


class Choice(NamedTuple):
    edge: Edge
    shown: bool
    rival: bool = False


class HanRestorer:
    def __init__(self, pack: Pack, terms: Iterable[Term], bigrams: Bigrams | None = None) -> None:
        """`bigrams` take the place of the pack's while the decision is fitted."""
        own, self._context, self._respellings = _tables(pack)
        self._bigrams, self._vocabulary = bigrams or own, Vocabulary(terms)
        more = frozenset("".join(self._vocabulary.custom)) - _usual_sounds().known
        self._han, self._symbols, self._latin = _channels(SoundIndex(more)) if more else _usual_channels()
        self._first_prefixes = lru_cache(maxsize=8192)(first_prefixes)
        self._more_prefixes = lru_cache(maxsize=1024)(partial(first_prefixes, most=filling.FIRST_CHARACTERS))
        self._triage = lru_cache(maxsize=4)(Triage(self._vocabulary, self._bigrams))  # guesses ask again

    def repair(self, text: str, keep: Sequence[Span] = ()) -> list[Repair]:
        """The repairs of a text, in order. None touches a span in `keep`."""
        return self.repair_as(text, plain_text(text, keep))

    def repair_as(self, text: str, plain: str) -> list[Repair]:
        """The same, given the text of its lattice."""
        traditional = _is_traditional(text)
        chosen = _by_window(chinese_spans(text), lambda a, b: _choose(self.candidates(text[a:b], plain[a:b]), b - a))
        return list(self._repairs(list(chosen), text, plain, traditional))

    def retyped(self, text: str, plain: str) -> list[Repair]:
        """What would change if the text were typed again from its sounds. None of it is shown."""

        def heard(start: int, end: int) -> list[Choice]:
            doubts = self._triage(plain[start:end])
            if not doubts.by_sound and not _SPELLED_OR_DRAWN.search(plain, start, end):
                return []
            graph = self._graph(self._lattice(plain[start:end], doubts))
            return [Choice(edge, False) for edge in self._input_method.retype(graph)]

        return list(self._repairs(list(_by_window(chinese_spans(text), heard)), text, plain, False))

    def candidates(self, text: str, plain: str | None = None, bold: bool = False) -> list[tuple[Candidate, Features]]:
        """Every change that the decision is asked about. They may overlap."""
        plain = plain or plain_text(text)
        lattice = self._lattice(plain, self._triage(plain))
        self._respellings.propose(lattice)
        if not any(lattice.doubted) and not any(edge.kinds for some in lattice.edges.values() for edge in some):
            return []
        self._context.rescore(lattice, self._han)
        graph = BoldGraph(lattice, self._han, self._vocabulary, self._more_prefixes) if bold else self._graph(lattice)
        found = find_candidates(graph)
        return list(zip(found, measure(found, graph, text), strict=True))

    @cached_property
    def _input_method(self) -> InputMethod:
        return InputMethod(self._vocabulary) if self._vocabulary.custom else _usual_input_method()

    def _lattice(self, plain: str, doubts: Doubts) -> Lattice:
        lattice = Lattice(plain, self._bigrams, doubts.starts)
        self._symbols.propose(lattice)
        self._latin.propose(lattice)
        return lattice

    def _graph(self, lattice: Lattice) -> WordGraph:
        return WordGraph(lattice, self._han, self._vocabulary, self._first_prefixes)

    def _repairs(self, chosen: Sequence[Choice], text: str, plain: str, traditional: bool) -> Iterator[Repair]:
        spelled = {edge.start: shown for edge, shown, _ in chosen if edge.kinds & (PINYIN | INITIALS)}
        dense = sum(one.shown for one in chosen) >= _DENSE
        for edge, shown, rival in chosen:
            # A space between two words of pinyin goes with them.
            if spelled.get(edge.end + 1) == shown and plain[edge.end - 1].isascii() and plain[edge.end] in " '":
                edge = edge._replace(end=edge.end + 1)
            replacement = _spell(edge, text, plain, traditional)
            edit = Edit(edge.start, edge.end, text[edge.start : edge.end], replacement, kind_names(edge.kinds))
            # A user's term is reported in the form that they listed, even if it is a disguise of another word.
            shown = shown and plain[edge.start : edge.end] not in self._vocabulary.listed
            sure = shown and (self._is_sure(edge) or (dense and not self._breaks_term(edge, plain)))
            yield Repair(edit, _words(edge), sure, shown, self._vocabulary.weight(edge.word), rival)

    def _breaks_term(self, edge: Edge, plain: str) -> bool:
        spans = product(range(max(0, edge.start - _TERM), edge.end), range(edge.start + 1, edge.end + _TERM + 1))
        return any(self._vocabulary.weight(plain[start:end]) for start, end in spans)

    def _is_sure(self, edge: Edge) -> bool:
        plain = edge.kinds & CONVENTIONAL or not edge.kinds & ~(SEPARATOR | INVISIBLE)
        return bool(plain) and (not edge.word or self._vocabulary.weight(edge.word) is Weight.ABUSIVE)


def _by_window(spans: Iterable[Span], read: Callable[[int, int], list[Choice]]) -> Iterator[Choice]:
    """Reads a long span a window at a time, which bounds memory. `read` counts offsets from its own start."""
    for start, end in spans:
        done = start
        for at in range(start, end, _WINDOW):
            first = max(start, at - _MARGIN)
            for edge, shown, rival in read(first, min(end, at + _WINDOW + _MARGIN)):
                if done <= first + edge.start < at + _WINDOW:
                    done, places = first + edge.end, tuple(first + place for place in edge.places)
                    yield Choice(edge._replace(start=first + edge.start, end=done, places=places), shown, rival)


def _choose(candidates: Sequence[tuple[Candidate, Features]], length: int) -> list[Choice]:
    """The changes that are kept, in order. Of two that overlap, abuse on the best path stays, else the likelier."""
    if not candidates:
        return []
    fitted, taken, chosen = decision("han", Features._fields), bytearray(length), []
    chances = fitted.probabilities([features for _, features in candidates])
    ranked = [
        (chance >= fitted.shown and features.abusive and not features.runner_up, chance, candidate)
        for chance, (candidate, features) in zip(chances, candidates, strict=True)
    ]
    for _, chance, candidate in sorted(ranked, key=lambda one: one[:2], reverse=True):
        start, end = candidate.span
        if chance >= fitted.scored and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            shown = chance >= fitted.shown
            chosen += [Choice(edge, shown, not shown and chance < LIKELY) for edge in candidate.edges]
    return sorted(chosen)


def plain_text(text: str, keep: Sequence[Span] = ()) -> str:
    """The text of a lattice, character for character."""
    plain = list(simplified(text).translate(_plain_forms()).replace(HOLE, " "))
    for start, end in keep:
        plain[start:end] = HOLE * (end - start)
    return "".join(plain)


def _spell(edge: Edge, text: str, plain: str, traditional: bool) -> str:
    """Characters that were right stay as written. The others are in the script of the text."""
    written = dict(zip(plain[edge.start : edge.end], text[edge.start : edge.end], strict=True))
    forms = characters().traditional if traditional else {}
    return "".join(written.get(character) or forms.get(character, character) for character in edge.word)


def _words(edge: Edge) -> tuple[Word, ...]:
    starts = edge.places or (edge.start,) * len(edge.word)
    ends = (*edge.places[1:], edge.end) if edge.places else (edge.end,) * len(edge.word)
    return tuple(map(Word, starts, ends, edge.word))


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


@cache
def _tables(pack: Pack) -> tuple[Bigrams, ContextModel, Respellings]:
    folder = pack.folder
    return (
        Bigrams(read_pairs(folder / "pairs.npz")),
        ContextModel(folder / "context.onnx"),
        Respellings(folder / "respellings.toml"),
    )


def _channels(sounds: SoundIndex) -> tuple[CharacterChannels, SymbolChannels, LatinChannels]:
    han = CharacterChannels(sounds)
    return han, SymbolChannels(han), LatinChannels(sounds)


@cache
def _usual_sounds() -> SoundIndex:
    return SoundIndex()


@cache
def _usual_channels() -> tuple[CharacterChannels, SymbolChannels, LatinChannels]:
    return _channels(_usual_sounds())


@cache
def _usual_input_method() -> InputMethod:
    return InputMethod(Vocabulary(()))
