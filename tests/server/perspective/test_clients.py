"""Google's own clients, for Python and for Node."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from googleapiclient.errors import HttpError

NODE = Path(__file__).parents[1] / "node"


def test_python_analyzes_and_suggests(server):
    comments = server.google().comments()
    body = server.comment("😀 you 1d!0t", clientToken="c-1")
    assert comments.analyze(body=body, prettyPrint=False, quotaUser="u").execute() == server.analyze("", **body).json
    suggestion = {"comment": {"text": "hello"}, "attributeScores": {"INSULT": {"summaryScore": {"value": 0}}}}
    assert comments.suggestscore(body=suggestion).execute() == {"detectedLanguages": ["en"]}
    assert "includeRestoration" in comments.analyze.__doc__


def test_python_shows_an_errors_message_and_details(server):
    with pytest.raises(HttpError) as raised:
        server.google().comments().analyze(body=server.comment("hei", languages=["fi"])).execute()
    assert raised.value.status_code == 400
    assert raised.value.reason == "Attribute TOXICITY does not support request languages: fi"
    assert raised.value.error_details[0]["errorType"] == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


def test_pythons_batch_has_a_key_and_an_outcome_for_each_part(serve):
    server, outcomes = serve(keys=("right",)), []
    batch = server.google().new_batch_http_request(lambda _, reply, error: outcomes.append(error or reply))
    for key, text in [("right", "hello"), ("wrong", "hello"), (None, "hello"), ("right", "")]:
        batch.add(server.google(key).comments().analyze(body=server.comment(text)))
    batch.execute()
    assert "attributeScores" in outcomes[0]
    assert [(error.status_code, error.reason[:17]) for error in outcomes[1:]] == [
        (400, "API key not valid"),
        (403, "Method doesn't al"),
        (400, "Comment must be n"),
    ]


def test_every_reference_in_the_discovery_document_is_defined(server):
    references = set()
    document = json.loads(
        server.get("/%24discovery/rest").body, object_hook=lambda o: references.add(o.get("$ref")) or o
    )
    assert references - {None} == set(document["schemas"])
    assert server.get("/$discovery/rest?version=v2").error["status"] == "NOT_FOUND"


def test_node(serve, need):
    need((NODE / "node_modules" / "googleapis").is_dir(), f"googleapis (npm install --prefix {NODE})")
    command = [need(shutil.which("node"), "Node"), NODE / "client.js", serve(keys=("right",)).discovery_url, "right"]
    got = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=120).stdout)
    assert got["data"] == got["withAuth"]
    assert got["data"]["attributeScores"]["TOXICITY"]["summaryScore"]["value"] > 0.8
    assert got["sentences"] == ["😀 Hello.", "You are an 1d!0t."]
    assert got["suggested"]["clientToken"] == "c-1"
    assert got["finnish"] == {"message": "Attribute TOXICITY does not support request languages: fi", "status": 400}
    assert got["wrongKey"] == {"message": "API key not valid. Please pass a valid API key.", "status": 400}
