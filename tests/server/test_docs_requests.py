"""The curl examples in the docs get a score."""

import re
from pathlib import Path

import pytest

EXAMPLES = [
    found
    for page in sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
    for found in re.findall(r"^curl http://[^/]+(\S+)[\s\\]+-d '(.*)'", page.read_text(encoding="utf-8"), re.M)
]
assert EXAMPLES


@pytest.mark.parametrize(("path", "body"), EXAMPLES)
def test_curl_examples(server, path, body):
    answer = server.post(path, body, {"Content-Type": "application/x-www-form-urlencoded"})
    assert answer.status == 200 and b"TOXICITY" in answer.body
