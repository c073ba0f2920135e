import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uncloak
from uncloak.scorers.attributes import ATTRIBUTES

ANALYZE = "/v1alpha1/comments:analyze"
HELLO = {"comment": {"text": "hello"}, "requestedAttributes": {"TOXICITY": {}}}


def cut(text, span):
    """As JavaScript would."""
    units = text.encode("utf-16-le", "surrogatepass")
    return units[2 * span["begin"] : 2 * span["end"]].decode("utf-16-le", "surrogatepass")


@pytest.mark.parametrize(("text", "language"), [("you are an 1d!0t", "en"), ("你真是个笨蛋", "zh")])
def test_the_scores_are_the_librarys(server, text, language):
    answer, result = server.analyze(text, *ATTRIBUTES), uncloak.score(text)
    scores = {name: each["summaryScore"]["value"] for name, each in answer.json["attributeScores"].items()}
    assert scores == pytest.approx(result.scores, rel=1e-6)
    assert answer.json["languages"] == answer.json["detectedLanguages"] == [language]
    assert answer.headers["X-Uncloak-Model"] == result.model
    assert list(answer.json) == ["attributeScores", "languages", "detectedLanguages"]


def test_only_what_was_asked_for_comes_back_under_its_own_name(server):
    names = ["TOXICITY@6", "TOXICITY_FAST", "TOXICITY_EXPERIMENTAL@2", "TOXICITY"]
    scores = server.analyze("you idiot", *names).json["attributeScores"]
    assert list(scores) == names
    assert all(each == scores["TOXICITY"] for each in scores.values())


@pytest.mark.parametrize(
    "fields",
    [
        {"requestedAttributes": None, "requested_attributes": {"TOXICITY": {"score_type": "PROBABILITY"}}},
        {"requestedAttributes": {"TOXICITY": None}, "languages": None, "context": None, "spanAnnotations": None},
        {"requestedAttributes": {"TOXICITY": []}, "context": []},
        {"requestedAttributes": {"TOXICITY": {"scoreType": 1, "scoreThreshold": "0"}}},
        {"comment": {"text": "hello", "type": 1}, "languages": "en", "spanAnnotations": "false"},
        {"languages": [""], "clientToken": "", "somethingNew": {"a": 1}},
        {
            "doNotStore": True,
            "sessionId": "s",
            "communityId": "c",
            "context": {"entries": [{"text": "idiot " * 170_000}]},
        },
        {"context": {"articleAndParentComment": {"article": {"text": "a"}, "parentComment": {"text": "idiot"}}}},
    ],
    ids=lambda _: "",
)
def test_other_ways_to_write_the_same_request(server, fields):
    assert server.post(ANALYZE, HELLO | fields).json == server.post(ANALYZE, HELLO).json


def test_other_ways_to_send_it(server):
    body, expected = json.dumps(HELLO).encode(), server.post(ANALYZE, HELLO).json
    assert server.post("/v1alpha1/comments%3Aanalyze?alt=json&prettyPrint=false&%24.xgafv=2", body).json == expected
    assert server.post(ANALYZE, b"\xef\xbb\xbf" + body, {"Content-Type": "text/plain"}).json == expected
    assert server.post(ANALYZE, iter([gzip.compress(body)]), {"Content-Encoding": "gzip"}).json == expected


@pytest.mark.parametrize(
    ("fields", "kind", "message"),
    [
        ({"comment": {"text": ""}}, "COMMENT_EMPTY", "Comment must be non-empty."),
        ({"requestedAttributes": {}}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        ({"requestedAttributes": {"toxicity": {}}}, "INVALID_REQUEST", "Unknown requested attribute: toxicity"),
        (
            {"requestedAttributes": {"INSULT": {"scoreType": "RAW"}}},
            "INVALID_REQUEST",
            "Requested score type RAW is not supported by attribute INSULT",
        ),
        ({"comment": {"text": "a", "type": "PDF"}}, "INVALID_REQUEST", "Unknown text type"),
        ({"comment": {"text": "a", "type": 7}}, "INVALID_REQUEST", "Unknown text type"),
        (
            {"context": {"entries": [{"text": "a"}], "articleAndParentComment": {}}},
            "INVALID_REQUEST",
            "Context can have either entries or article_and_parent_comment, but both fields were populated.",
        ),
        (
            {"languages": ["en", "fi"]},
            "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            "Attribute TOXICITY does not support request languages: fi",
        ),
        (
            {"requestedAttributes": {"TOXICITY": {}, "CURIOSITY": {}}},
            "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            "Attribute CURIOSITY does not support request languages: en",
        ),
        (
            {"requestedAttributes": {f"TOXICITY@{n}": {} for n in range(65)}},
            "INVALID_REQUEST",
            "A request may name 64 attributes at most.",
        ),
    ],
)
def test_googles_errors(server, fields, kind, message):
    answer = server.post(ANALYZE, HELLO | fields)
    assert answer.status == answer.error["code"] == 400
    assert (answer.error["status"], answer.error["message"]) == ("INVALID_ARGUMENT", message)
    assert answer.error["details"][0]["errorType"] == kind


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{comment", "not JSON"),
        (b"[]", "must be a JSON object"),
        ('{"comment": {"text": "café"}}'.encode("cp1252"), "not UTF-8"),
        (HELLO | {"comment": "hello"}, "comment: Input should be an object"),
        (HELLO | {"comment": {"text": 5}}, "comment.text"),
        (HELLO | {"requestedAttributes": {"TOXICITY": {"scoreThreshold": "NaN"}}}, "finite"),
    ],
)
def test_a_bad_payload_names_its_cause(server, body, cause):
    error = server.post(ANALYZE, body).error
    assert (error["code"], error["details"][0]["@type"]) == (400, "type.googleapis.com/google.rpc.BadRequest")
    assert error["message"].startswith("Invalid JSON payload received.")
    assert cause in error["message"]


def test_declared_languages_are_repeated_and_do_not_change_detection(server):
    reply = server.analyze("hello there", languages=["zh-Hant", "EN_us"]).json
    assert (reply["languages"], reply["detectedLanguages"]) == (["zh-Hant", "EN_us"], ["en"])


def test_the_language_error_in_full(server, logged):
    detail = server.analyze("hei", "INSULT", "THREAT", languages=["fi"]).error["details"][0]
    facts = {"detectedLanguages": ["fi"], "requestedLanguages": ["fi"], "attribute": "INSULT"}
    assert detail["languageNotSupportedByAttributeError"] == facts
    assert "Refused a request for INSULT: the declared language" in logged()


def test_a_request_can_ask_to_leave_out_what_is_not_judged(server, logged):
    sample = 'uncloak_unsupported_total{attribute="SPAM",cause="attribute",outcome="dropped"}'
    before = server.metric(sample)
    reply = server.analyze("hello", "SPAM", "INSULT", "NO_SUCH_THING", dropUnsupportedAttributes=True).json
    assert list(reply["attributeScores"]) == ["INSULT"]
    assert server.metric(sample) == before + 1
    assert "Left out SPAM" in logged()
    reply = server.analyze("hello", languages=["fi"], dropUnsupportedAttributes=True).json
    assert reply == {"languages": ["fi"], "detectedLanguages": ["en"]}


def test_the_servers_setting_does_not_hide_a_language_that_is_not_served(serve):
    assert serve(drop_unsupported=True).analyze("hei", languages=["fi"]).status == 400


def test_another_scorer_is_shielded_and_answers_only_for_what_it_judges(serve):
    server = serve(scorer=lambda texts: [{"TOXICITY": float("idiot" in text), "SPAM": 0.25} for text in texts])
    scores = server.analyze("you 1d!0t", "TOXICITY", "SPAM").json["attributeScores"]
    assert [each["summaryScore"]["value"] for each in scores.values()] == [1.0, 0.25]
    assert server.analyze("you 1d!0t", "INSULT").status == 400


def test_a_threshold_filters_spans_and_the_summary_apart(serve):
    known = {"One.": 0.9, "Two.": 0.1, "One. Two.": 0.5, "Two. Two.": 0.7}
    server = serve(scorer=lambda texts: [known.get(text, 0.0) for text in texts])

    def kept(text, threshold):
        asked = {"TOXICITY": {"scoreThreshold": threshold}}
        scores = server.analyze(text, requestedAttributes=asked, spanAnnotations=True).json["attributeScores"]
        return [span["score"]["value"] for span in scores["TOXICITY"]["spanScores"]], "summaryScore" in scores[
            "TOXICITY"
        ]

    assert kept("One. Two.", 0.1) == ([0.9, 0.1], True)
    assert kept("One. Two.", 0.5) == ([0.9], True)
    assert kept("One. Two.", 0.6) == ([0.9], False)
    assert kept("Two. Two.", 0.6) == ([], True)
    assert kept("Three.", 0) == ([0.0], True)


def test_the_restoration_is_in_utf16_too(server):
    assert server.analyze("😀 you 1d!0t", includeRestoration=True).json["restoration"] == {
        "text": "😀 you idiot",
        "edits": [{"begin": 7, "end": 12, "original": "1d!0t", "replacement": "idiot", "kinds": ["lookalike"]}],
    }


def test_html_is_scored_as_it_is_shown_with_offsets_into_the_html(server):
    text = '<p title="moron">😀 R&D &lt;3</p><p>You <b>1d</b>&#33;0t</p>'
    reply = server.analyze(
        "", comment={"text": text, "type": "HTML"}, spanAnnotations=True, includeRestoration=True
    ).json
    spans, (edit,) = reply["attributeScores"]["TOXICITY"]["spanScores"], reply["restoration"]["edits"]
    assert [(cut(text, span), span["score"]["value"] > 0.5) for span in spans] == [
        ("😀 R&D &lt;3", False),
        ("You <b>1d</b>&#33;0t", True),
    ]
    assert (cut(text, edit), edit["original"], edit["replacement"]) == ("1d</b>&#33;0t", "1d</b>&#33;0t", "idiot")


PIECES = [
    "😀",
    "\ud83d ",
    "\0",
    ". ",
    "\n",
    " ",
    "1d!0t",
    "你好。",
    "<b>",
    "</p>",
    "<",
    "&amp;",
    "&",
    "&#x1F600;",
    "&#1;",
    "&ltx",
]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join), st.sampled_from(["PLAIN_TEXT", "HTML"]))
def test_offsets_always_point_into_the_text_as_sent(server, text, kind):
    reply = server.analyze("", comment={"text": text, "type": kind}, spanAnnotations=True, includeRestoration=True).json
    spans = reply["attributeScores"]["TOXICITY"]["spanScores"]
    ends = [offset for span in spans for offset in (span["begin"], span["end"])]
    assert ends == sorted(ends)
    assert ends[-1] <= len(text.encode("utf-16-le", "surrogatepass")) // 2
    assert all(cut(text, edit) == edit["original"] for edit in reply["restoration"]["edits"])
    if kind == "PLAIN_TEXT":
        assert "".join("".join(cut(text, span) for span in spans).split()) == "".join(text.split())
