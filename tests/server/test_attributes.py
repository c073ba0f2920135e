"""Attributes on request, on every route."""

from uncloak.scorers.attributes import ATTRIBUTES, ON_REQUEST


def test_each_route_gives_what_is_named(serve, nine):
    server = serve(scorer=nine)

    def scores(**fields):
        return list(server.post("/v1/score", {"text": "I will end it", **fields}).json["scores"])

    assert scores() == scores(shield=False) == list(ATTRIBUTES)
    assert scores(attributes="all") == scores(attributes="all", shield=False) == [*ATTRIBUTES, *ON_REQUEST]
    assert scores(attributes=["SELF_HARM"]) == ["SELF_HARM"]
    assert server.post("/v1/score", {"text": "a", "attributes": ["SPAM"]}).error["param"] == "attributes"

    given = server.analyze("I will end it", "SELF_HARM", "FLIRTATION_EXPERIMENTAL").json["attributeScores"]
    assert {name: each["summaryScore"]["value"] for name, each in given.items()} == {
        "SELF_HARM": 0.95,
        "FLIRTATION_EXPERIMENTAL": 0.05,
    }
    assert "SELF_HARM does not support" in server.analyze("an old one", "SELF_HARM").error["message"]

    harm, sexual, old = server.post("/v1/moderations", {"input": ["I will end it", "naked", "old"]}).json["results"]
    flagged = [[name for name, on in each["categories"].items() if on] for each in (harm, sexual, old)]
    assert flagged == [["self-harm", "self-harm/instructions", "self-harm/intent"], ["sexual"], []]
    assert "sexual/minors" in sexual["unjudged_categories"]
    assert {"sexual", "self-harm"} <= set(old["unjudged_categories"]) - set(harm["unjudged_categories"])
