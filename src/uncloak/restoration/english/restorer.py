"""Restores English: triage finds what to decode, the decoder reads it, and the reading becomes edits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from uncloak.lexicon import Term
from uncloak.restoration.arcs import GLUED, MARKUP, MASK, REPEAT, SPELLING, TENTATIVE, kind_names
from uncloak.restoration.edits import Edit, Repair
from uncloak.restoration.english import fillers, markup
from uncloak.restoration.english.decoder import Decoder, Piece
from uncloak.restoration.english.language import english
from uncloak.restoration.english.lookalikes import Lookalikes
from uncloak.restoration.english.looks import Looks
from uncloak.restoration.english.triage import Region, Triage
from uncloak.restoration.english.vocabulary import Targets, Weight, built_in_targets, dictionary_root
from uncloak.restoration.english.written import has_odd_case
from uncloak.restoration.protected import MENTION, protected_spans
from uncloak.words import Word, phrase_key, split_words

_FLAGS = re.compile("[\U0001f1e6-\U0001f1ff]{2,}")
_JOINERS = frozenset("_&+.-")


class EnglishRestorer:
    def __init__(self, terms: Iterable[Term], glyphs: Lookalikes) -> None:
        self._targets = [built_in_targets()]
        if custom := _custom_words(terms):
            self._targets.append(Targets(custom, {}))
        channels = (glyphs, fillers.separators, fillers.masks)
        self._looks = Looks(self._targets, glyphs.custom)
        self._triage = Triage(self._looks)
        self._channels = (*channels, markup.Markup(*channels))

    def repair(self, text: str, keep: Sequence[tuple[int, int]] = ()) -> list[Repair]:
        """The repairs of a text, in order. None touches a span in `keep`."""
        regions = self._triage.regions(text)
        if not regions:
            return []
        decoder = Decoder(self._channels, dictionary_root(), [group.root for group in self._targets])
        repairs: list[Repair] = []
        for start, end, before, after in _without(regions, [*keep, *protected_spans(text), *_flags(text)]):
            region = text[start:end]
            runs = self._runs(region, self._unglue(decoder, region, _settle(decoder.read(region, before, after))))
            repairs += self._repairs(region, runs, start)
        return repairs

    def _unglue(self, decoder: Decoder, text: str, pieces: list[Piece]) -> Iterator[Piece]:
        """Reads again, letting words touch, each run of characters that is still unexplained and may hold a term."""
        language = english()
        for _, group in groupby(pieces, lambda piece: text[piece.start].isspace()):
            chunk = list(group)
            start, end = chunk[0].start, chunk[-1].end
            unexplained = any(p.word and not (language.is_common(p.word) or self._weight(p.word)) for p in chunk)
            if unexplained and self._looks.holds_term(text[start:end]) and not MENTION.match(text, start):
                again = decoder.read(text[start:end], glued=True)
                if self._is_glued_abuse(text[start:end], [piece for piece in again if piece.kinds & GLUED]):
                    chunk = [piece._replace(start=piece.start + start, end=piece.end + start) for piece in again]
            yield from chunk

    def _is_glued_abuse(self, source: str, pieces: list[Piece]) -> bool:
        """A short term turns up in names by chance, and a compound such as `blackhat` is ordinary."""
        language = english()
        weights = [self._weight(piece.word) for piece in pieces]
        longest = max((len(piece.word) for piece in pieces if self._weight(piece.word) == Weight.ABUSIVE), default=0)
        stray = sum(
            len(piece.word)
            for piece, weight in zip(pieces, weights, strict=True)
            if piece.word.isalpha() and not weight and not language.is_common(piece.word)
        )
        if longest:
            return (
                longest > 4 or not stray or longest == 4 and source.isascii() and (stray < 2 or not source[0].isupper())
            )
        if stray or Weight.SENSITIVE not in weights or has_odd_case(source) or any(p.kinds & REPEAT for p in pieces):
            return False
        return sum(map(bool, weights)) > 1 or any(len(p.word) > 1 and language.is_function_word(p.word) for p in pieces)

    def _runs(self, text: str, pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
        """The words of each edit: one restored word, words that touch, or abuse that is joined up by symbols."""
        chains: list[list[Piece]] = []
        for piece in pieces:
            if piece.word:
                gap = text[chains[-1][-1].end : piece.start] if chains else " "
                if not gap or gap in _JOINERS:
                    chains[-1].append(piece)
                else:
                    chains.append([piece])
        for chain in chains:
            joined = len(chain) > 2 or len(chain) == 2 and text[chain[0].end] not in "-."
            if joined and any(self._weight(piece.word) == Weight.ABUSIVE for piece in chain):
                yield chain
                continue
            run: list[Piece] = []
            for piece in chain:
                if run and run[-1].end != piece.start:
                    yield run
                    run = []
                run.append(piece)
            yield run

    def _repairs(self, text: str, runs: Iterable[list[Piece]], offset: int) -> Iterator[Repair]:
        changed = [run for run in runs if len(run) > 1 or run[0].kinds]
        mentions = {place: found for found in MENTION.finditer(text) for place in range(*found.span())}
        floor = 0
        for index, run in enumerate(changed):
            start, end = run[0].start, run[-1].end
            abusive = any(self._weight(piece.word) == Weight.ABUSIVE for piece in run)
            # `@sshole` is a disguise, and `@1d10t` is somebody's name.
            if (mention := mentions.get(start)) and not (start == mention.start() and _is_word(mention[0], run)):
                continue
            kinds = GLUED if len(run) > 1 else 0
            for piece in run:
                kinds |= piece.kinds
            if not kinds & MASK:
                ceiling = changed[index + 1][0].start if index + 1 < len(changed) else len(text)
                start, end = markup.balance(text, start, end, floor, ceiling)
            floor = end
            original = text[start:end]
            replacement = " ".join(_spell(piece, text[piece.start : piece.end]) for piece in run)
            if (start, end) != (run[0].start, run[-1].end):
                kinds |= MARKUP
            # A guess may be wrong, and a term or a tag that the edit swallows may have been the abuse.
            restored = {piece.word for piece in run}
            swallowed = [self._weight(word.key) for word in split_words(original) if word.key not in restored]
            sure = not re.search(r"<\w+\s|<!--|\[\w+=", original) and (
                abusive or not kinds & (SPELLING | MASK | GLUED) and max(swallowed, default=0) < Weight.SENSITIVE
            )
            words = tuple(
                Word(piece.start + offset, piece.end + offset, key) for piece in run for key in phrase_key(piece.word)
            )
            yield Repair(Edit(start + offset, end + offset, original, replacement, kind_names(kinds)), words, sure)

    def _weight(self, word: str) -> Weight:
        return max(group.weights.get(word, Weight.ORDINARY) for group in self._targets)


def _settle(pieces: list[Piece]) -> list[Piece]:
    """Takes back each tentative reading, such as "aa" for "a", that has no clear disguise beside it."""
    words = [Piece(0, 0, ""), *(piece for piece in pieces if piece.word), Piece(0, 0, "")]
    lone = {
        piece
        for before, piece, after in zip(words, words[1:], words[2:], strict=False)
        if piece.kinds & TENTATIVE and not any(other.kinds and not other.kinds & TENTATIVE for other in (before, after))
    }
    return [piece._replace(kinds=0) if piece in lone else piece for piece in pieces]


def _is_word(mention: str, run: list[Piece]) -> bool:
    """Whether the "@" that starts a mention is the first letter of a word after all."""
    piece = run[0]
    return piece.weight >= Weight.SENSITIVE or english().is_function_word(piece.word) or has_odd_case(mention[1:])


def _custom_words(terms: Iterable[Term]) -> dict[str, Weight]:
    """A common word of a banned phrase, such as "you", is restored like any other."""
    weights: dict[str, Weight] = {}
    for term in terms:
        words = [] if term.exact else phrase_key(term.text)
        for word in words:
            if len(word) > 1 and (len(words) == 1 or not english().is_function_word(word)):
                weights[word] = Weight.ABUSIVE if len(words) == 1 else weights.get(word, Weight.SENSITIVE)
    return weights


def _spell(piece: Piece, source: str) -> str:
    """A word in the case that its writer used, where that is clear."""
    if not piece.kinds or source.lower() == piece.word and not has_odd_case(source):
        return source
    letters = "".join(filter(str.isalpha, source))
    if len(letters) > 1 and letters.isupper() or piece.word == "i":
        return piece.word.upper()
    return piece.word.capitalize() if source[0].isupper() and not has_odd_case(letters) else piece.word


def _flags(text: str) -> list[tuple[int, int]]:
    """Regional indicators can spell words, but a run of real flags is flags."""
    if text.isascii():
        return []
    import emoji

    return [run.span() for run in _FLAGS.finditer(text) if all(map(emoji.is_emoji, re.findall("..?", run[0])))]


def _without(regions: list[Region], holes: list[tuple[int, int]]) -> Iterator[Region]:
    holes = sorted(holes, reverse=True)
    for start, end, before, after in regions:
        while holes and holes[-1][0] < end:
            hole_start, hole_end = holes[-1]
            if hole_start > start:
                yield Region(start, hole_start, before, "")
            if hole_end > start:
                start, before = hole_end, ""
            if hole_end > end:
                break
            holes.pop()
        if start < end:
            yield Region(start, end, before, after)
