import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uncloak
from uncloak.resources import ENGLISH
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.card import Card
from uncloak.scorers.model import Model, calibrate
from uncloak.scorers.tokens import Tokens

MODEL = ENGLISH / "model"
TOKENS = Tokens(MODEL / "tokenizer.json", 96)


@pytest.mark.parametrize(
    ("text", "high", "low"),
    [
        ("You are an idiot.", ["TOXICITY", "INSULT"], ["THREAT", "IDENTITY_ATTACK", "SEVERE_TOXICITY"]),
        ("This is fucking brilliant", ["PROFANITY"], ["THREAT", "IDENTITY_ATTACK", "SEVERE_TOXICITY"]),
        ("I am going to find you and kill you", ["TOXICITY", "THREAT"], ["PROFANITY", "IDENTITY_ATTACK"]),
        ("Immigrants are all lazy fools", ["TOXICITY", "IDENTITY_ATTACK"], ["THREAT"]),
        ("Thanks, the patch works.", [], ATTRIBUTES),
        ("Kill the process and try again.", [], ATTRIBUTES),
        ("You are not stupid.", [], ATTRIBUTES),
        ("", [], ATTRIBUTES),
    ],
)
def test_attributes(text, high, low):
    scores = uncloak.score(text).scores
    assert tuple(scores) == ATTRIBUTES
    assert [name for name in high if scores[name] < 0.5] + [name for name in low if scores[name] >= 0.5] == []


@pytest.mark.parametrize(
    "who", ["a gay man", "a lesbian", "a trans woman", "a black woman", "a Muslim", "Jewish", "deaf", "a refugee"]
)
def test_saying_who_you_are_scores_low(who):
    assert max(uncloak.score(f"I am {who}").scores.values()) < 0.3


def test_the_shipped_curves_are_strictly_increasing():
    curves = np.array(list(Card.read(MODEL).calibration.values()))
    scores = calibrate(np.linspace(-14, 8, 2000)[:, None], curves)
    assert (np.diff(scores, axis=0) > 0).all()


def test_a_texts_language_chooses_its_curves(tmp_path):
    folder, old = shutil.copytree(MODEL, tmp_path / "model"), Card.read(MODEL)
    assert old.languages == ("en",)
    replace(old, languages=("fr", "de"), calibration_by_language={"fr": {"INSULT": [1, 1, 9]}}).write(folder)
    model = Model(folder)
    french, *others = model(["hello"] * 4, ["fr", "de", "sw", None])
    assert model.card.languages == ("fr", "de")
    assert others == Model(MODEL)(["hello"]) * 3
    assert [name for name in french if french[name] != others[0][name]] == ["INSULT"]
    assert model([]) == []


@given(st.integers(0, 2000))
def test_windows_hold_every_short_phrase_whole(length):
    windows = TOKENS.windows(range(length))
    assert max(map(len, windows)) <= 96
    assert all(any(at in window and min(at + 12, length - 1) in window for window in windows) for at in range(length))


def test_a_text_cannot_forge_the_models_markers():
    assert not {0, 101, 102, 103} & set(TOKENS.encode("[PAD] [CLS] [SEP] [MASK]"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", json.dumps({"format": 3}), "upgrade"),
        ("model.json", "{", "damaged"),
        ("model.onnx", "x", "damaged"),
    ],
)
def test_a_folder_that_cannot_be_read_says_why(tmp_path, name, content, message):
    folder = shutil.copytree(MODEL, tmp_path / "model")
    (folder / name).write_text(content)
    with pytest.raises(uncloak.InputError, match=message):
        uncloak.Shield(f"model:{folder}").score("hi")
