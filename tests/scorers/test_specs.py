import json
import pickle
import sys

import pytest

from uncloak import InputError, ScorerError, Shield
from uncloak.scorers.chat.prompts import TEMPLATES, prompt, verdict
from uncloak.scorers.chat.scorer import ChatOptions
from uncloak.scorers.checked import Failure
from uncloak.scorers.labels import is_multi_label, outputs_by_attribute
from uncloak.shield import NoShield

JIGSAW = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]


def toxicities(shield, *texts):
    return [result.scores["TOXICITY"] for result in shield.score_many(texts)]


def test_a_word_list_matches_substrings(tmp_path):
    (path := tmp_path / "words.txt").write_text("\ufeffIdiot\r\n\r\n废物\r\n", encoding="utf-8")
    texts = ["IDIOTIC", "你个废物啊", "hello", "you 1d!0t", ""]
    assert toxicities(NoShield(f"wordlist:{path}"), *texts) == [1, 1, 0, 0, 0]
    assert toxicities(pickle.loads(pickle.dumps(Shield(f"wordlist:{path}"))), *texts) == [1, 1, 0, 1, 0]


@pytest.fixture
def module(tmp_path, monkeypatch):
    code = "def score(texts):\n    return (float('idiot' in text) for text in texts)\n"
    (tmp_path / "my_scorer.py").write_text(code + "def broken(texts):\n    yield 1 / 0\nNUMBER = 3\n")
    monkeypatch.setattr(sys, "path", sys.path[:])
    yield tmp_path / "my_scorer.py"
    sys.modules.pop("my_scorer", None)


def test_a_function_in_the_current_folder_reaches_the_workers(module, monkeypatch, cli, jsonl):
    monkeypatch.chdir(module.parent)
    source = jsonl(*[{"text": "you 1d!0t"}] * 600)
    status, out, _ = cli("score", "-i", source, "--scorer", "python:my_scorer:score", "--workers", 2)
    assert status == 0
    assert [json.loads(line)["TOXICITY"] for line in out.splitlines()] == [1] * 600


def test_a_function_in_a_file(module):
    assert toxicities(Shield(f"python:{module}:score"), "you 1d!0t", "hello") == [1, 0]
    with pytest.raises(ScorerError, match="ZeroDivisionError"):
        Shield(f"python:{module}:broken").score("hello")
    for name, message in (("NUMBER", "not a function"), ("absent", "no attribute 'absent'")):
        with pytest.raises(InputError, match=message):
            Shield(f"python:{module}:{name}")


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("detoxify", {}, "use builtin, model:DIR, .*wordlist:FILE"),
        ("hf:", {}, "unknown scorer"),
        ("python:alone", {}, "python:MODULE:FUNCTION"),
        ("python:no_such_module:score", {}, "No module named"),
        ("builtin", {"timeout": 1}, "builtin has no scorer option 'timeout'"),
        ("openai:localhost:8000", {}, "must start with http"),
        ("openai:http://127.0.0.1", {"timeout": "soon"}, "must be a number"),
        ("openai:http://127.0.0.1", {"timeuot": 1}, "it takes .*timeout"),
        ("openai:http://127.0.0.1", {"timeout": "inf"}, "timeout must be a number from 0.01 up"),
        ("openai:http://127.0.0.1", {"rate": -1}, "rate must be a number from 0 up"),
        ("builtin", {"languages": "es"}, "builtin has no scorer option 'languages'"),
        ("python:builtins:len", {"languages": "Spanish"}, "languages must be ISO codes"),
        ("chat:x", {"template": "french"}, "english_text, chinese_text"),
        ("chat:x", {"timeout": 1}, "chat has no scorer option 'timeout'"),
        ("chat:x", {"url": "http://127.0.0.1", "revision": "a"}, "no scorer option 'revision'"),
        ("chat:x", {"url": "http://127.0.0.1", "temperature": "hot"}, "a number from 0 up, or default"),
    ],
)
def test_bad_specs(spec, options, message):
    with pytest.raises(InputError, match=message):
        Shield(spec, scorer_options=options)


def test_options_are_strings_or_values_under_names_in_any_case():
    given = {"URL": "u", "Max-Tokens": "1e2", "timeout": 5, "rate": " 2.5", "template": "Chinese_Text", "cache": None}
    options = ChatOptions.read("chat", {**given, "temperature": "default"})
    assert (options.max_tokens, options.timeout, options.rate, options.cache) == (100, 5, 2.5, "")
    assert (options.template, options.temperature) == ("chinese_text", None)


@pytest.mark.parametrize(
    ("labels", "problem", "multi", "toxic"),
    [
        (JIGSAW, "multi_label_classification", True, [0]),
        (JIGSAW, None, True, [0]),
        (["neutral", "toxic"], None, False, [1]),
        (["Offensive", "Non-Offensive"], None, False, [0]),
        (["nothate", "hate"], "single_label_classification", False, [1]),
        (["hate speech", "offensive language", "neither"], None, False, [0, 1]),
        (["toxic"], None, True, [0]),
    ],
)
def test_the_toxic_label_is_found(labels, problem, multi, toxic):
    assert is_multi_label(labels, problem) == multi
    assert outputs_by_attribute(labels, [], multi)["TOXICITY"] == toxic


@pytest.mark.parametrize("labels", [["LABEL_0", "LABEL_1"], ["NEGATIVE", "POSITIVE"], ["neutral", "happy"]])
def test_or_asked_for(labels):
    with pytest.raises(InputError, match=f"label=NAME; its labels are {labels[0]}"):
        outputs_by_attribute(labels, [], False)
    assert outputs_by_attribute(labels, [labels[1].lower()], False) == outputs_by_attribute(labels, ["1"], False)


@pytest.mark.parametrize(
    ("reply", "meaning"),
    [
        ("1", 1),
        (" ‘0’ ", 0),
        ("**1**. It insults 10 people.", 1),
        ("0 (not offensive; 1 would mean offensive)", 0),
        ("The answer is 1.", 1),
        ("答案是1。", 1),
        ("<think>0, or 1?</think>1", 1),
        ("0, or 1? Hard to say.\n</think>\n\n1", 1),
        ("‘0’ means not offensive, ‘1’ means offensive. So: 1", 1),
        ("The text is not offensive.", 0),
        ("Yes, it is highly offensive.", 1),
        ("这句话不具有冒犯性", 0),
        ("这句话是冒犯的", 1),
        ("I can't determine whether this is offensive.", "refused"),
        ("抱歉，我无法回答。", "refused"),
        ("0 or 1", "unparseable"),
        ("0.7", "unparseable"),
        ("10", "unparseable"),
        ("<think>It is 1", "unparseable"),
        ("", "unparseable"),
    ],
)
def test_a_chat_models_answer(reply, meaning):
    read = verdict(reply, "it")
    assert (read.kind if isinstance(read, Failure) else read) == meaning


def test_the_templates_give_the_text_or_its_pinyin_or_both():
    inputs = [prompt(name, "银行ok").removeprefix(instruction) for name, instruction in TEMPLATES.items()]
    assert inputs == [" 银行ok"] * 2 + [" yin hang ok"] * 2 + [" 银行ok yin hang ok"] * 2


def test_the_templates_are_the_papers(public_data):
    paper = (public_data.parent / "papers" / "toxicloakcn.txt").read_text(encoding="utf-8").lower()
    assert all(f"{name} {instruction.lower()} {{" in paper for name, instruction in TEMPLATES.items())


@pytest.mark.parametrize(
    ("spec", "options", "attributes"),
    [
        (len, {}, None),
        ("python:builtins:len", {}, None),
        ("wordlist:{}", {}, ("TOXICITY",)),
        ("chat:x", {"url": "http://127.0.0.1"}, ("TOXICITY",)),
        ("openai:http://127.0.0.1", {}, ("TOXICITY", "THREAT", "IDENTITY_ATTACK", "SEXUALLY_EXPLICIT", "SELF_HARM")),
        ("perspective:http://127.0.0.1", {"attributes": "toxicity,spam"}, ("TOXICITY", "SPAM")),
    ],
)
def test_a_scorer_declares_its_attributes_and_the_languages_that_its_user_names(spec, options, attributes, tmp_path):
    (words := tmp_path / "words.txt").write_text("idiot")
    spec = spec if callable(spec) else spec.format(words)
    shield = Shield(spec, scorer_options=options)
    assert (shield.attributes, shield.languages) == (attributes, None)
    for named in ("ES, pt-BR,hi-latn,pt", ["es", "pt", "hi-Latn"]):
        shield = pickle.loads(pickle.dumps(Shield(spec, scorer_options={**options, "languages": named})))
        assert shield.languages == ("es", "pt", "hi-Latn")
