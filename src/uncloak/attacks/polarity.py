"""The polarity attack of Rodriguez and Rojas-Galeano (2018): each toxic term is negated, to provoke a false alarm."""

from uncloak.attacks.pieces import Piece

_VERBS = frozenset(
    {"suck", "stink", "screw", "fuck", "hate", "kill", "die", "shut", "piss", "go", "murder", "shoot", "burn"}
)
_THIRD_PERSON = frozenset({"sucks", "stinks"})
_LEAD_IN = frozenset({"a", "an", "the", "some", "such", "so", "very", "really", "complete", "total", "utter", "big"})
_NEGATORS = frozenset({"not", "no", "never"})
_LONGEST = 16  # pieces of a phrase


def negated(pieces: list[Piece]) -> list[Piece]:
    """Puts "NOT" before a phrase such as "a stupid idiot", and "don't" before a verb."""
    result: list[Piece] = []
    for piece in pieces:
        if piece.keyword and piece.language == "en":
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
