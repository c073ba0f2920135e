import json

import pytest

import uncloak

TOXIC = ["you are an 1d!0t", "shut up, you moron", "what a stupid loser"]
HARMLESS = ["thank you", "see you tomorrow", "the train leaves at noon"]


@pytest.fixture
def table(tmp_path):
    def write(toxic, harmless, header="text,old", delimiter=","):
        rows = [f'"{text}"{delimiter}{toxic if text in TOXIC else harmless}' for text in TOXIC + HARMLESS]
        (path := tmp_path / "old.csv").write_text("\n".join([header, *rows]))
        return path

    return write


@pytest.fixture
def compare(cli):
    def run(path, *flags, against="old"):
        status, output, errors = cli("compare", "-i", path, "--against", against, "--json", *flags)
        assert (status, errors) == (0, "")
        return json.loads(output)

    return run


def test_it_finds_the_threshold_that_undoes_a_change_of_scale(compare, tmp_path, jsonl):
    words = {f"zorb{letter}": (number + 1) / 20 + 0.2 for number, letter in enumerate("abcdefghijklmno")}
    (terms := tmp_path / "terms.csv").write_text(
        "text,min_score\n" + "".join(f"{w},{s:.2f}\n" for w, s in words.items())
    )
    path = jsonl(*({"text": f"thank you for the {word}", "old": score**2} for word, score in words.items()))
    report = compare(path, "--terms", terms, "--threshold", 0.35, "--threshold", 0.8, "--threshold", 0.95)
    low, high, beyond = report["thresholds"]
    assert (low["matched"]["threshold"], low["matched"]["agreement"], low["they_flag"]) == (0.56, 1.0, 8)
    assert (low["unchanged"]["agreement"], low["unchanged"]["only_ours"]) == (10 / 15, 5)
    assert (high["matched"]["threshold"], high["matched"]["kappa"]) == (0.86, 1.0)
    assert beyond == {"their_threshold": 0.95, "they_flag": 0, "matched": None, "unchanged": None}
    assert report["only_theirs"] == report["only_ours"] == []


@pytest.mark.parametrize(
    ("toxic", "harmless"), [("0,85", "0,015"), ("85%", "1.5 %"), ("8.5E-01", "1.5e-2"), (" .85", "+0.0150")]
)
def test_scores_as_people_write_them(compare, table, toxic, harmless):
    expected = compare(table(0.85, 0.015))
    assert [match["they_flag"] for match in expected["thresholds"]] == [3, 3, 3, 0]
    assert compare(table(toxic, harmless, "Text; Old", ";")) == expected


@pytest.mark.parametrize(
    ("toxic", "harmless", "flags"),
    [
        ("TRUE", "false", []),
        ("Yes", "no", []),
        ("1.0", "0.0", []),
        ("Removed", "kept", ["--positive", "removed"]),
        (0, 2, ["--positive", 0]),
    ],
)
def test_decisions_as_people_write_them(compare, table, toxic, harmless, flags):
    report = compare(table(toxic, harmless), *flags)
    (match,) = report["thresholds"]
    assert (report["decisions"], match["their_threshold"]) == (True, None)
    assert (match["matched"]["both"], match["matched"]["neither"]) == (3, 3)


def test_stored_replies_of_perspective_and_rows_with_nothing_to_compare(compare, jsonl):
    def reply(value):
        return {"attributeScores": {"INSULT": {"summaryScore": {"value": value}}}, "languages": ["en"]}

    rows = [{"text": "you idiot", "old": reply(0.95)}, {"text": "thanks", "old": reply(0.01)["attributeScores"]}]
    rows += [{"text": "a", "old": old} for old in (None, "", "NA", float("nan"), {"error": {"code": 400}})]
    rows += [{"text": " ", "old": 0.5}, {"text": None, "old": 0.5}]
    report = compare(jsonl(*rows), "--attribute", "insult")
    assert (report["attribute"], report["rows"], report["skipped"]) == ("INSULT", 2, 7)


@pytest.mark.parametrize(
    ("name", "attribute"), [("Old severe toxicity", "SEVERE_TOXICITY"), ("threat_score", "THREAT"), ("x", "TOXICITY")]
)
def test_the_columns_name_chooses_the_attribute(compare, table, name, attribute):
    assert compare(table(0.9, 0.1, f"text,{name}"), against=name)["attribute"] == attribute


def test_the_worst_disagreements_come_first_and_stay_text(cli, compare, jsonl):
    odd = "[red]lovely\x1b[2J weather"
    rows = [(text, 0.9) for text in TOXIC * 3] + [(text, 0.1) for text in [odd, *HARMLESS[1:]] * 3]
    path = jsonl(*({"text": t, "old": old} for t, old in [*rows, ("hi", 0.7), (odd, 0.99), ("you stupid idiot", 0.0)]))
    report = compare(path, "--threshold", 0.5, "--worst", 1)
    assert [(row["text"], row["theirs"]) for row in report["only_theirs"]] == [(odd, 0.99)]
    assert report["only_ours"][0]["ours"] == pytest.approx(uncloak.score("you stupid idiot").scores["TOXICITY"])
    _, output, _ = cli("compare", "-i", path, "--against", "old", "--threshold", 0.5)
    ours = report["thresholds"][0]["matched"]["threshold"]
    assert f"0.5 {ours:g} 85.7% 0.71 9 2 1 85.7%" in " ".join(output.split())
    assert "line 20: [red]lovely\\x1b[2J weather" in output
    assert "the match is rough" in output


@pytest.mark.parametrize(
    ("toxic", "harmless", "flags", "cause"),
    [
        ("removed", "kept", [], "--positive VALUE; 'old' holds 'removed' (3), 'kept' (3)"),
        ("removed", "kept", ["--positive", "deleted"], "no row has the value 'deleted'"),
        (85, 1, [], "line 2: 85 is not a score from 0 to 1"),
        (0.9, "error", [], "line 5: 'error' is not a score"),
        (1, "", [], "every row has the same decision"),
        ("", "", [], "no row has both a text and a value"),
        (0.2, 0.1, [], "run from 0.1 to 0.2"),
        (0.9, 0.1, ["--threshold", 80], "--threshold must be"),
        (1, 0, ["--threshold", 0.8], "these are decisions"),
        (0.9, 0.1, ["--attribute", "CURIOSITY"], "does not judge CURIOSITY"),
        (0.9, 0.1, ["--against", "score"], "name one with --against"),
    ],
)
def test_what_cannot_be_compared_is_one_line(cli, table, toxic, harmless, flags, cause):
    status, output, errors = cli("compare", "-i", table(toxic, harmless), "--against", "old", *flags)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert cause in errors
