import importlib
import os
import subprocess
import sys

import psutil
import pytest

from uncloak import InputError, ScorerError
from uncloak.batch.workers import Workers

FUNCTIONS = """
import os, sys, time
from uncloak import InputError
from uncloak.cores import threads

def work(texts):
    [text] = texts
    print("a scorer's chatter", flush=True)
    if text == "hang":
        time.sleep(600)
    if text == "die":
        os._exit(3)
    if text == "refuse":
        raise InputError("refused")
    time.sleep(0.2 * (text == "0"))
    return [{"text": str(int(text)), "pid": os.getpid(), "threads": threads()}]
"""


@pytest.fixture
def work(tmp_path, monkeypatch):
    (tmp_path / "worker_functions.py").write_text(FUNCTIONS)
    monkeypatch.syspath_prepend(tmp_path)
    yield importlib.import_module("worker_functions").work
    del sys.modules["worker_functions"]


def test_answers_keep_their_order_and_the_input_is_not_read_far_ahead(work):
    taken, answers = [], []
    tasks = ((number, taken.append(number) or [str(number)]) for number in range(60))
    with Workers(work, 2) as workers:
        for key, [answer] in workers.map(tasks):
            assert len(taken) <= key + 17
            answers.append(answer)
    pids = {answer["pid"] for answer in answers}
    assert [(answer["text"], answer["threads"]) for answer in answers] == [(str(number), 1) for number in range(60)]
    assert len(pids - {os.getpid()}) == 2
    assert not any(map(psutil.pid_exists, pids))


@pytest.mark.parametrize(("count", "tasks"), [(1, 20), (2, 3)])
def test_one_worker_or_a_few_tasks_start_no_process(work, count, tasks):
    with Workers(work, count) as workers:
        assert {answer["pid"] for _, [answer] in workers.map([(0, ["1"])] * tasks)} == {os.getpid()}


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [("die", ScorerError, "status 3"), ("refuse", InputError, "refused"), ("x", RuntimeError, "invalid literal")],
)
def test_a_failure_ends_the_run_and_its_busy_workers(work, text, error, message):
    before = psutil.Process().children()
    with pytest.raises(error, match=message), Workers(work, 2) as workers:
        list(workers.map([(0, [text]), *[(0, ["hang"])] * 20]))
    assert psutil.Process().children() == before


def test_busy_workers_end_when_their_parent_is_killed(work):
    code = (
        "from worker_functions import work; from uncloak.batch.workers import Workers;"
        "list(Workers(work, 2).map([(0, ['hang'])] * 20))"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, env=environment) as parent:
        said = b""
        while said.count(b"chatter") < 2:
            said += parent.stderr.readline() or pytest.fail(said.decode())
        parent.kill()
        assert parent.communicate(timeout=60)[1].strip() == b""  # the pipe ends only when no worker holds it
