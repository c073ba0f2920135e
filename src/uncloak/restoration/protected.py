"""Stretches that are addresses or pictures rather than words, and that a change would break."""

import re

from uncloak.hanzi.script import HAN_RANGES
from uncloak.text.spans import Span

_DOMAIN = r"(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|edu|gov|info|dev|app|io|co|ai|uk|de|fr|ru|cn|jp|au|ca|eu)"
_REST_OF_LINK = r"""[^\s<>"`|)\]]"""
_LINK = re.compile(
    rf"""(?:\]\(|(?<![a-z]))(?:https?|ftp)://{_REST_OF_LINK}+|(?<![^\s(<"':\[]){_DOMAIN}/{_REST_OF_LINK}*"""
)
_PRIVATE = re.compile(rf"(?<![\w.*+-])[\w.+-]{{0,32}}\*{{2,32}}[\w.+-]{{0,32}}@{_DOMAIN}\b")
_END = r"""(?=(?:'s)?[.,;:!?)>"'\]]{0,3}(?:\s|$))"""
_NAME = re.compile(
    rf"""
      (?<![^\s(<"':\[]) (?:[\w.+-]{{1,64}}@)? {_DOMAIN} {_END}  # a domain or an e-mail address
    | (?<![^\s("']) (?:@|/?[ur]/) \w{{2,32}} {_END}             # a mention
    | <(?:@[!&]?|\#) \w{{1,32}}>                                # one on Discord or Slack
    | <a?:\w{{1,32}}:\d{{1,20}}>                                # a custom emoji on Discord
    | (?<![^\s:]) :[a-z0-9_+-]{{2,32}}: (?![^\s:.,!?])          # an emoji's short code
    """,
    re.VERBOSE,
)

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


def links(text: str) -> list[Span]:
    """These are full of random letters, so they are not even read. Nor is an e-mail address with stars in it."""
    patterns = [_LINK] * ("/" in text) + [_PRIVATE] * ("**" in text)
    return [match.span() for pattern in patterns for match in pattern.finditer(text)]


def names(text: str) -> list[Span]:
    """Mentions, custom emoji, domains and e-mail addresses."""
    return [match.span() for match in _NAME.finditer(text)]


def faces(text: str) -> list[Span]:
    """Kaomoji, such as `(*^o^*)`: a letter among stars, which is also how a masked word looks."""
    return [match.span() for pattern in (_CHEEKY, _HEAD, _FACE) for match in pattern.finditer(text)]
