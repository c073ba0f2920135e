"""The feedback file: JSON Lines, in the form that `uncloak train` reads."""

import errno
import json
import os
import threading
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

from uncloak.scorers.attributes import with_usual
from uncloak.server.limits import MAX_KEPT_BYTES
from uncloak.server.perspective.attributes import our_name
from uncloak.server.perspective.comments import utf16_length
from uncloak.server.perspective.messages import SuggestCommentScoreRequest, TextEntry

FORMAT = 1
_KEPT = {"attribute_scores", "languages", "client_token", "community_id"}
_WRITING = threading.Lock()


def open_feedback(path: Path) -> FileIO:
    """A new file is for its owner's eyes only."""
    return FileIO(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600))


def fits(request: SuggestCommentScoreRequest) -> bool:
    """Whether what would be kept beside the text is of a sensible size."""
    return len(json.dumps(request.model_dump(include=_KEPT))) <= MAX_KEPT_BYTES


def append_feedback(
    path: Path, request: SuggestCommentScoreRequest, entry: TextEntry, judged: tuple[str, ...] | None
) -> None:
    """One write a row, so that workers do not mix theirs. The file is opened each time, so it can be moved away."""
    # Training needs every column in every row.
    labels: dict[str, int | None] = dict.fromkeys(with_usual(judged))
    labels |= {name: int(score >= 0.5) for name, score in whole_scores(request, entry, judged).items()}
    row = {
        "format": FORMAT,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "text": entry.text,
        "label": labels["TOXICITY"],
        **labels,
        **request.model_dump(include=_KEPT),
    }
    line = json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
    with _WRITING, open_feedback(path) as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            line = line if file.read(1) == b"\n" else b"\n" + line  # as an editor may leave it
        if (written := file.write(line)) < len(line):
            file.truncate(file.tell() - written)  # half a row would make the whole file unreadable
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def whole_scores(
    request: SuggestCommentScoreRequest, entry: TextEntry, judged: tuple[str, ...] | None
) -> dict[str, float]:
    """Those that are suggested for the whole text, by our names for their attributes."""
    whole = (0, utf16_length(entry.text))
    known, found = with_usual(judged), {}
    for name, scores in request.attribute_scores.items():
        covering = (span.score for span in scores.span_scores if (span.begin, span.end) == whole)
        if (ours := our_name(name, known)) in known and (score := scores.summary_score or next(covering, None)):
            found[ours] = score.value
    return found
