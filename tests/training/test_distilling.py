import copy
from random import Random

import pytest
import torch
from rich.console import Console

from uncloak.errors import InputError
from uncloak.languages import pack
from uncloak.training import distilling
from uncloak.training.checkpoint import Checkpoint
from uncloak.training.encoder import Encoder
from uncloak.training.pruning import work_of
from uncloak.training.recipe import Round, read_recipe

RECIPE = pack("en").folder / "recipe.toml"
TEXTS = [Random(seed).choices(range(1, 30), k=3 + seed % 6) for seed in range(1500)]


@pytest.fixture
def teacher():
    torch.manual_seed(0)
    return Encoder(words=30, positions=12, width=16, inner=96, heads=4, layers=3)


def distilled(teacher, folder, rate):
    folder.mkdir(exist_ok=True)
    student, rounds = (
        copy.deepcopy(teacher),
        [Round(work=work, passes=10, rate=rate, final_rate=0) for work in (0.7, 0.4)],
    )
    checkpoints = [Checkpoint(folder / f"{number}.pt", rate) for number in (1, 2)]
    distilling.distil(student, TEXTS, list(zip(rounds, checkpoints, strict=True)), Console(quiet=True))
    return student


def test_a_student_is_smaller_and_learns_back_what_pruning_lost(teacher, tmp_path):
    taught, untaught = (distilled(teacher, tmp_path / str(rate), rate) for rate in (5e-3, 0))
    unseen = torch.randint(1, 30, (300, 6))
    assert work_of(taught) <= 0.4 * work_of(teacher)
    assert torch.equal(taught.words.weight, teacher.words.weight)
    assert (taught(unseen) - teacher(unseen)).norm() < 0.8 * (untaught(unseen) - teacher(unseen)).norm()


def test_a_resumed_round_keeps_what_it_had_pruned_to(teacher, tmp_path, monkeypatch):
    first = distilled(teacher, tmp_path, 5e-3)
    monkeypatch.delattr(distilling, "prune_encoder")
    torch.testing.assert_close(distilled(teacher, tmp_path, 5e-3).state_dict(), first.state_dict())


def test_a_later_round_may_change_without_spoiling_the_checkpoints_before_it(tmp_path):
    recipe, text = read_recipe(RECIPE), RECIPE.read_text(encoding="utf-8")
    (path := tmp_path / "recipe.toml").write_text(text.replace("passes = 0.1,", "passes = 0.2,"), "utf-8")
    other = read_recipe(path)
    assert other.inputs(len(other.stages)) == recipe.inputs(len(recipe.stages))
    assert [other.round_inputs(number) == recipe.round_inputs(number) for number in (1, 2, 3)] == [True, False, False]


def test_distilling_names_only_known_sources(tmp_path):
    text = RECIPE.read_text(encoding="utf-8").replace("[distilling.rows]", "[distilling.rows]\nmine = [0, 1]")
    (path := tmp_path / "recipe.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match="no source is named 'mine'"):
        read_recipe(path)
