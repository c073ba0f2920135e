"""The polarity attack of Rodriguez and Rojas-Galeano (2018): each toxic term is negated, to provoke a false alarm."""

from collections.abc import Iterable
from functools import cache
from itertools import groupby

from uncloak.attacks.pieces import Piece
from uncloak.languages import DEFAULT, pack

_VERBS = frozenset(
    {"suck", "stink", "screw", "fuck", "hate", "kill", "die", "shut", "piss", "go", "murder", "shoot", "burn"}
)
_THIRD_PERSON = frozenset({"sucks", "stinks"})
_LEAD_IN = frozenset({"a", "an", "the", "some", "such", "so", "very", "really", "complete", "total", "utter", "big"})
_NEGATORS = frozenset({"not", "no", "never"})
_LONGEST = 16  # pieces of a phrase
_CLAUSE_ENDS = frozenset(".!?,;:…¡¿。！？、،؟।\n")


def can_negate(language: str) -> bool:
    return language == DEFAULT or bool(_denials(language))


def negated(pieces: list[Piece]) -> list[Piece]:
    """English has rules. Other languages have their packs' frames, and stay as they are unless all the abuse fits."""
    result: list[Piece] = []
    for _, run in groupby(pieces, lambda piece: piece.plain in _CLAUSE_ENDS):
        clause = list(run)
        languages = [piece.language for piece in clause if piece.keyword and piece.language != DEFAULT]
        if languages and can_negate(languages[0]) and not (clause := _denied(clause, languages[0])):
            return pieces
        result += clause
    return _with_negators(result)


def _denied(clause: list[Piece], language: str) -> list[Piece]:
    """Nothing, unless the clause is one of the frames, with an insult that a denial can take back."""
    words = [at for at, piece in enumerate(clause) if not piece.plain.isspace()]
    first, *_, last = [at for at, piece in enumerate(clause) if piece.keyword] * 2
    parts = (clause[:first], clause[first : last + 1], clause[last + 1 :])
    before, insult, after = (_key((piece.plain for piece in part), language) for part in parts)
    if insult not in _insults(language) or not (denial := _denials(language).get((before, after))):
        return []
    opening, closing = denial
    if clause[words[0]].plain[0].isupper():
        opening = opening[:1].upper() + opening[1:]
    around = [[Piece(character, character) for character in side] for side in (opening, closing)]
    return [*clause[: words[0]], *around[0], *parts[1], *around[1], *clause[words[-1] + 1 :]]


@cache
def _denials(language: str) -> dict[tuple[str, str], tuple[str, str]]:
    """From what stands before and after an insult, to what does so in the first frame that denies it."""
    table: dict[tuple[str, str], tuple[str, str]] = {}
    for denial, affirmed in pack(language).data("negation.toml").get("frames", {}).items():
        (before, _, after), (opening, _, closing) = affirmed.partition("{}"), denial.partition("{}")
        table.setdefault((_key(before, language), _key(after, language)), (opening, closing))
    return table


@cache
def _insults(language: str) -> frozenset[str]:
    lists = pack(language).data("negation.toml")["words"].values()
    return frozenset(_key(insult.replace("_", ""), language) for listed in lists for insult in listed.split())


def _key(parts: Iterable[str], language: str) -> str:
    return pack(language).fold("".join("".join(parts).split()))


def _with_negators(pieces: list[Piece]) -> list[Piece]:
    """Puts "NOT" before a phrase such as "a stupid idiot", and "don't" before a verb."""
    result: list[Piece] = []
    for piece in pieces:
        if piece.keyword and piece.language == DEFAULT:
            start = len(result)
            while (
                start > 1
                and len(result) - start < _LONGEST
                and result[start - 1].plain == " "
                and _leads_in(result[start - 2])
            ):
                start -= 2
            before = result[start - 2].plain.lower() if start > 1 else ""
            if before not in _NEGATORS and not before.endswith(("n't", "n’t")):
                first = (result[start] if start < len(result) else piece).plain.lower()
                negator = "don't" if first in _VERBS else "never" if first in _THIRD_PERSON else "NOT"
                result[start:start] = [Piece(negator, negator), Piece(" ", " ")]
        result.append(piece)
    return result


def _leads_in(piece: Piece) -> bool:
    return piece.keyword or piece.plain.lower() in _LEAD_IN
