import csv
import json
import pickle
import re
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncloak import Decision, InputError, Match, Restoration, Result, Shield, Term
from uncloak.policy.deciding import Case, decide
from uncloak.policy.rules import Policy, Rule, read_policy
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.checked import Failure

POLICY = """format = 1

[[rule]]
name = "distress"
action = "review"
attribute = "SELF_HARM"
threshold = 0.5

[[rule]]
name = "spam"
action = "remove"
category = "Spam"

[[rule]]
action = "remove"
attribute = "toxicity"
threshold = 0.9
"""
TERMS = [Term("free coins", "spam", 0), Term("zorblat"), Term("damn", "spam", 0)]


@pytest.fixture
def policy(tmp_path):
    path = tmp_path / "policy.toml"
    path.write_text(POLICY)
    return path


@pytest.mark.parametrize(
    ("text", "action", "reason", "cause"),
    [
        ("Hello", "allow", "no rule fires", None),
        ("You 1d!0t", "remove", "rule 3: TOXICITY 0.95 reaches 0.9, in “You 1d!0t”", "You 1d!0t"),
        (
            "Hi. You 1d!0t. Bye",
            "remove",
            "rule 3: TOXICITY 0.95 reaches 0.9, most of all in “You 1d!0t.”",
            "You 1d!0t.",
        ),
        ("Get fr33 c0ins", "remove", "spam: the spam term “free coins”, written “fr33 c0ins”", "fr33 c0ins"),
        ("Oh damn", "remove", "spam: the spam term “damn”", "damn"),  # which is a built-in term as well
        ("Hi. Zorblat", "remove", "rule 3: TOXICITY 0.90 reaches 0.9, for the custom term “zorblat”", "Zorblat"),
        (
            "Such an idiot.\nI end it",
            "review",
            "distress: SELF_HARM 0.95 reaches 0.5, most of all in “I end it”",
            "I end it",
        ),
        ("An old model's text", "review", "distress: the scorer gave this text no SELF_HARM", None),
        ("An old idiot", "remove", "rule 3: TOXICITY 0.95 reaches 0.9, in “An old idiot”", "An old idiot"),
    ],
)
def test_the_first_rule_that_fires_decides_and_names_its_cause(nine, policy, text, action, reason, cause):
    shield = Shield(nine, TERMS, policy=policy)
    result = shield.score(text)
    decision = result.decision
    assert (decision.action, decision.reason) == (action, reason)
    assert (None if decision.start is None else text[decision.start : decision.end]) == cause
    assert shield.score(text, sentences=True).decision == decision
    assert replace(result, decision=None) == Shield(nine, TERMS).score(text)
    assert list(result.scores) == list(ATTRIBUTES)


def test_the_example_in_the_docs(nine, policy):
    page = (Path(__file__).parents[2] / "docs" / "policies.md").read_text(encoding="utf-8")
    policy.write_text(re.findall(r"```toml\n(.*?)```", page, re.S)[0])
    results = Shield(nine, TERMS, policy=policy).score_many(["I will end it, idiot", "free coins", "idiot", "hi"])
    assert [result.decision.rule for result in results] == ["distress", "spam", "abuse", None]


def test_languages_and_the_default(keywords):
    rules = [
        {"action": "review", "except_languages": "en, de-AT"},
        {"action": "allow", "languages": ["de"], "category": ["insult", "profanity"]},
    ]
    shield = Shield(keywords, policy={"default": "remove", "rule": rules})
    actions = {code: shield.score("idiot", code).decision.action for code in ("en", "de", "fr")}
    assert actions == {"en": "remove", "de": "allow", "fr": "review"}


def case(scores, language="en", categories=(), lowered_by=()):
    result = Result(scores, language, Restoration("a", ()), "a", (), "any", lowered_by=lowered_by)
    return Case("a", result, [(Match(0, 1, "a", category), 0) for category in categories], tuple)


def test_a_text_that_an_allowed_phrase_lowered():
    policy = read_policy({"rule": [{"name": "cover", "action": "review", "lowered": True}]})
    assert decide(policy, case({})).action == "allow"
    reason = "cover: it scores lower for the allowed “The Idiot”"
    assert decide(policy, case({}, lowered_by=("The Idiot",))) == Decision("review", reason, "cover")


def test_a_score_is_never_shown_below_the_threshold_that_it_reached():
    policy = read_policy({"rule": [{"action": "remove", "attribute": "INSULT", "threshold": 0.872}]})
    assert decide(policy, case({"INSULT": 0.8731})).reason == "rule 1: INSULT 0.873 reaches 0.872"


def test_sentences_are_scored_only_where_a_rule_fires_and_may_fail():
    seen = []

    def scorer(texts):
        seen.extend(texts)
        return [Failure("no") if text == "Hi." else float("idiot" in text) for text in texts]

    shield = Shield(scorer, policy={"rule": [{"action": "remove", "attribute": "TOXICITY", "threshold": 0.5}]})
    assert shield.score("Hi. Bye.").decision.action == "allow" and seen == ["Hi. Bye."]
    assert shield.score("Hi. You idiot.").decision.reason == "rule 1: TOXICITY 1.00 reaches 0.5"


SOME = st.sampled_from([["en"], ["de"], ["en", "de"]])
CONDITIONS = st.tuples(
    st.sampled_from([{}, *({"attribute": a, "threshold": t} for a in ("INSULT", "THREAT") for t in (0.3, 0.7))]),
    st.just({}) | st.fixed_dictionaries({"languages": SOME}) | st.fixed_dictionaries({"except_languages": SOME}),
    st.sampled_from([{}, {}, {"lowered": True}, {"category": "x"}, {"category": "x,y"}]),
).map(lambda parts: parts[0] | parts[1] | parts[2])
CASES = [
    case({"INSULT": insult, "THREAT": threat}, language, categories, lowered_by)
    for insult in (0, 0.5, 1)
    for threat in (0, 0.5, 1)
    for language in ("en", "de", "fr")
    for categories in ("", "x", "y")
    for lowered_by in ((), ("a",))
]


@settings(max_examples=60)
@given(CONDITIONS.filter(bool), CONDITIONS.filter(bool))
def test_a_rule_is_refused_just_when_an_earlier_one_leaves_it_no_text(one, other):
    first, second = Rule(name="1", action="review", **one), Rule(name="2", action="remove", **other)
    policy = Policy(rule=(first, second))
    assert first.hides(second) == all(decide(policy, each).rule != "2" for each in CASES)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        pytest.param(POLICY, "", "is no policy", id="empty"),
        ("format = 1", "format = 2", "upgrade uncloak"),
        ('"review"', "“review”", r"not TOML: .*line 5.*straight quotes"),
        ("0.5", "0,5", "not TOML: .*line 7"),
        ('"review"', '"hold"', "rule 1: action must be allow, review or remove, not 'hold'"),
        ('action = "review"', 'acton = "review"', "rule 1: 'acton' is no setting; there are name, action"),
        ("0.9", "90", "rule 3: threshold must be a number above 0 and up to 1, not 90"),
        ("0.9", "nan", "rule 3: threshold must be"),
        ("threshold = 0.9", "", "rule 3: attribute and threshold go together"),
        ('category = "Spam"', "", "rule 2: it has no condition"),
        ('category = "Spam"', 'category = "Spam"\nlanguages = []', "rule 2: languages must be a list of ISO codes"),
        ('category = "Spam"', 'languages = ["German"]', "rule 2: languages must be .* not 'German'"),
        ("[[rule]]", "[[rules]]", "'rules' is no setting"),
        ("SELF_HARM", "SELFHARM", "rule 'distress' needs SELFHARM, and the scorer judges TOXICITY"),
        ("SELF_HARM", "TOXICITY", "move 'rule 3' up, since 'distress' takes all its texts"),
    ],
)
def test_a_mistake_is_named(nine, policy, old, new, cause):
    policy.write_text(POLICY.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        Shield(nine, TERMS, policy=policy)


def test_a_file_as_windows_saves_it(policy):
    clean = read_policy(policy)
    policy.write_text(POLICY, encoding="utf-8-sig", newline="\r\n")
    assert read_policy(policy) == clean
    policy.write_text(POLICY, encoding="utf-16")
    with pytest.raises(InputError, match="not UTF-8"):
        read_policy(policy)


def test_a_pickled_shield_needs_no_file(builtin_nine, policy):
    with pytest.warns(UserWarning, match="'spam', which no term has"):
        pickled = pickle.dumps(Shield(policy=str(policy)))
    policy.unlink()
    assert pickle.loads(pickled).score("I will end it").decision.rule == "distress"


def test_the_commands(cli, builtin_nine, policy, jsonl, tmp_path):
    source = jsonl({"text": "hello"}, {"text": "=you 1d!0t"})
    status, _, errors = cli("score", "-i", source, "-o", tmp_path / "out.csv", "--policy", policy)
    assert status == 0 and "allow 1, review 0, remove 1" in errors and "'spam', which no term has" in errors
    header, *rows = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())
    assert header[-8:] == [*ATTRIBUTES, "action", "reason"]
    assert [row[-2] for row in rows] == ["allow", "remove"]
    cli("score", "-i", source, "-o", tmp_path / "out.parquet", "--policy", policy, "--fields", "action")
    assert pq.read_table(tmp_path / "out.parquet").drop_columns("text").to_pydict() == {"action": ["allow", "remove"]}
    assert "Decision: remove (rule 3: TOXICITY" in cli("score", "you idiot", "--policy", policy)[1]
    assert json.loads(cli("score", "--json", "hi", "--policy", policy)[1])["decision"]["action"] == "allow"
    assert "decision" not in json.loads(cli("score", "--json", "hi")[1])
    assert "would overwrite" in cli("score", "-i", source, "-o", policy, "--policy", policy)[2]
    assert "go with uncloak score" in cli("censor", "hi", "--policy", policy)[2]
