"""A run that was cut short carries on, under this release or a later one."""

import json
import shutil

import pytest
import torch
from rich.console import Console

from uncloak import InputError, Shield
from uncloak.resources import CHINESE, ENGLISH
from uncloak.training import encoder, finetune, loop
from uncloak.training.checkpoint import Checkpoint
from uncloak.training.chinese.embeddings import Sounded
from uncloak.training.recipe import read_recipe

LESSONS = [loop.Lesson([101, 2000 + n % 7, 102], (n % 2, *[float("nan")] * 5)) for n in range(60)]
RETOKENISED = [loop.Lesson([101, 3000, *lesson.ids[1:]], lesson.targets) for lesson in LESSONS]
SCHEDULE = loop.Schedule(1e-2, batch_tokens=18)
# What release 571b32e stored as the fingerprint of those lessons and that schedule.
RELEASED = "76e3e433d517b3e065e1a3457613b8ce1b948657e250a64f4d0dbb46f06607c6"


class Cut(Exception):
    pass


def small_encoder(width=16):
    torch.manual_seed(0)
    return encoder.Encoder(words=4000, positions=98, width=width, inner=32, heads=2, layers=2)


@pytest.fixture
def cut(monkeypatch):
    """Runs a function until it has saved so many steps."""

    def run(function, steps):
        save = Checkpoint.save

        def saving(self, parts, step, total):
            if step == steps:
                save(self, parts, step, total)
                raise Cut

        with monkeypatch.context() as patch, pytest.raises(Cut):
            patch.setattr(loop, "CHECKPOINT_SECONDS", 0)
            patch.setattr(Checkpoint, "save", saving)
            function()

    return run


def fit(path, lessons=LESSONS, inputs="mine", width=16):
    network, console = small_encoder(width), Console(record=True, width=500)
    loop.fit(network, lessons, SCHEDULE, Checkpoint(path, inputs), console)
    return network.state_dict(), console.export_text()


@pytest.fixture
def broken(cut, tmp_path):
    cut(lambda: fit(tmp_path / "broken.pt"), 4)
    return tmp_path / "broken.pt"


@pytest.fixture
def released(broken):
    saved = torch.load(broken)
    torch.save(
        {"format": 1, "fingerprint": RELEASED, **{key: saved[key] for key in ("encoder", "optimizer", "step")}}, broken
    )
    return broken


def test_a_resumed_run_equals_an_unbroken_one(broken, tmp_path):
    with pytest.raises(InputError, match="other data or settings"):
        fit(broken, inputs="another's")
    torch.testing.assert_close(fit(broken)[0], fit(tmp_path / "whole.pt")[0])


def test_other_tokens_from_the_same_inputs_resume_at_the_same_share(broken):
    said = fit(broken, RETOKENISED)[1]
    assert "Resuming at step 6 of 15" in said and "verified" not in said


def test_format_1_is_verified_by_its_tokens_and_becomes_format_2(released, tmp_path):
    weights, said = fit(released)
    assert "Resuming at step 4 of 10" in said and "verified" not in said
    torch.testing.assert_close(weights, fit(tmp_path / "whole.pt")[0])
    with pytest.raises(InputError, match="other data or settings"):
        fit(released, inputs="another's")


def test_format_1_with_other_tokens_resumes_with_a_notice(released):
    with pytest.raises(InputError, match="holds another model"):
        fit(released, width=8)
    said = fit(released, RETOKENISED)[1]
    assert "cannot be verified" in said and "Resuming at step 4 of 15" in said


def test_a_damaged_or_later_checkpoint_says_so(broken):
    broken.write_bytes(broken.read_bytes()[:5000])
    with pytest.raises(InputError, match="is damaged"):
        fit(broken)
    torch.save({"format": 3}, broken)
    with pytest.raises(InputError, match="checkpoint format 3"):
        fit(broken)


def test_a_stage_depends_on_the_recipe_up_to_it():
    recipe = read_recipe(ENGLISH / "recipe.toml")

    def keeps(**change):
        return [recipe.model_copy(update=change).inputs(stages) == recipe.inputs(stages) for stages in (1, 2)]

    first, second, *_ = recipe.stages
    assert keeps(name="other", average=9, format=1) == [True, True]
    assert keeps(stages=[first, second.model_copy(update={"seed": 99})]) == [True, False]
    assert keeps(window=32) == [False, False]
    assert keeps(sources=[each.model_copy(update={"file": "moved"}) for each in recipe.sources]) == [True, True]
    assert keeps(sources=[each.model_copy(update={"sha256": "0"}) for each in recipe.sources]) == [False, False]


@pytest.mark.parametrize("by_sound", [False, True])
def test_embeddings_make_room_for_the_vocabulary_that_was_saved(by_sound):
    saved, network = small_encoder(), small_encoder()
    if by_sound:
        saved.words, network.words = (Sounded(torch.rand(size, 16), [1] * size) for size in (4100, 4000))
    else:
        saved.words = torch.nn.Embedding(4100, 16)
    network.resize_words(4100)
    network.load_state_dict(saved.state_dict())
    network.fold_words()
    torch.testing.assert_close(network.words.weight, saved.words(torch.arange(4100)))


def test_fine_tuning_survives_a_release_that_changes_the_model_and_the_survey(cli, jsonl, cut, tmp_path, monkeypatch):
    rows = [
        {"text": f"{what} {number}", "label": what[0] == "b"} for what in ("buy it", "see you") for number in range(12)
    ]
    monkeypatch.setattr(finetune.suite, "cases", lambda *_: [])
    command = ["train", "-o", tmp_path / "out", "--epochs", 1, "--allow-worse", "-i"]
    cut(
        lambda: finetune.finetune(
            [tuple(row.values()) for row in rows], finetune.Settings(epochs=1), tmp_path / "out", False, Console()
        ),
        1,
    )
    stored = torch.load(tmp_path / "out" / "checkpoints" / "finetune.pt")
    assert stored["fingerprint"].startswith("74b35c412911b381")  # a later release must come to the same
    assert "add --resume" in cli(*command, jsonl(*rows))[2]
    assert "other data or settings" in cli(*command, jsonl(*rows[1:]), "--resume")[2]
    assert "other data or settings" in cli(*command, jsonl(*rows), "--resume", "--seed", 1)[2]

    held, examples, split = stored["choices"]["held_out"], finetune._examples, finetune._split
    dropped, splits = min(set(range(24)) - set(held)), []
    monkeypatch.setattr(finetune, "_starting_folder", lambda *_: shutil.copytree(CHINESE / "model", tmp_path / "new"))
    monkeypatch.setattr(
        finetune, "_examples", lambda *given: (row for row in examples(*given) if row.number != dropped)
    )
    monkeypatch.setattr(finetune, "_split", lambda *given: splits.append(split(*given)) or splits[0])
    status, _, err = cli(*command, jsonl(*rows), "--resume")
    assert status == 0 and "Resuming" in err and "verified" not in err
    assert [row.number for row in splits[0][1]] == held
    assert json.loads((tmp_path / "out" / "report.json").read_text())["base"].startswith("uncloak-en")
    assert Shield(f"model:{tmp_path / 'out'}").score("buy it now").model.startswith("out ")


def test_a_run_of_format_1_from_a_replaced_model_starts_again_and_keeps_its_checkpoint(
    cli, jsonl, released, tmp_path, monkeypatch
):
    rows = [{"text": f"{what} {at}", "label": what[0] == "b"} for what in ("buy it", "see you") for at in range(12)]
    monkeypatch.setattr(finetune.suite, "cases", lambda *_: [])
    (work := tmp_path / "out" / "checkpoints").mkdir(parents=True)
    shutil.copy(released, work / "finetune.pt")
    status, _, err = cli("train", "-i", jsonl(*rows), "-o", work.parent, "--epochs", 1, "--allow-worse", "--resume")
    assert status == 0 and "starts again" in err
    assert (work.parent / "format-1.pt").read_bytes() == released.read_bytes()
    assert Shield(f"model:{work.parent}").score("buy it now").model.startswith("out ")
