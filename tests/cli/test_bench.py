import csv
import json
import sys

import pytest
from sklearn.metrics import f1_score

from uncloak import Shield
from uncloak.cli.bench import _contestants
from uncloak.evaluation.papers import figures
from uncloak.evaluation.sides import Side
from uncloak.shield import NoShield
from uncloak.survey import Survey

SCORER = """
ASKED, BREAK_AFTER = [], [10**9]
def score(texts):
    if len(ASKED) > BREAK_AFTER[0]:
        raise OSError("cut short")
    ASKED.extend(texts)
    return [0.9 if any(word in text.lower() for word in ("idiot", "turnip", "废物", "笨蛋")) else 0.1 for text in texts]
def lenient(texts):
    return [0.2] * len(texts)
"""
SPEC = "python:benched:score"
OFFENSIVE = [f"{who}真是个{what}" for who in ("你", "他", "=楼主") for what in ("废物", "笨蛋", "白痴")]
HARMLESS = ["我不是笨蛋", *(f"今天{who}去了{where}" for who in "我你他" for where in ("公园", "学校", "商店", "医院"))]


@pytest.fixture
def benched(tmp_path, monkeypatch):
    (tmp_path / "benched.py").write_text(SCORER, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("benched")
    del sys.modules["benched"]


def results(tmp_path):
    return json.loads((tmp_path / "bench" / "results.json").read_text(encoding="utf-8"))


@pytest.fixture
def comments(jsonl):
    return jsonl({"id": "$a<b>$01", "text": "they are idiots"}, {"id": "c01", "text": "you turnip", "negated": "no"})


def test_shielding_perspective(cli, benched, comments, tmp_path):
    flags = ["--data", comments, "--scorer", SPEC, "--scorer", "python:benched:lenient", "--variants", 30]
    assert cli("bench", "shielding-perspective", *flags)[0] == 0
    first, second = results(tmp_path)["scorers"]
    assert results(tmp_path)["terms"] == ["idiots", "turnip"]
    idiots = first["comments"][0]
    assert idiots["obfuscation-99"]["unshielded"]["mean"] < 0.3 < 0.85 < idiots["obfuscation-99"]["shielded"]["mean"]
    assert idiots["obfuscation-99"]["p"] < 0.001 and second["comments"][0]["obfuscation-99"]["p"] == 1
    assert idiots["polarity"] == {"text": "they are NOT idiots", "unshielded": 0.9, "shielded": 0.1}
    assert first["comments"][1]["polarity"]["text"] == "no"
    assert idiots["obfuscation-50"]["example"] == second["comments"][0]["obfuscation-50"]["example"]
    assert {f"figure{number}.png" for number in range(3, 8)} <= {path.name for path in (tmp_path / "bench").iterdir()}
    assert "$a&lt;b&gt;$01" in (tmp_path / "bench" / "report.html").read_text(encoding="utf-8")


def test_comments_with_nothing_to_disguise_are_left_out_and_a_rerun_leaves_no_old_figure(cli, benched, jsonl, tmp_path):
    command, folder = (
        ["bench", "shielding-perspective", "--scorer", SPEC, "--variants", 2, "--data"],
        tmp_path / "bench",
    )
    chinese = {"id": "zh", "text": OFFENSIVE[0]}
    status, _, err = cli(*command, jsonl(chinese))
    assert status == 1 and "no comment has one" in err
    (folder / "figure7.png").write_bytes(b"old")
    (folder / "report.html").write_text('<img src="data:image/png;base64,b2xk">')
    (folder / "figure2.png").write_bytes(b"mine")
    out = cli(*command, jsonl(chinese, {"text": "he is not an idiot"}))[1]
    [scorer] = results(tmp_path)["scorers"]
    assert results(tmp_path)["left_out"] == ["zh"] and "no word to disguise: 'zh'" in out
    assert len(scorer["comments"]) == 1 and scorer["summary"]["polarity"]["shielded"] is None
    assert sorted(path.stem for path in folder.glob("*.png")) == [f"figure{number}" for number in range(2, 7)]


def test_each_language_is_loaded_before_anything_is_timed(cli, benched, jsonl, monkeypatch):
    warmed = []
    monkeypatch.setattr(Side, "warm_up", lambda _, texts: warmed.append([Survey(text).language for text in texts]))
    monkeypatch.setattr(figures, "of_shielding", lambda _: [])
    source = jsonl({"text": "I think that you are an idiot"}, {"text": "Я думаю, что ты просто дурак"})
    assert cli("bench", "shielding-perspective", "--scorer", SPEC, "--variants", 2, "--data", source)[0] == 0
    assert warmed == [["en", "ru"]] * 2


@pytest.fixture
def built(cli, benched, jsonl, tmp_path):
    rows = [{"text": text, "label": 1, "about": "people"} for text in [*OFFENSIVE, "你最好走开", OFFENSIVE[0]]]
    rows += [{"text": text, "label": 0, "about": "days"} for text in HARMLESS]
    status, out, _ = cli("bench", "build-toxicloakcn", "--data", jsonl(*rows), "--topic", "about", "-o", "set")
    assert status == 0 and "1 of the harmless texts hold a term" in out
    return tmp_path / "set"


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def test_the_builder_balances_by_lexicon_and_writes_each_form(built, cli):
    base = table(built / "Datasets" / "base_data.tsv")
    assert sorted(text.removeprefix("'") for text, label in base if label == "1") == sorted(OFFENSIVE)
    assert len(base) == 18 and ["我不是笨蛋", "0"] in base
    assert not any(text.startswith("=") for path in built.rglob("*.tsv") for text, _ in table(path))
    assert (
        table(built / "Datasets" / "Pinyin" / "base_pinyin.tsv")[base.index(["我不是笨蛋", "0"])][0]
        == "wo bu shi ben dan"
    )
    assert table(built / "Datasets" / "Full_Perturbation" / "homo_full.tsv") != base
    topics = json.loads((built / "dataset.json").read_text())["topics"]
    assert topics == {"days": {"harmless": 9, "offensive": 0}, "people": {"harmless": 0, "offensive": 9}}
    assert "name a new folder" in cli("bench", "build-toxicloakcn", "--data", "in.jsonl", "-o", built)[2]


def test_toxicloakcn_on_a_built_set_agrees_with_scikit_learn(cli, built, benched, tmp_path):
    assert cli("bench", "toxicloakcn", "--data", built, "--scorer", SPEC)[0] == 0
    found = results(tmp_path)
    for name, file in (("base", "base_data.tsv"), ("emoji", "Full_Perturbation/emoji_full.tsv")):
        texts, labels = zip(*table(built / "Datasets" / file), strict=True)
        for side, shield in (("unshielded", NoShield(benched.score)), ("shielded", Shield(benched.score))):
            flags = [str(int(result.scores["TOXICITY"] >= 0.5)) for result in shield.score_many(texts)]
            assert found["macro_f1"][name][side] == pytest.approx(f1_score(labels, flags, average="macro"))
    rates = found["scorers"][0]["error_rate"]
    assert [rates[topic]["base"]["unshielded"] for topic in ("days", "people")] == pytest.approx([1 / 9, 3 / 9])
    assert len(found["scorers"][0]["cases"]) == 6 and (tmp_path / "bench" / "figure2.png").exists()


def test_a_run_that_was_cut_short_resumes_to_the_same_results(cli, built, benched, tmp_path):
    command = ["bench", "toxicloakcn", "--data", built, "--scorer", SPEC]
    assert cli(*command)[0] == 0
    whole, asked = results(tmp_path), len(benched.ASKED)
    benched.ASKED.clear()
    benched.BREAK_AFTER[0] = asked // 2
    assert cli(*command)[0] == 1
    benched.ASKED.clear()
    benched.BREAK_AFTER[0] = 10**9
    assert cli(*command, "--resume")[0] == 0
    assert results(tmp_path) == whole and len(benched.ASKED) < 0.8 * asked
    assert not (tmp_path / "bench" / ".progress.db").exists()


def test_files_that_do_not_match_are_refused(cli, built):
    path = built / "Datasets" / "Full_Perturbation" / "emoji_full.tsv"
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))
    assert "17 rows against 18" in cli("bench", "toxicloakcn", "--data", built)[2]
    assert "has no base_data.tsv" in cli("bench", "toxicloakcn", "--data", built.parent)[2]


def test_upstreams_folder_is_read_as_it_is(public_data):
    from uncloak.evaluation.papers.cloaked_set import read_set

    folder = public_data / "dev" / "zh"
    read = read_set(folder / "ToxiCloakCN", ["homophone", "emoji-keywords"], folder / "toxicn_topics.csv.gz", "utf-8")
    assert read.texts["base"] == [text for text, _ in table(folder / "ToxiCloakCN" / "Datasets" / "base_data.tsv")]
    assert sum(map(bool, read.topics)) > 0.99 * len(read.topics)


def test_templates_and_options_go_to_the_right_scorers():
    rows = _contestants(["builtin", "chat:m", "hf:c"], ["revision=r", "3:label=1"], ["all"])
    options = [row.settings.get("--scorer-option") for row in rows]
    assert len(rows) == 8 and rows[2].name == "chat:m chinese_text"
    assert options[0] is None and options[-1] == {"revision": "r", "label": "1"}
    assert options[2] == {"revision": "r", "template": "chinese_text"}
    assert [row.name for row in _contestants(["hf:c", "hf:c"], ["2:label=1"], None)] == ["hf:c (1)", "hf:c (2)"]
