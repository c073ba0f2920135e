import re
from pathlib import Path

import pytest

import uncloak
from uncloak import InputError, Shield, Term
from uncloak.batch.rows import read_rows

Document = pytest.importorskip("datatrove.data").Document


def test_the_pipeline_in_the_docs(builtin_nine, jsonl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()
    for part in "ab":
        jsonl({"text": f"Thank you, {part}"}, {"text": "you 1d!0t"}, name=f"corpus/{part}.jsonl")
    page = (Path(__file__).parents[1] / "docs" / "corpora.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```py\n(.*?)```", page, re.S)
    exec(code.replace("workers=4", "workers=1"), {"__name__": "__main__"})
    kept, dropped = ([row.fields for row in read_rows(Path(name))] for name in ("clean", "dropped"))
    assert [row["text"] for row in kept] == ["Thank you, a", "Thank you, b"]
    assert [(row["metadata"]["filter_reason"], row["metadata"]["uncloak"]["TOXICITY"]) for row in dropped] == [
        ("TOXICITY", 0.95)
    ] * 2


def test_limits_policies_and_very_long_documents(nine, monkeypatch):
    monkeypatch.setattr("uncloak.datatrove.MAX_LENGTH", 1_200)
    texts = ["", "you idiot", "I will end it", "fr33 coins", "Well. " * 400 + "idiot"]

    def verdicts(*given, **more):
        step = uncloak.datatrove.ToxicityFilter(*given, **more)
        return [verdict is True or verdict[1] for verdict in step.filter_batch([Document(t, "1") for t in texts])]

    assert verdicts(shield=Shield(nine)) == [True, "TOXICITY", True, True, "TOXICITY"]
    assert verdicts({"self_harm": 0.5}, Shield(nine)) == [True, True, "SELF_HARM", True, True]
    policy = {"rule": [{"name": "adverts", "action": "remove", "category": "spam"}]}
    assert verdicts(shield=Shield(nine, [Term("free coins", "spam")], policy=policy)) == [True] * 3 + ["adverts", True]
    for limit in (80, {"SPAM": 0.5}):
        with pytest.raises(InputError, match="drop_above takes"):
            verdicts(limit, Shield(nine))
