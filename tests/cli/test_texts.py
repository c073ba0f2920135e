import json
import subprocess
import sys

import pytest

from uncloak.scorers.attributes import ATTRIBUTES

EDIT = {"start": 4, "end": 9, "original": "1d10t", "replacement": "idiot", "kinds": ["lookalike"]}


def rows(text):
    return [json.loads(line) for line in text.split("\n") if line]


@pytest.mark.parametrize("command", ["", "score", "serve", "audit", "train", "bench", "bench toxicloakcn"])
def test_help_shows_a_switch_with_no_value(cli, command):
    status, out, _ = cli(*command.split(), "--help")
    assert status == 0 and "--help" in out and "bool" not in out


def test_one_text_for_a_person(cli):
    status, out, _ = cli("score", "They are s7uuupi-d and 1g.n0rant")
    assert status == 0
    assert out.startswith("They are stupid and ignorant\n")
    assert all(part in out for part in ("s7uuupi-d", "lookalike", "█", *ATTRIBUTES))
    assert cli("censor", "you 1d10t")[1] == "you *****\n"


def test_a_files_name_as_the_text_gets_a_hint(cli, tmp_path):
    (path := tmp_path / "comments.csv").touch()
    assert "put -i before it" in cli("censor", path)[2]
    assert cli("censor", "Hello there. " * 500)[::2] == (0, "")


@pytest.mark.parametrize("command", ["restore", "score", "censor"])
def test_a_text_is_shown_as_text(cli, command):
    out = cli(command, "[red]hi[/blue] :smile: \x1b[2J \udcff")[1]
    assert "[red]hi[/blue] :smile: \\x1b[2J \\udcff" in out


def test_one_text_for_a_program(cli):
    assert json.loads(cli("restore", "--json", "you 1d10t")[1]) == {"text": "you idiot", "edits": [EDIT]}
    assert json.loads(cli("censor", "--json", "")[1]) == {"censored": ""}
    result = json.loads(cli("score", "--json", "you 1d10t")[1])
    assert list(result) == ["scores", "language", "restoration", "scored_text", "terms", "model", "sentences"]


def test_one_text_by_sentence(cli):
    text = "Thanks for the help. You are an 1d10t."
    first, second = json.loads(cli("score", "--json", "--sentences", text)[1])["sentences"]
    assert first["scores"]["TOXICITY"] < 0.5 < second["scores"]["TOXICITY"]
    assert f"{second['scores']['TOXICITY']:.2f}  You are an 1d10t." in cli("score", "--sentences", text)[1]


def test_a_file_keeps_its_rows_and_fields(cli, tmp_path):
    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    lines = [
        '{"id": 1.10, " Text": "you 1d10t"}',
        '{"text":"Kiitos paljon avusta, nyt se toimii \\ud800","model":"mine"}',
    ]
    source.write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    status, _, err = cli("score", "-i", source, "-o", target)
    written = target.read_text(encoding="utf-8")
    first, second = rows(written)
    assert status == 0
    assert all(line.startswith(given[:-1]) for line, given in zip(written.splitlines(), lines, strict=True))
    assert list(first) == ["id", " Text", "restored", "edits", "terms", "language", "model", *ATTRIBUTES]
    assert (first["edits"], second["model"], second["uncloak_model"].split()[0]) == ([EDIT], "mine", "uncloak-world")
    assert "1 in another language (fi 1)" in err
    assert "uncloak_model" in err


def test_flags(cli, jsonl, tmp_path):
    for name, content in (("terms", "zorblat"), ("allow", "damn"), ("glyphs", "l 🥐")):
        (tmp_path / name).write_text(content, encoding="utf-8")
    source = jsonl({"body": "damn z0rblat 🥐oser"})
    lists = ["--terms", tmp_path / "terms", "--allow", tmp_path / "allow", "--lookalikes", tmp_path / "glyphs"]
    assert rows(cli("censor", "-i", source, "--column", "body", *lists)[1])[0]["censored"] == "damn ******* *****"
    bare = json.loads(cli("score", "--json", "--no-shield", "--language", "de-AT", "not stup1d")[1])
    assert (bare["scored_text"], bare["restoration"]["edits"], bare["language"]) == ("not stup1d", [], "de")
    assert json.loads(cli("score", "--json", "--negation", "replace", "not stup1d")[1])["scored_text"] == "clever"


def test_pipes_and_encodings():
    command = [sys.executable, "-m", "uncloak", "restore", "-i", "-", "-o", "-", "--encoding", "utf-16"]
    done = subprocess.run(command, input='{"text": "café 1d10t"}\n'.encode("utf-16"), capture_output=True, check=True)
    assert json.loads(done.stdout)["restored"] == "café idiot"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"text": "a"}\n{"text": ', "line 2: not JSON"),
        (b'["a"]\n', "line 1: expected one object"),
        (b'{"body": "a"}\n', "--column (the fields are 'body')"),
        (b'{"text": null}\n', "must be text, not null"),
        (b'{"text": "caf\xe9"}\n', "--encoding"),
        (b'{"text": "' + b"a" * 1_000_001 + b'"}\n', "line 1: 1,000,001 characters"),
        (b"[" * 100_000, "line 1: not JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_line_and_loses_nothing(cli, tmp_path, content, cause):
    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_bytes(content)
    target.write_text("earlier results")
    status, _, err = cli("restore", "-i", source, "-o", target)
    assert (status, err.count("\n"), target.read_text()) == (1, 1, "earlier results")
    assert cause in err
    assert sorted(tmp_path.iterdir()) == [source, target]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("score", "give either"),
        ("score a b", "extra argument"),
        ("scor a", "No such command"),
        ("score a --colour", "--colour"),
        ("score a --negation flip", "flip"),
        ("score a --scorer nope", "unknown scorer"),
        ("score a --scorer model:nowhere", "has no model.json"),
        ("score a --terms nowhere.txt", "nowhere.txt"),
        ("score -i nowhere/*.csv", "no files to read"),
        ("score -i nowhere.csv", "nowhere.csv: No such file"),
        ("score -i in.jsonl -o .", "is a folder"),
        ("score -i in.jsonl --fields TOXIC", "'TOXICITY'"),
        ("score -i in.jsonl --fields action", "only a policy"),
        ("censor -i in.jsonl --fields sentences", "'censored'"),
        ("score -i in.jsonl --drop-above 80", "from 0 to 1"),
        ("score -i in.jsonl --drop-above nan", "from 0 to 1"),
        ("score -i in.jsonl --drop-above SPAM=0.5", "'INSULT'"),
        ("restore -i in.jsonl --drop-above 0.5", "go with uncloak score"),
        ("score -i in.jsonl --resume", "-o"),
        ("score -i in.jsonl --workers 0", "--workers"),
        ("score -i in.jsonl --input-format xml", "xml"),
        ("score -i in.jsonl --output-format lines", "--fields"),
        ("censor -i in.jsonl --output-format lines --on-error keep", "no room for an error"),
        ("score a --fields TOXICITY", "goes with -i"),
        ("score -i in.jsonl -o ./in.jsonl", "overwrite the input"),
        ("score -i in.jsonl -o no/out.jsonl", "no folder"),
        ("score -i in.jsonl --encoding klingon", "klingon"),
        ("train -o out", "give either"),
    ],
)
def test_a_bad_flag_gets_one_line(cli, jsonl, tmp_path, monkeypatch, arguments, cause):
    jsonl({"text": "a"})
    monkeypatch.chdir(tmp_path)
    status, out, err = cli(*arguments.split())
    assert status != 0
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
