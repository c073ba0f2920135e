"""The channel for chat markup inside a word: Markdown, spoilers, HTML and BBCode tags, and entities."""

import html
import re
from string import ascii_letters

from uncloak.restoration.arcs import MARKUP, NOTHING, Arc, Channel

_TAGS = "a|b|i|u|s|p|q|em|br|big|del|div|ins|sub|sup|wbr|code|font|mark|span|small|strike|strong|spoiler|color|size"
TAG = re.compile(
    rf"</?(?:{_TAGS})(?:\s[^<>]{{0,200}})?/?>|\[/?(?:{_TAGS})(?:=[^\[\]]{{0,40}})?\]|<!--[^>]{{0,80}}-->", re.I
)
ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,12});")
_MARKERS = ("||", "**", "__", "~~", "`", "*", "_")
_OPENING = re.compile(rf"(?:<(?:{_TAGS})(?:\s[^<>]{{0,200}})?>|\[(?:{_TAGS})\])$", re.I)
OPENINGS = {"||", "~~", *(sign + second for sign in "<[&" for second in ascii_letters + "/!#")}


class Markup:
    """An entity stands for whatever its character could, so this channel wraps the others."""

    def __init__(self, *channels: Channel) -> None:
        self._channels = channels

    def __call__(self, text: str, at: int) -> list[Arc]:
        character = text[at]
        if character in "<[" and (tag := TAG.match(text, at)):
            return [Arc(len(tag[0]), NOTHING, 0.5, MARKUP)]
        if character == "&" and (entity := ENTITY.match(text, at)) and len(plain := html.unescape(entity[0])) == 1:
            arcs = [arc for channel in self._channels for arc in channel(plain, 0)]
            return [Arc(len(entity[0]), arc.letter, arc.cost + 0.5, arc.kinds | MARKUP) for arc in arcs]
        if character == "`" or text.startswith(("||", "~~"), at):
            return [Arc(1 if character == "`" else 2, NOTHING, 2.0, MARKUP)]
        return []


def balance(text: str, start: int, end: int, floor: int, ceiling: int) -> tuple[int, int]:
    """Widens a word's span over the partners of the markers inside it, so that restoring leaves none dangling."""
    inside = text[start:end]
    for marker in _MARKERS:
        if inside.count(marker) % 2:
            if text.endswith(marker, floor, start):
                start -= len(marker)
            elif text.startswith(marker, end, ceiling):
                end += len(marker)
        inside = inside.replace(marker, "")
    if tags := TAG.findall(inside):
        if tags[0][1] == "/" and (opening := _OPENING.search(text, max(floor, start - 220), start)):
            start = opening.start()
        if tags[-1][1] != "/" and (closing := TAG.match(text, end, ceiling)) and closing[0][1] == "/":
            end = closing.end()
    return start, end
