"""What each stretch of a text is: prose in a language, markup, code, a link or a name. Every later step asks here."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property

from uncloak.errors import InputError
from uncloak.hanzi.script import HAN, HAN_RANGES, KANA, chinese_spans
from uncloak.languages import DEFAULT, packs
from uncloak.languages.identify import Passage, identify
from uncloak.text import addresses, code, faces, markup
from uncloak.text.spans import Span, Spans, blanked
from uncloak.text.words import BY_CHARACTER

_TAG = re.compile(r"([a-z]{2,3})((?:[-_][a-z0-9]{2,8})*)", re.I)
_HAN_AND_KANA = re.compile(f"[{HAN_RANGES}\u3000-\u30ff\uff01\uff0c\uff1f\uff66-\uff9f]+")
_LETTER = re.compile(r"[^\W\d_]")
_OF_HAN, _OF_KANA = "zh", "ja"


def declared_language(tag: str) -> str:
    """The code in a tag such as `en-US`. A script stays where it makes another language of it, as in `hi-Latn`."""
    if not (match := _TAG.fullmatch(tag.strip())):
        raise InputError(f"language must be an ISO code such as en, not {tag!r}")
    with_script = f"{match[1].lower()}-{match[2][1:5].title()}"
    return with_script if with_script in packs() else match[1].lower()


class Survey:
    """Each finding is made when it is first asked for. `declared` is a strong prior for the language, and no more."""

    def __init__(self, text: str, declared: str | None = None) -> None:
        self.text, self.declared = text, declared
        self.tags = markup.tags(text)
        self.links = addresses.links(blanked(text, [tag[:2] for tag in self.tags if not tag.seen.strip()]))

    @cached_property
    def code(self) -> Spans:
        quoted = (span for span in self.quoted.all if code.has_syntax(self.text[slice(*span)]))
        return Spans([*quoted, *code.bare_code(self.prose)])

    @cached_property
    def quoted(self) -> Spans:
        """What stands between backticks: code, or mere words."""
        return Spans(code.quoted_code(self.text))

    @cached_property
    def names(self) -> Spans:
        return Spans(addresses.names(self.prose))

    @cached_property
    def pictures(self) -> list[Span]:
        """What looks like a disguise, and is none."""
        return [*faces.faces(self.text), *faces.letter_emoji(self.text), *addresses.starred_addresses(self.text)]

    @cached_property
    def prose(self) -> str:
        """The text with spaces for its tags and links, so that offsets hold."""
        return blanked(self.text, [*(tag[:2] for tag in self.tags), *self.links])

    @cached_property
    def passages(self) -> list[Passage]:
        """Han characters and kana are told by their script, and the spaced words among them by the packs' profiles."""
        han = [Passage(*span, _OF_HAN) for span in chinese_spans(self.text)]
        if self.text.isascii() or not _HAN_AND_KANA.search(self.text):
            return [*han, Passage(0, len(self.text), DEFAULT, False)] if han else identify(self.prose, self.declared)
        if KANA.search(self.text) or (self.declared == _OF_KANA and HAN.search(self.text)):
            whole = han == [Passage(0, len(self.text), _OF_HAN)]
            japanese = not whole or self.declared == _OF_KANA
            han = [
                *(one._replace(likeliest=not (whole and japanese)) for one in han),
                Passage(0, len(self.text), _OF_KANA, japanese),
            ]
        rest = _HAN_AND_KANA.sub(lambda run: " " * len(run[0]), blanked(self.prose, self.code.all))
        return [*han, *identify(rest, self.declared)]

    @cached_property
    def language(self) -> str:
        """That of the most words. A Han character or kana counts as one."""
        if len(self.passages) == 1:
            return self.passages[0].language
        counts = Counter[str]()
        for start, end, language, likeliest in self.passages:
            runs = "".join(_HAN_AND_KANA.findall(self.prose, start, end))
            words = _HAN_AND_KANA.sub(" ", self.prose[start:end]).split()
            if language in (_OF_HAN, _OF_KANA):
                counts[language] += likeliest * (len(BY_CHARACTER.findall(runs)) or len(words))
            else:
                counts[language] += likeliest * sum(len(_LETTER.findall(word)) > 1 for word in words)
        return counts.most_common(1)[0][0]

    def language_at(self, at: int) -> str:
        """The likeliest language of a spaced word at a position."""
        return self._tiling[max(0, bisect_right(self._tiling, at, key=lambda passage: passage.start) - 1)].language

    @cached_property
    def _tiling(self) -> list[Passage]:
        likeliest = [one for one in self.passages if one.likeliest]
        return [one for one in likeliest if one.language not in (_OF_HAN, _OF_KANA)] or likeliest

    def spans(self, language: str) -> list[Span]:
        """What is, or may be, in a language: in order, and with no overlap."""
        merged: list[Span] = []
        for start, end, *_ in sorted(passage for passage in self.passages if passage.language == language):
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        return merged

    @property
    def languages(self) -> list[str]:
        """Every language that some of the text may be in, the likeliest first."""
        if len(self.passages) == 1:
            return [self.passages[0].language]
        return list(dict.fromkeys(one.language for one in sorted(self.passages, key=lambda one: not one.likeliest)))
