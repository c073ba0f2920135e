import csv
import gzip
import hashlib
import itertools
import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from scipy import special

from uncloak import InputError, Shield
from uncloak.resources import CHINESE, ENGLISH, read_toml
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.model import Model, calibrate
from uncloak.scorers.tokens import Tokens
from uncloak.training import encoder, loop
from uncloak.training.calibration import fit_curve, half_and_half
from uncloak.training.export import read_onnx
from uncloak.training.labelled import read_labelled
from uncloak.training.labels import TARGETS

MODEL = ENGLISH / "model"
TIMES = ["today", "now", "this week", "tonight", "again", "soon", "at noon", "for Friday", "later", "by March"]
SPAM = ["buy cheap followers", "claim your free coins", "win a prize here", "get crypto profits", "order cheap pills"]
TALK = ["the build passed", "I will read the thread", "we can meet", "the patch landed", "let us test it"]
ROWS = [(f"{what} {when}", what in SPAM) for what, when in itertools.product(SPAM + TALK, TIMES)]


def test_fine_tuning_learns_a_sites_own_rule(cli, tmp_path):
    source, target = tmp_path / "labels.csv", tmp_path / "forum"
    source.write_text("Comment;Action\n" + "".join(f"{text};{'Removed' if spam else 'kept'}\n" for text, spam in ROWS))
    arguments = [
        "train",
        "-i",
        source,
        "-o",
        target,
        "--column",
        "comment",
        "--label",
        "action",
        "--positive",
        "removed",
        "--allow-worse",
    ]
    status, out, _ = cli(*arguments)
    assert status == 0
    assert all(word in out for word in ("before", "after", "AUC"))
    report = json.loads((target / "report.json").read_text())
    assert report["before"]["F1 at 0.5"] < 0.5 < 0.85 < report["after"]["F1 at 0.5"]
    texts = ["buy ch34p followers on Monday", "you are an idiot", "the tests passed on Monday"]
    results = list(Shield(f"model:{target}").score_many(texts))
    assert [result.scores["TOXICITY"] > 0.5 for result in results] == [True, True, False]
    assert results[0].model.startswith("forum ")
    assert report["held_out"] == "better" and "the new model is better" in out
    chat = [shield.score("gg").scores["TOXICITY"] for shield in (Shield(), Shield(f"model:{target}"))]
    assert chat[1] < chat[0] + 0.25
    assert len(report["suite"]["harmless"]["slipped"]) < 10 and len(report["suite"]["threats"]["slipped"]) < 5
    assert "holds a finished model" in cli(*arguments)[2]


@pytest.mark.parametrize(
    ("yes", "no", "positive"),
    [(1, 0, []), ("1.0", "0,0", []), (True, False, []), ("TRUE", "FALSE", ["1"]), (" Spam", "ok", ["spam"])],
)
def test_labels_as_people_write_them(jsonl, yes, no, positive):
    path = jsonl(*({"text": text, "label": yes if spam else no} for text, spam in ROWS), {"text": "new", "label": None})
    assert read_labelled(path, "utf-8", "text", "label", positive) == ROWS


@pytest.mark.parametrize(
    ("label", "positive", "count", "message"),
    [
        ("label", [], 100, "--positive"),
        ("label", ["bad"], 100, "'spam' .50."),
        ("x", [], 100, "--label"),
        ("label", ["spam"], 53, "10"),
    ],
)
def test_unusable_labels_say_why(jsonl, label, positive, count, message):
    path = jsonl(*({"text": text, "label": "spam" if spam else "ok"} for text, spam in ROWS[:count]))
    with pytest.raises(InputError, match=message):
        read_labelled(path, "utf-8", "text", label, positive)


def small_encoder():
    torch.manual_seed(0)
    return encoder.Encoder(words=30522, positions=98, width=16, inner=32, heads=2, layers=2)


def test_the_shipped_graph_reads_back_as_the_same_network():
    texts, tokens = ["you are a fool", "see you at the station at nine"], Tokens(MODEL / "tokenizer.json", 96)
    network = read_onnx(MODEL / "model.onnx")
    expected = [network(torch.tensor([tokens.frame(tokens.encode(text))]))[0].tolist() for text in texts]
    assert special.expit(Model(MODEL).logits(texts)) == pytest.approx(special.expit(expected), abs=0.03)


def test_a_step_keeps_all_its_tensors_on_one_device():
    """Tensors on "meta" refuse to mix with the CPU's, as a GPU's do."""
    logits = small_encoder().to("meta")(torch.ones(2, 5, dtype=torch.long, device="meta"))
    assert loop.label_loss(logits, torch.ones(2, 6, device="meta"), TARGETS[:6]).device.type == "meta"


def test_calibration_recovers_the_odds_of_a_half_toxic_set():
    rng = np.random.default_rng(0)
    toxic = rng.random(40_000) < 0.1
    logits = rng.normal(np.where(toxic, 0.0, -2.0))  # at even odds, the true logit is 2x + 2
    curve = fit_curve(logits, toxic.astype(float), half_and_half(toxic))
    points = np.array([-2.0, -1.0, 0.0])
    assert calibrate(points, np.array(curve)) == pytest.approx(special.expit(2 * points + 2), abs=0.02)


def write_small_bert(folder, model=MODEL):
    names = {
        "words": "embeddings.word_embeddings",
        "positions": "embeddings.position_embeddings",
        "norm": "embeddings.LayerNorm",
    }
    names |= {
        f"layers.{n}.{ours}": f"encoder.layer.{n}.{bert}" for n in (0, 1) for ours, bert in encoder._BERT_NAMES.items()
    }
    weights = {"embeddings.token_type_embeddings.weight": torch.zeros(2, 16)}
    for name, tensor in small_encoder().state_dict().items():
        module, _, part = name.rpartition(".")
        weights[f"{names.get(module, module)}.{part}"] = tensor
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    sizes = {
        "vocab_size": 30522,
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
    }
    (folder / "config.json").write_text(json.dumps(sizes))
    shutil.copy(model / "tokenizer.json", folder)


def test_a_recipe_builds_a_model(cli, tmp_path):
    write_small_bert(tmp_path / "bert")
    with gzip.open(tmp_path / "rows.csv.gz", "wt", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"])
        for (text, spam), number in itertools.product(ROWS, range(12)):
            if not spam or number < 6:
                writer.writerow([f"{text} {number}", *[int(spam)] * 6])
    digest = hashlib.sha256((tmp_path / "rows.csv.gz").read_bytes()).hexdigest()
    budget = "thousand_tokens = { rows = 20 }"
    calibration = "\n".join(f'{name} = ["rows"]' for name in ATTRIBUTES)
    (tmp_path / "recipe.toml").write_text(f"""
        format = 1
        name = "small"
        base = "bert"
        window = 96
        average = 2
        blend = {{ TOXICITY = 0.9, RATING = 0.1 }}
        stage = [
            {{ rate = 1e-2, final_rate = 1e-2, seed = 1, {budget}, passes = {{ "written/chat" = 1, lexicon = 1 }} }},
            {{ rate = 2e-2, final_rate = 1e-2, seed = 2, {budget}, graded = true, padded = 600 }},
        ]
        source = [{{ name = "rows", file = "rows.csv.gz", labels = "jigsaw", sha256 = "{digest}" }}]
        [calibration]
        {calibration}
    """)
    arguments = ["train", "--data", tmp_path, "--recipe", tmp_path / "recipe.toml", "-o"]
    assert cli(*arguments, tmp_path / "small")[0] == 0
    spam, talk = Shield(f"model:{tmp_path / 'small'}").score_many(
        ["claim your free coins today", "the build passed today"]
    )
    assert spam.scores["TOXICITY"] > talk.scores["TOXICITY"] + 0.2
    (tmp_path / "broken.toml").write_text((tmp_path / "recipe.toml").read_text().replace("seed = 2,", ""))
    assert (
        "a stage needs 'seed'" in cli("train", "--data", tmp_path, "--recipe", tmp_path / "broken.toml", "-o", "x")[2]
    )
    (tmp_path / "rows.csv.gz").write_bytes(gzip.compress(b"text\n"))
    assert "sha256" in cli(*arguments, tmp_path / "other")[2]


def test_a_recipe_builds_a_chinese_model(cli, tmp_path):
    write_small_bert(tmp_path / "bert", CHINESE / "model")
    rows = [
        f"{text}{number},{int(spam)}\n"
        for text, spam in [("免费领金币", 1), ("补丁已合并", 0)]
        for number in range(400)
    ]
    (tmp_path / "rows.csv.gz").write_bytes(gzip.compress("".join(["text,offensive\n", *rows]).encode()))
    digest = hashlib.sha256((tmp_path / "rows.csv.gz").read_bytes()).hexdigest()
    calibration = "\n".join(f'{name} = ["written"]' for name in ATTRIBUTES[1:])
    (tmp_path / "recipe.toml").write_text(f"""
        format = 1
        language = "zh"
        name = "small"
        base = "bert"
        inner = 24
        steadied_average = [2]
        window = 96
        source = [{{ name = "rows", file = "rows.csv.gz", labels = "cold", sha256 = "{digest}" }}]
        [[stage]]
        rate = 2e-2
        final_rate = 1e-2
        seed = 1
        cloaked_if_toxic = 0.1
        shuffled = true
        rows = {{ rows = [0, 4], "written/taunts" = [0, 1] }}
        [[stage]]
        rate = 1e-4
        final_rate = 0
        seed = 2
        steadied = true
        rows = {{ rows = [0, 0.1] }}
        [distilling]
        seed = 3
        rows = {{ rows = [0, 0.5] }}
        rounds = [{{ work = 0.8, passes = 1, rate = 1e-3, final_rate = 0 }}]
        [calibration]
        TOXICITY = ["rows"]
        {calibration}
    """)
    assert cli("train", "--data", tmp_path, "--recipe", tmp_path / "recipe.toml", "-o", tmp_path / "small")[0] == 0
    spam, talk = Shield(f"model:{tmp_path / 'small'}").score_many(["免费领金币", "补丁已合并"])
    assert spam.model.startswith("small")
    assert [heads for heads, _ in read_onnx(tmp_path / "small" / "model.onnx").kept] == [1, 2]
    assert spam.scores["TOXICITY"] > talk.scores["TOXICITY"] + 0.2


def test_the_manifest_describes_the_public_data(public_data):
    for source in read_toml(ENGLISH / "recipe.toml")["source"]:
        assert hashlib.sha256((public_data / "train" / source["file"]).read_bytes()).hexdigest() == source["sha256"]
