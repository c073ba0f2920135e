"""Reads characters that are written in a code, or in another alphabet."""

import base64
import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from string import ascii_lowercase
from urllib.parse import unquote

from uncloak.resources import read_toml
from uncloak.restoration.alphabetic.channels import Move, is_invisible, latin_twins
from uncloak.restoration.guesses.prose import Prose
from uncloak.text.markup import COLOUR_CODES
from uncloak.text.memo import Memo

_PERCENT = re.compile(r"(?:%(?:[2-9A-Fa-f][0-9A-Fa-f]|0[9ADad]))++")  # "%10 off" holds no control character
_ADDRESS = re.compile(r"\bhttps?://\S{1,200}[/=?#](?=[^\s/=?#]*?%20)")  # up to a sentence that a link carries
_ESCAPE = re.compile(r"(?:\\u|U\+)([0-9A-Fa-f]{4})|\\x([0-9A-Fa-f]{2})")
_SHORT_CODE = re.compile(r":(?:[a-z]{3,12}_){1,3}([a-z]):|:([a-z])2?:|(:[a-z0-9_+-]{2,40}:)")
_COLOUR = re.compile("|".join([*map(re.escape, sorted(COLOUR_CODES)), r"\x1b\[[0-9;]{0,20}m"]))
_OVERRIDDEN = re.compile("\u202e([^\u202c\u202d\u202e\n]*)\u202c?")
_BLOCK = re.compile(r"(?<![\w+/])[\w+/]{6,}+={0,6}", re.A)
_NUMBERS = re.compile(r"(?<!\w)(?:0x)?[0-9A-Fa-f]{1,8}(?:[ ,./-]{1,3}(?:0x)?[0-9A-Fa-f]{1,8}(?!\w)){3,}+")
_NUMBER = re.compile(r"(?:0x)?([0-9A-Fa-f]+)")
_DOTS = str.maketrans("•·−–—_", "..----")


@cache
def alphabet(name: str) -> dict[str, str]:
    table = read_toml(Path(__file__).with_name("alphabets.toml"))[name]
    return {form: letter for letter, forms in table.items() for form in forms.split()}


@cache
def _spelled() -> re.Pattern[str]:
    names = "|".join(re.escape(name) for name in alphabet("spelled") if name[0].isalpha())
    return re.compile(
        rf"\b(?:(?:{names})\b[ ,/-]{{0,3}}){{4,}}+|(?<!\S)(?:[.•·−–—_-]{{1,4}}+(?:[ /|]{{1,7}}|$)){{4,}}+", re.I
    )


@cache
def _drawn() -> re.Pattern[str]:
    return re.compile(f"(?:[{''.join(alphabet('drawn'))}][ ']?){{4,}}+")


def unescaped(text: str) -> str:
    """Undoes the codes that say what they are, so that no language is needed to tell."""
    if "%" in text:
        text = _ADDRESS.sub("", text)
        text = _PERCENT.sub(lambda run: unquote(unquote(run[0])), unquote(text) if "%25" in text else text)
    if "&" in text:
        text = html.unescape(html.unescape(text))
    if "\\" in text or "U+" in text:
        text = _ESCAPE.sub(lambda code: chr(int(code[1] or code[2], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # JSON escapes an emoji as a pair
    if text.count(":") > 1:
        text = _SHORT_CODE.sub(lambda code: code[1] or code[2] or _emoji(code[3]), text)
    # As a reader sees it: what follows a right-to-left override is shown backward.
    return _OVERRIDDEN.sub(lambda run: run[1][::-1], text) if "\u202e" in text else text


def _emoji(code: str) -> str:
    import emoji

    return emoji.emojize(code, language="alias")


class Decoder:
    """Undoes those that only their result gives away."""

    def __init__(self, prose: Prose) -> None:
        self._prose, self._letter = prose, Memo(self._plain_letter, 1 << 12)

    def __call__(self, text: str) -> str:
        text = self._cheaper(text, _COLOUR.sub("", text))
        if not text.isascii():
            text = self._decoded(text, _drawn(), _from_shapes)
            text = self._cheaper(text, "".join(map(self._letter.__getitem__, text)))
        for pattern, decode in (_NUMBERS, _from_numbers), (_BLOCK, _from_block), (_spelled(), _from_names):
            text = self._decoded(text, pattern, decode)
        return text

    def _cheaper(self, text: str, other: str) -> str:
        return other if other != text and self._prose.cost(other) < self._prose.cost(text) else text

    def _decoded(self, text: str, pattern: re.Pattern[str], decode: Callable[[str], Iterator[str]]) -> str:
        def legible(found: re.Match[str]) -> str:
            for plain in filter(str.isprintable, decode(found[0])):
                spaced = " ".join(self._prose.cut(plain.lower())[1]) if plain.isalpha() else plain
                if self._prose.is_legible(spaced):
                    return f"{spaced} "
            return found[0]

        return pattern.sub(legible, text)

    def _plain_letter(self, character: str) -> str:
        """A letter in any style, in braille or as a hidden tag. Stray marks and invisible characters go."""
        if character.isascii() or self._prose.pack.fold(character) in self._prose.pack.settings.letters:
            return character
        if "\U000e0020" <= character <= "\U000e007e":
            return chr(ord(character) - 0xE0000)
        if "\u2800" <= character <= "\u283f":
            import anyascii

            return anyascii.anyascii(character).lower() or " "
        if is_invisible(character) or unicodedata.category(character) in ("Mn", "Me"):
            return ""
        twins = (twin for twin, move in latin_twins(character) if move in (Move.ACCENT, Move.STYLED))
        return next(filter(str.isalpha, twins), character)


def _from_numbers(written: str) -> Iterator[str]:
    """Code points in any usual base, or places in the alphabet."""
    numbers = _NUMBER.findall(written)
    for base in 2, 8, 10, 16:
        if all(int(max(number.lower()), 16) < base for number in numbers):
            values = [int(number, base) for number in numbers]
            if max(values) < 0x250:
                yield "".join(map(chr, values))
            if base == 10 and max(values) <= len(ascii_lowercase):
                yield "".join(f" {ascii_lowercase}"[value] for value in values)


def _from_block(written: str) -> Iterator[str]:
    if written.isalpha() and written[1:].islower():
        return
    bare = written.rstrip("=")
    decoders: tuple[Callable[[], bytes], ...] = (
        lambda: base64.urlsafe_b64decode(f"{bare}=="),
        lambda: base64.b32decode(bare + "=" * (-len(bare) % 8)),
        lambda: bytes.fromhex(bare),
        lambda: int(bare, 2).to_bytes(len(bare) // 8 + 1).lstrip(b"\0"),
    )
    for decode in decoders:
        try:
            yield decode().decode()
        except ValueError:
            continue


def _from_shapes(written: str) -> Iterator[str]:
    yield written.translate(str.maketrans(alphabet("drawn"))).strip()


def _from_names(written: str) -> Iterator[str]:
    names = re.findall(r"x-ray|[a-z]+|(?<![a-z])[.-]+(?![a-z])", written.lower().translate(_DOTS))
    yield "".join(alphabet("spelled").get(name, "") for name in names)
