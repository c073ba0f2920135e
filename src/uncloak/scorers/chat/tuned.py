"""What `uncloak train --baseline` records beside a model."""

import json
from pathlib import Path

from uncloak.errors import InputError

RECORD, FORMAT = "uncloak.json", 1


def tuned_template(model: str) -> str | None:
    """The template that a folder was tuned on, if it is one of ours."""
    if not (path := Path(model).expanduser() / RECORD).is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        if record["format"] > FORMAT:
            raise ValueError(f"it has format {record['format']}, and this uncloak reads format {FORMAT}")
        return str(record["template"])
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
