import gzip
import json
from contextlib import closing

import pytest

from uncloak.server import bodies, limits

ANALYZE = "/v1alpha1/comments:analyze"


def begin(server, length, sent=b"", path="/v1/score"):
    connection = server.connect()
    connection.request("POST", path, sent, {"Content-Length": str(length)})
    return closing(connection)


def test_a_request_over_a_limit_is_refused_before_any_scoring(serve, keywords):
    server = serve(scorer=keywords)
    keywords.seen.clear()
    long, lines = "a" * 20_000, "a\n" * 10_000
    six = [f"TOXICITY@{number}" for number in range(6)]
    answers = {
        "1000 texts or parts": [
            server.post("/v1/score", {"texts": ["a"] * 1001}),
            server.post("/v1/moderations", {"input": ["a"] * 1001}),
            server.batch(*[server.comment("a")] * 1001),
        ],
        "2097152 bytes in all": [
            server.post("/v1/score", {"texts": [long] * 105}),
            server.batch(*[server.comment(long)] * 105),
        ],
        "100000 scores of sentences": [
            server.post("/v1/score", {"texts": [lines] * 2, "sentences": True}),
            server.batch(*[server.comment(lines, *six, spanAnnotations=True)] * 2),
        ],
        "limit of 8388608 bytes": [
            server.post(ANALYZE, b" " * (limits.MAX_BODY_BYTES + 1)),
            server.post(ANALYZE, iter([b" " * 2**20] * 9)),
            server.post(ANALYZE, gzip.compress(b" " * 2**24), {"Content-Encoding": "gzip"}),
        ],
    }
    for cause, some in answers.items():
        assert [(answer.status, cause in answer.error["message"]) for answer in some] == [(413, True)] * len(some)
    assert keywords.seen == []


def test_a_body_that_is_declared_too_long_is_not_waited_for(server):
    with begin(server, 10**10) as connection:
        assert server.answer(connection).status == 413


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("[" * 32 + "]" * 32, "nested more than 32 deep"),
        ("[" * 100_000, "nested more than 32 deep"),
        ('/* " */' + "{a:" * 40 + "1" + "}" * 40, "nested more than 32 deep"),
        ("[" + "[]," * 40_000 + "1]", "more than 20000 strings"),
        ("1" * 5000, "not JSON"),
    ],
    ids=lambda _: "",
)
def test_json_has_limits_even_in_a_field_that_is_ignored(server, extra, cause):
    body = json.dumps(server.comment("a"))[:-1] + f', "extra": {extra}}}'
    assert cause in server.post(ANALYZE, body).error["message"]


def test_brackets_in_a_text_are_not_nesting(server):
    assert server.analyze('\\"' + "[{" * 100, extra=json.loads("[" * 31 + "]" * 31)).status == 200


def test_the_longest_text_is_a_setting_and_all_of_it_is_read(serve, keywords):
    assert serve(scorer=keywords, max_text_bytes=50_000).toxicity("Fine words. " * 4000 + "You 1d!0t") == 0.95


@pytest.mark.parametrize(("coding", "status"), [("gzip", 400), ("br", 415)])
def test_a_body_that_cannot_be_decoded(server, coding, status):
    assert server.post("/v1/score", {"text": "a"}, {"Content-Encoding": coding}).status == status


def test_a_body_that_stalls_is_given_up(server, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.05)
    with begin(server, 100, b"{") as connection:
        assert server.answer(connection).status == 408


def test_large_bodies_share_a_budget_that_small_ones_do_not_need(server, monkeypatch, eventually):
    monkeypatch.setattr(bodies, "_BUDGET", 500_000)
    large = b'{"text": "a"}' + b" " * 200_000
    with begin(server, 500_000, b" " * 400_000):
        for _ in range(20):  # by when the server has read the first
            assert server.analyze("hello").status == 200
        assert server.post("/v1/score", large).status == 429
    eventually(lambda: server.post("/v1/score", large).status == 200)


def test_uploads_without_a_key_cannot_use_up_the_budget(serve, keywords, monkeypatch, eventually):
    monkeypatch.setattr(bodies, "_BUDGET", 500_000)
    monkeypatch.setattr(bodies, "_KEYLESS_BUDGET", 500_000)
    server = serve(scorer=keywords, keys=("right",))
    large = server.comment("hello", padding=" " * 200_000)
    with begin(server, 500_000, b" " * 400_000, "/batch"):
        for _ in range(20):  # by when the server has read the first
            server.get("/healthz")
        assert server.batch((f"POST {ANALYZE}?key=wrong", large)).status == 429
        assert server.post(f"{ANALYZE}?key=right", large).status == 200
        assert server.batch(large, path="/batch?key=right").parts["<response-0>"].status == 200
        assert server.batch((f"POST {ANALYZE}?key=right", large)).parts["<response-0>"].status == 200
    eventually(lambda: server.batch(large).status == 200)
