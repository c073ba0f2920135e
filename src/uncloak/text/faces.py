"""Pictures that are drawn with letters, and that a change would break."""

import re

from uncloak.hanzi.script import HAN_RANGES
from uncloak.text.spans import Span

_MOUTH = r"(?:[-.0oOacswuvx3ωεз▽∇∀Дд︶﹏ヮ^]|_{1,4})"
_FEATURES = rf"""(?:
      (?P<eye>[-^*@$;=+~'°￣¯•･・ﾟ＾∩T]){_MOUTH}(?P=eye) | >{_MOUTH}< | &gt;{_MOUTH}&lt; | ≧{_MOUTH}≦ | ´{_MOUTH}[`｀]
    | [oO][._][oO] | o\^\^o | \\o/ | d-_-b
)"""
_CHEEK = r"[*#=~^｡]?"
_APART = rf"[\s{HAN_RANGES}，。！？、～]"
_SMILE = r"\(?[*#]\^[^\s^]\^[*#]\)?"
_CHEEKY = re.compile(rf"(?<![A-Za-z0-9(]){_SMILE}|{_SMILE}(?![A-Za-z0-9)])")  # anywhere but inside a word
_HEAD = re.compile(  # in brackets, perhaps with arms
    rf"""(?:(?<![A-Za-z0-9])[oOdm]|\*?\\)? [(（] {_CHEEK}{_FEATURES}{_CHEEK} [)）] (?:[oObmv]|/\*?)? (?![A-Za-z0-9])""",
    re.VERBOSE,
)
_FACE = re.compile(  # alone
    rf"""(?:^|(?<={_APART})) \*?[\\<ฅ]? {_CHEEK}{_FEATURES}{_CHEEK} [/>ฅ]?[*)]?
    (?=[.,!?]{{0,3}}(?:{_APART}|$))""",
    re.VERBOSE,
)
_FLAGS = re.compile("[\U0001f1e6-\U0001f1ff]{2,}")
_KEYCAP = re.compile("[0-9#*]\ufe0f?\u20e3")


def faces(text: str) -> list[Span]:
    """Kaomoji, such as `(*^o^*)`: a letter among stars, which is also how a masked word looks."""
    return [match.span() for pattern in (_CHEEKY, _HEAD, _FACE) for match in pattern.finditer(text)]


def letter_emoji(text: str) -> list[Span]:
    """Regional indicators can spell words, but a run of real flags is flags. A keycap on its own is a number."""
    if text.isascii():
        return []
    import emoji

    flags = (run for run in _FLAGS.finditer(text) if all(map(emoji.is_emoji, re.findall("..?", run[0]))))
    keycaps = (
        key
        for key in _KEYCAP.finditer(text)
        if not any(map(str.isalpha, text[max(0, key.start() - 1) : key.end() + 1]))
    )
    return [found.span() for found in (*flags, *keycaps)]
