import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from uncloak import Shield
from uncloak.server.perspective import feedback
from uncloak.training.labelled import read_labelled

SUGGEST = "/v1alpha1/comments:suggestscore"


def suggestion(text, **values):
    scores = {name: {"summaryScore": {"value": value}} for name, value in values.items()}
    return {"comment": {"text": text}, "attributeScores": scores}


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "feedback.jsonl"


def test_it_is_acknowledged_and_nothing_is_kept_by_default(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer = server.post(SUGGEST, suggestion("你好吗", APPROVED=1) | {"client_token": "c-1", "languages": ["pt"]})
    assert answer.json == {"clientToken": "c-1", "detectedLanguages": ["zh"], "requestedLanguages": ["pt"]}
    assert list(tmp_path.iterdir()) == []


def test_the_row_that_corals_request_leaves(serve, path):
    server = serve(feedback=path)
    server.analyze("this is never kept", doNotStore=False)
    coral = {"context": {"entries": [{"text": '{"url": "x"}'}]}, "communityId": "Coral:x", "clientToken": "comment:1"}
    server.post(SUGGEST, suggestion("hello", TOXICITY=0) | coral | {"languages": ["en"]})
    (row,) = rows(path)
    assert row.pop("time").endswith("+00:00")
    assert row == {
        "format": 1,
        "text": "hello",
        "label": 0,
        "TOXICITY": 0,
        **dict.fromkeys(Shield().attributes[1:]),
        "attribute_scores": {"TOXICITY": {"summary_score": {"value": 0, "type": "PROBABILITY"}, "span_scores": []}},
        "languages": ["en"],
        "client_token": "comment:1",
        "community_id": "Coral:x",
    }
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_training_reads_the_file_as_it_stands(serve, path):
    server = serve(feedback=path)
    labelled = [(f'line\r\n\u2028"{number}" \0 笨 😀 \ud83d', number % 2 == 1) for number in range(24)]
    bodies = [suggestion(text, **{"TOXICITY@6": 0.9 * toxic, "INSULT": 1 - toxic}) for text, toxic in labelled]
    bodies += [suggestion("no label", APPROVED=1), suggestion("only a threat", THREAT=1)]
    with ThreadPoolExecutor(8) as pool:
        assert {answer.status for answer in pool.map(lambda body: server.post(SUGGEST, body), bodies)} == {200}
    assert sorted(read_labelled(path, "utf-8", "text", "label", [])) == sorted(labelled)
    assert sorted(read_labelled(path, "utf-8", "text", "INSULT", [])) == sorted((t, not toxic) for t, toxic in labelled)


def test_a_span_labels_the_text_only_if_it_covers_it(serve, path):
    server = serve(feedback=path)
    for end in (8, 4):
        spans = {"spanScores": [{"begin": 0, "end": end, "score": {"value": 1}}]}
        server.post(SUGGEST, {"comment": {"text": "😀 idiot"}, "attribute_scores": {"TOXICITY": spans}})
    kept = [(row["label"], row["attribute_scores"]["TOXICITY"]["span_scores"][0]["end"]) for row in rows(path)]
    assert kept == [(1, 8), (None, 4)]


@pytest.mark.parametrize(
    "scores",
    [
        {},
        {"TOXICITY": {}},
        {"TOXICITY": {"summaryScore": {"value": 1.5}}},
        {"TOXICITY": {"summaryScore": {"value": 1, "type": "RAW"}}},
        {"TOXICITY": {"spanScores": [{"end": 2, "score": {"value": 1}}]}},
        {"TOXICITY": {"spanScores": [{"begin": 0, "end": 6, "score": {"value": 1}}]}},
    ],
)
def test_a_malformed_suggestion_is_an_error(server, scores):
    error = server.post(SUGGEST, {"comment": {"text": "hello"}, "attributeScores": scores}).error
    assert (error["code"], error["status"]) == (400, "INVALID_ARGUMENT")


def test_the_file_can_be_edited_or_moved_away_meanwhile(serve, path):
    server = serve(feedback=path)
    path.write_text('{"text": "by hand", "label": 0}')
    server.post(SUGGEST, suggestion("one", TOXICITY=1))
    assert [row["text"] for row in rows(path)] == ["by hand", "one"]
    path.unlink()
    server.post(SUGGEST, suggestion("two", TOXICITY=1))
    assert [row["text"] for row in rows(path)] == ["two"]


def test_what_cannot_be_kept_is_acknowledged_and_logged_and_spoils_no_row(serve, path, logged, monkeypatch):
    class FullDisk(feedback.FileIO):
        def write(self, line):
            return super().write(line[:10])

    server = serve(feedback=path, max_text_bytes=10)
    server.post(SUGGEST, suggestion("one", TOXICITY=1))
    assert server.post(SUGGEST, suggestion("over the limit", TOXICITY=1)).status == 200
    monkeypatch.setattr(feedback, "FileIO", FullDisk)
    assert server.post(SUGGEST, suggestion("two", TOXICITY=1)).status == 200
    assert [row["text"] for row in rows(path)] == ["one"]
    assert logged().count("A suggested score was not kept") == 2


@pytest.mark.parametrize(
    "field",
    [
        {"clientToken": "x" * 70_000},
        {"communityId": "x" * 70_000},
        {"languages": ["x" * 70_000]},
        {"attributeScores": {"X" * 70_000: {"summaryScore": {}}}},
    ],
    ids=lambda field: next(iter(field)),
)
def test_no_field_can_make_a_row_huge(serve, keywords, path, logged, field):
    server = serve(feedback=path, scorer=keywords)
    assert server.post(SUGGEST, suggestion("one", TOXICITY=1) | field).status == 200
    server.post(SUGGEST, suggestion("two", TOXICITY=1))
    assert [row["text"] for row in rows(path)] == ["two"]
    assert "A suggested score was not kept" in logged()
