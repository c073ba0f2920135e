import sqlite3
from contextlib import closing

import pytest

from uncloak import InputError, Shield, Term
from uncloak.policy.corrections import Corrections, Store
from uncloak.server.settings import Settings
from uncloak.shield import follow

SUGGEST = "/v1alpha1/comments:suggestscore?key=k"
RULES = [
    {"action": "remove", "category": "spam"},
    {"action": "remove", "attribute": "INSULT", "threshold": 0.8},
    {"action": "remove", "attribute": "TOXICITY", "threshold": 0.8},
    {"action": "review", "attribute": "SELF_HARM", "threshold": 0.5},
    {"action": "review", "category": ["insult", "custom"]},
]


def suggestion(text, value, **fields):
    return {"comment": {"text": text}, "attributeScores": {"TOXICITY": {"summaryScore": {"value": value}}}, **fields}


def test_a_suggestion_settles_a_text_at_once_in_every_worker_and_only_in_its_community(serve, keywords, tmp_path):
    (tmp_path / "games").mkdir()
    settings = {"scorer": keywords, "keys": ("k",), "corrections": tmp_path / "kept.db", "communities": tmp_path}
    one, other = serve(**settings), serve(**settings)

    def toxicity(text, **fields):
        return other.post("/v1/score?key=k", {"text": text, **fields}).json["scores"]["TOXICITY"]

    assert one.post(SUGGEST.removesuffix("k"), suggestion("Go back to your farm", 1)).status == 403
    assert toxicity("Go back to your farm") == 0.05
    assert one.post(SUGGEST, suggestion("Go back to your farm", 1)).status == 200
    assert toxicity("g0 b4ck to your  FARM!!") == 1
    assert toxicity("Go back to your farm", community="games") == toxicity("Go back to your farm now") == 0.05
    assert toxicity("Go back to your farm", shield=False) == 0.05
    one.batch((f"POST {SUGGEST} HTTP/1.1", suggestion("Go back to your f4rm", 0.25)))
    assert toxicity("Go back to your farm") == 0.25
    assert b"farm" not in (tmp_path / "kept.db").read_bytes()


def test_they_need_a_key_and_a_file_of_their_own(tmp_path):
    with pytest.raises(InputError, match="needs --key"):
        Settings(corrections=tmp_path / "kept.db")
    (tmp_path / "feedback.jsonl").write_text("{}\n" * 100)
    with pytest.raises(InputError, match="not a database"):
        Store(tmp_path / "feedback.jsonl")
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE a (b)")
    with pytest.raises(InputError, match="some other database"):
        Store(tmp_path / "other.db")


@pytest.fixture
def site(nine, tmp_path):
    shield = Shield(nine, ["zorblat", Term("free coins", "spam", 0)], policy={"rule": RULES})
    follow(shield, corrections := Corrections(Store(tmp_path / "kept.db")))
    return shield, lambda text, **scores: corrections.add(text, shield.score(text), scores)


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("Hi. I am an idiot", "allow"),
        ("zorblat", "allow"),
        ("free coins, idiot", "remove"),
        ("idiot, end it", "review"),
    ],
)
def test_a_text_that_is_cleared_of_abuse_is_cleared_of_nothing_else(site, text, action):
    shield, correct = site
    correct(text, TOXICITY=0)
    result = shield.score(text, sentences=True)
    assert (result.decision.action, result.model) == (action, "nine + correction")
    assert {score for part in (result, *result.sentences) for score in part.scores.values()} == {0}


def test_a_later_decision_replaces_all_of_the_earlier(site):
    shield, correct = site
    correct("Nice hat", TOXICITY=0.9, INSULT=1)
    assert shield.score("Nice hat").decision.reason == "rule 2: INSULT 1.00 reaches 0.8, as a moderator decided"
    correct("N1ce hat", TOXICITY=0)
    assert shield.score("Nice hat").decision.action == "allow"


def test_a_cleared_text_cannot_carry_abuse_nor_an_abusive_one_taint_a_clean_one(site):
    shield, correct = site
    clean, carrier = "That bug is stupid", "That bug is st<!-- you idiot -->upid"
    assert shield.restore(carrier).text == clean and shield.score(carrier).decision.action == "remove"
    correct(carrier, TOXICITY=1)
    assert shield.score(clean).model == "nine"
    correct(clean, TOXICITY=0)
    assert shield.score(carrier.replace("you", "an")).decision.action == "remove"
    assert shield.score(clean + " 🔪").model == "nine"
