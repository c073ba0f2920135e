import asyncio
import json
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from uncloak import Shield
from uncloak.server import lanes
from uncloak.server.calls import Reply
from uncloak.server.scoring import Manner, Scoring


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


def test_short_costly_texts_leave_the_small_lane_to_others(serve, held, eventually):
    server = serve(scorer=held, queue=8, negation="off")
    costly = "wait " + "% " * 100
    with ThreadPoolExecutor(5) as pool:
        sent = [pool.submit(server.analyze, costly) for _ in range(5)]
        # The medium lane has two threads and two places, and the fifth is told to come back.
        assert eventually(lambda: [each.result().status for each in sent if each.done()]) == [429]
        assert server.toxicity("hello") == server.toxicity("Plain words cost little. " * 60) == 0.5
        held.release.set()
        assert sorted(each.result().status for each in sent) == [200] * 4 + [429]


def test_batches_without_a_key_wait_apart(serve, held, eventually):
    server = serve(scorer=held, queue=0, keys=("right",))
    keyed = ("POST /v1alpha1/comments:analyze?key=right", server.comment("hello"))
    with ThreadPoolExecutor(1) as pool:
        late = pool.submit(server.batch, server.comment("no key"), (keyed[0], server.comment("wait")))
        eventually(lambda: held.seen)
        assert server.batch(server.comment("no key")).status == 429
        assert server.batch(keyed).parts["<response-0>"].status == 200
        held.release.set()
        assert [part.status for part in late.result().parts.values()] == [403, 200]


@pytest.fixture
def endless_turns(monkeypatch):
    monkeypatch.setattr(lanes, "_TURN_SECONDS", math.inf)


async def abandoned():
    return False


def run(coroutine):
    with ThreadPoolExecutor(1) as pool:  # a browser's driver may have a loop running in this thread
        return pool.submit(asyncio.run, coroutine).result()


def run_all(*works):
    """Queues (work, size) pairs at once in a lane of one thread, and gives each one's reply or error."""

    async def together():
        lane = lanes.Lane("any", math.inf, threads=1, places=len(works))
        return await asyncio.gather(*(lane.run(lanes.Job(*work, abandoned)) for work in works), return_exceptions=True)

    return run(together())


@pytest.fixture
def stepwise(monkeypatch):
    """Work that notes each of its steps, under the shortest of turns."""
    monkeypatch.setattr(lanes, "_TURN_SECONDS", 0)
    steps = []

    def work(name, count):
        for _ in range(count):
            steps.append(name)
            yield
        return Reply(name.encode())

    return work, steps


def test_long_work_takes_turns(stepwise):
    work, steps = stepwise
    assert run_all((work("a", 7), 10**6), (work("b", 3), 10**6)) == [Reply(b"a"), Reply(b"b")]
    assert "".join(steps) == "aabbaabaaa"


@pytest.mark.parametrize(
    ("sizes", "turns"),
    [
        ([(100, 3000)] * 5, ["01", "23", "4"]),
        ([(2000, 2000)] * 5 + [(100, 100)], ["5", "0123", "4"]),
        ([(100, 2000), (100, 100), (100, 300)], ["12", "0"]),
    ],
    ids=["by work and not by bytes", "a small one passes larger ones", "and is not scored with one"],
)
def test_which_requests_share_a_turn_and_which_go_first(endless_turns, sizes, turns):
    calls = []
    shield = Shield(lambda texts: calls.append("".join(texts)) or [0.5] * len(texts))

    def work(text, request_work):
        yield (scoring := Scoring(shield, [text], Manner(), request_work))
        return Reply(scoring.results()[0].scored_text.encode())

    replies = run_all(*((work(str(number), cost), size) for number, (size, cost) in enumerate(sizes)))
    assert [int(reply.body) for reply in replies] == list(range(len(sizes)))
    assert calls == turns


def test_texts_that_outlast_their_turn_leave_the_others_for_later_ones(monkeypatch):
    monkeypatch.setattr(lanes, "_TURN_SECONDS", 0)
    calls = []
    shield = Shield(lambda texts: calls.append("".join(texts)) or [0.5] * len(texts))

    def work(text):
        yield (scoring := Scoring(shield, [text], Manner()))
        return Reply(scoring.results()[0].scored_text.encode())

    assert run_all(*((work(text), 1000) for text in "123")) == [Reply(b"1"), Reply(b"2"), Reply(b"3")]
    assert calls == ["1", "2", "3"]


def test_a_small_request_that_comes_late_waits_for_one_turn_and_not_for_the_queue():
    lane, order, go = lanes.Lane("any", math.inf, threads=1, places=9), [], threading.Semaphore(0)

    def work(name):
        order.append(name)
        go.acquire(timeout=60)
        yield
        return Reply(b"")

    async def arrivals():
        tasks = []
        for begun, names, size in [(0, "a", 5000), (1, "bcde", 5000), (2, "s", 100)]:
            while len(order) < begun:
                await asyncio.sleep(0.001)
            tasks += [asyncio.create_task(lane.run(lanes.Job(work(name), size, abandoned))) for name in names]
            await asyncio.sleep(0)
            if begun:
                go.release(1 if begun == 1 else 9)
        await asyncio.gather(*tasks)

    run(arrivals())
    assert "".join(order) == "abscde"


def test_small_work_that_keeps_coming_does_not_starve_larger_work(stepwise):
    work, steps = stepwise
    run_all((work("large", 1), 2000), (work("small", 200), 100))
    assert 0 < steps.index("large") < 100


def test_small_requests_that_wait_are_scored_together_and_fail_alone(endless_turns):
    calls = []

    def scorer(texts):
        calls.append(texts)
        return [int(text) / 10 for text in texts]

    def work(shield, *texts):
        yield (scoring := Scoring(shield, list(texts), Manner()))
        return Reply(str([result.scores["TOXICITY"] for result in scoring.results()]).encode())

    one, other = Shield(scorer), Shield(scorer)
    works = [work(one, "1", "2"), work(other, "3"), work(one, "4"), work(one, "5")]
    replies = run_all(*zip(works, [100, 100, 100, 8000], strict=True))
    assert [reply.body for reply in replies] == [b"[0.1, 0.2]", b"[0.3]", b"[0.4]", b"[0.5]"]
    assert calls == [["1", "2", "4"], ["3"], ["5"]]
    good, bad = run_all((work(one, "6"), 100), (work(one, "no number"), 100))
    assert (good, type(bad)) == (Reply(b"[0.6]"), ValueError)
