import pytest

from uncloak import Edit, Restoration, Result
from uncloak.server.reasons import ALLOWED, CLUTTER, GUESS, MARKUP, NEGATION, UNRESTORED, reasons


@pytest.mark.parametrize(
    ("restored", "edit", "scored", "expected"),
    [
        ("you idiot", ("1d!0t", "idiot"), "you idiot", []),
        ("you idiot", ("1d!0t", "idiot"), "you 1d!0t", [UNRESTORED]),
        ("what a moron", ("m o r o n", "moron"), "what a m o r o n", [UNRESTORED]),
        ("你真是个笨蛋", ("旦", "蛋"), "你真是个笨旦", [UNRESTORED]),
        ("you stpid man", None, "you stupid man", [GUESS]),
        ("you stpid idiot", ("1d!0t", "idiot"), "you stupid idiot", [GUESS]),
        ("you idiot_", None, "you idiot", [CLUTTER]),
        ("<b>you</b> stpid man", None, "you stupid man", [MARKUP, GUESS]),
    ],
)
def test_each_way_in_which_a_version_differs(restored, edit, scored, expected):
    edits = (Edit(0, 0, *edit, ()),) if edit else ()
    result = Result({}, "en", Restoration(restored, edits), scored, (), "any")
    assert list(reasons(result, "remove", frozenset())) == expected


@pytest.mark.parametrize("negation", ["remove", "replace"])
def test_the_route_gives_them_when_asked(serve, tmp_path, negation):
    (allow := tmp_path / "allow.txt").write_text("The Idiot\n")
    server = serve(scorer=lambda texts: [0.5] * len(texts), allow=(allow,), negation=negation)
    expected = {
        "you 1d!0t": [],
        "You are not stupid.": [NEGATION],
        "I read The Idiot twice.": [ALLOWED],
        "<p>You are not s7upid. Read The Idiot.</p>": [MARKUP, NEGATION, ALLOWED],
    }
    results = server.post("/v1/score", {"texts": list(expected), "reasons": True}).json["results"]
    assert [result["reasons"] for result in results] == list(expected.values())
    assert "reasons" not in server.post("/v1/score", {"text": "You are not stupid."}).json
