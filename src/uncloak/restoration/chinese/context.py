"""A small network that reads a whole text, where the table of pairs sees only the next word."""

import re
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncloak.hanzi.script import HAN_RANGES
from uncloak.resources import CHINESE
from uncloak.restoration.chinese.lattice import SYMBOL

# Stand-ins, which come first in the network's alphabet.
PAUSE, BLANK, LETTERS, DIGITS, QUESTION = STAND_INS = "，□a0？"
_UNIT = re.compile(
    f"(?P<han>[{HAN_RANGES}])|(?P<blank>{SYMBOL})|(?P<a>[a-z]+)|(?P<n>[0-9]+)|(?P<q>[?？]+)|[,.!;:，。！；：、… \n]+"
)
_STAND_IN = {"blank": BLANK, "a": LETTERS, "n": DIGITS, "q": QUESTION, None: PAUSE}


def units(text: str, start: int, end: int) -> tuple[list[int], str]:
    """Where each thing that the network reads starts, and the character that it is read as."""
    found = list(_UNIT.finditer(text, start, end))
    return [unit.start() for unit in found], "".join([_STAND_IN.get(unit.lastgroup) or unit[0] for unit in found])
