"""`wordlist:FILE`, the baseline of ToxiCloakCN: 1 where a term occurs as a substring, in any case."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from uncloak.batch.lists import read_terms
from uncloak.errors import InputError
from uncloak.scorers.checked import Scorer
from uncloak.scorers.options import OutsideOptions


class ListOptions(OutsideOptions, frozen=True):
    encoding: str = "utf-8"


def build(argument: str, options: ListOptions) -> Scorer:
    path = Path(argument).expanduser()
    if not (terms := read_terms(path, options.encoding)):
        raise InputError(f"{path} holds no terms")
    holds_term = substring_finder(term.text for term in terms)
    return Scorer(
        f"wordlist:{path.name}", lambda texts: [float(holds_term(text)) for text in texts], attributes=("TOXICITY",)
    )


def substring_finder(words: Iterable[str]) -> Callable[[str], bool]:
    terms, lengths = {word.casefold() for word in words}, defaultdict(set)
    for term in terms:
        lengths[term[0]].add(len(term))

    def holds_term(text: str) -> bool:
        text = text.casefold()
        return any(text[at : at + size] in terms for at, first in enumerate(text) for size in lengths.get(first, ()))

    return holds_term
