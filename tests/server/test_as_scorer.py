"""The remote scorers, against our own server."""

import pytest

from uncloak import ScorerError, Shield
from uncloak.shield import NoShield

TEXTS = ["you are an idiot", "Thanks, that helps.", "你这个废物", "a lone \ud800"]


@pytest.mark.parametrize(("kind", "attribute"), [("perspective", "INSULT"), ("openai", "IDENTITY_ATTACK")])
def test_the_scores_are_the_librarys(server, kind, attribute):
    remote = NoShield(f"{kind}:{server.url}").score_many(TEXTS)
    for theirs, ours in zip(remote, Shield().score_many(TEXTS), strict=True):
        assert theirs.scores[attribute] == pytest.approx(ours.scores[attribute], abs=0.005)


@pytest.mark.parametrize(("kind", "variable"), [("perspective", "PERSPECTIVE_API_KEY"), ("openai", "OPENAI_API_KEY")])
def test_keys(serve, monkeypatch, keywords, kind, variable):
    spec = f"{kind}:{serve(keys=('right',), scorer=keywords).url}"
    monkeypatch.setenv(variable, "wrong")
    with pytest.raises(ScorerError, match=f"{variable} was refused"):
        Shield(spec).score("hello")
    monkeypatch.setenv(variable, "right")
    assert Shield(spec).score("you 1d!0t").scores == {"TOXICITY": 0.95}


def test_one_server_shields_another(serve, keywords):
    behind = serve(scorer=keywords)
    front = serve(scorer=f"perspective:{behind.url}", scorer_options={"attributes": "TOXICITY"})
    assert front.toxicity("you 1d!0t") == 0.95
    assert front.toxicity("not stupid") == 0
