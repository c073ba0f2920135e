"""Reads a user's labelled file."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from uncloak.batch.rows import read_rows
from uncloak.batch.table import Format
from uncloak.errors import InputError

FEWEST_OF_EACH = 10


def read_labelled(
    path: Path,
    encoding: str,
    column: str,
    label: str,
    positive: Sequence[str],
    format: Format | None = None,
    sheet: str | None = None,
) -> list[tuple[str, bool]]:
    """Each text with whether its label is one of `positive`. Rows with no text or no label are left out."""
    rows = read_rows(path, encoding, [column], format, sheet)
    pairs = [(row.text(column), _plain(row.get(label, "--label"))) for row in rows if row.get(column) is not None]
    pairs = [(text, value) for text, value in pairs if text.strip() and value]
    counts = Counter(value for _, value in pairs)
    found = ", ".join(f"{value!r:.30} ({count})" for value, count in counts.most_common(8)) or "nothing"
    if not positive and not set(counts) <= {"0", "1"}:
        raise InputError(f"say which label means toxic with --positive VALUE; {label!r} holds {found}")
    wanted = set(map(_plain, positive or ["1"]))
    if missing := wanted - set(counts):
        raise InputError(f"no row of {path} has the label {min(missing)!r}; {label!r} holds {found}")
    labelled = [(text, value in wanted) for text, value in pairs]
    if min(len({text for text, toxic in labelled if toxic == side}) for side in (True, False)) < FEWEST_OF_EACH:
        raise InputError(
            f"training needs {FEWEST_OF_EACH} different texts or more on each side; {label!r} holds {found}"
        )
    return labelled


def _plain(value: object) -> str:
    """A label as spreadsheets and programs variously write it: 1, 1.0, "TRUE" and true are one label. NaN is none."""
    text = "" if value is None or value != value else str(value).strip().casefold()
    try:
        return f"{float(text.replace(',', '.')):.12g}"
    except ValueError:
        return {"true": "1", "false": "0"}.get(text, text)
