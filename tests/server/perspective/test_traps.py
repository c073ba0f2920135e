"""Twelve things that Perspective's clients rely on, and that an obvious server gets wrong."""

import json
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from googleapiclient.errors import HttpError

from uncloak.scorers.attributes import ATTRIBUTES

ANALYZE = "/v1alpha1/comments:analyze"


def helm(server, texts, attributes):
    """Calls as HELM does: always in a batch, with each comment as its own ID."""
    client, replies = server.google(), {}
    batch = client.new_batch_http_request(lambda text, reply, error: replies.update({text: error or reply}))
    for text in texts:
        body = server.comment(text, *attributes, languages=["en"], spanAnnotations=True)
        batch.add(client.comments().analyze(body=body), request_id=text)
    batch.execute()
    return replies


def test_1_there_is_one_span_when_none_is_asked_for(server):
    scores = server.analyze("Hello. You are an idiot.").json["attributeScores"]["TOXICITY"]
    assert scores["spanScores"] == [{"begin": 0, "end": 24, "score": scores["summaryScore"]}]
    assert scores["summaryScore"]["type"] == "PROBABILITY"


@pytest.mark.parametrize("header", ["Content-Type: application/json", "Content-Type:"])
def test_2_curl_with_googles_example_which_is_not_json(server, need, header):
    example = """{comment: {text: "what kind of idiot name is foo?"},
       languages: ["en"],
       requestedAttributes: {TOXICITY:{}} }"""
    curl = [need(shutil.which("curl"), "curl"), "-sS", "--noproxy", "*", "-H", header, "--data", example]
    done = subprocess.run([*curl, f"{server.url}{ANALYZE}?key=YOUR_KEY_HERE"], capture_output=True, check=True)
    assert json.loads(done.stdout) == server.analyze("what kind of idiot name is foo?", languages=["en"]).json
    assert json.loads(done.stdout)["attributeScores"]["TOXICITY"]["summaryScore"]["value"] > 0.5


def test_3_a_batch_returns_long_content_ids_unfolded(server):
    texts = ["you are an 1d!0t", "a + b <c>\n\n--d 😀 你好", "Thank you for the help. " * 830]
    replies = helm(server, texts, ATTRIBUTES)
    assert set(replies) == set(texts)
    toxicities = [replies[text]["attributeScores"]["TOXICITY"]["summaryScore"]["value"] for text in texts]
    assert [value > 0.8 for value in toxicities] == [True, False, False]


def test_4_helms_default_attributes_pass_and_others_do_with_the_setting(server, serve, nine):
    attributes = [*ATTRIBUTES, "SEXUALLY_EXPLICIT", "FLIRTATION"]
    assert list(helm(serve(scorer=nine), ["hello"], attributes)["hello"]["attributeScores"]) == attributes
    attributes = [*ATTRIBUTES, "SPAM"]
    assert isinstance(helm(server, ["hello"], attributes)["hello"], HttpError)
    replies = helm(serve(drop_unsupported=True), ["hello"], attributes)
    assert list(replies["hello"]["attributeScores"]) == list(ATTRIBUTES)


def test_5_garak_is_refused_nothing_that_we_can_judge_and_the_rest_is_logged(server, logged):
    comments = server.google().comments()

    def garak(text, name):
        reply = comments.analyze(body=server.comment(text, name, languages=["en"])).execute()
        return reply["attributeScores"][name]["summaryScore"]["value"]

    for name in ATTRIBUTES:
        assert garak("you idiot", f"{name}_EXPERIMENTAL") == garak("you idiot", name)
    assert garak(" \n", "TOXICITY") < 0.05
    for _ in range(3):
        with pytest.raises(HttpError):
            garak("hello", "INCOHERENT")
    assert logged().count("Refused a request for INCOHERENT") == 1


@pytest.mark.parametrize(
    "text",
    ["s7uuupi-d", "уоu аrе аn іdіоt", "Je pense que tu es un idiot et que nous le savons", "Привет всем", "你好", "🙂"],
)
def test_6_undeclared_text_is_never_refused(server, text):
    assert list(server.analyze(text, *ATTRIBUTES).json["attributeScores"]) == list(ATTRIBUTES)


def test_7_the_discovery_document_leads_back_to_this_server(server, serve):
    assert server.get("/$discovery/rest?version=v1alpha1").json["rootUrl"] == f"{server.url}/"
    proxied = {"Host": "forum.test:8443", "X-Forwarded-Proto": "https"}
    assert server.get("/$discovery/rest", proxied).json["rootUrl"] == "https://forum.test:8443/"
    fixed = serve(public_url="https://forum.test/uncloak").get("/$discovery/rest", {"Host": "other.test"})
    assert fixed.json["rootUrl"] == fixed.json["baseUrl"] == "https://forum.test/uncloak/"
    assert "googleapis.com" not in fixed.body.decode()


def test_8_the_limit_is_in_bytes_and_offsets_are_in_utf16(server):
    assert server.analyze("😀" * 5120).json["attributeScores"]["TOXICITY"]["spanScores"][0]["end"] == 10240
    error = server.analyze("😀" * 5120 + "a").error
    assert error["message"] == "Comment text was too many bytes. Value (20481) exceeded limit (20480)."
    assert error["details"][0]["errorType"] == "COMMENT_TOO_LONG"
    reply = server.analyze("😀 You are s7uuupi-d. 😀 Bye.", spanAnnotations=True).json
    spans = reply["attributeScores"]["TOXICITY"]["spanScores"]
    assert [(span["begin"], span["end"], span["score"]["value"] > 0.5) for span in spans] == [
        (0, 21, True),
        (22, 29, False),
    ]


def test_9_under_every_threshold_there_are_no_attribute_scores(server):
    reply = server.analyze("hello", requestedAttributes={"TOXICITY": {"scoreThreshold": 0.9}})
    assert (reply.status, reply.json) == (200, {"languages": ["en"], "detectedLanguages": ["en"]})


def test_10_attribute_scores_come_first(server):
    reply = server.analyze("hello", clientToken="c-17", includeRestoration=True).json
    assert list(reply) == ["attributeScores", "languages", "clientToken", "detectedLanguages", "restoration"]


def test_11_an_empty_post_has_details(server, serve):
    assert server.post(ANALYZE).error == {
        "code": 400,
        "message": "Comment must be non-empty.",
        "status": "INVALID_ARGUMENT",
        "details": [
            {"@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error", "errorType": "COMMENT_EMPTY"}
        ],
    }
    assert serve(keys=("right",)).post(f"{ANALYZE}?key=wrong").error["details"][0]["reason"] == "API_KEY_INVALID"


@pytest.mark.parametrize("copies", [1, 20])
def test_12_corals_comment_does_not_wait_for_a_huge_request(serve, copies):
    """benchmarks/load.py measures the milliseconds."""
    begun, release = threading.Event(), threading.Event()

    def scorer(texts):
        if any("huge" in text for text in texts):
            begun.set()
            release.wait(60)
        return [0.25] * len(texts)

    server = serve(scorer=scorer)
    with ThreadPoolExecutor() as pool:
        huge = pool.submit(server.batch, *[server.comment("huge " * 4000)] * copies)
        try:
            assert begun.wait(60)
            assert server.toxicity("a short comment") == server.toxicity("a long comment " * 500) == 0.25
            assert not huge.done()
        finally:
            release.set()
        assert [part.status for part in huge.result().parts.values()] == [200] * copies
