"""The files in 571b32e/ were written for that release, or by it. A journal is of a run that it left after 64 rows."""

import json
import shutil
from pathlib import Path

import pytest

from uncloak import Shield
from uncloak.batch.rows import read_rows
from uncloak.scorers import model_folder
from uncloak.training.export import read_onnx, write_onnx
from uncloak.training.labelled import read_labelled
from uncloak.training.recipe import read_recipe

STORED = Path(__file__).parent / "571b32e"
LISTS = ["--terms", "terms.csv", "--terms", "terms.txt", "--allow", "allow.txt", "--lookalikes", "lookalikes.txt"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


@pytest.mark.parametrize(
    ("output", "command"),
    [
        ("score.jsonl", ["score", *LISTS]),
        ("score.parquet", ["score", "--sentences"]),
        ("attack.csv", ["attack", "--attack", "separator"]),
    ],
)
def test_an_unfinished_run_resumes(cli, output, command):
    (work := Path(f".{output}.uncloak")).mkdir()
    Path(f"{output}.journal").rename(work / "journal.sqlite")
    status, _, err = cli(*command, "-i", "in.csv", "-o", output, "--workers", 1, "--resume")
    assert status == 0 and "72 rows written. Resumed after 64 rows." in err
    assert len({tuple(row.fields) for row in read_rows(Path(output))}) == 1


def test_word_lists_and_lookalikes_hold(cli):
    text = "damn z0rblat, florp, fl0rp, blarg head, 🥐diot"
    assert cli("censor", text, *LISTS)[1] == "damn *******, *****, fl0rp, **********, *****\n"


def test_feedback_can_be_trained_on():
    rows = read_labelled(Path("feedback.jsonl"), "utf-8", "text", "label", [])
    assert (len(rows), rows[0], rows[-1][1]) == (20, ("order cheap pills today", True), False)


def test_recipes_of_format_1_mean_what_they_did():
    english, chinese = (read_recipe(Path(f"recipe-{language}.toml")) for language in ("en", "zh"))
    assert (english.teacher, english.stages[0].outputs, english.stages[-1].outputs) == ("linear", 6, 8)
    assert (chinese.teacher, {stage.outputs for stage in chinese.stages}) == (None, {7})
    assert chinese.doubted.keys() == {name for stage in chinese.stages for name in stage.rows}


@pytest.mark.parametrize(("language", "own"), [("en", [True, False]), ("zh", [False, True])])
def test_a_model_folder_scores_its_language(language, own):
    shutil.copytree(model_folder("builtin", language), "forum")
    shutil.copy(f"model-{language}.json", "forum/model.json")
    encoder = read_onnx(Path("forum/model.onnx"))
    encoder.blend_head([1, *[0] * 8], range(6))  # that release's graphs had six outputs
    write_onnx(encoder, Path("forum/model.onnx"))
    results = list(Shield("model:forum", attributes="all").score_many(["you are an idiot", "你这个废物"]))
    assert ["SELF_HARM" not in result.scores for result in results] == own
    assert [result.model.startswith("forum ") for result in results] == own


def test_a_scored_file_keeps_its_columns_and_can_be_compared_with(cli):
    Path("plain.csv").write_text("text,label,group\nyou idiot,1,a\n")
    assert cli("score", "-i", "plain.csv", "-o", "today.csv")[0] == 0
    before, today = (list(next(iter(read_rows(Path(name)))).fields) for name in ("scored.csv", "today.csv"))
    assert today == before
    status, out, _ = cli("compare", "-i", "scored.csv", "--against", "TOXICITY")
    assert status == 0 and out.startswith("3 texts")


def test_an_audit_keeps_every_field_and_its_triggers_are_terms(cli):
    def fields(value):
        pairs = value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
        return {(key, *rest) for key, inner in pairs if key != "versions" for rest in {(), *fields(inner)}}

    flags = ["--scorer", "wordlist:words.txt", "--attack", "fullwidth", "--variants", 1]
    assert cli("audit", "-i", "scored.csv", *flags)[0] == 0
    before, today = (json.loads(Path(name).read_bytes()) for name in ("audit.json", "audit/results.json"))
    assert today["format"] == before["format"] and fields(before) - fields(today) == set()
    assert cli("censor", "you 1d10t", "--terms", "triggers.csv")[1] == "you *****\n"
