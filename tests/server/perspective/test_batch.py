import json

import pytest

ANALYZE = "/v1alpha1/comments:analyze"
MIXED = {"Content-Type": "multipart/mixed; boundary=b"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("path", ["/batch", "/batch/commentanalyzer/v1alpha1"])
def test_each_part_is_answered_as_it_would_be_alone(server, path, newline):
    bodies = [
        server.comment("Hi. You 1d!0t.", spanAnnotations=True),
        server.comment(""),
        server.comment("hello", "CURIOSITY"),
        server.comment("thank you"),
        server.comment("Fine. Good.", "INSULT", spanAnnotations=True),
    ]
    answer = server.batch(*bodies, path=path, newline=newline)
    alone = [server.post(ANALYZE, body) for body in bodies]
    assert list(answer.parts) == [f"<response-{number}>" for number in range(5)]
    assert [(part.status, part.json) for part in answer.parts.values()] == [(each.status, each.json) for each in alone]
    assert answer.headers["X-Uncloak-Model"] == alone[0].headers["X-Uncloak-Model"]


def test_parts_are_dispatched_by_path_and_never_fetched(server, bystander):
    body = server.comment("hello", attributeScores={"TOXICITY": {"summaryScore": {"value": 0}}})
    statuses = {
        f"POST http://{bystander}{ANALYZE}?key=k HTTP/1.1\nHost: {bystander}": 200,
        "POST /prefix/v1alpha1/comments%3Aanalyze": 200,
        "POST /v1alpha1/comments:suggestscore HTTP/1.1": 200,
        f"GET http://{bystander}/ HTTP/1.1": 404,
        "POST /batch HTTP/1.1": 404,
        "no request at all": 400,
        f"POST {ANALYZE}?{'a=b&' * 3000} HTTP/1.1": 400,
    }
    parts = server.batch(*[(line, body) for line in statuses]).parts.values()
    assert [part.status for part in parts] == list(statuses.values())


def test_a_content_id_cannot_add_a_header(server):
    body = f"--b\nContent-ID: <a\rX-Added: 1>\n\nPOST {ANALYZE}\n\n{json.dumps(server.comment('hi'))}\n--b--"
    assert list(server.post("/batch", body, MIXED).parts) == ["<response-a X-Added: 1>"]


def test_a_preamble_and_a_part_without_headers(server):
    body = f"A preamble.\r\n--b \r\n\r\nPOST {ANALYZE}\r\n\r\n{json.dumps(server.comment('--b--'))}\r\n--b--\r\nBye."
    assert server.post("/batch", body, MIXED).parts[None].json == server.analyze("--b--").json


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        ("{}", {}, "multipart/mixed"),
        ("--b--", {"Content-Type": "multipart/mixed"}, "boundary"),
        ("--b--", {"Content-Type": "multipart/mixed; boundary*=a; boundary*0=b"}, "boundary"),
        ("--b--", MIXED, "no parts"),
        ("--b\n\nPOST /", MIXED, "closing boundary"),
        ("--b\n" + "a: b\n" * 200 + "\n--b--", MIXED, "lines of headers"),
    ],
    ids=lambda _: "",
)
def test_a_broken_batch_names_its_cause(server, body, headers, cause):
    error = server.post("/batch", body, headers).error
    assert error["code"] == 400
    assert cause in error["message"]


def test_a_thousand_parts_keep_their_own_scores(serve):
    server = serve(scorer=lambda texts: [int(text) / 1000 if text.isdigit() else 0 for text in texts])
    parts = server.batch(*[server.comment(str(number)) for number in range(1000)]).parts
    scores = [part.json["attributeScores"]["TOXICITY"]["summaryScore"]["value"] for part in parts.values()]
    assert scores == [number / 1000 for number in range(1000)]
