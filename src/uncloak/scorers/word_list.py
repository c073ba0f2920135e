"""`wordlist:FILE`, the baseline of ToxiCloakCN: 1 where a term occurs as a substring, in any case."""

from collections import defaultdict
from pathlib import Path

from uncloak.errors import InputError
from uncloak.scorers.checked import Scorer
from uncloak.scorers.options import Options


def build(argument: str, options: Options) -> Scorer:
    # The one import that points upward: every file of a user's goes through the same reader.
    from uncloak.batch.lists import read_terms

    path = Path(argument).expanduser()
    terms = {term.text.casefold() for term in read_terms(path, options.text("encoding", "utf-8"))}
    if not terms:
        raise InputError(f"{path} holds no terms")
    lengths = defaultdict(set)
    for term in terms:
        lengths[term[0]].add(len(term))

    def holds_term(text: str) -> bool:
        return any(text[at : at + size] in terms for at, first in enumerate(text) for size in lengths.get(first, ()))

    return Scorer(f"wordlist:{path.name}", lambda texts: [float(holds_term(text.casefold())) for text in texts])
