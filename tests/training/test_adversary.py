from dataclasses import replace

import pytest

from uncloak.resources import ENGLISH
from uncloak.scorers.tokens import Tokens
from uncloak.training import adversary
from uncloak.training.corpus import Row
from uncloak.training.export import read_onnx
from uncloak.training.labels import flagged_lines, graded, perspective
from uncloak.training.mixture import Mixture
from uncloak.training.recipe import Stage, read_recipe

MODEL = ENGLISH / "model"
RECIPE = read_recipe(ENGLISH / "recipe.toml").model_copy(update={"teacher": None})
STAGE = Stage(rate=1e-4, final_rate=0, seed=1, attacked={"written/chat": (0, 0.2)}, queries=12)


def test_as_many_harmless_rows_are_attacked_as_toxic_ones():
    rows = Mixture(RECIPE, [], Tokens(MODEL / "tokenizer.json", 96)).attacked(STAGE)
    assert len(rows) == 2 * sum(row.toxic for row in rows) > 40


def test_a_row_is_learned_as_the_scorer_saw_it_with_its_own_labels(monkeypatch):
    monkeypatch.setattr(adversary, "_MOVED", -1)
    rows = [
        Row("nobody here can stand your whining", graded(75), "en", "a"),
        Row("lovely weather today", graded(2), "en", "b"),
    ]
    fought = adversary.fought(rows, read_onnx(MODEL / "model.onnx"), MODEL / "tokenizer.json", RECIPE, STAGE)
    assert [replace(row, text="") for row in fought[:2]] == [replace(row, text="") for row in reversed(rows)]
    assert {row.text for row in fought} - {row.text for row in rows}


def test_a_flag_that_nobody_judged_is_left_open(tmp_path):
    (path := tmp_path / "rows.tsv").write_text("80\tI\told\n# flags: SIPTAXFH\n80\tI\tnew\n5\tH\tsad\n")
    old, new, sad = (graded(int(rating), flags, judged) for (rating, flags, _), judged in flagged_lines(path))
    assert ("SELF_HARM" in old, new["SELF_HARM"], sad["SELF_HARM"], sad["TOXICITY"]) == (False, 0, 0.95, 0.05)


def test_perspectives_scores_keep_their_order_and_their_threshold():
    rows = [{"text": "", "TOXICITY": "1", "FLIRTATION": score} for score in ("0.2", "0.5", "0.9")]
    low, middle, high = (labels["FLIRTATION"] for row in rows for _, labels in perspective(row))
    assert low < 0.1 and middle == pytest.approx(0.5) and high > 0.9
