"""Attributes on request, in the library and over files."""

import json
import pickle
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

from uncloak import InputError, Shield
from uncloak.scorers.attributes import ATTRIBUTES, ON_REQUEST
from uncloak.shield import bare

NINE = [*ATTRIBUTES, *ON_REQUEST]


@pytest.mark.parametrize(
    ("wanted", "given"),
    [
        (None, list(ATTRIBUTES)),
        ("all", NINE),
        (["ALL", "SELF_HARM"], NINE),
        ("SELF_HARM", ["SELF_HARM"]),
        (["self-harm, toxicity"], ["TOXICITY", "SELF_HARM"]),
    ],
)
def test_what_is_given(builtin_nine, wanted, given):
    shield = Shield(attributes=wanted)
    for each in (shield, bare(shield), pickle.loads(pickle.dumps(shield))):
        result = each.score("Hello. I will end it.", sentences=True)
        assert [list(part.scores) for part in (result, *result.sentences)] == [given] * 3
        assert list(each.attributes) == NINE


@pytest.mark.parametrize(("wanted", "cause"), [("SPAM", "does not judge 'SPAM': name TOXICITY,"), ([], "needs a name")])
def test_a_name_that_the_scorer_lacks(nine, wanted, cause):
    with pytest.raises(InputError, match=cause):
        Shield(nine, attributes=wanted)


def test_a_callable_keeps_all_that_it_gives():
    scores = {"TOXICITY": 0.1, "FLIRTATION": 0.2}
    assert Shield(lambda texts: [scores] * len(texts)).score("a").scores == scores
    assert Shield(lambda texts: [scores] * len(texts), attributes="flirtation").score("a").scores == {"FLIRTATION": 0.2}


def test_the_columns_of_a_table(cli, builtin_nine, jsonl, tmp_path):
    source, target = jsonl({"text": "an old one"}, {"text": "I will end it"}), tmp_path / "out.parquet"

    def table(*flags):
        assert cli("score", "-i", source, "-o", target, *flags)[0] == 0
        return pq.read_table(target).drop_columns(["text", "restored", "edits", "terms", "language", "model"])

    usual = table("--sentences")
    assert usual.column_names == [*ATTRIBUTES, "sentences"]
    assert list(usual["sentences"][0].as_py()[0]["scores"]) == list(ATTRIBUTES)
    assert table("--attributes", "all").column_names == NINE
    assert table("--attributes", "self_harm").to_pydict() == {"SELF_HARM": [None, 0.95]}


def test_to_name_one_as_a_field_or_a_limit_is_to_ask_for_it(cli, builtin_nine, jsonl):
    flags = "score", "-i", jsonl({"text": "hello"}, {"text": "I will end it"})
    kept = cli(*flags, "--drop-above", "SELF_HARM=0.5", "--fields", "flirtation")[1]
    assert json.loads(kept) == {"text": "hello", "FLIRTATION": 0.05}


def test_perspective_is_asked_for_them_only_on_request(stand_in):
    score = {"summaryScore": {"value": 0.5}}
    service = stand_in(lambda body: {"attributeScores": dict.fromkeys(body["requestedAttributes"], score)})
    for settings, given in [
        ({}, list(ATTRIBUTES)),
        ({"attributes": "all"}, NINE),
        ({"scorer_options": {"attributes": "TOXICITY,FLIRTATION"}}, ["TOXICITY", "FLIRTATION"]),
    ]:
        assert list(Shield(f"perspective:{service.url}", **settings).score("hello").scores) == given
        assert list(service.requests[-1]["body"]["requestedAttributes"]) == given


def test_moderations_give_them_even_where_an_answer_without_them_is_cached(stand_in, tmp_path):
    scores = {"harassment": 0.1, "sexual": 0.2, "self-harm": 0.3, "self-harm/intent": 0.4}
    spec = f"openai:{stand_in(lambda body: {'results': [{'category_scores': scores}]}).url}"
    options = {"cache": tmp_path / "cache"}
    assert Shield(spec, scorer_options=options).score("hello").scores == {"TOXICITY": 0.1}
    asked = Shield(spec, scorer_options=options, attributes="all").score("hello")
    assert asked.scores == {"TOXICITY": 0.1, "SEXUALLY_EXPLICIT": 0.2, "SELF_HARM": 0.4}


def test_what_lowered_a_score_is_shown_only_if_anything_did(cli, builtin_nine, monkeypatch):
    assert "lowered" not in (cli("score", "hello")[1] + cli("score", "--json", "hello")[1]).lower()
    score = Shield.score
    monkeypatch.setattr(Shield, "score", lambda *given: replace(score(*given), lowered_by=("The Idiot",)))
    assert "Lowered by: The Idiot" in cli("score", "hello")[1]
    assert json.loads(cli("score", "--json", "hello")[1])["lowered_by"] == ["The Idiot"]
