"""What a run writes."""

import datetime
import decimal
import gzip
import itertools
import json
import os
import select
import subprocess
import sys
import tempfile
import tracemalloc

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncloak import InputError
from uncloak.batch.formats import parquet, xlsx
from uncloak.batch.rows import read_rows
from uncloak.batch.run import Options, add_fields
from uncloak.scorers.attributes import ATTRIBUTES

SUFFIXES = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]
ROWS = [{"id": "007", "text": "you 1d10t", "note": "NA"}, {"id": "1.10", "text": ' a, "b"\nc\td ', "note": "你好"}]
EDIT = {"start": 4, "end": 9, "original": "1d10t", "replacement": "idiot", "kinds": ["lookalike"]}
KIND, RUDE = "Thanks for the help.", "You are a stupid idiot."


def lengths(texts):
    return ({"length": len(text)} for text in texts)


@pytest.mark.parametrize(("source", "target"), list(itertools.product(SUFFIXES, SUFFIXES)))
def test_any_format_becomes_any_other(cli, save, load, tmp_path, source, target):
    path = tmp_path / f"out.{target}"
    flags = ["--output-format", "json"] if (source, target) == ("jsonl", "json") else []
    status, out, err = cli("restore", "-i", save(f"in.{source}", ROWS), "-o", path, *flags)
    assert (status, out, err.split(" It took")[0].strip()) == (0, "", "2 rows written.")
    rows = load(path)
    edits = [row.pop("edits") for row in rows]
    assert (edits if target in ("jsonl", "json", "parquet") else list(map(json.loads, edits))) == [[EDIT], []]
    assert rows == [{**ROWS[0], "restored": "you idiot"}, {**ROWS[1], "restored": ROWS[1]["text"]}]
    assert sorted(each.name for each in tmp_path.iterdir()) == [f"in.{source}", path.name]


@pytest.mark.parametrize("target", SUFFIXES)
def test_no_rows_give_a_valid_file(cli, load, tmp_path, target):
    (tmp_path / "in.csv").write_text("id,text\n")
    assert cli("score", "-i", tmp_path / "in.csv", "-o", tmp_path / f"out.{target}")[0] == 0
    assert load(tmp_path / f"out.{target}") == []
    if target == "csv":
        assert (tmp_path / "out.csv").read_text().startswith("id,text,restored,edits,terms,language,model,TOXICITY,")


@pytest.mark.parametrize(("suffix", "codec"), [("gz", "gzip"), ("zst", "zstd")])
def test_compressed_output(cli, save, tmp_path, suffix, codec):
    cli("censor", "-i", save("in.csv", ROWS[:1]), "-o", tmp_path / f"out.csv.{suffix}")
    written = pa.input_stream(tmp_path / f"out.csv.{suffix}", codec).read()
    assert written == b"id,text,note,censored\n007,you 1d10t,NA,you *****\n"


@pytest.mark.parametrize("name", ["out.json", "out.txt", "out.dat"])
def test_json_lines_stays_json_lines_under_these_names(cli, jsonl, tmp_path, name):
    err = cli("censor", "-i", jsonl({"text": "a"}), "-o", tmp_path / name)[2]
    assert (tmp_path / name).read_text() == '{"text": "a", "censored": "a"}\n'
    assert "--output-format" in err


def test_plain_lines_match_line_for_line(cli, tmp_path):
    source, target = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_text(f"{KIND}\n\n{RUDE}\n")
    cli("censor", "-i", source, "-o", target)
    assert target.read_text() == f"{KIND}\n\nYou are a ****** *****.\n"
    cli("score", "-i", source, "-o", target, "--drop-above", "0.5")
    assert target.read_text() == f"{KIND}\n\n"
    cli("score", "-i", source, "-o", target, "--fields", "toxicity")
    assert [float(line) > 0.5 for line in target.read_text().splitlines()] == [False, False, True]
    assert "Left out: 1 empty row." in cli("censor", "-i", source)[2]


@pytest.mark.parametrize(("source", "target"), [("csv", "csv"), ("jsonl", "parquet"), ("xlsx", "xlsx")])
def test_pipes_carry_every_format(save, load, tmp_path, source, target):
    command = [sys.executable, "-m", "uncloak", "censor", "-i", "-", "--output-format", target]
    given = gzip.compress(save(f"in.{source}", ROWS).read_bytes())
    (tmp_path / f"out.{target}").write_bytes(subprocess.run(command, input=given, capture_output=True).stdout)
    assert [{name: row[name] for name in ROWS[0]} for row in load(tmp_path / f"out.{target}")] == ROWS


@pytest.mark.parametrize(("flags", "line"), [([], '{{"text": "{}"}}\n'), (["--input-format", "lines"], "{}\n")])
def test_a_slow_pipe_is_answered_row_by_row(flags, line):
    command = [sys.executable, "-m", "uncloak", "censor", "-i", "-", *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for text, censored in (("you 1d10t", "you *****"), ("hi", "hi")):
            print(line.format(text), end="", file=process.stdin, flush=True)
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["censored"] == censored
        process.communicate()


TEXTS = st.lists(st.sampled_from([*'a ,;"\r\n\t\0\x1b=😀\ufeff\u2028<&', "_x0041_"]), max_size=8).map("".join)


@settings(max_examples=25)
@given(texts=st.lists(TEXTS, min_size=1, max_size=8))
@pytest.mark.parametrize("target", SUFFIXES)
def test_what_is_written_reads_back(jsonl, tmp_path, target, texts):
    source = jsonl(*({"id": number, "text": text} for number, text in enumerate(texts)))
    add_fields(source, tmp_path / f"out.{target}", lengths, "text", "utf-8")
    assert [row.text("text") for row in read_rows(tmp_path / f"out.{target}")] == texts


def test_a_header_comes_out_as_it_went_in(cli, tmp_path):
    (tmp_path / "in.csv").write_text("Title\n, Text ,note,note,\n0,hi,a,b,\n,,,,\n")
    _, out, err = cli("censor", "-i", tmp_path / "in.csv", "--output-format", "csv")
    assert out == ", Text ,note,note,,censored\n0,hi,a,b,,hi\n"
    assert "Left out: 1 title row, 1 empty row." in err
    row = json.loads(cli("censor", "-i", tmp_path / "in.csv")[1])
    assert row == {"column 1": "0", " Text ": "hi", "note": "a", "note column 4": "b", "censored": "hi"}


def test_json_values_survive_in_a_table(cli, load, tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_text(
        '{"text": "a", "id": 1234567890123456789, "n": 1.10, "mixed": 1, "meta": {"tags": [], "none": {}}}\n'
        + '{"text": "b \\ud800"}\n' * 200
        + '{"text": "c", "id": 2, "n": 3, "mixed": "x", "meta": {"tags": ["t"]}, "late": true}\n'
    )
    for name in ("out.csv", "out.parquet", "out.xlsx"):
        assert cli("censor", "-i", source, "-o", tmp_path / name, "--fields", "none")[0] == 0
    first, second, *_, last = load(tmp_path / "out.csv")
    assert list(first.values()) == ["a", "1234567890123456789", "1.10", "1", '{"tags": [], "none": {}}', ""]
    assert (second["text"], last["late"]) == ("b \\ud800", "true")
    first, *_, last = load(tmp_path / "out.parquet")
    assert list(first.values()) == ["a", 1234567890123456789, 1.1, "1", {"tags": [], "none": "{}"}, None]
    assert list(last.values()) == ["c", 2, 3, "x", {"tags": ["t"], "none": None}, True]
    first, *_, last = load(tmp_path / "out.xlsx")
    assert (first["id"], first["n"], last["id"], last["late"]) == ("1234567890123456789", 1.1, 2, True)


def test_parquet_keeps_its_types(cli, load, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 3)
    monkeypatch.setattr(parquet, "_GROUP_BYTES", 1)
    columns = {
        "text": pa.array([KIND, RUDE, KIND, None], pa.large_string()),
        "small": pa.array([1, 2, None, 4], pa.int8()),
        "when": pa.array([1, 2, 3, 4], pa.timestamp("ns", "Asia/Shanghai")),
        "price": pa.array([decimal.Decimal("1.10")] * 4),
        "kind": pa.array(list("abab")).dictionary_encode(),
        "blob": [b"\xff"] * 4,
        "map": pa.array([[("k", 1)]] * 4, pa.map_(pa.string(), pa.int32())),
        "nan": [float("nan"), 1.0, 2.0, 3.0],
    }
    source = tmp_path / "in.parquet"
    pq.write_table(pa.table(columns, metadata={"org.apache.spark.sql.parquet.row.metadata": "{}"}), source)
    cli("score", "-i", source, "-o", tmp_path / "out.parquet", "--drop-above", "0.5", "--sentences")
    before, after = pq.read_table(source).take([0, 2, 3]), pq.read_table(tmp_path / "out.parquet")
    assert after.schema.types[: len(columns)] == before.schema.types
    assert repr(after.select(list(columns)).to_pylist()) == repr(before.to_pylist())
    assert after["sentences"][0][0]["scores"]["TOXICITY"] == after["TOXICITY"][0]
    assert not after.schema.metadata
    cli("censor", "-i", source, "-o", tmp_path / "out.jsonl", "--fields", "none")
    assert list(load(tmp_path / "out.jsonl")[0].values()) == [
        *(KIND, 1, "1970-01-01T08:00:00.000000001+08:00", "1.10", "a", "/w==", [["k", 1]], None)
    ]


@pytest.mark.parametrize(
    "index", [pd.RangeIndex(3), pd.RangeIndex(7, 10, name="id"), pd.RangeIndex(9, 3, -2), pd.RangeIndex(3, name="text")]
)
def test_a_range_index_of_pandas_survives(cli, load, tmp_path, index):
    frame, source = pd.DataFrame({"text": [KIND, RUDE, KIND]}, index), tmp_path / "in.parquet"
    frame.to_parquet(source)
    cli("score", "-i", source, "-o", tmp_path / "out.parquet", "--drop-above", "0.5", "--fields", "none")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), frame.iloc[[0, 2]])
    cli("censor", "-i", source, "-o", tmp_path / "out.csv", "--fields", "none")
    only_positions = index.name is None and index.start == 0
    ids = [list(row.values())[1:] for row in load(tmp_path / "out.csv")]
    assert ids == [[] if only_positions else [str(id)] for id in index]


def test_the_advice_for_a_saved_dataset_works(cli, tmp_path):
    import datasets

    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["kind", "rude"]))
    data = datasets.Dataset.from_dict({"text": [KIND, RUDE], "label": [0, 1]}, features)
    datasets.DatasetDict(train=data).save_to_disk(tmp_path / "saved")
    for source in (tmp_path / "saved", *tmp_path.rglob("*.arrow")):
        assert "load_from_disk(FOLDER).to_parquet(FILE)" in cli("censor", "-i", source)[2]
    datasets.load_from_disk(tmp_path / "saved" / "train").to_parquet(tmp_path / "in.parquet")
    cli("censor", "-i", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    back = datasets.Dataset.from_parquet(str(tmp_path / "out.parquet"), cache_dir=str(tmp_path / "cache"))
    assert (back.features["label"], back[1]["text"], "*" in back[1]["censored"]) == (features["label"], RUDE, True)


@pytest.mark.parametrize("target", ["out.jsonl", "out.xlsx", "out.parquet"])
def test_bad_utf8_in_parquet_costs_one_row(cli, tmp_path, target):
    texts, source = pa.array([b"hi", b"a\xffb", None]).view(pa.string()), tmp_path / "in.parquet"
    pq.write_table(pa.table({"text": texts, "tags": pa.ListArray.from_arrays([0, 2, 2, 2], texts)}), source)
    command = ["censor", "-i", source, "-o", tmp_path / target]
    assert "row 2: the text is not UTF-8; to keep such rows" in cli(*command)[2]
    assert cli(*command, "--on-error", "keep")[0] == 0
    rows = [dict(row.fields) for row in read_rows(tmp_path / target)]
    assert [(row["text"], row["censored"], bool(row["error"])) for row in rows[:2]] == [
        ("hi", "hi", False),
        ("a\\xffb", None, True),
    ]
    assert "xffb" in str(rows[0]["tags"])


def test_rows_on_their_way_to_a_workbook_are_in_no_file_that_a_kill_would_leave(jsonl, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    seen = []
    options = Options(progress=lambda stage, share, rows: rows and seen.append(list(scratch.iterdir())))
    add_fields(jsonl(*[{"text": KIND}] * 100), tmp_path / "out.xlsx", lengths, "text", "utf-8", options)
    assert seen == [[], []]


def test_shards_of_different_types_share_one_table(cli, save, load, tmp_path):
    save("in/1.parquet", [{"text": "a", "n": 1, "id": 2**60 + 1, "tags": None}])
    save("in/2.parquet", [{"text": "b", "n": "two", "id": 0.5, "tags": ["x"]}])
    save("in/3.csv", [{"text": "c", "new": "007"}])
    cli("censor", "-i", tmp_path / "in", "-o", tmp_path / "out.parquet", "--fields", "none")
    assert [list(row.values()) for row in load(tmp_path / "out.parquet")] == [
        ["a", "1", str(2**60 + 1), None, None],
        ["b", "two", "0.5", ["x"], None],
        ["c", None, None, None, "007"],
    ]


def test_a_workbook_keeps_its_types_and_number_formats(cli, tmp_path):
    book, cells = openpyxl.Workbook(), ["hi", 0.25, datetime.datetime(2024, 2, 1, 9, 30), True, "007", None]
    book.active.append(["text", "share", "when", "seen", "id", "empty"])
    book.active.append(cells)
    book.active["B2"].number_format = "0%"
    book.save(tmp_path / "in.xlsx")
    cli("score", "-i", tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx", "--fields", "TOXICITY")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in row[:-1]] == cells
    assert row[1].number_format == "0%"
    assert row[-1].value == json.loads(cli("score", "--json", "hi")[1])["scores"]["TOXICITY"]


FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\r=1", "＝1"]


@pytest.mark.parametrize("target", ["csv", "tsv"])
def test_text_that_we_add_to_a_csv_is_no_formula(cli, jsonl, load, tmp_path, target):
    err = cli("censor", "-i", jsonl(*({"text": text} for text in FORMULAS)), "-o", tmp_path / f"out.{target}")[2]
    assert load(tmp_path / f"out.{target}") == [{"text": text, "censored": "'" + text} for text in FORMULAS]
    assert "In xlsx they stay text" in err


def test_no_text_in_a_workbook_is_a_formula(cli, jsonl, tmp_path):
    cli("censor", "-i", jsonl(*({"text": text, "=A1": "#N/A"} for text in FORMULAS)), "-o", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}
    assert sheet["C2"].value == "=1+1"


def test_what_a_workbook_cannot_hold_is_reported(cli, jsonl, load, tmp_path, monkeypatch):
    target = tmp_path / "out.xlsx"
    arguments = ["censor", "-i", jsonl({"text": "a"}, {"text": "b", "note": "😀" * 20_000}), "-o", target]
    assert "line 2: 'note' is over the 32,767 characters" in cli(*arguments)[2]
    assert not target.exists()
    assert "1 bad row kept" in cli(*arguments, "--on-error", "keep")[2]
    assert [(len(row["note"] or ""), bool(row["error"])) for row in load(target)] == [(0, False), (16_383, True)]
    monkeypatch.setattr(xlsx, "MOST_ROWS", 2)
    assert "line 2: a sheet holds 2 rows at most" in cli(*arguments, "--on-error", "keep")[2]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_our_fields_give_way_to_the_users(cli, save, load, tmp_path, suffix):
    row = {"text": "you 1d10t", "censored": "no", "uncloak_censored": "older", "error": "mine"}
    err = cli("censor", "-i", save(f"in.{suffix}", [row]), "-o", tmp_path / f"out.{suffix}", "--on-error", "keep")[2]
    [written] = load(tmp_path / f"out.{suffix}")
    assert written.items() >= {**row, "uncloak_uncloak_censored": "you *****"}.items()
    assert "uncloak_error" in written
    assert "its own 'censored', so ours is 'uncloak_uncloak_censored'" in err


def test_the_output_never_overwrites_an_input(cli, save, tmp_path):
    source, terms = save("in/a.csv", ROWS), save("terms.csv", [{"text": "zorblat"}])
    before = source.read_bytes(), terms.read_bytes()
    (tmp_path / "soft.csv").symlink_to(source)
    os.link(source, tmp_path / "hard.csv")
    for given_, target in [
        *((source, tmp_path / name) for name in ("soft.csv", "hard.csv", "terms.csv")),
        *((source.parent, target) for target in (source, source.parent, tmp_path)),
    ]:
        status, _, err = cli("censor", "-i", given_, "-o", target, "--terms", terms)
        assert (status, "would overwrite the input" in err) == (1, True)
    with source.open("ab") as end, source.open("rb") as start:
        command = [sys.executable, "-m", "uncloak", "censor", "-i", "-"]
        assert b"would overwrite" in subprocess.run(command, stdin=start, stdout=end, stderr=subprocess.PIPE).stderr
    assert (source.read_bytes(), terms.read_bytes()) == before


def test_bad_json_rows_are_kept_if_asked(cli, load, tmp_path):
    long = "a" * 1_000_001
    lines = [
        '{"text": "a"}',
        '{"text": ',
        '{"id": 3}',
        '{"text": 4}',
        json.dumps({"text": long}),
        "{}",
        '{"text": "b"}',
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    arguments = ["censor", "-i", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl"]
    assert all(part in cli(*arguments)[2] for part in ("line 2: not JSON", "--on-error keep"))
    status, _, err = cli(*arguments, "--on-error", "keep")
    rows = load(tmp_path / "out.jsonl")
    assert (status, [row["censored"] for row in rows]) == (0, ["a", None, None, None, None, None, "b"])
    assert all(f"line {number}:" in row["error"] for number, row in enumerate(rows[1:-1], 2))
    assert (rows[0]["error"], rows[1]["raw"], rows[2]["id"], rows[4]["text"]) == (None, '{"text": ', 3, long)
    assert all(part in err for part in ("7 rows written", "5 bad rows kept", "line 2: not JSON"))


@pytest.mark.parametrize("target", ["csv", "parquet"])
def test_a_stray_quote_costs_one_csv_row(cli, load, tmp_path, target):
    (tmp_path / "in.csv").write_text('id,text\n1,"open\n2,fine\n3,well, no\n4,"a\nb"\n')
    cli("censor", "-i", tmp_path / "in.csv", "-o", tmp_path / f"out.{target}", "--on-error", "keep")
    rows = [
        (row["censored"] or row["raw"], (row["error"] or "").count("line ")) for row in load(tmp_path / f"out.{target}")
    ]
    assert rows == [('1,"open', 1), ("fine", 0), ("3,well, no", 1), ("a\nb", 0)]


def test_a_wrong_column_is_no_bad_row(cli, jsonl):
    status, out, err = cli("censor", "-i", jsonl({"body": "a"}, {"body": "b"}), "--on-error", "keep")
    assert (status, out, "the fields are 'body'" in err) == (1, "", True)


@pytest.mark.parametrize(("name", "format"), [("out.json", "json"), ("out.gz", "csv"), ("out.parquet", "parquet")])
def test_a_pipe_that_is_cut_short_does_not_end_like_a_whole_file(jsonl, tmp_path, name, format):
    source, target = jsonl(*[{"text": "a"}] * 100, {"text": None}), tmp_path / name
    os.mkfifo(target)
    end = os.open(target, os.O_RDONLY | os.O_NONBLOCK)
    with pytest.raises(InputError, match="line 101"):
        add_fields(source, target, lengths, "text", "utf-8", Options(output_format=format))
    with os.fdopen(end, "rb") as file, pytest.raises((ValueError, EOFError)):
        written = file.read()
        assert written
        {"json": json.loads, "csv": gzip.decompress}.get(format, lambda data: pq.read_table(pa.py_buffer(data)))(
            written
        )


def test_choosing_fields_and_dropping_rows(cli, jsonl):
    source = jsonl({"text": KIND}, {"text": f"{KIND} {RUDE}"})

    def run(*flags):
        _, out, err = cli("score", "-i", source, *flags)
        return [json.loads(line) for line in out.splitlines()], err

    assert list(run("--fields", "insult, Toxicity", "--fields", "model")[0][0]) == [
        "text",
        "INSULT",
        "TOXICITY",
        "model",
    ]
    assert run("--fields", "none", "--drop-above", "0.5") == (
        [{"text": KIND}],
        "1 row written. 1 dropped by --drop-above.\n",
    )
    assert len(run("--drop-above", "threat=0.5")[0]) == 2
    assert len(run("--drop-above", "threat=0.5", "--drop-above", "INSULT=0.5")[0]) == 1
    assert len(run("--drop-above", repr(run()[0][1]["TOXICITY"]))[0]) == 2
    [_, row], _ = run("--sentences", "--fields", "TOXICITY")
    spans = [(row["text"][each["start"] : each["end"]], each["scores"]["TOXICITY"] > 0.5) for each in row["sentences"]]
    assert spans == [(KIND, False), (RUDE, True)]
    assert list(run("--fields", "sentences")[0][0]["sentences"][0]["scores"]) == list(ATTRIBUTES)


def test_rows_are_not_passed_by_a_threshold_that_cannot_be_judged(jsonl, tmp_path):
    with pytest.raises(InputError, match="does not judge"):
        add_fields(
            jsonl({"text": "a"}), tmp_path / "out", lengths, "text", "utf-8", Options(drop_above={"THREAT": 0.5})
        )


def test_a_folder_becomes_a_folder(cli, save, load, tmp_path):
    save("in/a.csv", ROWS[:1]), save("in/en/b.parquet", ROWS)
    (tmp_path / "in/c.json.gz").write_bytes(gzip.compress(b'{"text": "c"}\n'))
    for name in ("logo.png", "_old.csv", "_SUCCESS"):
        (tmp_path / "in" / name).touch()

    def run(name, *flags):
        err = cli("censor", "-i", tmp_path / "in", "-o", tmp_path / name, *flags)[2]
        return sorted(path.relative_to(tmp_path / name).as_posix() for path in (tmp_path / name).rglob("*")), err

    names, err = run("out")
    assert names == run("out")[0] == ["_SUCCESS", "a.csv", "c.json.gz", "en", "en/b.parquet"]
    assert all(part in err for part in ("4 rows written", "Not read: 2", "_old.csv", "logo.png"))
    assert load(tmp_path / "out/en/b.parquet")[0]["censored"] == "you *****"
    assert gzip.decompress((tmp_path / "out/c.json.gz").read_bytes()) == b'{"text": "c", "censored": "c"}\n'
    assert run("v1.2", "--output-format", "tsv")[0] == ["_SUCCESS", "a.tsv", "c.tsv.gz", "en", "en/b.tsv"]
    assert "holds other files" in run("out", "--output-format", "tsv")[1]
    save("in/a.jsonl", ROWS)
    assert "would both be written" in run("new", "--output-format", "tsv")[1]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "json"])
def test_memory_does_not_grow_with_the_rows(save, tmp_path, suffix):
    def peak(count):
        source = save(f"in.{suffix}", [{"id": number, "text": f"{number} " * 100} for number in range(count)])
        tracemalloc.start()
        assert add_fields(source, tmp_path / f"out.{suffix}", lengths, "text", "utf-8").rows == count
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(5000) < 1.5 * peak(500)
