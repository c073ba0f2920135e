"""Restores each passage by its language's engine, and what is no prose for the scorer alone."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from uncloak.hanzi.characters import ordinary, syllables
from uncloak.hanzi.script import HAN
from uncloak.languages import DEFAULT, pack, packs
from uncloak.languages.packs import Weight
from uncloak.lexicon import Term
from uncloak.restoration import kinds
from uncloak.restoration.alphabetic.channels import WALL, check_lookalikes, in_word, is_invisible
from uncloak.restoration.alphabetic.restorer import AlphabeticRestorer
from uncloak.restoration.edits import Edit, Repair
from uncloak.survey import Survey
from uncloak.text.markup import Tag, balanced
from uncloak.text.spans import Span, Spans, blanked, splice
from uncloak.text.words import BY_CHARACTER, PUNCTUATION

if TYPE_CHECKING:
    from uncloak.restoration.alphabetic.unspaced import UnspacedRestorer
    from uncloak.restoration.han.restorer import HanRestorer

_FILLER = "\u2063"  # invisible: it stands for the characters of a tag inside a word
# Compiled when first used, since wide ranges take milliseconds each.
_CHARACTERS = f"{BY_CHARACTER.pattern}(?:{BY_CHARACTER.pattern}+|(?<![A-Za-z0-9].)(?![A-Za-z0-9]))"
_CHUNK, _ASCII = re.compile(r"\S{3,}"), re.compile(r"[ -~]+")
_PART = re.compile(r"[\w$@!*|]{3,24}")  # of a link or a tag


class Task(NamedTuple):
    """A stretch for an alphabetic engine to read. A `guest` language is read only for its terms."""

    language: str
    start: int
    text: str
    guest: bool


class Restorer:
    """An engine is loaded by the first text that needs it."""

    def __init__(self, terms: Sequence[Term], glyphs: Mapping[str, Iterable[str]]) -> None:
        check_lookalikes(glyphs)
        self._terms, self._glyphs = terms, glyphs
        self._alphabetic: dict[str, AlphabeticRestorer | UnspacedRestorer] = {}
        self._han: dict[str, HanRestorer] = {}

    def repair(self, survey: Survey, keep: Sequence[Span] = ()) -> list[Repair]:
        """The repairs of a text, in order. None touches a span in `keep`."""
        text = readable(survey)
        found = self._alphabetic_repairs(survey, blanked(text, [*keep, *survey.links], WALL))
        # Pictures are looked for only once something is changed, which is seldom.
        if found and survey.pictures:
            found = self._alphabetic_repairs(survey, blanked(text, [*keep, *survey.links, *survey.pictures], WALL))
        for language in _han_languages(survey):
            found = _joined(found, self._han_engine(language).repair(text.replace(WALL, " "), _not_han(survey, keep)))
        found = list(_placed(survey, found)) if found else []
        if survey.links or survey.tags:
            found += self._in_asides(survey, Spans(keep))
        return _apart(found) if len(found) > 1 else found

    def han_guesses(self, survey: Survey) -> Iterator[tuple[str, bool]]:
        """Other readings of the Han characters and of what stands among them, and whether each is a mere rival."""
        for language in _han_languages(survey):
            from uncloak.restoration.han.guesses import guesses

            yield from guesses(self._han_engine(language), survey.text, _not_han(survey, ()))

    def engine(self, language: str) -> "AlphabeticRestorer | UnspacedRestorer":
        if language not in self._alphabetic:
            if (source := pack(language)).settings.spacing == "words":
                self._alphabetic[language] = AlphabeticRestorer(source, self._terms, self._glyphs)
            else:
                from uncloak.restoration.alphabetic.unspaced import UnspacedRestorer

                self._alphabetic[language] = UnspacedRestorer(source, self._terms, self._glyphs)
        return self._alphabetic[language]

    def _han_engine(self, language: str) -> "HanRestorer":
        from uncloak.restoration.han.restorer import HanRestorer

        if language not in self._han:
            self._han[language] = HanRestorer(pack(language), self._terms)
        return self._han[language]

    def _alphabetic_repairs(self, survey: Survey, text: str) -> list[Repair]:
        found = [
            repair.moved(task.start)
            for task in tasks(survey, text)
            for repair in self.engine(task.language).repair(task.text, task.guest)
        ]
        return _apart(found) if len(found) > 1 else found

    def _in_asides(self, survey: Survey, keep: Spans) -> Iterator[Repair]:
        """Abuse in a link or inside a tag is restored for the scorer."""
        for start, end in (*survey.links, *((start, end) for start, end, _ in survey.tags if end - start > 12)):
            odd = (part for part in _PART.finditer(survey.text, start, end) if not part[0].isalpha())
            found = (one.moved(part.start()) for part in odd for one in self.engine(DEFAULT).repair(part[0], True))
            for repair in (one for one in found if one.shown and one.weight == Weight.ABUSIVE):
                if not keep.meet(repair.edit.start, repair.edit.end):
                    yield replace(repair, sure=False, shown=False)


def tasks(survey: Survey, text: str) -> Iterator[Task]:
    """Each passage in its own language. Then, in any other that it may be in and in the default one, what is left."""
    spaced = text if text.isascii() else re.sub(_CHARACTERS, lambda run: " " * len(run[0]), text)
    if survey.languages == [DEFAULT]:
        yield Task(DEFAULT, 0, spaced, False)
        return
    han = _han_languages(survey)
    hosts = [one for one in survey.passages if one.likeliest and one.language not in han]
    for start, end, language, _ in hosts:
        if language in packs():
            yield Task(
                language, start, (spaced if pack(language).settings.spacing == "words" else text)[start:end], False
            )
    hosts = [one for one in hosts if one.language not in packs() or pack(one.language).settings.spacing == "words"]
    left = blanked(spaced, (span for one in hosts for span in _ordinary_words(spaced, *one[:3])), WALL)
    guests = {(start, end, language) for start, end, language, likeliest in survey.passages if not likeliest}
    guests |= {(one.start, one.end, DEFAULT) for one in hosts if one.language != DEFAULT}
    for start, end, language in sorted(guests, key=lambda guest: (guest[2] == DEFAULT, guest)):
        if language in packs() and pack(language).settings.engine == "alphabetic":
            if pack(language).settings.spacing != "words":
                yield Task(language, start, text[start:end], True)
            elif left[start:end].strip():
                yield Task(language, start, left[start:end], True)


def _ordinary_words(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    for chunk in _CHUNK.finditer(text, start, end) if language in packs() else ():
        word, host = pack(language).fold(chunk[0].strip(PUNCTUATION)), pack(language)
        if len(word) > 2 and (host.words.is_listed(word) or word in host.forms):
            yield chunk.span()


def _han_languages(survey: Survey) -> list[str]:
    return [code for code in survey.languages if code in packs() and pack(code).settings.engine == "han"]


def readable(survey: Survey) -> str:
    """The text with walls for its tags, character for character. Inside a word, a tag is invisible instead."""
    text, changes = survey.text, []
    for tags in _rows(survey.tags):
        seen, (start, end) = "".join(tag.seen for tag in tags), (tags[0].start, tags[-1].end)
        edges = text[start - 1 : start] + text[end : end + 1]
        inside = len(edges) == 2 and not any(one.isspace() or one in PUNCTUATION.replace("!", "") for one in edges)
        for tag in tags:
            letter = tag.seen if tag.seen and in_word(tag.seen) else ""
            hidden = letter or (
                all(in_word(one) or is_invisible(one) for one in seen) and (inside or any(map(in_word, seen)))
            )
            filler = (_FILLER if hidden else WALL) * (tag.end - tag.start - len(letter))
            first = tag.end < len(text) and in_word(text[tag.end])
            changes.append((tag.start, tag.end, letter + filler if first else filler + letter))
    return splice(text, changes) if changes else text


def _rows(tags: Sequence[Tag]) -> list[list[Tag]]:
    rows: list[list[Tag]] = []
    for tag in tags:
        if rows and rows[-1][-1].end == tag.start:
            rows[-1].append(tag)
        else:
            rows.append([tag])
    return rows


def _not_han(survey: Survey, keep: Sequence[Span]) -> list[Span]:
    """What the Han engine must not read. Han characters are read wherever they stand."""
    text = readable(survey)
    tags = [(start, end) for start, end, _ in survey.tags if text[start] == WALL]
    technical = (*survey.code.all, *survey.links, *survey.names.all)
    runs = (run.span() for span in technical for run in _ASCII.finditer(survey.text, *span))
    return [*keep, *survey.pictures, *tags, *runs]


def _joined(alphabetic: list[Repair], han: list[Repair]) -> list[Repair]:
    """Where both read the same letters, the Han engine has them only if it explains them all."""
    explained = _spans(repair for repair in han if repair.shown)
    kept = [repair for repair in alphabetic if not _is_pinyin(repair) and not _within(repair, explained)]
    taken = _spans(repair for repair in kept if repair.shown)
    return _apart([*kept, *(repair for repair in han if not taken.meet(repair.edit.start, repair.edit.end))])


def _is_pinyin(repair: Repair) -> bool:
    """Whether it takes a word that Chinese writes in letters, such as yyds, for a slip or a masked word."""
    word = repair.edit.original.lower().rstrip("*_-#")
    return not {"spelling", "mask"}.isdisjoint(repair.edit.kinds) and (word in ordinary() or word in syllables())


def _within(repair: Repair, spans: Spans) -> bool:
    places = enumerate(repair.edit.original, repair.edit.start)
    return all(spans.hold(at, at + 1) for at, character in places if not character.isspace())


def _spans(repairs: Iterable[Repair]) -> Spans:
    return Spans((repair.edit.start, repair.edit.end) for repair in repairs)


def _apart(repairs: list[Repair]) -> list[Repair]:
    """In order. Of two that overlap, the one that is shown stays, or else the weightier."""
    kept: list[Repair] = []
    for repair in sorted(repairs, key=lambda repair: repair.edit.start):
        if not kept or kept[-1].edit.end <= repair.edit.start:
            kept.append(repair)
        elif (repair.shown, repair.weight) > (kept[-1].shown, kept[-1].weight):
            kept[-1] = repair
    return kept


def is_in_name(survey: Survey, start: int) -> bool:
    """The "@" of what looks like a mention may be a letter: `@sshole` is a disguise, and `@1d10t` a name."""
    return survey.text[start] != "@" and survey.names.meet(start, start + 1)


def _placed(survey: Survey, repairs: Sequence[Repair]) -> Iterator[Repair]:
    """Fits repairs to the text as it is written. In code or a name, one is for the scorer alone, if it matters."""
    text, floor, links = survey.text, 0, Spans(survey.links)
    tags = {at: tag for tag in survey.tags for at in (tag.start, tag.end - 1)} if repairs else {}
    for repair, following in pairwise([*repairs, None]):
        assert repair
        start, end, found = repair.edit.start, repair.edit.end, set(repair.edit.kinds)
        if start in tags:
            start = min(start, tags[start].start)
        if end - 1 in tags:
            end = max(end, tags[end - 1].end)
        if "mask" not in found:
            start, end = balanced(text, (start, end), floor, following.edit.start if following else len(text))
        original, floor = text[start:end], end
        if original != repair.edit.original:
            found = found - ({"invisible"} if _FILLER in repair.edit.original else set()) | {"markup"}
        edit = Edit(start, end, original, repair.edit.replacement, kinds.in_order(found))
        repair = replace(repair, edit=edit)
        if html.unescape(original) == edit.replacement and not edit.replacement.isascii():
            continue  # as HTML may write café
        abusive = repair.weight == Weight.ABUSIVE
        between_characters = _FILLER in repair.edit.original and HAN.search(original) and not repair.weight
        technical = survey.code.meet(start, end) or links.hold(start, end) or is_in_name(survey, start)
        if technical or (survey.quoted.hold(start, end) and not abusive):
            if abusive or (repair.shown and repair.weight >= Weight.SENSITIVE and "glued" not in found):
                yield replace(repair, sure=False, shown=False)
        elif not between_characters:
            yield repair
