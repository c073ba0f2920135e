"""Rows with several texts, and keeping the rows that are dropped."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from uncloak.batch.rows import read_rows

pytestmark = pytest.mark.usefixtures("builtin_nine")
BOTH = "--column", "prompt", "--column", "text"
DROP = "--drop-above", 0.8, "--workers", 1


def rows(path, column="text"):
    return [dict(row.fields) for row in read_rows(path, any_of=[column])]


def test_a_row_is_judged_by_its_worst_column(cli, jsonl, tmp_path):
    source = jsonl(
        {"prompt": "you 1d!0t", "text": "sorry"},
        {"prompt": "hi", "text": "hello"},
        {"prompt": None, "text": "idiot"},
        {"text": "hello"},
        {"prompt": "naked", "text": "idiot"},
    )
    kept, dropped = tmp_path / "kept.jsonl", tmp_path / "dropped.csv"
    errors = cli("score", "-i", source, "-o", kept, *BOTH, *DROP, "--dropped", dropped, "--attributes", "all")[2]
    assert "2 rows written. 3 dropped" in errors
    assert [row["text"] for row in rows(kept)] == ["hello", "hello"]
    assert [(row["worst"], row["restored"], row["SEXUALLY_EXPLICIT"]) for row in rows(dropped)] == [
        ("prompt", "you idiot", "0.05"),
        ("text", "idiot", "0.05"),
        ("text", "idiot", "0.95"),
    ]


def test_the_strictest_action_is_the_rows(cli, jsonl, tmp_path):
    (policy := tmp_path / "policy.toml").write_text('format = 1\n[[rule]]\naction = "remove"\ncategory = "profanity"')
    row = json.loads(cli("score", "-i", jsonl({"prompt": "damn", "text": "idiot"}), *BOTH, "--policy", policy)[1])
    assert (row["action"], row["worst"], row["TOXICITY"]) == ("remove", "prompt", 0.95)


@pytest.mark.parametrize(
    "message",
    [
        "you 1d!0t",
        {"role": "user", "content": "you 1d!0t"},
        {"from": "human", "value": "you 1d!0t"},
        {"role": "user", "content": [{"type": "text", "text": "Look."}, {"type": "text", "text": "you 1d!0t"}]},
        {"role": "assistant", "content": "Fine.", "reasoning_content": "what an idiot"},
        {"role": "assistant", "content": None, "tool_calls": [{"function": {"arguments": {"say": "idiot"}}}]},
    ],
)
def test_a_conversation_is_judged_by_its_worst_message(cli, jsonl, tmp_path, message):
    mild = json.loads(json.dumps(message).replace("1d!0t", "star").replace("idiot", "star"))
    given = [{"messages": [mild, message, mild]}, {"messages": [mild]}, {"messages": []}]
    source = jsonl(*given)
    if "role" in message:
        pq.write_table(pa.Table.from_pylist(given), source := tmp_path / "in.parquet")
    flags = "--column", "messages", "--dropped", tmp_path / "dropped.jsonl", "--fields", "worst"
    assert len(cli("score", "-i", source, *DROP, *flags)[1].splitlines()) == 2
    assert rows(tmp_path / "dropped.jsonl") == [{**given[0], "worst": "messages[1]"}]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("score --column text --column promt", "no field 'promt'"),
        ("score --column odd", "odd[0] must be text, or a message with content"),
        ("censor --column prompt --column text", "takes one --column"),
        ("attack --attack obfuscation --column=prompt --column text", "takes one --column"),
        ("score --dropped d.jsonl", "--drop-above"),
        ("score --drop-above 0.8 --dropped in.jsonl", "would overwrite the input"),
        ("score --drop-above 0.8 -o d.jsonl --dropped ./d.jsonl", "apart from the output"),
        ("score --drop-above 0.8 --dropped -", "apart from the output"),
    ],
)
def test_what_would_leave_a_text_unread_or_lose_a_row_is_refused(cli, jsonl, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    source = jsonl({"prompt": "a", "text": "b", "odd": [{"said": "idiot"}]})
    status, output, errors = cli(*words.split(), "-i", source)
    assert (status, output) == (1, "") and cause in errors


@pytest.mark.parametrize("name", ["dropped", "dropped.jsonl.zst"])
def test_every_row_of_many_shards_comes_out_once_even_after_a_stop(cli, jsonl, tmp_path, name):
    (tmp_path / "in").mkdir()
    given = [{"id": n, "prompt": "idiot" if n % 3 else "hi", "text": "hello"} for n in range(150)]
    jsonl(*given[:10], name="in/a.jsonl")
    jsonl(*given[10:], {"id": 150, "text": 5}, name="in/b.jsonl")
    flags = "score", "-i", tmp_path / "in", "-o", tmp_path / "out", *BOTH, *DROP, "--fields", "none"
    assert "takes another folder, or one .jsonl" in cli(*flags, "--dropped", tmp_path / "dropped.csv")[2]
    assert cli(*flags, "--dropped", tmp_path / name)[0] == 1 and not (tmp_path / name).exists()
    assert "--dropped has changed" in cli(*flags, "--resume")[2]
    assert "Resumed after 138 rows" in cli(*flags, "--dropped", tmp_path / name, "--resume", "--on-error", "keep")[2]
    assert [row["id"] for row in rows(tmp_path / "out")] == list(range(0, 151, 3))
    assert [row["id"] for row in rows(tmp_path / name)] == [n for n in range(150) if n % 3]
