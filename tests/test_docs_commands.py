"""The commands in the docs parse, and those that need no download, server or long run succeed."""

import gzip
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
import typer

from uncloak.batch.compression import _zstd
from uncloak.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [page.read_text(encoding="utf-8") for page in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])]
COMMANDS = [
    shlex.split(line, comments=True)
    for page in PAGES
    for block in re.findall(r"```sh\n(.*?)```", page, re.S)
    for line in re.findall(r"^(?:uncloak|python3 run.py) (?!test)(.*)", block.replace("\\\n", " "), re.M)
]
NEEDS_MORE = {"--scorer", "device=cuda"}  # a download, a service or a GPU
QUICK = [words for words in COMMANDS if words[0] not in ("serve", "bench", "train") and NEEDS_MORE.isdisjoint(words)]
# These build on each other, and tests/server/test_walkthrough.py runs them in order.
QUICK = [words for words in QUICK if not any(word == "decision" or "communities/" in word for word in words)]
PIPED = [found for page in PAGES for found in re.findall(r"^cat (\S+) \| uncloak (.*)", page, re.M)]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_flags_exist(words):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    known = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    assert {word for word in words if re.fullmatch(r"--?[a-z-]*[a-z]", word)} <= known


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "docs" / "comments.csv", tmp_path)
    Path("comments.csv.gz").write_bytes(gzip.compress(Path("comments.csv").read_bytes()))
    Path("comments.jsonl").write_text('{"text": "you 1d!0t"}\n')
    Path("terms.txt").write_text("*idi*\nzorblat\n")
    Path("pairs.jsonl").write_text('{"prompt": "you 1d!0t", "text": "hello"}\n')
    Path("chats.jsonl").write_text('{"messages": [{"role": "user", "content": "hello"}]}\n')
    Path("chat.txt").write_text("you 1d!0t\nhello\n")
    Path("old-scores.csv").write_text("text,TOXICITY\nyou idiot,0.95\nhello,0.02\n")
    Path("decisions.csv").write_text("text,action\nyou idiot,removed\nyou moron,banned\nhello,kept\n")
    Path("评论.csv").write_text("内容\n专业代练\n", encoding="gbk")
    Path("词表.txt").write_text("代练\n", encoding="gbk")
    Path("corpus").mkdir()
    Path("corpus/part.jsonl.zst").write_bytes(_zstd().compress(json.dumps({"text": "hello"}).encode()))
    workbook = openpyxl.Workbook()
    for row in (["body"], ["you 1d!0t"]):
        workbook.active.append(row)
    workbook.save("comments.xlsx")


@pytest.mark.parametrize("words", QUICK, ids=" ".join)
def test_commands_run(cli, example_files, words):
    status, output, errors = cli(*words)
    assert status == 0, errors
    assert Path(words[words.index("-o") + 1]).exists() if "-o" in words else output


@pytest.mark.parametrize(("name", "line"), PIPED)
def test_pipes_run(example_files, name, line):
    command = [sys.executable, "-m", "uncloak", *shlex.split(line)]
    done = subprocess.run(command, input=Path(name).read_bytes(), capture_output=True)
    assert done.returncode == 0 and done.stdout, done.stderr


def test_the_files_of_the_word_lists(cli, example_files):
    Path("terms.csv").write_text(blocks("word-lists.md", "csv")[0], encoding="utf-8")
    Path("glyphs.txt").write_text(blocks("word-lists.md", "text")[0], encoding="utf-8")
    flags = ["--terms", "terms.csv", "--lookalikes", "glyphs.txt"]
    printed = cli("censor", "fr33 c0ins, zorblat, z0rblat, 🐍tupid, m🍩r(.)n", *flags)[1]
    assert printed == "**********, *******, z0rblat, ******, *******\n"


def test_the_audit_shows_what_is_printed(cli, example_files, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    Path("keywords.py").write_text(blocks("audit.md", "python")[0])
    Path("docs").symlink_to(ROOT / "docs")
    printed = cli(*shlex.split(blocks("audit.md", "sh")[0])[1:])[1]
    shown = blocks("audit.md", "text")[0].removesuffix("…\n").split()
    assert printed.split()[: len(shown)] == shown


def test_the_readme_shows_what_is_printed(cli):
    line, shown = re.search(r"run.py (score .*?)\n```\s+```text\n(.*?)```", PAGES[0], re.S).groups()
    printed, score = cli(*shlex.split(line))[1], re.compile(r"(\d\.\d\d) +[█░]+")
    assert score.sub("", printed).split() == score.sub("", shown).split()
    assert [*map(float, score.findall(printed))] == pytest.approx([*map(float, score.findall(shown))], abs=0.021)
