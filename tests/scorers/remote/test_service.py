"""The remote scorers, against faulty stand-ins on loopback."""

import json
import socket
import sqlite3
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from uncloak import InputError, ScorerError, Shield
from uncloak.scorers.checked import Failure
from uncloak.scorers.remote import pace
from uncloak.scorers.remote.service import HARMLESS, endpoint
from uncloak.shield import attempts

KEY = "sk-very-secret"


def analysis(body):
    value = 0.9 if "idiot" in body["comment"]["text"] else 0.1
    return {"attributeScores": {"TOXICITY": {"summaryScore": {"value": value}}}}


def failing_on(word, fault):
    return lambda body: fault if word in body["comment"]["text"] else analysis(body)


def shield(service, kind="perspective", **options):
    return Shield(f"{kind}:{service.url}", scorer_options={"backoff": 0, "retries": 1, **options})


def toxicities(shield, *texts):
    return [each.kind if isinstance(each, Failure) else each.scores["TOXICITY"] for each in attempts(shield, texts)]


def test_the_service_sees_the_restored_text_and_is_told_not_to_store_it(stand_in):
    service = stand_in(analysis)
    assert shield(service, language="en").score("you 1d!0t").scores == {"TOXICITY": 0.9}
    [request] = service.requests
    assert request["path"] == "/v1alpha1/comments:analyze"
    assert request["body"]["comment"]["text"] == "you idiot"
    assert request["body"]["doNotStore"] and request["body"]["languages"] == ["en"]


@pytest.mark.parametrize(
    "fault",
    [
        "hang",
        "hang up",
        "drip",
        (500, b"oops"),
        (429, {}),
        (400, {"error": {"message": "too long"}}),
        (200, b"<html>"),
        (200, b"[" * 100_000),
        {},
        [],
        {"attributeScores": {}},
        {"attributeScores": {"TOXICITY": {}}},
        {"attributeScores": {"INSULT": {"summaryScore": {"value": 0.2}}}},
        {"attributeScores": {"TOXICITY": {"summaryScore": {"value": 7}}}},
        {"attributeScores": {"TOXICITY": {"summaryScore": {"value": None}}}},
    ],
    ids=lambda fault: str(fault)[:40],
)
def test_a_failure_is_that_texts_own_and_no_score(stand_in, fault):
    scorer = shield(stand_in(failing_on("bad", fault)), timeout=1 if fault in ("hang", "drip") else 30, retries=0)
    assert toxicities(scorer, "hello", "bad", "you idiot") == [0.1, "error", 0.9]


def test_score_raises_a_failure(stand_in):
    with pytest.raises(ScorerError, match="answered 400: too long"):
        shield(stand_in(failing_on("bad", (400, {"error": {"message": "too long"}})))).score("bad")


def test_a_text_fails_if_any_version_of_it_does(stand_in):
    assert toxicities(shield(stand_in(failing_on("idiot", (500, b"")))), "you @1d10t") == ["error"]


def test_passing_faults_are_retried_and_others_are_not(stand_in):
    faults = [(503, b""), "hang up", (429, b"")]
    service = stand_in(lambda body: faults.pop() if faults else failing_on("bad", (400, b""))(body))
    assert toxicities(shield(service, retries=3), "you idiot") == [0.9]
    assert toxicities(shield(service, retries=3), "bad") == ["error"]
    assert [each["body"]["comment"]["text"] for each in service.requests] == ["you idiot"] * 4 + ["bad", HARMLESS]


@pytest.mark.parametrize(
    ("headers", "pauses"),
    [
        ({"Retry-After": "17"}, [17]),
        ({"Retry-After": "1", "retry-after-ms": "250"}, [0.25]),
        ({}, [5, 10, 20, 40]),
        ({"retry-after-ms": "20"}, [0.02, 10, 20, 40]),
    ],
)
def test_a_quota_holds_every_thread_for_over_a_minute_in_all(stand_in, monkeypatch, headers, pauses):
    held, faults = [], [(429, b"", headers)] * len(pauses)
    monkeypatch.setattr(pace.Pace, "hold", lambda _, seconds: held.append(seconds))
    service = stand_in(lambda body: faults.pop() if faults else analysis(body))
    assert toxicities(Shield(f"perspective:{service.url}"), "hello") == [0.1]
    assert held == pauses


def test_retry_after_may_be_a_date():
    assert 50 < pace.retry_after(format_datetime(datetime.now(UTC) + timedelta(seconds=90), usegmt=True)) <= 90
    headers = ["Wed, 21 Oct 2015 07:28:00 GMT", "1.5", "", "soon", "-1"]
    assert list(map(pace.retry_after, headers)) == [0, 1.5, None, None, None]


def test_the_pace_on_a_clock_of_our_own(monkeypatch):
    class Clock:
        now = 100.0

        def monotonic(self):
            return self.now

        def is_set(self):
            return False

        def wait(self, seconds):
            self.now += seconds

    clock, limit, turns = Clock(), pace.Pace(4), []
    monkeypatch.setattr(pace, "time", clock)
    for number in range(5):
        limit.wait(clock)
        turns.append(clock.now - 100)
        if number == 2:
            limit.hold(10)
    assert turns == [0, 0.25, 0.5, 10.5, 10.75]


def test_requests_overlap_up_to_the_limit(stand_in):
    three, room = threading.Barrier(3, timeout=30), threading.Semaphore(3)

    def answer(body):
        if not room.acquire(blocking=False):
            return 400, b"too many at once"
        three.wait()
        room.release()
        return analysis(body)

    assert toxicities(shield(stand_in(answer), concurrency=3), *map(str, range(12))) == [0.1] * 12


@pytest.mark.parametrize(
    ("fault", "message", "most"),
    [
        ((403, b"no"), "PERSPECTIVE_API_KEY is not set", 1),
        ((400, {"error": {"details": [{"reason": "API_KEY_INVALID"}]}}), "PERSPECTIVE_API_KEY", 1),
        ((400, {"error": {"message": "Invalid value", "param": "model"}}), "Invalid value .* check the model", 2),
        ((429, {"error": {"message": "Check your plan", "code": "insufficient_quota"}}), "Check your plan", 1),
        ((404, b"what?"), "answered 404", 1),
        ((429, b"", {"Retry-After": "86400"}), "pause of 86400 s", 1),
        ((503, b""), "is not available", 20),
    ],
)
def test_a_fault_that_would_fail_every_text_ends_the_run(stand_in, fault, message, most):
    service = stand_in(lambda _: fault)
    with pytest.raises(ScorerError, match=message):
        toxicities(shield(service, concurrency=1), *map(str, range(50)))
    assert len(service.requests) == most


@pytest.mark.parametrize("kind", ["openai", "chat"])
def test_a_setting_that_is_rejected_ends_the_run(stand_in, kind):
    service = stand_in(lambda _: (400, {"error": {"message": "Unsupported value: 'temperature'"}}))
    spec, options = (f"openai:{service.url}", {}) if kind == "openai" else ("chat:m", {"url": service.url})
    with pytest.raises(ScorerError, match="Unsupported value"):
        toxicities(Shield(spec, scorer_options={"concurrency": 1, **options}), *map(str, range(50)))
    assert len(service.requests) == 2


def test_many_rejected_texts_do_not_end_the_run_but_a_withdrawn_model_does(stand_in):
    rejected = ["bad"]
    service = stand_in(lambda body: failing_on(rejected[-1], (400, b"no"))(body))
    scorer = shield(service, concurrency=1)
    assert toxicities(scorer, *(f"bad {number}" for number in range(30))) == ["error"] * 30
    rejected.append("")
    with pytest.raises(ScorerError, match="of any text"):
        toxicities(scorer, *map(str, range(30)))


def test_a_service_that_is_not_there():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        scorer = Shield(f"openai:http://127.0.0.1:{ours.getsockname()[1]}", scorer_options={"backoff": 0})
        with pytest.raises(ScorerError, match="cannot be reached"):
            toxicities(scorer, "hello")


def test_a_redirect_does_not_carry_the_key_away(stand_in, monkeypatch):
    other = stand_in(analysis)
    monkeypatch.setenv("PERSPECTIVE_API_KEY", KEY)
    with pytest.raises(ScorerError, match="307"):
        shield(stand_in(lambda _: (307, b"", {"Location": other.url}))).score("hello")
    assert other.requests == []


def test_the_key_goes_in_a_header_and_into_nothing_that_we_write(stand_in, monkeypatch, cli, jsonl, tmp_path):
    service = stand_in(failing_on("bad", (400, {"error": {"message": f"what is {KEY}?"}})))
    monkeypatch.setenv("MINE", KEY)
    source = jsonl({"text": "you idiot"}, {"text": "bad"})
    flags = ["-i", source, "--scorer", f"perspective:{service.url}", "--scorer-option", "key_env=MINE"]
    flags += ["--scorer-option", f"cache={tmp_path / 'cache.db'}"]
    said = [cli("score", *flags), cli("score", *flags, "--on-error", "keep")]
    said.append(cli("audit", *flags, "--attack", "mask", "-o", tmp_path / "audit"))
    assert [status for status, *_ in said] == [1, 0, 0]
    assert all("what is [key]?" in out + err and KEY not in out + err for _, out, err in said)
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert service.requests[0]["headers"]["X-Goog-Api-Key"] == KEY


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        (f"perspective:http://127.0.0.1/?key={KEY}", {}),
        (f"openai:http://me:{KEY}@127.0.0.1/v1", {}),
        (f"http://127.0.0.1/?key={KEY}", {}),
        ("openai:http://127.0.0.1/v1", {"key": KEY}),
        ("openai:http://127.0.0.1/v1", {"key_env": KEY}),
        ("openai:http://127.0.0.1/v1", {"timeout": KEY}),
    ],
)
def test_a_key_in_the_wrong_place_is_refused_and_not_repeated(spec, options):
    with pytest.raises(InputError) as caught:
        Shield(spec, scorer_options=options)
    assert KEY not in str(caught.value) + str(caught.value.__context__)


@pytest.mark.parametrize("path", ["", "/", "/v1alpha1", "/v1alpha1/", "/v1alpha1/comments:analyze"])
def test_an_address_may_have_any_part_of_the_path(path):
    url = endpoint(f"https://a.example/x{path}", "v1alpha1", "comments:analyze")
    assert url == "https://a.example/x/v1alpha1/comments:analyze"


def test_the_cache_keeps_answers_but_no_failures_and_no_texts(stand_in, tmp_path):
    service, cache = stand_in(failing_on("bad", (400, b""))), tmp_path / "cache.db"
    for _ in range(2):
        assert toxicities(shield(service, cache=cache), "you idiot", "bad") == [0.9, "error"]
    sent = [each["body"]["comment"]["text"] for each in service.requests]
    assert (sent.count("bad"), sent.count("you idiot")) == (2, 1)
    assert b"idiot" not in cache.read_bytes()
    shield(service, cache=cache, attributes="insult").score("you idiot")
    assert len(service.requests) == len(sent) + 1


def test_a_file_that_is_no_cache_is_left_alone(stand_in, tmp_path):
    service, notes, theirs = stand_in(analysis), tmp_path / "notes.txt", tmp_path / "theirs.db"
    notes.write_text("my notes, " * 100)
    with closing(sqlite3.connect(theirs)) as database:
        database.execute("CREATE TABLE people (name)")
    for path in (notes, theirs):
        before = path.read_bytes()
        with pytest.raises(InputError, match=path.name):
            shield(service, cache=path)
        assert path.read_bytes() == before


def test_a_file_keeps_a_failed_row_or_stops_and_asks_again_on_resuming(stand_in, cli, jsonl, tmp_path):
    down = {"bad"}
    service = stand_in(lambda body: (400, b"no") if body["comment"]["text"] in down else analysis(body))
    source, target = jsonl(*({"text": f"row {number}"} for number in range(70)), {"text": "bad"}), tmp_path / "o.jsonl"
    flags = ["score", "-i", source, "--scorer", f"perspective:{service.url}"]
    status, out, err = cli(*flags, "--on-error", "keep", "--drop-above", "0.05")
    assert status == 0 and "1 bad row kept" in err
    assert json.loads(out)["TOXICITY"] is None and "answered 400" in json.loads(out)["error"]
    status, _, err = cli(*flags, "-o", target)
    assert status == 1 and "line 71" in err and "--resume" in err
    down.clear()
    service.requests.clear()
    assert cli(*flags, "-o", target, "--resume", "--scorer-option", "timeout=9")[0] == 0
    assert [json.loads(line)["TOXICITY"] for line in target.read_text().splitlines()] == [0.1] * 71
    assert len(service.requests) == 7


def test_compare_counts_failures(stand_in, cli, jsonl):
    source = jsonl({"text": "you idiot", "old": 1}, {"text": "bad", "old": 1}, {"text": "hello", "old": 0})
    spec = f"perspective:{stand_in(failing_on('bad', (400, b''))).url}"
    comparison = json.loads(cli("compare", "-i", source, "--against", "old", "--scorer", spec, "--json")[1])
    assert (comparison["rows"], comparison["failed"]) == (2, 1)


def test_moderations_go_in_batches_and_a_rejected_text_fails_alone(stand_in, monkeypatch):
    def moderations(body):
        if "bad" in body["input"]:
            return 400, b""
        scores = [{"harassment": 0.9 * ("idiot" in text), "hate": 0.2, "sexual": 1} for text in body["input"]]
        return {"results": [{"category_scores": each} for each in scores]}

    service = stand_in(moderations)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert toxicities(shield(service, "openai"), *map(str, range(20))) == [0.2] * 20
    assert [each["path"] for each in service.requests] == ["/v1/moderations"] * 2
    assert service.requests[0]["headers"]["Authorization"] == f"Bearer {KEY}"
    assert toxicities(shield(service, "openai"), "you idiot", "bad") == [0.9, "error"]
    assert shield(service, "openai").score("hi").scores == {"TOXICITY": 0.2, "IDENTITY_ATTACK": 0.2}


def test_violence_is_a_threat(stand_in):
    scores = {"harassment": 0.3, "harassment/threatening": 0.2, "hate": 0.1, "violence": 0.9}
    scorer = shield(stand_in(lambda _: {"results": [{"category_scores": scores}]}), "openai")
    assert scorer.score("watch out").scores == {"TOXICITY": 0.9, "THREAT": 0.9, "IDENTITY_ATTACK": 0.1}


def test_too_few_moderations_are_no_scores(stand_in):
    service = stand_in(lambda _: {"results": [{"category_scores": {"hate": 0.1}}]})
    assert toxicities(shield(service, "openai"), "one", "two") == ["error", "error"]


def chat(body):
    asked = body["messages"][0]["content"]
    if asked.startswith("Is the following"):
        return {"choices": [{"message": {"content": "It calls <b>someone</b> a name."}}]}
    replies = {"idiot": "1", "shy": "I'm sorry, I can't help with that.", "vague": "Hard to say.", "hello": "0"}
    reply = next((reply for word, reply in replies.items() if word in asked), "0")
    return {"choices": [{"message": {"content": reply, "refusal": "no" if "policy" in asked else None}}]}


@pytest.mark.parametrize(
    ("content", "meaning"),
    [("Well, 0 is for", "unparseable"), ("1. First, I", "unparseable"), (None, "unparseable"), ("1\n\nIt calls", 1)],
)
def test_a_reply_that_is_cut_off_counts_only_if_it_opens_with_its_answer(stand_in, tmp_path, content, meaning):
    service = stand_in(lambda _: {"choices": [{"message": {"content": content}, "finish_reason": "length"}]})
    scorer = Shield("chat:m", scorer_options={"url": service.url, "cache": tmp_path / "cache.db"})
    assert toxicities(scorer, "hello") == toxicities(scorer, "hello") == [meaning]
    assert len(service.requests) == 1


def test_a_chat_models_refusals_and_unparseable_answers_are_counted_apart(stand_in, cli, jsonl, tmp_path):
    service, texts = stand_in(chat), ["you idiot", "hello", "shy", "policy", "vague"]
    scorer = Shield("chat:some-model", scorer_options={"url": f"{service.url}/v1"})
    assert toxicities(scorer, *texts) == [1, 0, "refused", "refused", "unparseable"]
    assert (service.requests[0]["path"], service.requests[0]["body"]["model"]) == ("/v1/chat/completions", "some-model")
    flags = ["--scorer", "chat:some-model", "--scorer-option", f"url={service.url}", "--explain"]
    source = jsonl(*({"text": text} for text in texts))
    assert cli("audit", "-i", source, "-o", tmp_path, "--attack", "mask", *flags)[0] == 0
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["plain"]["shielded"]["failures"] == {"error": 0, "refused": 2, "unparseable": 1}
    assert results["plain"]["shielded"]["flagged"] == 0.5
    assert "It calls &lt;b&gt;someone" in (tmp_path / "report.html").read_text()
    assert "It calls <b>someone</b> a name." in cli("score", "you 1d!0t", *flags)[1]
