import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from uncloak.server import lanes
from uncloak.server.calls import Reply


class Held:
    """A scorer that holds on to any text with `wait` in it until it is released."""

    def __init__(self):
        self.seen, self.release = [], threading.Event()

    def __call__(self, texts):
        if waiting := [text for text in texts if "wait" in text]:
            self.seen += waiting
            self.release.wait(60)
        return [0.5] * len(texts)


@pytest.fixture
def held(serve):
    scorer = Held()
    yield scorer
    scorer.release.set()


def test_a_full_queue_answers_at_once_and_then_recovers(serve, held, eventually, logged):
    server = serve(scorer=held, queue=3)
    with ThreadPoolExecutor(5) as pool:
        admitted = [pool.submit(server.analyze, "wait") for _ in range(5)]
        eventually(lambda: server.get("/readyz").status == 503)
        google, openai = server.analyze("hello"), server.post("/v1/moderations", {"input": "hello"})
        assert [(answer.status, answer.headers["Retry-After"]) for answer in (google, openai)] == [(429, "1")] * 2
        assert google.error["message"].startswith("Quota exceeded")
        assert (google.error["status"], openai.error["type"]) == ("RESOURCE_EXHAUSTED", "rate_limit_error")
        assert server.get("/healthz").status == 200
        held.release.set()
        assert [each.result().status for each in admitted] == [200] * 5
    assert server.get("/readyz").json == {"status": "ready", "model": "Held"}
    assert server.toxicity("hello") == 0.5
    assert "the queue was full" in logged()


def test_a_request_whose_caller_has_hung_up_is_not_scored(serve, held, eventually):
    server = serve(scorer=held, queue=1)
    sample = 'uncloak_requests_total{route="score",status="499"}'
    before = server.metric(sample)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            pool.submit(server.analyze, "wait")
        eventually(lambda: len(held.seen) == 2)
        with closing(server.connect()) as connection:
            connection.request("POST", "/v1/score", json.dumps({"text": "wait in vain"}))
            eventually(lambda: server.get("/readyz").status == 503)
        server.get("/healthz")  # by when the server has seen the connection close
        held.release.set()
    eventually(lambda: server.metric(sample) == before + 1)
    assert held.seen == ["wait", "wait"]


def test_long_work_takes_turns(monkeypatch):
    monkeypatch.setattr(lanes, "_TURN_SECONDS", 0)
    steps = []

    def work(name, count):
        for _ in range(count):
            steps.append(name)
            yield
        return Reply(name.encode())

    async def abandoned():
        return False

    async def both():
        lane = lanes.Lane("large", 0, threads=1, places=1)
        return await asyncio.gather(lane.run(work("a", 5), abandoned), lane.run(work("b", 2), abandoned))

    with ThreadPoolExecutor(1) as pool:  # a browser's driver may have a loop running in this thread
        assert pool.submit(asyncio.run, both()).result() == [Reply(b"a"), Reply(b"b")]
    assert "".join(steps) == "ababaaa"
