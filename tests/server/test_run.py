"""The `uncloak serve` command, in processes of its own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these tests send POSIX signals")


@pytest.fixture
def start(tmp_path, eventually, client_of):
    log, processes = tmp_path / "log", []

    def run(*flags, ready=1, files=None, **variables):
        command = [sys.executable, "-m", "uncloak", "serve", "--port", "0", *map(str, flags)]
        if files:
            command = ["sh", "-c", f'ulimit -n {files} && exec "$@"', "sh", *command]
        with log.open("wb") as file:
            processes.append(
                process := subprocess.Popen(command, stderr=file, cwd=tmp_path, env=os.environ | variables)
            )
        eventually(lambda: log.read_text().count("Ready at") >= ready or process.poll() is not None)
        address = re.search(r"Ready at (\S+)", log.read_text())
        return process, address and client_of(address[1]), log.read_text

    yield run
    for process in processes:
        process.terminate()
        process.wait(70)


def refuses_connections(server):
    with socket.socket() as probe:
        return probe.connect_ex(server.address) != 0


def finishes_a_request_in_flight(process, server, eventually, stop, headers):
    body = json.dumps({"texts": ["you 1d!0t", "hello"]}).encode()
    with closing(server.connect()) as connection:
        connection.request("POST", "/v1/score", b"", {"Content-Length": len(body), "Expect": "100-continue", **headers})
        assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
        process.send_signal(stop)
        eventually(lambda: refuses_connections(server))
        connection.send(body)
        assert len(server.answer(connection).json["results"]) == 2
    return process.wait(60) == 0


def test_one_worker_with_settings_from_the_environment(start, tmp_path, eventually):
    (terms := tmp_path / "banned words.txt").write_text("zorblat\n")
    variables = {"UNCLOAK_KEY": "private-1, private-2", "UNCLOAK_TERMS": str(terms), "UNCLOAK_ACCESS_LOG": "true"}
    process, server, log = start("--max-text-bytes", 20, UNCLOAK_MAX_TEXT_BYTES="5", **variables)
    assert server.url.startswith("http://127.0.0.1:")
    assert server.post("/v1/score", {"text": "z0rblat"}).status == 401
    process.send_signal(signal.SIGHUP)
    assert server.post("/v1/score?key=private-2", {"text": "z0rblat"}).json["scores"]["TOXICITY"] == 0.9
    assert finishes_a_request_in_flight(process, server, eventually, signal.SIGTERM, {"X-Goog-Api-Key": "private-1"})
    assert "score 200" in log()
    assert not re.search("private|z0rblat|Traceback", log())


def test_several_workers_share_the_port_the_lists_and_the_metrics(start, tmp_path, eventually):
    (terms := tmp_path / "terms.txt").write_text("")
    process, server, log = start("--workers", 2, "--terms", terms, ready=2)
    assert len(set(re.findall(r"process (\d+)", log()))) == 2
    terms.write_text("zorblat\n")
    eventually(lambda: server.metric('uncloak_list_reloads_total{outcome="loaded"}') == 2)
    assert {server.toxicity("z0rblat") for _ in range(20)} == {0.9}
    assert server.metric('uncloak_requests_total{route="analyze",status="200"}') == 20
    assert finishes_a_request_in_flight(process, server, eventually, signal.SIGINT, {})
    assert "Traceback" not in log()


@pytest.fixture
def slow(tmp_path):
    """The flags for a scorer that loads at once, and never finishes a text with `wait` in it."""
    code = "import pathlib, time\ndef score(texts):\n"
    code += "    if 'wait' in texts: pathlib.Path('begun').touch(); time.sleep(600)\n    return [0.5] * len(texts)\n"
    (tmp_path / "slow.py").write_text(code)
    return "--scorer", "python:slow:score"


def test_workers_stop_when_their_supervisor_is_killed(start, slow, eventually):
    process, server, log = start(*slow, "--workers", 2, ready=2)
    workers = [psutil.Process(int(number)) for number in re.findall(r"process (\d+)", log())]

    def gone(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    process.kill()
    eventually(lambda: all(map(gone, workers)))
    assert refuses_connections(server)
    assert "Traceback" not in log()


def test_it_ends_when_it_says_so_though_the_scorer_is_busy(start, slow, eventually, tmp_path):
    process, server, log = start(*slow)
    with closing(server.connect()) as connection:
        connection.request("POST", "/v1/score", json.dumps({"text": "wait"}))
        eventually((tmp_path / "begun").exists)
        process.send_signal(signal.SIGINT)
        eventually(lambda: refuses_connections(server))
        process.send_signal(signal.SIGINT)
        assert (server.answer(connection).status, process.wait(60)) == (503, 0)
    assert "Stopped" in log().splitlines()[-1]
    assert "Traceback" not in log()


def test_more_idle_connections_than_files_shut_nobody_out_and_flood_no_log(start, slow):
    process, server, log = start(*slow, files=96)
    assert server.toxicity("hello") == 0.5
    with ExitStack() as stack:
        process.send_signal(signal.SIGSTOP)  # so that they all arrive at once
        try:
            for _ in range(120):  # which the shortest backlog holds
                stack.enter_context(socket.create_connection(server.address, timeout=30))
        finally:
            process.send_signal(signal.SIGCONT)
        assert server.toxicity("hello") == 0.5
        assert server.get("/").status == 200
    assert log().count("Too many open files") == log().count("Closed a quiet connection") == 1
    assert "Traceback" not in log()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_scorer_that_cannot_load_stops_the_server(start, workers):
    process, _, log = start("--scorer", "model:nowhere", "--workers", workers)
    assert process.wait(60) == 1
    assert "has no model.json" in log()
    assert "Traceback" not in log()
