"""The `uncloak serve` command, in processes of its own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these tests send POSIX signals")


@pytest.fixture
def start(tmp_path, eventually, client_of):
    log, processes = tmp_path / "log", []

    def run(*flags, ready=1, **variables):
        command = [sys.executable, "-m", "uncloak", "serve", "--port", "0", *map(str, flags)]
        with log.open("wb") as file:
            processes.append(process := subprocess.Popen(command, stderr=file, env=os.environ | variables))
        eventually(lambda: log.read_text().count("Ready at") >= ready or process.poll() is not None)
        address = re.search(r"Ready at (\S+)", log.read_text())
        return process, address and client_of(address[1]), log.read_text

    yield run
    for process in processes:
        process.terminate()
        process.wait(70)


def finishes_a_request_in_flight(process, server, eventually, stop, headers):
    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(server.url.rpartition(":")[2]))) != 0

    body = json.dumps({"texts": ["you 1d!0t", "hello"]}).encode()
    with closing(server.connect()) as connection:
        connection.request("POST", "/v1/score", b"", {"Content-Length": len(body), "Expect": "100-continue", **headers})
        assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
        process.send_signal(stop)
        eventually(refuses_connections)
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


@pytest.mark.parametrize("workers", [1, 2])
def test_a_scorer_that_cannot_load_stops_the_server(start, workers):
    process, _, log = start("--scorer", "model:nowhere", "--workers", workers)
    assert process.wait(60) == 1
    assert "has no model.json" in log()
    assert "Traceback" not in log()
