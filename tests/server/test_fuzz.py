"""Whatever is sent, the answer is never a 500, and it comes."""

import json
import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from uncloak.server.payloads import parse_json

ANALYZE, SUGGEST = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "100"))
SPAN = {"begin": 0, "end": 2, "score": {"value": 1, "type": 1}}
COMMON = {"comment": {"text": "<b>a</b> &lt; 1d!0t. 😀", "type": "HTML"}, "languages": ["en"], "clientToken": "t"}
SEEDS = {
    ANALYZE: COMMON
    | {"requestedAttributes": {"TOXICITY": {"scoreType": 1, "scoreThreshold": 0}}, "spanAnnotations": True}
    | {"includeRestoration": True, "context": {"entries": [{"text": "a"}]}, "dropUnsupportedAttributes": False},
    SUGGEST: COMMON | {"attributeScores": {"TOXICITY": {"summaryScore": {"value": 0}, "spanScores": [SPAN]}}},
    "/v1/moderations": {"input": [{"type": "text", "text": "a"}], "model": "m"},
    "/v1/score": {"texts": ["a", "b"], "language": "en", "sentences": True, "shield": True},
}
VALUES = [None, True, -1, 10**400, 0.5, float("nan"), "", " ", "\ud800", "\0", "en", "1e999", [], [[]], [None], {}]
SCRAPS = [
    *(bytes([byte]) for byte in b"\"'\\{}[]:, \t\r\n\0\xff;=*%"),
    *b"\\u \\ud800 \\x /* */ // 0x 1e999 NaN --=b= --=b=-- POST Content-ID: ?key= http://[ *0*=utf-8''".split(),
    b"\n\n",
    b"\r\n ",
    b"\xed\xa0\x80",
    b"\xe2\x80\xa8",
]


def with_odd_value(value, dice):
    if not value or not isinstance(value, dict | list) or dice.random() < 0.15:
        return dice.choice(VALUES)
    changed = value.copy()
    key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if isinstance(value, dict) and dice.random() < 0.15:
        changed[dice.choice(["\ud800", "", "@"])] = changed.pop(key)
    else:
        changed[key] = with_odd_value(value[key], dice)
    return changed


def damaged(data, dice):
    for _ in range(dice.randint(1, 3)):
        start = dice.randrange(len(data) + 1)
        end = start + dice.choice([0, 0, 1, 1, 8, 60])
        data = data[:start] + dice.choice([b"", data[start:end] * 3, *dice.sample(SCRAPS, 4)]) + data[end:]
    return data


@pytest.fixture
def quick(serve, keywords, tmp_path):
    return serve(scorer=keywords, feedback=tmp_path / "feedback.jsonl")


@pytest.mark.parametrize("path", SEEDS)
def test_json_routes(quick, path):
    dice, statuses = random.Random(path), set()
    strict = json.dumps(SEEDS[path]).encode()
    for _ in range(ROUNDS):
        for body in (
            json.dumps(with_odd_value(SEEDS[path], dice)),
            damaged(strict, dice),
            damaged(strict.replace(b'"', b"'"), dice),
        ):
            answer = quick.post(path, body)
            assert answer.status in (200, 400), body
            assert ("error" in answer.json) == (answer.status == 400)
            statuses.add(answer.status)
    assert statuses == {200, 400}


def test_batches(quick):
    dice, statuses = random.Random(0), set()
    part = "--=b=\nContent-Type: application/http\nContent-ID: <a +\n {0}>\n\nPOST {0}?key=k HTTP/1.1\nHost: h\n\n{1}\n"
    seed = ("".join(part.format(path, json.dumps(SEEDS[path])) for path in (ANALYZE, SUGGEST)) + "--=b=--\n").encode()
    content_type = b'multipart/mixed; boundary="=b="'
    for turn in range(ROUNDS * 4):
        header = content_type if turn % 4 else damaged(content_type, dice).translate(None, b"\r\n\0").strip()
        body = damaged(seed, dice)
        answer = quick.post("/batch", body, {"Content-Type": header})
        found = {part.status for part in answer.parts.values()} if answer.status == 200 else {answer.status}
        assert found <= {200, 400, 404}, (header, body)
        statuses |= found
    assert statuses == {200, 400, 404}


@pytest.mark.parametrize("unit", ['"', "'", '"\\', "/*", "/", " ", "\n", "\r\n ", "\n--b ", "A", "<a ", "&"])
def test_a_megabyte_of_one_thing_is_answered(server, unit):
    """Work that grew with the square of the length would outlast the client's patience."""
    run = unit * (1_000_000 // len(unit))
    assert server.post(ANALYZE, "{" + run).status == 400
    for body in (run, f"--b\n{run}\n--b--", f"--b\n\n{run}\n--b--", f"--b\n\nPOST {ANALYZE}{run}x\n--b--"):
        assert server.post("/batch", body, {"Content-Type": "multipart/mixed; boundary=b"}).status in (200, 400, 413)


leaves = st.none() | st.booleans() | st.integers() | st.text(st.sampled_from("\"'\\/*[{}],\n😀a"))


@given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10))
def test_the_lenient_parser_reads_what_the_strict_one_does(value):
    text = json.dumps(value)
    assert parse_json(text.encode()) == parse_json(f"{{key: {text}}}".encode())["key"] == value
