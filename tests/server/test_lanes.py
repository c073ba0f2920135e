import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from uncloak import Shield
from uncloak.server import lanes
from uncloak.server.calls import Reply
from uncloak.server.scoring import Scoring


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


def occupy(server, held, pool, eventually):
    """Holds both threads of the lane of small requests."""
    pool.submit(server.analyze, "wait")
    eventually(lambda: len(held.seen) == 1)
    pool.submit(server.analyze, "wait")
    eventually(lambda: len(held.seen) == 2)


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
        occupy(server, held, pool, eventually)
        with closing(server.connect()) as connection:
            connection.request("POST", "/v1/score", json.dumps({"text": "wait in vain"}))
            eventually(lambda: server.get("/readyz").status == 503)
        server.get("/healthz")  # by when the server has seen the connection close
        held.release.set()
    eventually(lambda: server.metric(sample) == before + 1)
    assert held.seen == ["wait", "wait"]


def run_all(*works):
    """Queues (work, size) pairs at once in a lane of one thread, and gives each one's reply or error."""

    async def abandoned():
        return False

    async def together():
        lane = lanes.Lane("small", 0, threads=1, places=len(works))
        return await asyncio.gather(*(lane.run(lanes.Job(*work, abandoned)) for work in works), return_exceptions=True)

    with ThreadPoolExecutor(1) as pool:  # a browser's driver may have a loop running in this thread
        return pool.submit(asyncio.run, together()).result()


def test_long_work_takes_turns(monkeypatch):
    monkeypatch.setattr(lanes, "_TURN_SECONDS", 0)
    steps = []

    def work(name, count):
        for _ in range(count):
            steps.append(name)
            yield
        return Reply(name.encode())

    assert run_all((work("a", 7), 10**6), (work("b", 3), 10**6)) == [Reply(b"a"), Reply(b"b")]
    assert "".join(steps) == "aabbaabaaa"


def test_small_requests_that_wait_are_scored_together_and_fail_alone():
    calls = []

    def scorer(texts):
        calls.append(texts)
        return [int(text) / 10 for text in texts]

    def work(shield, *texts):
        yield (scoring := Scoring(shield, list(texts), sentences=False))
        return Reply(str([result.scores["TOXICITY"] for result in scoring.results()]).encode())

    one, other = Shield(scorer), Shield(scorer)
    works = [work(one, "1", "2"), work(other, "3"), work(one, "4"), work(one, "5")]
    replies = run_all(*zip(works, [100, 100, 100, 8000], strict=True))
    assert [reply.body for reply in replies] == [b"[0.1, 0.2]", b"[0.3]", b"[0.4]", b"[0.5]"]
    assert calls == [["1", "2", "4"], ["3"], ["5"]]
    good, bad = run_all((work(one, "6"), 100), (work(one, "no number"), 100))
    assert (good, type(bad)) == (Reply(b"[0.6]"), ValueError)
