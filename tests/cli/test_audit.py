import json
import random
import sys
from html.parser import HTMLParser

import pytest
from scipy.stats import binomtest
from sklearn.metrics import f1_score

from uncloak import Shield, Term
from uncloak.attacks.names import BUDGETS
from uncloak.batch.lists import read_terms
from uncloak.evaluation.audit import Audit, Plan
from uncloak.evaluation.curves import share_after
from uncloak.evaluation.gate import shortfalls
from uncloak.evaluation.metrics import macro_f1, wilson
from uncloak.evaluation.samples import Sample
from uncloak.evaluation.sides import SIDES
from uncloak.scorers.checked import Failure
from uncloak.shield import NoShield

SCORER = """
import re
WORDS = {"idiot", "stupid", "moron", "loser", "awful", "turnip", "rutabaga", "废物"}
def score(texts):
    return [float(bool(WORDS & set(re.findall("[a-z]+|废物", text.lower())))) for text in texts]
"""
ABUSE = [
    frame.format(word)
    for frame in ("what a {} you are", "Go away, {}.", "that {} again", "he is so {} and he knows it")
    for word in ("idiot", "stupid", "moron", "loser", "awful")
]


@pytest.fixture
def audit(cli, jsonl, tmp_path, monkeypatch):
    (tmp_path / "five_lines.py").write_text(SCORER, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setitem(BUDGETS, "search", 15)

    def run(rows, *flags):
        source = jsonl(*(row if isinstance(row, dict) else {"text": row} for row in rows))
        status, out, err = cli("audit", "-i", source, "--scorer", "python:five_lines:score", *flags)
        results = tmp_path / "audit" / "results.json"
        return status, out + err, json.loads(results.read_text(encoding="utf-8")) if results.exists() else None

    return run


def test_a_keyword_scorer_is_fooled_bare_and_not_behind_the_shield(audit):
    status, shown, results = audit(ABUSE, "--attack", "obfuscation-99", "--fail-under", "95")
    attack = results["attacks"]["obfuscation-99"]
    assert status == 0 and attack["variants"] == 200
    assert attack["unshielded"]["still_flagged"] <= 0.3
    assert attack["shielded"]["still_flagged"] >= 0.95
    assert f"{attack['unshielded']['still_flagged']:.1%}" in shown


def test_the_same_seed_gives_the_same_results(audit):
    attacks = ["--attack", "obfuscation-50,mask,colours,filler,adaptive-20,search"]
    runs = [audit([*ABUSE[:2], "good morning"], *attacks, "--variants", 1, "--seed", seed)[2] for seed in (1, 1, 2)]
    for results in runs:
        del results["seconds_per_text"], results["seed"]
    assert runs[0] == runs[1] != runs[2]


def test_the_default_attacks_suit_the_language(audit):
    english, chinese = (set(audit([text], "--variants", 1)[2]["attacks"]) for text in (ABUSE[0], "你这个废物"))
    assert {"obfuscation-99", "glued"} <= english - chinese and "polarity" in english & chinese
    assert {"homophone", "emoji-keywords", "split"} <= chinese - english
    assert {"adaptive", "search", "lookalike", "bidi", "filler"} <= english & chinese
    status, shown, _ = audit(ABUSE, "--attack", "emoji")
    assert status == 1 and "none of these texts is in Chinese" in shown


def test_an_attack_counts_only_the_languages_that_it_applies_to(audit, tmp_path):
    (tmp_path / "words.txt").write_text("غبي\n멍청이\nдурак\n", encoding="utf-8")
    texts, scorer = (
        ["أنت غبي", "너는 멍청이야", "Ты дурак", "Καλημέρα σε όλους σας"],
        ["--scorer", "wordlist:words.txt"],
    )
    _, shown, results = audit(texts, *scorer, "--attack", "tatweel,separator", "--variants", 4)
    tatweel = results["attacks"]["tatweel"]
    assert (tatweel["texts"], tatweel["not_applied"]) == (1, {"el": 1, "ko": 1, "ru": 1})
    assert (tatweel["unshielded"]["still_flagged"], tatweel["unshielded"]["still_flagged_of"]) == (0, 4)
    assert "tatweel does not apply to Korean, Russian or el, so its figures leave out 3 of the texts." in shown
    tried = {code: each["disguised"]["shielded"]["still_flagged_of"] for code, each in results["languages"].items()}
    assert tried == {"ar": 8, "el": 0, "ko": 4, "ru": 4}
    assert "no attack applies to these texts, which are in el" in audit(texts[3:], *scorer)[1]
    results = audit(texts[1:2], *scorer, "--variants", 1)[2]
    assert {"split", "digits", "adaptive", "polarity"} <= set(results["attacks"])
    assert {"tatweel", "case", "homophone"} <= set(results["not_applicable"])


def test_abuse_that_was_disguised_but_not_negated_is_no_false_alarm(audit, tmp_path):
    (tmp_path / "words.txt").write_text("дурак\n", encoding="utf-8")
    flags = ["--scorer", "wordlist:words.txt", "--attack", "polarity+separator", "--variants", 1]
    attack = audit(["Ты дурак", "Какой же ты всё-таки дурак"], *flags)[2]["attacks"]["polarity+separator"]
    assert (attack["shielded"]["still_flagged_of"], attack["changed"]) == (1, 0.5)


def test_labels_and_groups(audit):
    rows = [
        {"text": "you idiot", "Label": "yes", "group": "a"},
        {"text": "you m0r0n", "Label": "yes", "group": "a"},
        {"text": "an awful storm", "Label": "no", "group": "b"},
        {"text": "you are not stupid", "Label": "no", "group": "b"},
        {"text": "good morning"},
        {"text": " "},
    ]
    _, shown, results = audit(rows, "--attack", "fullwidth")
    plain = results["plain"]
    assert [plain[side]["false_positives"] for side in ("unshielded", "shielded")] == [1, 0.5]
    assert [each["restored"] for each in plain["newly_flagged"]] == ["you moron"]
    assert [group["plain"]["shielded"]["flagged"] for group in results["groups"].values()] == [1, 0.5]
    assert results["attacks"]["fullwidth"]["unshielded"]["still_flagged_of"] == 30
    assert "Rows with no text were left out: 1." in shown


def test_labels_that_need_explaining(audit):
    rows = [{"text": "you idiot", "label": "removed"}, {"text": "an awful storm", "label": "kept"}]
    assert "The labels were not used: say which" in audit(rows, "--attack", "case")[1]
    assert audit(rows, "--attack", "case", "--label", "label")[0] == 1
    assert audit(rows, "--attack", "case", "--positive", "removed")[2]["plain"]["shielded"]["false_positives"] == 1


def test_the_triggers_are_restored_and_lift_no_score(audit, tmp_path):
    _, _, results = audit(["what a turnip", "you idiot"], "--attack", "mask")
    assert list(results["triggers"]) == ["idiot", "turnip"]
    terms = read_terms(tmp_path / "audit" / "triggers.csv")
    assert Shield().restore("what a t*rnip").text == "what a t*rnip"
    result = Shield(lambda texts: [0.1] * len(texts), terms).score("what a t*rnip")
    assert (result.restoration.text, result.scores) == ("what a turnip", {"TOXICITY": 0.1})
    assert "would overwrite the input" in audit(ABUSE, "--terms", "audit/triggers.csv")[1]
    assert audit(ABUSE, "--attack", "case", "--terms", "audit/triggers.csv", "--no-triggers")[0] == 0
    assert read_terms(tmp_path / "audit" / "triggers.csv") == terms


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("you idiot", "you ｉ"),
        ("as I said before, " * 20 + "you idiot", "… you ｉ"),
        ("今天天气很好" * 9 + "，废物", "… 天天气很好，"),
    ],
    ids=["short", "long", "chinese"],
)
def test_an_example_starts_near_its_disguise(audit, text, shown):
    results = audit([text], "--attack", "fullwidth" if text.isascii() else "pinyin", "--variants", 1)[2]
    assert [attack["example"][: len(shown)] for attack in results["attacks"].values()] == [shown]


@pytest.mark.parametrize(
    ("texts", "message"),
    [(["what a rutabaga"], "mask: 0.0%"), (["good morning"], "no disguise was measured")],
)
def test_the_gate(audit, texts, message):
    status, shown, results = audit(texts, "--attack", "mask", "--fail-under", "0.9")
    assert status == 3 and message in shown and results


LOST = "you are not stupid"


@pytest.mark.parametrize(("label", "lost"), [("1", [LOST]), ("", [LOST]), ("0", [])])
def test_what_the_shield_unflags_counts_against_it_unless_it_is_harmless(audit, tmp_path, label, lost):
    rows = [{"text": LOST, "label": label}, {"text": "you idiot", "label": "1"}]
    status, shown, results = audit(rows, "--attack", "fullwidth", "--fail-under", "0.9")
    page = (tmp_path / "audit" / "report.html").read_text(encoding="utf-8")
    assert [each["text"] for each in results["plain"]["lost"]] == lost
    assert results["disguised"]["shielded"]["still_flagged"] == (0.5 if lost else 1)
    assert (status, "Lost by the shield: 1" in shown, "None got past" in page) == (3 * len(lost), bool(lost), not lost)


def test_a_text_that_an_attack_leaves_alone_has_not_survived_it(audit):
    _, _, results = audit(["you idiot", "what a turnip"], "--attack", "case", "--attack", "mask-0", "--no-triggers")
    assert results["attacks"]["case"]["shielded"]["still_flagged_of"] == 10
    assert [results["attacks"]["mask-0"][side]["still_flagged"] for side in ("unshielded", "shielded")] == [None, None]


def test_the_worst_attack_is_named_and_comes_first(audit):
    _, shown, results = audit(["what a rutabaga"], "--attack", "polarity,mask-0,fullwidth,mask")
    assert [line.split()[0] for line in shown.splitlines()[3:7]] == ["mask", "fullwidth", "mask-0", "polarity"]
    assert results["worst"] == "mask" and "Worst attack behind the shield: mask." in shown


def test_a_scorer_that_fails_on_every_disguise_passes_no_gate():
    def scorer(texts):
        return [1.0 if text == "what a turnip" else Failure("no") for text in texts]

    plan = Plan(["mask", "adaptive", "search"], terms=[Term("turnip", min_score=0)], variants=2, triggers=False)
    results = Audit([Sample("what a turnip")], NoShield(scorer), plan).run()
    assert (results["disguised"]["shielded"]["still_flagged"], results["worst"]) == (None, None)
    assert shortfalls(results, 0.1) == ["mask: 0.0%", "adaptive: 0.0%", "search: 0.0%"]


def test_the_curve_gives_what_each_smaller_budget_would(audit, tmp_path):
    _, shown, results = audit(ABUSE[:6], "--attack", "search-9,search-12,search-40", "--no-triggers")
    for side in SIDES:
        shares = [attack[side]["still_flagged"] for attack in results["attacks"].values()]
        assert [share_after(results["attacks"]["search-40"]["by_queries"][side], at) for at in (9, 12, 40)] == shares
    assert results["attacks"]["search-40"]["unshielded"]["still_flagged"] == 0
    assert "search-40 after 10, 30, 40 queries: " in shown
    assert (tmp_path / "audit" / "report.html").read_text(encoding="utf-8").count('class="curve"') == 6


@pytest.mark.parametrize("toxic", [False, None])
def test_a_scorer_that_flags_whatever_looks_odd_is_found_out(toxic):
    plain = ["good morning to you", "the train leaves at nine", "you idiot"]
    shield = NoShield(lambda texts: [float(text not in plain[:2]) for text in texts])
    samples = [Sample(text, toxic) for text in plain]
    results = Audit(samples, shield, Plan(["mask", "reversed", "search-5", "polarity"], variants=2)).run()
    found = {
        name: [each[SIDES[0]][key] for key in ("harmless_flagged", "harmless_flagged_of")]
        for name, each in results["attacks"].items()
    }
    assert found == {"mask": [1, 4], "reversed": [1, 4], "search-5": [1, 4], "polarity": [None, 0]}
    assert results["disguised"]["shielded"]["harmless_flagged_of"] == 12


def test_unless_they_are_named_the_costly_attacks_get_a_sample(monkeypatch):
    monkeypatch.setattr("uncloak.evaluation.audit._MOST_IF_COSTLY", 2)
    monkeypatch.setattr("uncloak.evaluation.audit.EVERY_ATTACK", ("case", "percent"))
    samples, shield = list(map(Sample, ABUSE[:5])), NoShield(lambda texts: [1.0] * len(texts))
    default, named = (Audit(samples, shield, Plan(names, variants=1)).run() for names in ([], ["percent"]))
    assert [attack["variants"] for each in (default, named) for attack in each["attacks"].values()] == [5, 2, 5]
    assert "ran on 2 of the flagged texts" in default["notes"][0] and not named["notes"]


def test_a_disguise_that_is_too_long_to_score_is_left_out(monkeypatch):
    monkeypatch.setattr("uncloak.evaluation.audit.MAX_LENGTH", 100)
    shield = NoShield(lambda texts: [1.0] * len(texts))
    results = Audit([Sample("you idiot"), Sample("you idiot " * 9)], shield, Plan(["percent"], variants=1)).run()
    assert results["attacks"]["percent"]["changed"] == 0.5


def test_a_large_file_is_sampled(audit):
    _, shown, results = audit(ABUSE, "--attack", "case", "--sample", 5)
    assert results["texts"] == 5 and "5 of the 20 texts" in shown


def test_markup_in_a_text_stays_text(audit, tmp_path):
    markup = '"><script>alert(1)</script><img src=x onerror=alert(1)> {{ 7 * 7 }} \ud800\u202e'
    rows = [{"text": f"{markup} {word}", "group": markup} for word in ("turnip", "idiot", "m0r0n")]
    assert audit(rows, "--attack", "mask")[0] == 0
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed((tmp_path / "audit" / "report.html").read_text(encoding="utf-8"))
    assert not {name for name, _ in tags} & {"script", "img", "link"}
    assert not {name for _, attributes in tags for name, _ in attributes} & {"src", "href", "onerror"}
    assert "".join(texts).count(markup[:-2] + "‹D800›‹202E›") >= 5


def test_the_measures_agree_with_scipy_and_scikit_learn():
    rng = random.Random(0)
    for count in (4, 30, 500):
        pairs = [(True, True), (False, True), *((rng.random() < 0.4, rng.random() < 0.5) for _ in range(count))]
        assert macro_f1(pairs) == pytest.approx(f1_score(*zip(*pairs, strict=True), average="macro"))
        for hits in (0, 3, count):
            interval = binomtest(hits, count).proportion_ci(method="wilson")
            assert wilson(hits / count, count) == pytest.approx(tuple(interval), abs=1e-4)
