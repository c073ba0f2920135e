"""`wordlist:FILE`, the baseline of ToxiCloakCN: 1 where a term occurs as a substring, in any case."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from uncloak.batch.lists import read_list
from uncloak.errors import InputError
from uncloak.scorers.checked import Scorer
from uncloak.scorers.options import OutsideOptions
from uncloak.text.patterns import Pattern, is_pattern
from uncloak.text.wildcards import parse_wildcard


class ListOptions(OutsideOptions, frozen=True):
    encoding: str = "utf-8"


def build(argument: str, options: ListOptions) -> Scorer:
    path = Path(argument).expanduser()
    if not (terms := read_list(path, options.encoding).terms):
        raise InputError(f"{path} holds no terms")
    holds_term = substring_finder(term.text for term in terms)
    return Scorer(
        f"wordlist:{path.name}", lambda texts: [float(holds_term(text)) for text in texts], attributes=("TOXICITY",)
    )


def substring_finder(words: Iterable[str]) -> Callable[[str], bool]:
    """A wildcard is its stem, and a pattern is searched for."""
    entries, lengths = list(words), defaultdict(set)
    terms = {parse_wildcard(entry).stem.casefold() for entry in entries if not is_pattern(entry)}
    patterns = [Pattern(entry) for entry in entries if is_pattern(entry)]
    for term in terms:
        lengths[term[0]].add(len(term))

    def holds_term(text: str) -> bool:
        if any(any(pattern.find(text)) for pattern in patterns):
            return True
        text = text.casefold()
        return any(text[at : at + size] in terms for at, first in enumerate(text) for size in lengths.get(first, ()))

    return holds_term
