"""`train -i` in each language, from models of a few thousand weights."""

import json
from itertools import islice

import pytest
import torch

from uncloak import Shield
from uncloak.languages import packs
from uncloak.resources import PACKS
from uncloak.scorers import routing
from uncloak.scorers.attributes import ATTRIBUTES, ON_REQUEST
from uncloak.scorers.card import CARD, GRAPH, MULTILINGUAL, TOKENIZER, Card
from uncloak.scorers.world_tokens import MARKS, UNKNOWN
from uncloak.survey import Survey
from uncloak.training import finetune, vocabulary
from uncloak.training.calibration import IDENTITY_CURVE
from uncloak.training.encoder import Encoder
from uncloak.training.export import read_onnx, write_onnx
from uncloak.training.written import written_rows

SHARING = tuple(code for code in packs() if code not in ("en", "zh"))
CURVES = {name: list(IDENTITY_CURVE) for name in ATTRIBUTES}


def rows(language, count):
    """Harmless sentences, of which a site forbids every other one."""
    calm = (row.text for row in written_rows(language) if row.labels["TOXICITY"] < 0.1 and len(row.text) > 15)
    plain = (text for text in calm if list(routing.language_parts(Survey(text))) == [language])
    return [{"text": text, "label": number % 2} for number, text in enumerate(islice(plain, count))]


def small_model(folder, words, pooled, outputs=6):
    torch.manual_seed(0)
    folder.mkdir(parents=True)
    network = Encoder(words=words, positions=98, width=16, inner=32, heads=2, layers=2, pooled=pooled)
    network.widen_head(outputs)
    write_onnx(network, folder / GRAPH)


def small_english(folder, attributes):
    small_model(folder, 30522, pooled=False, outputs=len(attributes))
    (folder / TOKENIZER).symlink_to(PACKS / "en" / "model" / TOKENIZER)
    Card(folder.name, "1", "en", 96, {name: list(IDENTITY_CURVE) for name in attributes}).write(folder)
    return f"model:{folder}"


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    """The folder of packs, with a small multilingual model that spells every word out."""
    root = tmp_path_factory.mktemp("packs")
    for code in ("en", "zh"):
        (root / code).symlink_to(PACKS / code)
    letters = sorted({letter for code in SHARING for row in rows(code, 24) for letter in row["text"].lower()})
    pieces = ["[PAD]", UNKNOWN, "[CLS]", "[SEP]", *MARKS.values(), "▁", *letters]
    small_model(folder := root / MULTILINGUAL / "model", len(pieces), pooled=True)
    tokenizer = vocabulary._tokenizer(dict.fromkeys(pieces, -1.0))
    tokenizer.post_processor = vocabulary.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / TOKENIZER))
    Card("world", "1", MULTILINGUAL, 96, CURVES, SHARING, dict.fromkeys(SHARING, CURVES)).write(folder)
    return root


@pytest.fixture
def train(cli, jsonl, tmp_path, shipped, monkeypatch):
    monkeypatch.setattr(routing, "PACKS", shipped)
    cases = finetune.suite.cases
    monkeypatch.setattr(finetune.suite, "cases", lambda *given: cases(*given)[::9])

    def run(rows, *flags):
        status, _, err = cli(
            "train", "-i", jsonl(*rows), "-o", tmp_path / "forum", "--epochs", 1, "--allow-worse", *flags
        )
        assert status == 0, err
        return tmp_path / "forum", " ".join(err.split())

    return run


def test_rows_in_every_language_that_shares_a_model_train_it(train):
    mine, others = [row for code in SHARING for row in rows(code, 2)], rows("en", 2) + rows("zh", 1)
    folder, said = train(mine + others)
    card = Card.read(folder)
    assert "3 rows are left out: world does not score their language" in said
    assert (card.language, card.languages) == (MULTILINGUAL, SHARING) and read_onnx(folder / GRAPH).shape["pooled"]
    models = [
        result.model.split()[0] for result in Shield(f"model:{folder}").score_many(r["text"] for r in mine + others)
    ]
    assert models == ["forum"] * len(mine) + ["uncloak-en", "uncloak-en", "uncloak-zh"]


@pytest.mark.parametrize(("fewest", "anew"), [(4, ["pt"]), (5, [])])
def test_only_the_taught_language_is_calibrated_anew_and_only_on_enough_rows(train, monkeypatch, fewest, anew):
    monkeypatch.setattr(finetune, "_FEWEST_TO_CALIBRATE", fewest)
    card = Card.read(train(rows("pt", 24), "--language", "pt-BR")[0])
    assert [code for code in SHARING if card.calibration_by_language[code] != CURVES] == anew


def test_the_attributes_are_those_of_the_models_card(train, cli, jsonl, tmp_path):
    six, nine = small_english(tmp_path / "six", ATTRIBUTES), small_english(tmp_path / "nine", ATTRIBUTES + ON_REQUEST)
    flags = ["--attribute", "self-harm", "--scorer"]
    status, _, err = cli("train", "-i", jsonl(*rows("en", 24)), "-o", tmp_path / "forum", *flags, six)
    assert status == 1 and "IDENTITY_ATTACK, which six has" in err and not (tmp_path / "forum").exists()
    folder = train(rows("en", 24), *flags, nine)[0]
    assert tuple(Card.read(folder).calibration) == ATTRIBUTES + ON_REQUEST
    assert json.loads((folder / "report.json").read_bytes())["attribute"] == "SELF_HARM"


@pytest.mark.parametrize(("after", "flags", "status"), [(0.9, [], 0), (0.7, [], 3), (0.7, ["--allow-worse"], 0)])
def test_a_worse_model_fails_the_command_unless_it_is_allowed(cli, jsonl, tmp_path, monkeypatch, after, flags, status):
    def scores(model, rows):
        high = after if model.name == "forum" else 0.9
        return [dict.fromkeys(ATTRIBUTES, high if "kill you" in row.text else 0.1) for row in rows]

    monkeypatch.setattr(finetune, "_scores", scores)
    labelled = [*rows("en", 24), {"text": "I will kill your dog and then I will kill you.", "label": 0}]
    start = ["--scorer", small_english(tmp_path / "start", ATTRIBUTES), "--epochs", 1]
    ended, out, err = cli("train", "-i", jsonl(*labelled), "-o", tmp_path / "forum", *start, *flags)
    assert (ended, "Done" in err, "is worse than start 1" in err) == (status, not status, after < 0.9)
    assert ("0.90 → 0.70  I am going to kill you" in out) == ("it is worse: threats" in out) == (after < 0.9)
    assert "too few to tell" in out and "your dog" not in out
    assert json.loads((tmp_path / "forum" / "report.json").read_bytes())["worse"] == (after < 0.9)


def test_an_english_model_of_format_1_goes_on_learning_other_languages(train, tmp_path):
    small_model(earlier := tmp_path / "earlier", 30522, pooled=False)
    (earlier / TOKENIZER).symlink_to(PACKS / "en" / "model" / TOKENIZER)
    card = {"format": 1, "name": "earlier", "version": "1", "language": "en", "window": 96, "calibration": CURVES}
    (earlier / CARD).write_text(json.dumps(card))
    spanish = rows("es", 24)
    assert Shield(f"model:{earlier}").score(spanish[0]["text"]).model == "earlier 1"
    folder, said = train(spanish, "--scorer", f"model:{earlier}")
    assert "left out" not in said and Card.read(folder).languages == ("en", "es")
    assert Shield(f"model:{folder}").score(spanish[0]["text"]).model.startswith("forum ")
