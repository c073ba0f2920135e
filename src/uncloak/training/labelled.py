"""Reads a user's labelled file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from uncloak.batch.rows import read_rows
from uncloak.batch.table import Format, Row
from uncloak.errors import InputError
from uncloak.scorers.attributes import ON_REQUEST

FEWEST_OF_EACH = 10
_OF_FEEDBACK = ("format", "attribute_scores", "community_id")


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
    pairs = list(_latest(read_rows(path, encoding, [column], format, sheet), column, label))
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


def _latest(rows: Iterable[Row], column: str, label: str) -> Iterator[tuple[str, str]]:
    """In the server's feedback, a community's later decision on a comment replaces its earlier one.

    In any other file, rows with one text may be several people's votes, and all of them count.
    """
    decided: dict[tuple[str, str], str] = {}
    for row in rows:
        suggested = all(name in row.fields for name in _OF_FEEDBACK)
        if row.get(column) is None or (suggested and label in ON_REQUEST and label not in row.fields):
            continue  # the server that wrote it had no such attribute
        text, value = row.text(column), _plain(row.get(label, "--label"))
        if text.strip() and value and suggested:
            decided[str(row.fields["community_id"]), text] = value
        elif text.strip() and value:
            yield text, value
    yield from ((text, value) for (_, text), value in decided.items())


def _plain(value: object) -> str:
    """A label as spreadsheets and programs variously write it: 1, 1.0, "TRUE" and true are one label. NaN is none."""
    text = "" if value is None or value != value else str(value).strip().casefold()
    try:
        return f"{float(text.replace(',', '.')):.12g}"
    except ValueError:
        return {"true": "1", "false": "0"}.get(text, text)
