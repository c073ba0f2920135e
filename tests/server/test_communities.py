import shutil

import pytest

from uncloak import InputError
from uncloak.scorers import model_folder
from uncloak.server.engine import Engine
from uncloak.server.lists import read_lists
from uncloak.server.settings import Settings

RULE = 'format = 1\n[[rule]]\nname = "{}"\naction = "{}"\nattribute = "TOXICITY"\nthreshold = 0.8\n'


@pytest.fixture
def files(tmp_path):
    """The settings of a server with two communities."""
    for name, content in {
        "policy.toml": RULE.format("usual", "review"),
        "terms.txt": "quuxle\n",
        "all/games/Terms-spam.csv": "text,category\nzorblat,rival\n",
        "all/games/terms.txt~": "hello\n",
        "all/games/policy.toml": RULE.format("strict", "remove"),
        "all/%2Fbooks/allow.txt": "The Idiot\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    return {"policy": tmp_path / "policy.toml", "terms": (tmp_path / "terms.txt",), "communities": tmp_path / "all"}


def test_every_route_scores_for_the_community_that_it_names(serve, keywords, files, logged):
    server, texts = serve(scorer=keywords, **files), ["hello", "z0rblat", "quuxle", "Read The Idiot"]

    def actions(name):
        results = server.post("/v1/score", {"texts": texts, "community": name}).json["results"]
        return " ".join(result["decision"]["action"] for result in results)

    assert actions(None) == actions("") == "allow allow review review"
    assert actions("games") == "allow remove remove remove"
    assert actions("/books") == "allow allow review allow"
    assert server.post("/v1/score", {"text": "a", "community": "../all/games"}).error["param"] == "community"

    parts = server.batch(*(server.comment("z0rblat", communityId=name) for name in ("games", "Coral:1", "games"))).parts
    scores = [parts[f"<response-{n}>"].json["attributeScores"]["TOXICITY"]["summaryScore"]["value"] for n in range(3)]
    assert scores == [0.9, 0.05, 0.9]
    assert "names no folder" in logged() and "Coral" not in logged()
    assert server.post("/v1/moderations", {"input": "z0rblat", "community": "games"}).json["results"][0]["flagged"]

    text = "😀 <b>z0rblat</b>"
    assert not {"terms", "decision"} & server.analyze(text, communityId="games").json.keys()
    fields = {"communityId": "games", "includeTerms": True, "includeDecision": True}
    reply = server.analyze(text, comment={"text": text, "type": "HTML"}, **fields).json
    assert reply["terms"] == [{"begin": 6, "end": 13, "term": "zorblat", "category": "rival"}]
    reason = "strict: TOXICITY 0.90 reaches 0.8, for the rival term “zorblat”, written “z0rblat”"
    assert reply["decision"] == {"action": "remove", "reason": reason, "rule": "strict", "begin": 6, "end": 13}


def test_the_metrics_count_what_was_found_and_hold_no_text(serve, keywords, files):
    server = serve(scorer=keywords, **files)
    samples = {
        'uncloak_actions_total{action="remove",community="games",language="en"}': 1,
        'uncloak_actions_total{action="allow",community="games",language="en"}': 1,
        'uncloak_score_bucket{attribute="TOXICITY",le="0.5"}': 1,
        'uncloak_score_count{attribute="TOXICITY"}': 2,
        'uncloak_disguises_total{kind="lookalike"}': 1,
        'uncloak_terms_total{category="rival"}': 1,
    }
    before = {name: server.metric(name) for name in samples}
    request = {"texts": ["This is z0rblat, and so is zorbl4t", "Thank you"], "community": "games", "language": "xq"}
    server.post("/v1/score", request)
    server.post("/v1/score", {**request, "shield": False})
    assert {name: server.metric(name) - before[name] for name in samples} == samples
    assert not any(word in server.get("/metrics").body for word in (b"rblat", b'"xq"'))


def test_communities_come_change_and_go_each_for_itself(keywords, files, logged):
    settings, root = Settings(scorer=keywords, **files), files["communities"]
    engine = Engine(settings, read_lists(settings))

    def rule(name):
        for _ in range(2):
            engine.poll()
        return (community := engine.community(name)) and community.shield.score("you idiot").decision.rule

    books = engine.community("/books")
    (root / "games/policy.toml").write_text("format = 1\n[[rule]]\n")
    (root / "new").mkdir()
    (root / "new/policy.toml").write_text("")
    assert (rule("games"), rule("new")) == ("strict", None)
    assert "of 'games' were not loaded, and the old ones stay" in logged() and "it is not served" in logged()
    (root / "new/policy.toml").write_text(RULE.format("mild", "allow"))
    (root / "new/banned.txt").write_text("zorblat")
    (root / "games/policy.toml").unlink()
    assert (rule("games"), rule("new")) == ("usual", "mild")
    assert "banned.txt is not read" in logged()
    assert engine.community("/books") is books
    files["policy"].write_text(RULE.format("changed", "review"))
    shutil.rmtree(root / "new")
    assert [rule(name) for name in ("", "games", "/books", "new")] == ["changed"] * 3 + [None]
    shutil.rmtree(root)  # as when a mount is lost
    assert rule("games") == "changed"


def test_a_community_may_have_a_model_and_the_others_share_the_servers(keywords, files):
    model, settings = files["communities"] / "games/model", Settings(scorer=keywords, **files)
    model.mkdir()
    with pytest.raises(InputError, match=r"games: .* has no model\.json"):
        Engine(settings, read_lists(settings))
    model.rmdir()
    model.symlink_to(model_folder("builtin"))
    engine = Engine(settings, read_lists(settings))
    assert engine.community("games").shield.score("hello").model.startswith("uncloak-en")
    assert engine.community("/books").scorer is engine.home.scorer
