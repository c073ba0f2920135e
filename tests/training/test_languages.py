"""`train -i` in each language, from models of a few thousand weights."""

import json
from itertools import islice

import pytest
import torch

from uncloak import Shield
from uncloak.languages import packs
from uncloak.resources import PACKS
from uncloak.scorers import routing
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.card import CARD, GRAPH, MULTILINGUAL, TOKENIZER, Card
from uncloak.scorers.world_tokens import MARKS, UNKNOWN
from uncloak.survey import Survey
from uncloak.training import vocabulary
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


def small_model(folder, words, pooled):
    torch.manual_seed(0)
    folder.mkdir(parents=True)
    write_onnx(Encoder(words=words, positions=98, width=16, inner=32, heads=2, layers=2, pooled=pooled), folder / GRAPH)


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

    def run(rows, *flags):
        status, _, err = cli("train", "-i", jsonl(*rows), "-o", tmp_path / "forum", "--epochs", 1, *flags)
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


def test_only_the_taught_language_is_calibrated_anew(train):
    card = Card.read(train(rows("pt", 24), "--language", "pt-BR")[0])
    assert [code for code in SHARING if card.calibration_by_language[code] != CURVES] == ["pt"]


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
