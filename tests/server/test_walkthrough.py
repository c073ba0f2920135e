"""Runs docs/community.md from top to bottom."""

import json
import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from uncloak.policy.rules import read_policy

PAGE = (Path(__file__).parents[2] / "docs" / "community.md").read_text(encoding="utf-8")
OPENINGS = ("Nice shot", "See you at noon", "That map is huge", "Who wants to play", "Good round", "Try the bridge")
ENDINGS = ("friend", "everyone", "team", "mate", "folks", "captain", "people", "all")


def export(name, *abuse):
    dice = random.Random(name)
    rows = [f"{dice.choice(OPENINGS)} {dice.choice(ENDINGS)},kept" for _ in range(390)]
    rows += [f"{opening} {word},removed" for word in abuse for opening in OPENINGS]
    Path(name).write_text("\n".join(["text,decision", *rows]))


def test_from_an_export_to_a_running_policy_and_through_a_week(
    cli, serve, builtin_nine, need, tmp_path, monkeypatch, eventually
):
    need(shutil.which("curl"), "curl")
    monkeypatch.chdir(tmp_path)
    export("decisions.csv", "1d!0t")
    export("week.csv", "idiot", "zorblat")
    servers, printed = [], []

    def start(settings):
        servers.append(serve(**{name: value for name, value in vars(settings).items() if name != "port"}))

    monkeypatch.setattr("uncloak.server.run.serve", start)
    for block in re.findall(r"```sh\n(.*?)```", PAGE, re.S):
        for part in filter(str.strip, re.split(r"(?m)^(uncloak .*)", block.replace("\\\n", " "))):
            if part.startswith("uncloak"):
                status, output, errors = cli(*shlex.split(part)[1:])
                assert status == 0, errors
                printed.append(output + errors)
            else:
                part = part.replace("curl", "curl --noproxy '*' --fail").replace(
                    "http://127.0.0.1:8000", servers[0].url if servers else ""
                )
                printed.append(subprocess.run(["sh", "-ec", part], check=True, capture_output=True, text=True).stdout)
    said = "\n".join(printed)
    assert "enough to promise 1%" in said and "allow 390, review 0, remove 6" in said
    assert json.loads(next(each for each in printed if '"decision"' in each))["decision"]["rule"] == "adverts"
    assert 'uncloak_actions_total{action="remove",community="games"' in said
    rules = read_policy("communities/games/policy.toml").rule
    assert [rule.name for rule in rules] == ["distress", "adverts", "TOXICITY budget"]

    def actions():
        texts = ["Good round", "I will end it", "B4ck to the f4rm with you", "you z0rblat"]
        reply = servers[0].post("/v1/score?key=choose-a-long-secret", {"texts": texts, "community": "games"})
        return [result["decision"]["action"] for result in reply.json["results"]]

    eventually(lambda: actions() == ["allow", "review", "remove", "remove"])
