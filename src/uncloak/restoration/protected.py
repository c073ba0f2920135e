"""Stretches that are addresses rather than words, and that a change would break."""

import re

_DOMAIN = r"(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|edu|gov|info|dev|app|io|co|ai|uk|de|fr|ru|cn|jp|au|ca|eu)"
_PROTECTED = re.compile(
    rf"""
      (?<![a-z])(?:(?:https?|ftp)://|www\.)[^\s<>"`|)\]]+
    | (?<![^\s(<"':\[])(?:[\w.+-]{{1,64}}@)?{_DOMAIN}(?:/[^\s<>"`|)\]]*|(?=[.,;:!?)>"'\]]{{0,3}}(?:\s|$)))
    | <(?:@[!&]?|\#)\w{{1,32}}>                     # a Discord or Slack mention
    | <a?:\w{{1,32}}:\d{{1,20}}>                    # a Discord custom emoji
    | (?<![^\s:]):[a-z0-9_+-]{{2,32}}:(?![^\s:.,!?])  # an emoji's short code
    """,
    re.VERBOSE,
)
MENTION = re.compile(r"(?<![^\s(\"'])(?:@|/?[ur]/)\w{2,32}(?=(?:'s)?[.,;:!?)\"']{0,3}(?:\s|$))")


def protected_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _PROTECTED.finditer(text)]
