import json

import jsonschema
import pytest

import uncloak
from uncloak.results import result_fields
from uncloak.shield import NoShield


def as_json(result):
    return json.loads(
        json.dumps(result_fields(result)), parse_float=lambda digits: pytest.approx(float(digits), abs=1e-4)
    )


def test_one_text_gives_the_librarys_result(server):
    text = "😀 Hi. You 1d!0t \ud83d"
    answer = server.post("/v1/score", {"text": text, "sentences": True, "language": "en-GB"})
    assert answer.json == as_json(uncloak.score(text, "en-GB", sentences=True))
    assert answer.headers["X-Uncloak-Model"] == answer.json["model"]
    assert server.post("/v1/score", {"text": text, "shield": False}).json == as_json(NoShield().score(text))


def test_many_texts_keep_their_order(server):
    texts = ["", "you 1d!0t", "Thank you. " * 300, "你真是个笨蛋", "you 1d!0t"]
    assert server.post("/v1/score", {"texts": texts}).json == {"results": [as_json(uncloak.score(t)) for t in texts]}
    assert server.post("/v1/score", {"texts": []}).json == {"results": []}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either text or texts"),
        ({"text": "a", "texts": ["b"]}, "either text or texts"),
        ({"texts": "a"}, "texts: Input should be a valid list"),
        ({"texts": ["a", None]}, "texts.1"),
        ({"text": "a", "sentence": True}, "sentence: Extra inputs"),
        ({"text": "a", "language": "English"}, "language must be an ISO code"),
        ({"text": "a" * 20_481}, "20481 bytes"),
    ],
)
def test_a_bad_request_names_its_cause(server, body, cause):
    answer = server.post("/v1/score", body)
    assert answer.status == 400
    assert cause in answer.error["message"]


def test_the_openapi_document_describes_real_requests_and_replies(server):
    document = server.get("/openapi.json").json
    assert "/v1/score" in document["paths"]

    def check(value, message):
        schema = message["content"]["application/json"]["schema"]
        jsonschema.validate(value, {**schema, "components": document["components"]})

    for path, methods in document["paths"].items():
        request, responses = methods["post"]["requestBody"], methods["post"]["responses"]
        example = request["content"]["application/json"]["example"]
        check(example, request)
        answer = server.post(path, example)
        assert answer.status == 200
        check(answer.json, responses["200"])
        check(server.post(path, {}).json, responses["default"])
