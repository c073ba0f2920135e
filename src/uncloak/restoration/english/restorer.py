"""Restores English: triage finds what to decode, the decoder reads it, and the reading becomes edits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from uncloak.lexicon import Term
from uncloak.restoration.arcs import GLUED, MARKUP, MASK, SPELLING, TENTATIVE, kind_names
from uncloak.restoration.edits import Edit, Repair
from uncloak.restoration.english import fillers, markup
from uncloak.restoration.english.decoder import Decoder, Piece
from uncloak.restoration.english.glue import Glue
from uncloak.restoration.english.hunches import hunches
from uncloak.restoration.english.language import english
from uncloak.restoration.english.likeness import Likeness
from uncloak.restoration.english.lookalikes import Lookalikes
from uncloak.restoration.english.triage import Region, Triage
from uncloak.restoration.english.vocabulary import Targets, Weight, built_in_targets, dictionary_root
from uncloak.restoration.english.written import has_odd_case
from uncloak.restoration.protected import faces, links, names
from uncloak.text.spans import Span, Spans
from uncloak.text.words import Word, phrase_key, split_words

_FLAGS = re.compile("[\U0001f1e6-\U0001f1ff]{2,}")
_TAG_WITH_TEXT = re.compile(r"<\w+\s|<!--|\[\w+=")


class EnglishRestorer:
    def __init__(self, terms: Iterable[Term], glyphs: Lookalikes) -> None:
        self._targets = [built_in_targets()]
        if custom := _custom_words(terms):
            self._targets.append(Targets(custom, {}))
        self._glyphs = glyphs
        self._likeness = Likeness(self._targets)
        self._triage = Triage(self._likeness, glyphs)

    @cached_property
    def _decoder(self) -> Decoder:
        channels = (self._glyphs, fillers.separators, fillers.masks)
        roots = [dictionary_root(), *(group.root for group in self._targets)]
        openings = self._glyphs.openings | markup.OPENINGS
        return Decoder((*channels, markup.Markup(*channels)), roots, openings)

    @cached_property
    def _glue(self) -> Glue:
        return Glue(self._decoder, self._likeness, self._weight)

    def repair(self, text: str, keep: Sequence[Span] = ()) -> list[Repair]:
        """The repairs of a text, in order. None touches a span in `keep`."""
        found = self._decoded(text, keep)
        # Faces are looked for only once something is changed, which is seldom.
        if found and (pictures := faces(text)):
            keep = [*keep, *pictures]
            found = self._decoded(text, keep)
        if guesses := list(hunches(text, self._weight)):
            taken = Spans([*keep, *((repair.edit.start, repair.edit.end) for repair in found)])
            found += (guess for guess in guesses if not taken.meet(guess.edit.start, guess.edit.end))
            found.sort(key=lambda repair: repair.edit.start)
        return found

    def _decoded(self, text: str, keep: Sequence[Span]) -> list[Repair]:
        regions = self._triage.regions(text)
        if not regions:
            return []
        found: list[Repair] = []
        read: dict[tuple[str, str, str], list[Repair]] = {}  # spam repeats itself
        for start, end, before, after in _without(regions, [*keep, *links(text), *_flags(text)]):
            region = text[start:end]
            if (key := (region, before, after)) not in read:
                pieces = self._glue.split(region, _settle(self._decoder.read(*key)))
                read[key] = list(self._repairs(region, list(self._glue.runs(region, pieces))))
            found += (repair.moved(start) for repair in read[key])
        return list(self._sparing_names(text, found)) if found else []

    def _repairs(self, text: str, runs: list[list[Piece]]) -> Iterator[Repair]:
        floor = 0
        for index, run in enumerate(runs):
            start, end = run[0].start, run[-1].end
            kinds = GLUED if len(run) > 1 else 0
            for piece in run:
                kinds |= piece.kinds
            if not kinds & MASK:
                ceiling = runs[index + 1][0].start if index + 1 < len(runs) else len(text)
                start, end = markup.balance(text, start, end, floor, ceiling)
                kinds |= MARKUP * ((start, end) != (run[0].start, run[-1].end))
            floor = end
            replacement = " ".join(_spell(piece, text[piece.start : piece.end]) for piece in run)
            edit = Edit(start, end, text[start:end], replacement, kind_names(kinds))
            words = tuple(Word(piece.start, piece.end, key) for piece in run for key in phrase_key(piece.word))
            if replacement != edit.original:
                yield Repair(edit, words, self._is_sure(edit.original, words, kinds))

    def _is_sure(self, original: str, words: Sequence[Word], kinds: int) -> bool:
        """A guess may be wrong, and a term or a tag that an edit swallows may have been the abuse."""
        restored = {word.key for word in words}
        swallowed = {word.key for word in split_words(original)} - restored
        within = "".join(word for word in restored if self._weight(word) >= Weight.SENSITIVE)
        lost = (word for word in swallowed if self._weight(word) >= Weight.SENSITIVE and not within.startswith(word))
        if _TAG_WITH_TEXT.search(original) or any(lost):
            return False
        return not kinds & (SPELLING | MASK | GLUED) or Weight.ABUSIVE in map(self._weight, restored)

    def _sparing_names(self, text: str, repairs: list[Repair]) -> Iterator[Repair]:
        """A mention or an address stays as it is. Abuse in one still reaches the scorer, or "@" would hide anything."""
        spared = Spans(names(text))
        for repair in repairs:
            weight = max((self._weight(word.key) for word in repair.words), default=Weight.ORDINARY)
            if not spared.meet(repair.edit.start, repair.edit.end) or _starts_with_a(repair, weight):
                yield repair
            elif (weight >= Weight.SENSITIVE and "glued" not in repair.edit.kinds) or weight == Weight.ABUSIVE:
                yield replace(repair, sure=False, shown=False)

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


def _starts_with_a(repair: Repair, weight: Weight) -> bool:
    """Whether the "@" of what looks like a mention is a letter: `@sshole` is a disguise, and `@1d10t` a name."""
    edit = repair.edit
    telling = weight >= Weight.SENSITIVE or english().is_function_word(edit.replacement.lower())
    return edit.original[0] == "@" and (telling or has_odd_case(edit.original[1:]))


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
    if not piece.kinds or (source.lower() == piece.word and not has_odd_case(source)):
        return source
    letters = "".join(filter(str.isalpha, source))
    if (len(letters) > 1 and letters.isupper()) or piece.word == "i":
        return piece.word.upper()
    return piece.word.capitalize() if source[0].isupper() and not has_odd_case(letters) else piece.word


def _flags(text: str) -> list[Span]:
    """Regional indicators can spell words, but a run of real flags is flags."""
    if text.isascii():
        return []
    import emoji

    return [run.span() for run in _FLAGS.finditer(text) if all(map(emoji.is_emoji, re.findall("..?", run[0])))]


def _without(regions: list[Region], holes: list[Span]) -> Iterator[Region]:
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
