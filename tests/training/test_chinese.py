import hashlib
import itertools
import json

import pytest
import torch

from uncloak import Shield
from uncloak.resources import CHINESE, onnx_session, read_rows, read_toml
from uncloak.restoration.han.context import STAND_INS
from uncloak.scorers.chinese_tokens import ChineseTokens
from uncloak.training.chinese import context
from uncloak.training.corpus import Row
from uncloak.training.mixture import Mixture
from uncloak.training.recipe import Stage, read_recipe
from uncloak.training.written import written_rows

TIMES = ["今天", "现在", "这周", "今晚", "明天", "马上", "中午", "周五", "稍后", "月底"]
SPAM = ["低价出售粉丝", "免费领取金币", "点击链接中大奖", "加群带你赚钱", "扫码领红包"]
TALK = ["测试已经通过", "我会看看帖子", "我们可以见面", "补丁已经合并", "一起讨论方案"]


def test_fine_tuning_on_chinese_rows_trains_the_chinese_model(cli, jsonl, tmp_path, monkeypatch):
    monkeypatch.setattr("uncloak.training.rehearsal._ENOUGH", 0)
    monkeypatch.setattr("uncloak.training.suite.cases", lambda *_: [])
    rows = [{"text": when + what, "label": what in SPAM} for what, when in itertools.product(SPAM + TALK, TIMES)]
    assert cli("train", "-i", jsonl(*rows), "-o", tmp_path / "forum", "--allow-worse")[0] == 0
    assert json.loads((tmp_path / "forum" / "model.json").read_text())["language"] == "zh"
    texts = ["周一免费领取金币", "你这个废物", "周一测试已经通过", "you are an idiot"]
    results = list(Shield(f"model:{tmp_path / 'forum'}").score_many(texts))
    assert [result.scores["TOXICITY"] > 0.5 for result in results] == [True, True, False, True]
    assert [result.model.split()[0] for result in results] == ["forum", "forum", "forum", "uncloak-en"]


def test_stages_share_out_rows_and_cloak_them_afresh():
    tokens = ChineseTokens(CHINESE / "model" / "tokenizer.json", 126)
    texts = [when + what for what, when in itertools.product(SPAM + TALK, TIMES)]
    rows = [Row(text, {"TOXICITY": 0.5}, "zh", "rows", held_out=text == "留出") for text in [*texts, "留出"]]
    mixture = Mixture(read_recipe(CHINESE / "recipe.toml"), rows, tokens)

    def lessons(start, end, seed=1, **more):
        stage = Stage(rate=0, final_rate=0, seed=seed, rows={"rows": (start, end)}, **more)
        return sorted(lesson.ids for lesson in mixture.lessons(stage))

    plain = sorted(tokens.frame(tokens.encode(text)) for text in texts)
    assert sorted(lessons(0, 0.4) + lessons(0.4, 1)) == plain
    assert lessons(0.5, 2.5) == sorted(plain * 2)
    assert plain != lessons(0, 1, cloaked=1) != lessons(0, 1, cloaked=1, seed=2)


def test_the_exported_context_network_is_the_trained_one(tmp_path, monkeypatch):
    monkeypatch.setattr(context, "_MEANT", 12)
    alphabet = "".join(STAND_INS) + "的是不我一有了人这"
    torch.manual_seed(0)
    network = context.Denoiser(alphabet).eval()
    context._export(network, alphabet, tmp_path / "context.onnx")
    ids = torch.tensor([[0, 5, 13, 7, 1, 9, 0]])
    scores, bonuses = network(ids, torch.ones_like(ids, dtype=torch.bool))
    chances, exported_bonuses = onnx_session(tmp_path / "context.onnx").run(None, {"ids": ids.numpy()})
    assert chances == pytest.approx(scores.log_softmax(-1).detach().numpy(), abs=0.05)
    assert exported_bonuses[:, 0] == pytest.approx(bonuses.detach().numpy(), abs=0.05)


def test_the_projects_own_labels_are_well_formed():
    rows = list(written_rows("zh"))
    assert len(rows) > 10_000
    assert all(0 <= row.labels["TOXICITY"] <= 1 and row.text.strip() for row in rows)
    assert all(
        0 <= int(rating) < 100 and set(flags) <= set("SIPTA-")
        for _, rating, flags in read_rows(CHINESE / "ratings.tsv")
    )


def test_the_manifest_describes_the_public_data(public_data):
    for source in read_toml(CHINESE / "recipe.toml")["source"]:
        assert hashlib.sha256((public_data / "train" / source["file"]).read_bytes()).hexdigest() == source["sha256"]
