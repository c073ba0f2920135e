import json
import socket
import threading
import time
from contextlib import closing, suppress

import pytest

from uncloak.server import connections, limits


def closed(connection):
    """Reads to the end."""
    with suppress(ConnectionError):
        while connection.recv(1 << 20):
            pass
    return True


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.2)


@pytest.mark.parametrize("sent", [b"", b"POST /v1/score HTTP/1.1\r\nHo", b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\nG"])
def test_a_connection_that_begins_no_request_is_closed(server, impatient, sent):
    with socket.create_connection(server.address, timeout=30) as connection:
        connection.sendall(sent)
        assert closed(connection)


@pytest.mark.parametrize(
    ("start", "more"),
    [
        (b"GET / HTTP/1.1\r\nHost: ", b"a"),
        (b"POST /nowhere HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999\r\n\r\n", b"a"),
        (b"", b"GET /openapi.json HTTP/1.1\r\nHost: a\r\n\r\n" * 20),
    ],
    ids=["slow headers", "the body of a refused request", "replies that are never read"],
)
def test_sending_more_buys_no_time(server, impatient, eventually, start, more):
    with socket.create_connection(server.address, timeout=30) as connection:
        connection.sendall(start)
        with pytest.raises(ConnectionError):
            eventually(lambda: connection.sendall(more))


def test_a_slow_answer_is_waited_for(serve, impatient):
    server = serve(scorer=lambda texts: time.sleep(0.5 * ("wait" in texts)) or [0.5] * len(texts))
    assert server.toxicity("wait") == 0.5


def test_at_the_limit_the_quietest_connection_gives_way_and_never_a_busy_one(serve, monkeypatch):
    monkeypatch.setattr(connections, "_BESIDE_THE_QUEUE", 3)
    begun, release = threading.Event(), threading.Event()

    def scorer(texts):
        if "wait" in texts:
            begun.set()
            release.wait(60)
        return [0.5] * len(texts)

    server = serve(scorer=scorer, queue=0)
    with closing(server.connect()) as busy, closing(server.connect()) as stalled, closing(server.connect()) as idle:
        busy.request("POST", "/v1/score", json.dumps({"text": "wait"}))
        begun.wait(60)
        stalled.request("POST", "/batch", b"--", {"Content-Length": "100"})
        for _ in range(2):
            idle.request("GET", "/healthz")
            server.answer(idle)
        assert server.toxicity("hello") == 0.5
        assert closed(stalled.sock)
        release.set()
        idle.request("GET", "/healthz")
        assert server.answer(busy).status == server.answer(idle).status == 200
