"""Links and names, which a change would break."""

import re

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


def links(text: str) -> list[Span]:
    return [match.span() for match in _LINK.finditer(text)] if "/" in text else []


def starred_addresses(text: str) -> list[Span]:
    """The stars in these hide a name for privacy, and no word."""
    return [match.span() for match in _PRIVATE.finditer(text)] if "**" in text else []


def names(text: str) -> list[Span]:
    """Mentions, custom emoji, domains and e-mail addresses."""
    return [match.span() for match in _NAME.finditer(text)]
