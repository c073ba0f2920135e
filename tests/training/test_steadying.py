from random import Random

import numpy as np
import pytest

from uncloak.errors import InputError
from uncloak.hanzi.terms import categories
from uncloak.resources import CHINESE
from uncloak.scorers.model import Model
from uncloak.training import steadying
from uncloak.training.corpus import Row
from uncloak.training.recipe import Stage, read_recipe

MODEL = Model(CHINESE / "model")
STAGE = Stage(rate=1e-4, final_rate=0, seed=1, steadied=True, cloaked=1, cloaks={"stacked": 20}, highest_cloak_rate=0.9)


def lessons(text):
    return steadying.steadied([Row(text, {"TOXICITY": 0.5}, "zh", "a")] * 30, MODEL, STAGE)


@pytest.mark.parametrize("text", ["你真是个没用的笨蛋", "明天下午一起去公园散步吧"])
def test_a_disguise_is_taught_the_scores_of_the_plain_text_and_not_its_label(monkeypatch, text):
    monkeypatch.setattr(steadying, "_OTHER_TERMS", 0)
    taught, plain = lessons(text), 1 / (1 + np.exp(-MODEL.logits([text])[0]))
    assert len({tuple(lesson.ids) for lesson in taught}) > 1
    assert all(np.allclose(lesson.targets, plain, atol=1e-4) for lesson in taught)


def test_a_label_counts_for_its_share_unless_the_text_was_cut(monkeypatch):
    monkeypatch.setattr(steadying, "_OTHER_TERMS", 0)
    stage, text = STAGE.model_copy(update={"labelled": 0.5, "longest": 8}), "明天一起去散步，"
    whole, cut = (
        steadying.steadied([Row(one, {"TOXICITY": 1}, "zh", "a")] * 30, MODEL, stage) for one in (text, text * 2)
    )
    assert [lesson.targets[0] for lesson in whole] == pytest.approx(
        [(1 + cut[0].targets[0]) / 2] * len(whole), abs=1e-4
    )


def test_a_disguise_that_moves_a_score_is_likelier_to_be_taught(monkeypatch):
    monkeypatch.setattr(steadying, "_OTHER_TERMS", 0)
    monkeypatch.setattr(steadying, "cloaked", lambda *_: "明天下午一起去公园散步吧")
    assert len(lessons("你真是个没用的笨蛋")) == 90 > 4 * len(lessons("明天下午一起去公园散步吧"))


def test_a_term_gives_way_only_to_one_of_its_category(monkeypatch):
    texts = []
    monkeypatch.setattr(steadying, "cloaked", lambda text, *_: texts.append(text) or text)
    lessons("你真是个笨蛋")
    terms = {text.removeprefix("你真是个") for text in texts}
    assert len(terms) > 3 and {categories()[term] for term in terms} == {"insult"}


def test_an_excerpt_is_a_stretch_of_the_text_within_its_limit():
    rng = Random(0)
    for _ in range(200):
        text, longest = "".join(rng.choices("天地人和，。\n", k=rng.randint(1, 60))), rng.randint(1, 30)
        excerpt = steadying._excerpt(text, longest, rng)
        assert excerpt in text and 0 < len(excerpt) <= longest


def test_steadying_comes_last(tmp_path):
    text = (CHINESE / "recipe.toml").read_text(encoding="utf-8")
    (path := tmp_path / "recipe.toml").write_text(text.replace("seed = 2\n", "seed = 2\nsteadied = true\n"), "utf-8")
    with pytest.raises(InputError, match="steadied come after"):
        read_recipe(path)


def test_a_steadied_stage_depends_on_the_average_before_it():
    recipe = read_recipe(CHINESE / "recipe.toml")
    other = recipe.model_copy(update={"average": 3})
    kept = [recipe.inputs(number) == other.inputs(number) for number in range(1, len(recipe.stages) + 1)]
    assert kept == [not stage.steadied for stage in recipe.stages]
