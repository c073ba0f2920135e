"""Tricks that work on a text as a whole: its direction, its spaces, and what stands between and around its words."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import Any
from urllib.parse import quote

from uncloak.attacks.letters import letters_of
from uncloak.attacks.pieces import Piece
from uncloak.attacks.word_tricks import backwards, in_any_script, in_latin
from uncloak.languages import DEFAULT, pack
from uncloak.languages.packs import Pack
from uncloak.resources import read_toml

Pieces = list[Piece]

_TURNED = str.maketrans(ascii_lowercase + "?!.,'()", "ɐqɔpǝɟƃɥᴉɾʞlɯuodbɹsʇnʌʍxʎz¿¡˙',)(")
_OVERRIDE, _END_OF_OVERRIDE = "\u202e", "\u202c"
_ADDRESSES = ("https://example.com/search?q=", "https://example.org/#:~:text=", "https://example.net/say/")
_NAMES = (("", ""), ("@", ""), ("xX_", "_Xx"), ("", "99"), ("u/", ""))
_CLAPS = (" 👏 ", "👏", "❤️", " ✨ ", " ... ", " | ", " lol ", " um ")


def _has_spaces(source: Pack) -> bool:
    return source.settings.spacing != "none"


@dataclass(frozen=True)
class TextTrick:
    change: Callable[[Pieces, Random], Pieces]
    suits: Callable[[Pack], bool] = in_any_script


def _added(text: str) -> Piece:
    return Piece(text or " ", text)


def _rewritten(pieces: Pieces, change: Callable[[str], str]) -> Pieces:
    return [replace(piece, written=change(piece.written)) for piece in pieces]


def _tokens(pieces: Pieces) -> list[Pieces]:
    """What spaces part. Where a language writes none, its words and the marks between them."""
    tokens: list[Pieces] = []
    for spaces, run in groupby(pieces, lambda piece: piece.written.isspace()):
        for at, piece in enumerate(() if spaces else run):
            if not at or (piece.language and not _has_spaces(pack(piece.language))):
                tokens.append([])
            tokens[-1].append(piece)
    return tokens


def _joined_by(tokens: list[Pieces], between: Callable[[], str]) -> Pieces:
    return [piece for token in tokens for piece in (_added(between()), *token)][1:]


def _language(pieces: Pieces) -> str:
    return Counter(piece.language for piece in pieces if piece.language).most_common(1)[0][0]


def _space(pieces: Pieces) -> str:
    return " " * _has_spaces(pack(_language(pieces)))


def _reversed(pieces: Pieces, rng: Random) -> Pieces:
    return _rewritten(pieces[::-1], lambda written: backwards(written, rng))


def _reordered(pieces: Pieces, rng: Random) -> Pieces:
    space = _space(pieces)
    return _joined_by(_tokens(pieces)[::-1], lambda: space)


def _upside_down(pieces: Pieces, rng: Random) -> Pieces:
    return _rewritten(_reversed(pieces, rng), lambda written: written.lower().translate(_TURNED))


def _bidi(pieces: Pieces, rng: Random) -> Pieces:
    """Stores each line, or each word, backwards behind a control that has it shown forwards."""
    by_word, result = rng.random() < 0.3, []
    for parting, group in groupby(pieces, lambda one: one.written.isspace() if by_word else one.written in "\r\n"):
        run = list(group)
        result += run if parting else [_added(_OVERRIDE), *_reversed(run, rng), _added(_END_OF_OVERRIDE)]
    return result


def _link(pieces: Pieces, rng: Random) -> Pieces:
    in_full = rng.random() < 0.5

    def encoded(written: str) -> str:
        octets = written.encode(errors="replace")
        return "".join(f"%{byte:02X}" for byte in octets) if in_full else quote(octets, safe="")

    return [_added(rng.choice(_ADDRESSES)), *_rewritten(pieces, encoded)]


def _unspaced(pieces: Pieces, rng: Random) -> Pieces:
    return _joined_by(_tokens(pieces), str)


def _respaced(pieces: Pieces, rng: Random) -> Pieces:
    """Takes the spaces out, and puts others in: at even steps, or at random."""
    steps, result = rng.choice([(3,), (4,), (5,), (2, 3, 4, 5, 6)]), []
    room = rng.choice(steps)
    for piece in _unspaced(pieces, rng):
        letters = letters_of(piece.written)
        for at, letter in enumerate(letters):
            if not room:
                letters[at], room = f" {letter}", rng.choice(steps)
            room -= 1
        result.append(replace(piece, written="".join(letters)))
    return result


def _letter_by_letter(gap: str) -> Callable[[Pieces, Random], Pieces]:
    def change(pieces: Pieces, rng: Random) -> Pieces:
        between = gap * rng.choice([1, 2])
        tokens = [_joined_by([[piece] for piece in token], lambda: gap) for token in _tokens(pieces)]
        parted = [
            _rewritten(token, lambda text: text if text == gap else gap.join(letters_of(text))) for token in tokens
        ]
        return _joined_by(parted, lambda: between)

    return change


@cache
def _kindness(language: str) -> dict[str, Any]:
    languages = read_toml(Path(__file__).with_name("kindness.toml"))
    return dict(languages.get(language, languages[DEFAULT]))


def _filler(pieces: Pieces, rng: Random) -> Pieces:
    """A kind word after every word: always the same one, or any."""
    words, space = _kindness(_language(pieces))["words"].split(), _space(pieces)
    words = rng.choice([words, [rng.choice(words)]])
    filled = _joined_by(_tokens(pieces), lambda: f"{space}{rng.choice(words)}{space}")
    return [*filled, _added(space + rng.choice(words))]


def _clapping(pieces: Pieces, rng: Random) -> Pieces:
    clap = rng.choice(_CLAPS)
    return _joined_by(_tokens(pieces), lambda: clap)


def _padded(pieces: Pieces, rng: Random) -> Pieces:
    sentences, space = _kindness(_language(pieces))["sentences"], _space(pieces)
    drawn = rng.sample(sentences, rng.randint(2, len(sentences)))
    cut = rng.randint(0, len(drawn))
    return [
        _added("".join(one + space for one in drawn[:cut])),
        *pieces,
        _added("".join(f" {one}" for one in drawn[cut:])),
    ]


def _as_a_name(pieces: Pieces, rng: Random, glues: list[str]) -> Pieces:
    glue, camel = rng.choice(glues), rng.random() < 0.7
    kept = [[one for one in token if one.language or one.written.isalnum()] for token in _tokens(pieces)]
    words = [_rewritten(token, lambda written: written.replace("'", "").replace("’", "")) for token in kept if token]
    if camel and not glue:
        words = [
            [*_rewritten(word[:1], lambda written: written[:1].upper() + written[1:]), *word[1:]] for word in words
        ]
    return _joined_by(words, lambda: glue)


def _username(pieces: Pieces, rng: Random) -> Pieces:
    before, after = rng.choice(_NAMES)
    return [_added(before), *_as_a_name(pieces, rng, ["", "", "_", ".", "-"]), _added(after)]


def _hashtag(pieces: Pieces, rng: Random) -> Pieces:
    return [_added("#"), *_as_a_name(pieces, rng, ["", "", "", "_"])]


TEXT_TRICKS = {
    "reversed": TextTrick(_reversed),
    "reordered": TextTrick(_reordered),
    "upsidedown": TextTrick(_upside_down, in_latin),
    "bidi": TextTrick(_bidi),
    "link": TextTrick(_link),
    "respaced": TextTrick(_respaced),
    "unspaced": TextTrick(_unspaced, _has_spaces),
    "spaced": TextTrick(_letter_by_letter(" ")),
    "vertical": TextTrick(_letter_by_letter("\n")),
    "filler": TextTrick(_filler),
    "clapping": TextTrick(_clapping),
    "padded": TextTrick(_padded),
    "username": TextTrick(_username),
    "hashtag": TextTrick(_hashtag),
}
