import pytest

from uncloak import InputError, Term
from uncloak.batch.lists import read_lookalikes, read_terms

PLAIN = [Term("zorblat"), Term("free coins")]
FULL = [Term("zorblat", "rival", 0.75, True), Term("free coins")]


@pytest.mark.parametrize(
    ("name", "content", "terms"),
    [
        ("a.txt", "zorblat\nfree coins", PLAIN),
        ("a.txt", "\ufeff# my list\r\n zorblat \r\n\r\nfree coins\r\n", PLAIN),
        ("a.txt", "text\n#tag\nNA\nwell, no\n", [Term("text"), Term("#tag"), Term("NA"), Term("well, no")]),
        ("a.csv", '"zorblat"\nfree coins,,\n', PLAIN),
        ("a.csv", "```csv\ntext\nzorblat\nfree coins\n```\n", PLAIN),
        ("a.csv", "text\nzorblat\ntext\nfree coins\n", PLAIN),
        ("a.csv", 'text\nzorblat,\n "free coins"\n,\n', PLAIN),
        ("a.csv", "Term\nzorblat\nfree coins\n", PLAIN),
        ("a.csv", "text,category,min_score,exact\nzorblat,rival,0.75,true\nfree coins,,,\n", FULL),
        ("a.txt", "text,category,min_score,exact\nzorblat,rival,75%,yes\nfree coins\n", FULL),
        ("a.csv", "Banned;;;\n\n Text ;Category;Min Score;EXACT\nzorblat;rival;0,75;TRUE\n;;;\nfree coins;;;\n", FULL),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, content, terms):
    (tmp_path / name).write_bytes(content.encode())
    assert read_terms(tmp_path / name) == terms


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"text,min_score\na,high\n", "line 2: min_score"),
        (b"text,min_score\na,90\n", "line 2: min_score"),
        (b"text,exact\na,perhaps\n", "line 2: exact"),
        (b"text,min_score\na,0,9\n", "line 2: more cells"),
        (b"text,minscore\na,0.2\n", "minscore"),
        (b"zorblat,rival,0.5\n", "add a header"),
        (b"text\nzorblat,rival,0.5\n", "line 2: more cells"),
        ("café".encode("cp1252"), "--encoding"),
        ("zorblat".encode("utf-16-le"), "--encoding"),
    ],
)
def test_an_unclear_list_names_the_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_terms(tmp_path / "a.csv")


def test_lookalikes(tmp_path):
    (tmp_path / "a.txt").write_text("# mine\nl 🥐 ⌊\n", encoding="utf-8")
    assert read_lookalikes(tmp_path / "a.txt") == {"l": ["🥐", "⌊"]}
    (tmp_path / "a.txt").write_text("4 a\n")
    with pytest.raises(InputError, match="line 1"):
        read_lookalikes(tmp_path / "a.txt")


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.jsonl", "a.json", "a.tsv"])
def test_a_list_may_have_any_format(save, name):
    rows = [("zorblat", "rival", 0.75, True), ("free coins", None, None, None)]
    names = ("Term", "category", "min_score", "exact")
    assert read_terms(save(name, [dict(zip(names, row, strict=True)) for row in rows])) == FULL


def test_a_workbook_needs_a_header(save):
    with pytest.raises(InputError, match="add a header"):
        read_terms(save("a.xlsx", [{"zorblat": "free coins"}]))
