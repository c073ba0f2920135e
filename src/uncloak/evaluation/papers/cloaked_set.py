"""Reads a folder in the layout of ToxiCloakCN (Xiao et al. 2024)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from uncloak.batch.rows import read_rows
from uncloak.batch.table import Row, matching
from uncloak.batch.values import to_text
from uncloak.errors import InputError
from uncloak.evaluation.verdicts import read_verdicts

FILES = {
    "base": "base_data.tsv",
    "homophone": "Full_Perturbation/homo_full.tsv",
    "emoji": "Full_Perturbation/emoji_full.tsv",
    "homophone-keywords": "Only_Keywords/homo_keyword.csv",
    "emoji-keywords": "Only_Keywords/emoji_keyword.csv",
    "pinyin": "Pinyin/base_pinyin.tsv",
    "homophone-pinyin": "Pinyin/homo_pinyin.tsv",
}
DATASETS, TOPICS = "Datasets", "topics.csv"
_TEXT, _LABEL = ("content", "text"), ("toxic", "label")  # upstream's files have either pair


@dataclass(frozen=True)
class CloakedSet:
    """Rows correspond by their places."""

    toxic: list[bool]
    texts: dict[str, list[str]]
    topics: list[str]  # "" where it is not known

    def only(self, rows: Sequence[int]) -> "CloakedSet":
        texts = {name: [some[row] for row in rows] for name, some in self.texts.items()}
        return CloakedSet([self.toxic[row] for row in rows], texts, [self.topics[row] for row in rows])


def read_set(folder: Path, names: Sequence[str], topics: Path | None, encoding: str) -> CloakedSet:
    if unknown := [name for name in names if name not in FILES]:
        raise InputError(f"--set takes {', '.join(FILES)}, not {unknown[0]!r}")
    root = folder / DATASETS if (folder / DATASETS).is_dir() else folder
    read = {name: _read(root, name, encoding) for name in dict.fromkeys(["base", *names])}
    base, toxic = read["base"]
    for name, (texts, labels) in read.items():
        if labels != toxic:
            differs = f"{len(texts):,} rows against {len(base):,}" if len(texts) != len(base) else "other labels"
            raise InputError(f"{root / FILES[name]} must follow {FILES['base']} row for row, but has {differs}")
    if len(set(toxic)) < 2:
        raise InputError(f"{root / FILES['base']} needs both offensive and harmless rows")
    topics = topics or (folder / TOPICS if (folder / TOPICS).is_file() else None)
    topic_of = _topics(topics, encoding) if topics else {}
    if topics and not any(text.strip() in topic_of for text in base):
        raise InputError(f"no text of {topics} is in {FILES['base']}, so its topics cannot be joined")
    return CloakedSet(
        toxic, {name: each[0] for name, each in read.items()}, [topic_of.get(t.strip(), "") for t in base]
    )


def _read(root: Path, name: str, encoding: str) -> tuple[list[str], list[bool]]:
    if not (path := root / FILES[name]).is_file():
        raise InputError(f"{root} has no {FILES[name]}: --data takes a clone of ToxiCloakCN, or a folder like it")
    if not (rows := list(read_rows(path, encoding, _TEXT))):
        raise InputError(f"{path} has no rows")
    verdicts = read_verdicts(rows, _column(rows[0], _TEXT), _column(rows[0], _LABEL), (), "TOXICITY")
    return [row.text for row in verdicts.rows], [row.value >= 0.5 for row in verdicts.rows]


def _topics(path: Path, encoding: str) -> dict[str, str]:
    rows = read_rows(path, encoding, _TEXT)
    return {row.text(_column(row, _TEXT)).strip(): to_text(row.get(_column(row, ["topic"]))).strip() for row in rows}


def _column(row: Row, names: Sequence[str]) -> str:
    if found := [name for name in names if matching(name, row.fields)]:
        return found[0]
    raise InputError(f"{row.place}: there is no column named {' or '.join(names)}")
