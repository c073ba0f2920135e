"""The texts that a pack's tables, and the decisions of restoring, are learned from."""

import csv
import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from uncloak.errors import InputError
from uncloak.languages.packs import Pack

_KEPT_FOR_THE_GATE = 5  # one of so many of the pack's own sentences: see benchmarks/gate.py


class Text(NamedTuple):
    text: str
    toxic: bool | None  # None where nobody has said
    own: bool  # written for the pack, and so known to hold no disguise


def plain_sentences(folder: Path, for_the_gate: bool = False) -> Iterator[tuple[int, str]]:
    """A pack's own, with their ratings. Files with a header are for the scorer: they may hold slips and codes."""
    for path in sorted(folder.glob("written/*.tsv")):
        lines = path.read_text(encoding="utf-8").splitlines()
        for rating, _, text in (line.split("\t") for line in lines if not lines[0].startswith("#")):
            if (zlib.crc32(text.encode()) % _KEPT_FOR_THE_GATE == 0) == for_the_gate and "{" not in text:
                yield int(rating), text


def pack_texts(pack: Pack, data: Path) -> Iterator[Text]:
    yield from (Text(text, rating >= 50, True) for rating, text in plain_sentences(pack.folder))
    for name, column in pack.settings.sources.corpus.items():
        if not (data / name).is_file():
            raise InputError(f"{data} has no {name}: {pack.folder / 'pack.toml'} lists the files that it needs")
        with gzip.open(data / name, "rt", encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if row.get("language", pack.code) == pack.code:
                    yield Text(row["text"], _is_toxic(row, column), False)


def _is_toxic(row: dict[str, str], column: str | bool) -> bool | None:
    if isinstance(column, bool):
        return column
    return row[column] == "1" if column else None
