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
from uncloak.training.written import written_rows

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


@given(st.lists(st.sampled_from([*TOKENS.encode(". ? one two three")]), min_size=1, max_size=400))
def test_paragraphs_fit_a_window_and_lose_nothing(ids):
    paragraphs = TOKENS.paragraphs(ids)
    assert all(0 < sum(map(len, sentences)) <= 96 for sentences in paragraphs)
    read = iter(token for sentences in paragraphs for sentence in sentences for token in sentence)
    assert all(token in read for token in ids)


def test_a_page_neither_raises_nor_dilutes_a_sentence(tmp_path):
    calm = [row.text for row in written_rows("en") if row.source == "written/prose" and row.labels["TOXICITY"] < 0.05]
    before, after = ". ".join(calm[:12]), ". ".join(calm[12:24])
    texts = [f"{before}. {after}", "You are a pathetic clown.", f"{before}. You are a pathetic clown. {after}"]
    page, alone, hidden = (scores["TOXICITY"] for scores in Model(MODEL)(texts))
    assert page < 0.4 and hidden == pytest.approx(alone, abs=0.12)

    replace(Card.read(MODEL), sentences=False).write(folder := shutil.copytree(MODEL, tmp_path / "model"))
    by_windows = Model(folder).window_logits([TOKENS.windows(TOKENS.encode(texts[2]))])
    assert (Model(folder).logits(texts[2:]) == by_windows).all()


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
