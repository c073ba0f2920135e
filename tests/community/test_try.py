import json
import re
from pathlib import Path

import pytest

from uncloak import Term
from uncloak.batch.lists import read_terms
from uncloak.community.trial import Trial

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "word-lists.md").read_text(encoding="utf-8")
LISTS = ["--terms", "terms.txt", "--allow", "allow.txt", "--label", "removed"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("terms.txt").write_text("*zorb*\nzorblat\nquuxle\nZorblat\nregex:\\d{4}\nwell, no\n")
    Path("allow.txt").write_text("zorbing\n")
    Path("in.csv").write_text(
        "text,removed\nzorblat zorblat,1\ntry z0rblat,1\n[red]unzorbly\x1b[2J,0\nI love zorbing,0\n1234 idiot,1\n"
    )


def test_each_entry_has_its_hits(cli):
    found = json.loads(cli("try", "-i", "in.csv", *LISTS, "--json")[1])
    names = ("kind", "messages", "disguised", "alone", "kept")
    assert {entry["text"]: tuple(map(entry.get, names)) for entry in found["terms"]} == {
        "*zorb*": ("wildcard", 3, 1, 1, 1),
        "zorblat": ("term", 2, 1, 0, 0),
        "Zorblat": ("term", 2, 1, 0, 0),
        "regex:\\d{4}": ("pattern", 1, 0, 1, 0),
        "quuxle": ("term", 0, 0, 0, 0),
        "well, no": ("term", 0, 0, 0, 0),
    }
    assert (found["messages"], found["hit"], found["allowed"][0]["examples"]) == (5, 4, ["I love zorbing"])


def test_what_a_person_sees(cli):
    out = cli("try", "-i", "in.csv", *LISTS)[1]
    for part in ("hit 4 of 5", "kept: [red]unzorbly\\x1b[2J", "quuxle | well, no", "line 4 repeats", "as one phrase"):
        assert part in out


def test_it_needs_a_list(cli):
    assert "--terms FILE" in cli("try", "-i", "in.csv")[2]


def rows_under(heading):
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    return [re.findall("`([^`]+)`", line) for line in section.splitlines() if line.startswith("| `")]


def test_the_manual_is_true(cli):
    for entry, hit, left in rows_under("Wildcards") + rows_under("Patterns"):
        trial = Trial([Term(entry)], [], {})
        assert trial.hits(hit) and not trial.hits(left)
    for line, *entries in rows_under("Lists as you keep them"):
        Path("terms.txt").write_text(line, encoding="utf-8")
        assert read_terms(Path("terms.txt")) == list(map(Term, entries))
    Path("terms.txt").write_text("*idi*\nzorblat\n")
    out = cli("try", "-i", DOCS / "comments.csv", "--terms", "terms.txt", "--label", "label")[1]
    assert f"```console\n{out}```" in PAGE
