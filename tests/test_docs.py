"""The examples in the docs are true."""

import re
import tomllib
from pathlib import Path

import pytest

import uncloak
from uncloak.restoration.kinds import kind_names

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def table(page, heading):
    """The code spans of each row of the tables under a heading."""
    section = (ROOT / "docs" / page).read_text(encoding="utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    rows = [spans for line in section.splitlines() if line.startswith("|") and (spans := re.findall("`([^`]+)`", line))]
    assert rows
    return rows


@pytest.mark.parametrize(
    "code",
    [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)],
    ids=lambda _: "",
)
def test_python_examples(code):
    exec(code, {})


def test_the_table_of_disguises():
    rows = table("restoring.md", "Disguises")
    assert {kind for kind, *_ in rows} == set(kind_names(-1))
    for kind, written, restored in rows:
        restoration = uncloak.restore(written)
        assert restoration.text == restored
        assert all(kind in edit.kinds for edit in restoration.edits)


def test_the_table_of_what_stays():
    examples = [text for row in table("restoring.md", "What stays as written") for text in row]
    assert [uncloak.restore(text).text for text in examples] == examples


def test_the_table_of_guesses():
    for *_, written, guessed in (row for row in table("scoring.md", "Guesses") if len(row) > 1):
        shield = uncloak.Shield(lambda texts, guessed=guessed: [float(text.strip() == guessed) for text in texts])
        assert shield.score(written).scores["TOXICITY"] == 1, written


def test_the_table_of_negation():
    for setting, text, seen in table("scoring.md", "Negation"):
        assert uncloak.Shield(negation=setting).score(text).scored_text == seen


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_table_of_extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert {name for name, *_ in table("command-line.md", "Extras")} == set(project["optional-dependencies"])
