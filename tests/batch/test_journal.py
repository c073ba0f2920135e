"""Long runs: killing, resuming and refusing to."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from uncloak import InputError
from uncloak.batch import journal
from uncloak.batch.run import Options, add_fields

WORDS = ["you", "are", "an", "1d10t", "thanks", "for", "the", "s7upid", "patch", "l0ser", "we", "can", "meet"]


def comments(count, seed=0):
    choose = random.Random(seed).choices
    return [{"id": number, "text": " ".join(choose(WORDS, k=6))} for number in range(count)]


class Cut(BaseException):
    pass


class Lengths:
    """Counts the texts that it is given, and cuts the run short after `most`."""

    def __init__(self, most=10**9):
        self.most, self.seen = most, 0

    def __call__(self, texts):
        self.seen += len(texts)
        if self.seen > self.most:
            raise Cut
        return [{"TOXICITY": len(text) / 100} for text in texts]


def run(source, target, fields=None, **options):
    return add_fields(source, target, fields or Lengths(), "text", "utf-8", Options(**options))


def cut(source, target, after, **options):
    with pytest.raises(Cut):
        run(source, target, Lengths(after), **options)


@pytest.mark.parametrize("target", ["csv", "jsonl.gz", "json", "tsv.zst", "parquet", "xlsx"])
def test_a_resumed_run_does_each_row_once(save, load, tmp_path, target):
    source, whole, resumed = save("in.csv", comments(400)), tmp_path / f"whole.{target}", tmp_path / f"out.{target}"
    options, rest = {"drop_above": {"TOXICITY": 0.32}}, Lengths()
    expected = run(source, whole, **options)
    cut(source, resumed, 70, **options)
    cut(source, resumed, 130, resume=True, **options)
    assert not resumed.exists()
    summary = run(source, resumed, rest, resume=True, **options)
    assert (summary.rows, summary.dropped, summary.resumed, rest.seen) == (expected.rows, expected.dropped, 192, 208)
    assert 0 < summary.dropped < 400
    assert load(resumed) == load(whole) if target == "xlsx" else resumed.read_bytes() == whole.read_bytes()
    assert sorted(tmp_path.iterdir()) == [source, resumed, whole]


def shards(save):
    for number in range(3):
        path = save(f"in/{number}.jsonl", comments(100, number))
    return path.parent


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_folder_resumes_after_its_finished_shards(save, tmp_path):
    source, target, rest = shards(save), tmp_path / "out", Lengths()
    run(source, tmp_path / "whole")
    cut(source, target, 170)
    assert [path.name for path in target.iterdir()] == [".uncloak"]
    summary = run(source, target, rest, resume=True)
    assert (summary.rows, summary.resumed, rest.seen) == (300, 164, 136)
    assert contents(target) == contents(tmp_path / "whole")


def test_resuming_a_finished_folder_does_nothing_unless_it_is_out_of_date(save, tmp_path):
    source, target = shards(save), tmp_path / "out"
    run(source, target)
    assert run(source, target, Lengths(0), resume=True).notes == [f"{target} is complete already."]
    (target / "1.jsonl").unlink()
    assert run(source, target, resume=True).rows == 300
    save("in/1.jsonl", comments(1))
    assert run(source, target, resume=True).rows == 201


def test_a_folder_that_is_cut_short_while_it_is_named_has_no_marker(save, tmp_path, monkeypatch):
    source, target, replace = shards(save), tmp_path / "out", Path.replace
    run(source, target)
    whole = contents(target)

    def dying(path, name):
        if name.name == "1.jsonl":
            raise Cut
        return replace(path, name)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        cut(source, target, 10**9)
    assert not (target / "_SUCCESS").exists()
    assert run(source, target, Lengths(0), resume=True).rows == 300
    assert contents(target) == whole


@pytest.fixture
def stopped(cli, save, tmp_path):
    """The arguments of a run that a bad row has stopped, after 64 good ones."""
    source = save("in.jsonl", [*comments(100), {"text": None}, *comments(10)])
    (tmp_path / "terms.txt").write_text("zorblat")
    arguments = ["score", "-i", source, "-o", tmp_path / "out.jsonl", "--terms", tmp_path / "terms.txt", "--workers", 1]
    status, _, err = cli(*arguments)
    assert (status, err.count("\n"), "line 101" in err, "add --resume" in err) == (1, 1, True, True)
    return [*arguments, "--resume", "--on-error", "keep"]


def test_resuming_refuses_other_settings_or_input_and_loses_nothing(cli, stopped, load, tmp_path):
    for flags in (
        "--negation off",
        "--language de",
        "--no-shield",
        "--sentences",
        "--fields none",
        "--drop-above 0",
        "--column id",
        "--encoding cp1252",
        "--output-format csv",
        f"--allow {tmp_path / 'terms.txt'}",
    ):
        assert f"{flags.split()[0]} has changed" in cli(*stopped, *flags.split())[2]
    assert "the command has changed" in cli("restore", *stopped[1:])[2]
    for name, old, new, cause in (("terms.txt", "z", "b", "--terms"), ("in.jsonl", "null", '"ok"', "the input")):
        before = (tmp_path / name).read_text()
        (tmp_path / name).write_text(before.replace(old, new))
        assert f"{cause} has changed" in cli(*stopped)[2]
        (tmp_path / name).write_text(before)
    status, _, err = cli(*stopped, "--workers", 2, "--encoding", "UTF8")
    assert (status, "Resumed after 64 rows" in err, len(load(tmp_path / "out.jsonl"))) == (0, True, 111)


def test_without_the_flag_or_anything_to_resume_a_run_starts_over(save, tmp_path):
    source, target, told = save("in.csv", comments(100)), tmp_path / "out.csv", []
    cut(source, target, 70)
    assert run(source, target, discarding=told.append).resumed == 0
    assert told == [tmp_path / ".out.csv.uncloak"]
    assert run(source, target, resume=True).rows == 100


def test_a_pipe_resumes_if_it_brings_the_same_rows(save, load, tmp_path, monkeypatch):
    def pipe(rows):
        monkeypatch.setattr(sys, "stdin", save("in.jsonl", rows).open())
        return closing(sys.stdin)

    target = tmp_path / "out.jsonl"
    with pipe(comments(100)):
        cut(Path("-"), target, 70)
    for other in (comments(100, seed=1), comments(50)):
        with pipe(other), pytest.raises(InputError, match="the input has changed"):
            run(Path("-"), target, resume=True)
    with pipe(comments(100)):
        assert run(Path("-"), target, resume=True).resumed == 64
    assert [row["id"] for row in load(target)] == list(range(100))


def test_a_journal_of_format_1_opens(tmp_path):
    """Promised for every later release, so this test may never change."""
    (tmp_path / "in.txt").write_bytes(b"one\ntwo\n")
    (tmp_path / ".out.csv.uncloak").mkdir()
    settings = (
        '{"the input": "565a61d960368ae95530914d2270e49fc95ae0b13b6d8dfa1e2f93f11cc6df1f", "--column": "text",'
        ' "--encoding": "utf-8", "--output-format": ["csv"]}'
    )
    texts = "79b2a602ceb42ef0c50814dc8e90274ab9c06e8fc8fab32355703f1dd6ccb452"
    with closing(sqlite3.connect(tmp_path / ".out.csv.uncloak" / "journal.sqlite")) as database, database:
        database.execute("PRAGMA user_version = 1")
        database.execute("CREATE TABLE run AS SELECT ? settings, 0 files_done, '{}' summary", [settings])
        answers = zlib.compress(b'[{"TOXICITY": 0.5}]')
        database.execute("CREATE TABLE chunks AS SELECT 1 'rows', ? texts, ? answers", [texts, answers])
    run(tmp_path / "in.txt", tmp_path / "out.csv", resume=True)
    assert (tmp_path / "out.csv").read_text() == "text,TOXICITY\none,0.5\ntwo,0.03\n"


def test_a_journal_that_cannot_be_read_says_so(save, tmp_path, monkeypatch):
    source, target = save("in.csv", comments(100)), tmp_path / "out.csv"
    with monkeypatch.context() as patch:
        patch.setattr(journal, "FORMAT", 2)
        cut(source, target, 70)
    with pytest.raises(InputError, match="upgrade uncloak"):
        run(source, target, resume=True)
    (tmp_path / ".out.csv.uncloak" / "journal.sqlite").write_bytes(b"not a journal" * 100)
    with pytest.raises(InputError, match="damaged"):
        run(source, target, resume=True)
    assert run(source, target).rows == 100


@pytest.mark.parametrize("resume", [False, True])
def test_two_runs_cannot_write_one_output(save, tmp_path, resume):
    source, target = save("in.csv", comments(1)), tmp_path / "out.csv"

    def second_run(texts):
        with pytest.raises(InputError, match="another run"):
            run(source, target, resume=resume)
        return Lengths()(texts)

    assert run(source, target, second_run).rows == 1


def start(*arguments, **options):
    command = [sys.executable, "-m", "uncloak", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True, **options)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def has_written(target, size):
    with suppress(FileNotFoundError):
        return (target.with_name(f".{target.name}.uncloak") / ".0.partial").stat().st_size >= size
    return target.exists()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_run_killed_at_random_moments_equals_an_unbroken_one(cli, save, tmp_path):
    source, whole, target = save("in.parquet", comments(2000)), tmp_path / "whole.csv", tmp_path / "out.csv"
    cli("score", "-i", source, "-o", whole, "--workers", 1)
    chance, arguments = random.Random(0), ["score", "-i", source, "-o", target, "--workers", 2, "--resume"]
    for share, kill in ((0.05, signal.SIGKILL), (0.15, signal.SIGINT), (0.25, signal.SIGTERM)):
        with start(*arguments) as process:
            wait_for(lambda: len(psutil.Process(process.pid).children()) == 2)
            wait_for(lambda: has_written(target, share * whole.stat().st_size))  # noqa: B023
            time.sleep(chance.uniform(0, 0.03))
            workers = psutil.Process(process.pid).children()
            os.killpg(process.pid, kill)  # as a terminal would; the workers are not in the group
            err = process.communicate()[1]
        wait_for(lambda: all(map(has_ended, workers)))  # noqa: B023
        assert (len(workers), target.exists(), "Traceback" in err) == (2, False, False)
        assert (process.returncode, "add --resume" in err) == ((130, True) if kill == signal.SIGINT else (-kill, False))
    assert "Resumed after" in cli(*arguments)[2]
    assert target.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize("padding", [0, 2000], ids=["in the journal", "in the output"])
def test_a_full_disk_loses_nothing(cli, save, tmp_path, padding):
    source = save("in.jsonl", [{**row, "note": "n" * padding} for row in comments(1500)])
    target = tmp_path / ("out.jsonl" if padding else "out.jsonl.gz")
    whole = target.with_name("whole" + target.name)
    cli("censor", "-i", source, "-o", whole, "--workers", 1)
    arguments, limit = ["censor", "-i", source, "-o", target, "--workers", 1], (200_000 if padding else 70_000,) * 2
    with start(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)) as process:
        err = process.communicate()[1]
    assert (process.returncode, err.count("\n"), "add --resume" in err, target.exists()) == (1, 1, True, False)
    assert ("File too large" if padding else "disk I/O error") in err
    moved = shutil.move(source, tmp_path / "moved.jsonl")
    assert "Resumed after" in cli(*arguments, "--resume", "-i", moved)[2]
    assert target.read_bytes() == whole.read_bytes()
