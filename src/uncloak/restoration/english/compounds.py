"""Tells words that are joined by symbols, as people write them, from a word that is broken up by symbols."""

import re
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from uncloak.restoration.english.evidence import passes_for_piece
from uncloak.restoration.english.language import english
from uncloak.restoration.english.likeness import Likeness
from uncloak.restoration.english.shapes import MOST_PIECES, join, shape
from uncloak.restoration.english.written import has_odd_case

_HYPHENATED = re.compile(r"[A-Za-z]{2,}(?:(?:-|\.{3})[A-Za-z]{2,}){1,2}")
_MASKED = re.compile(r"[^\W_]+(?:[-_?&]{2,}|[_?&])[^\W_]+")
_DASHED = re.compile(r"\w-\w+|\w+-\w")
_TOKEN = re.compile(r"[A-Za-z]+|.")


def is_broken_word(core: str, parts: Sequence[str], likeness: Likeness) -> bool:
    """Whether some of the parts between ordinary punctuation spell a word, or the punctuation masks a term."""
    for last, joined in _rows(parts, likeness):
        possessive = parts[last] in "sS" and ("'" in core or "’" in core)
        if not possessive and (joined in likeness.term_shapes or not _is_hyphenated(core, parts)):
            return True
    if _DASHED.fullmatch(core):
        return any(shape(core.replace("-", letter)) in likeness.term_shapes for letter in ascii_lowercase)
    return bool(_MASKED.fullmatch(core))


def is_punctuated(chunk: str, likeness: Likeness) -> bool:
    """Whether it is only words and numbers among symbols, as in `$2,500/month` and `width="25"|Year`."""
    tokens = _TOKEN.findall(chunk)
    words = [token for token in tokens if token.isalpha()]
    if not words:
        return not any(joined in likeness.term_shapes for _, joined in _rows(tokens, likeness))
    if not all(_is_whole(word, likeness) for word in words):
        return False
    rows = [*_rows(tokens, likeness), *_rows(words, likeness)]
    return not any(len(joined) > 2 or joined in likeness.term_shapes for _, joined in rows)


def _rows(parts: Sequence[str], likeness: Likeness) -> Iterator[tuple[int, str]]:
    """The rows of parts that have the shape of a word together, each as its last part's place and that shape."""
    shapes = list(map(shape, parts))
    for first, joined in enumerate(shapes):
        for last in range(first + 1, min(first + MOST_PIECES, len(parts)) if joined else 0):
            if not (found := likeness.shapes.following(joined := join(joined, shapes[last]))):
                break
            if found == joined and shapes[last]:
                yield last, joined


def _is_hyphenated(core: str, parts: Sequence[str]) -> bool:
    """As in "re-elected"."""
    return bool(_HYPHENATED.fullmatch(core)) and all(passes_for_piece(one) and not has_odd_case(one) for one in parts)


def _is_whole(written: str, likeness: Likeness) -> bool:
    """Whether it is a word in its own right, and neither a term nor shaped like an end of one."""
    word = written.lower()
    if has_odd_case(written) or not english().is_common(word) or word in likeness.terms:
        return False
    return english().is_function_word(word) or (len(word) > 2 and shape(word) not in likeness.pieces)
