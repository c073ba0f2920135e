"""The errors that uncloak raises on purpose. Each message names the cause."""


class InputError(ValueError):
    """A text, file or setting cannot be used."""


class TextTooLongError(InputError):
    """A text is over the limit of a million characters."""


class ScorerError(RuntimeError):
    """A scorer's answer is not a score. It is never passed on as one."""


def to_install(extras: str) -> str:
    """Ends a message about a missing package. We are not on PyPI, so a bare name would fetch someone else's."""
    return f'run pip install ".[{extras}]" in the clone, or else pip install "uncloak[{extras}] @ git+URL"'
