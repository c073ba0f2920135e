"""The errors that uncloak raises on purpose. Each message names the cause."""


class InputError(ValueError):
    """A text, file or setting cannot be used."""


class TextTooLongError(InputError):
    """A text is over the limit of a million characters."""


class ScorerError(RuntimeError):
    """A scorer's answer is not a score. It is never passed on as one."""
