"""The attributes that a model gives, under Perspective's names, in the order of its outputs."""

ATTRIBUTES = ("TOXICITY", "SEVERE_TOXICITY", "INSULT", "PROFANITY", "THREAT", "IDENTITY_ATTACK")
ON_REQUEST = ("SEXUALLY_EXPLICIT", "FLIRTATION", "SELF_HARM")  # none of these need be toxic


def with_usual(declared: tuple[str, ...] | None) -> tuple[str, ...]:
    """The six that every stored format has a place for, and then any others that a scorer declares."""
    return tuple(dict.fromkeys((*ATTRIBUTES, *(declared or ()))))
