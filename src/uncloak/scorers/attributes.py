"""The attributes that a model gives, under Perspective's names, in the order of its outputs."""

ATTRIBUTES = ("TOXICITY", "SEVERE_TOXICITY", "INSULT", "PROFANITY", "THREAT", "IDENTITY_ATTACK")
