import pandas as pd
import pytest

from uncloak.training.labelled import read_labelled

ROWS = [(f"comment {number}", number % 2 == 1) for number in range(20)]
FRAME = pd.DataFrame(
    [*((text, float(toxic)) for text, toxic in ROWS), ("new", None), (None, 1)], columns=["Text", "label"]
)
SAVERS = {
    "a.csv.gz": lambda path: FRAME.to_csv(path, sep=";", decimal=","),
    "a.json": lambda path: FRAME.to_json(path, orient="records"),
    "a.parquet": FRAME.to_parquet,
    "a.xlsx": lambda path: FRAME.to_excel(path, startrow=2, engine="openpyxl"),
}


@pytest.mark.parametrize("name", SAVERS)
def test_labels_come_in_any_format_and_in_shards(tmp_path, name):
    SAVERS[name](tmp_path / name)
    assert read_labelled(tmp_path / name, "utf-8", "text", "label", []) == ROWS
    assert read_labelled(tmp_path, "utf-8", "text", "label", []) == ROWS


def test_the_command_takes_the_readers_flags(cli, tmp_path):
    SAVERS["a.xlsx"](tmp_path / "a.xlsx")
    arguments = ["train", "-i", tmp_path / "a.xlsx", "-o", tmp_path / "model"]
    assert "has no sheet 'May'" in cli(*arguments, "--sheet", "May")[2]
    assert "not a Parquet file" in cli(*arguments, "--input-format", "parquet")[2]


def test_a_later_suggestion_replaces_the_earlier_one_but_votes_all_count(jsonl):
    rows = [{"text": f"text {number}", "label": number % 2} for number in range(24)]
    again = [{"text": "text 0", "label": 1}, {"text": "text 1", "label": None}]
    assert len(read_labelled(jsonl(*rows, *again), "utf-8", "text", "label", [])) == 25
    suggested = [{"format": 1, "attribute_scores": {}, "community_id": "", **row} for row in rows + again]
    elsewhere = suggested[2] | {"community_id": "games", "label": 1}
    read = read_labelled(jsonl(*suggested, elsewhere), "utf-8", "text", "label", [])
    assert (len(read), read[:3]) == (25, [("text 0", True), ("text 1", True), ("text 2", False)])
    newer = [row | {"SELF_HARM": row["label"]} for row in suggested[2:]]
    assert len(read_labelled(jsonl(*suggested[:2], *newer), "utf-8", "text", "SELF_HARM", [])) == 23
