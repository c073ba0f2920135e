"""What holds for every route: keys, logs, metrics and browsers."""

import pytest

ANALYZE = "/v1alpha1/comments:analyze"
SECRET = "a private remark"
BODIES = {
    ANALYZE: {"comment": {"text": SECRET}, "requestedAttributes": {"TOXICITY": {}}},
    "/v1alpha1/comments:suggestscore": {"comment": {"text": SECRET}, "attributeScores": {"A": {"summaryScore": {}}}},
    "/v1/moderations": {"input": SECRET},
    "/v1/score": {"text": SECRET},
}


def test_with_keys_every_scoring_route_needs_one(serve, keywords):
    server = serve(keys=("one", "two"), scorer=keywords)
    for path, body in BODIES.items():
        missing, wrong = (401, 401) if path.startswith("/v1/") else (403, 400)
        assert server.post(path, body).status == server.post(f"{path}?key=", body).status == missing
        assert {server.post(f"{path}?key={key}", body).status for key in ("on", "one1", "%E7%AC%A8")} == {wrong}
    assert server.batch(BODIES[ANALYZE]).parts["<response-0>"].status == 403
    assert SECRET not in keywords.seen
    for path, body in BODIES.items():
        assert server.post(f"{path}?key=one", body).status == 200
        assert server.post(path, body, {"Authorization": "Bearer two"}).status == 200
        assert server.post(path, body, {"X-Goog-Api-Key": "two"}).status == 200
    assert server.batch(BODIES[ANALYZE], path="/batch?key=one").parts["<response-0>"].status == 200
    for path in ("/", "/docs", "/openapi.json", "/$discovery/rest", "/healthz", "/readyz", "/metrics"):
        assert server.get(path).status == 200


def test_logs_and_metrics_hold_no_text_and_no_key(serve, logged):
    def scorer(texts):
        if any("fail" in text for text in texts):
            raise RuntimeError(texts)
        return [0.5] * len(texts)

    server = serve(keys=("private-key",), scorer=scorer, access_log=True)
    for path, body in BODIES.items():
        server.post(f"{path}?key=private-key", body)
        server.post(f"{path}?key=private-mistake", body)
        server.post(f"{path}?key=private-key", SECRET)
        server.post(f"{path}/private?key=private-key", body)
    odd = [server.comment(SECRET, SECRET), server.comment(SECRET, languages=[SECRET])]
    server.batch(*odd, path="/batch?key=private-key")
    failed = server.post(f"{ANALYZE}?key=private-key", server.comment(f"fail {SECRET}"))
    assert (failed.status, failed.error["status"]) == (500, "INTERNAL")
    for line in ("127.0.0.1 score 200", "its key was missing or wrong", "analyze failed with RuntimeError"):
        assert line in logged()
    assert "private" not in logged() + server.get("/metrics").body.decode() + failed.body.decode()


def test_metrics_count_requests_and_texts(server):
    samples = [
        'uncloak_requests_total{route="score",status="200"}',
        'uncloak_requests_total{route="score",status="400"}',
        'uncloak_request_seconds_count{route="score"}',
        'uncloak_texts_total{language="en"}',
    ]
    before = [server.metric(sample) for sample in samples]
    server.post("/v1/score", {"texts": ["one", "two", "three"]})
    server.post("/v1/score", {})
    assert [server.metric(sample) - was for sample, was in zip(samples, before, strict=True)] == [1, 1, 2, 3]


@pytest.mark.parametrize(("method", "path", "status"), [("GET", ANALYZE, 405), ("POST", "/comments:analyze", 404)])
def test_a_wrong_address_gets_googles_error(server, method, path, status):
    answer = server.send(method, path)
    assert answer.status == answer.error["code"] == status
    assert answer.error["details"][0]


def test_pages_on_other_sites_may_call_unless_the_operator_names_them(server, serve):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type,authorization"}
    ours, other = {"Origin": "https://forum.test"}, {"Origin": "https://other.test"}
    assert server.send("OPTIONS", ANALYZE, headers=asking | other).headers["Access-Control-Allow-Origin"] == "*"
    assert server.post(ANALYZE, {}, other).headers["Access-Control-Allow-Origin"] == "*"
    narrow = serve(cors_origins=("https://forum.test",))
    assert narrow.post(ANALYZE, {}, ours).headers["Access-Control-Allow-Origin"] == "https://forum.test"
    assert "Access-Control-Allow-Origin" not in narrow.post(ANALYZE, {}, other).headers
