"""The one reader, on files as people save them."""

import csv
import datetime
import gzip
import io
import json
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from uncloak import InputError
from uncloak.batch import files
from uncloak.batch.formats import delimited, objects
from uncloak.batch.rows import read_rows

ROWS = [["007", "NA"], ["2", 'one, two; "three"\nfour'], ["3", ""], ["", "café"]]
CSV = 'id,text\n007,NA\n2,"one, two; ""three""\nfour"\n3,\n,café\n'
SEMICOLONS = 'id;text\n007;NA\n2;"one, two; ""three""\nfour"\n3;\n;café\n'
OBJECTS = [{"id": number, "text": text} for number, text in ROWS]
JSONL = "".join(json.dumps(row) + "\n" for row in OBJECTS)


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_rows(tmp_path / name, **options))


def pairs(rows):
    return [[row.get("id") or "", row.text("text")] for row in rows]


FORMS = {
    "clean": ("a.csv", CSV),
    "byte-order mark": ("a.csv", "\ufeff" + CSV),
    "CRLF": ("a.csv", CSV.replace("\n", "\r\n").replace('"\r\nfour', '"\nfour')),
    "CR": ("a.csv", CSV.replace("\n", "\r").replace('"\rfour', '"\nfour')),
    "no last newline": ("a.csv", CSV[:-1]),
    "semicolons": ("a.csv", SEMICOLONS),
    "Excel's hint": ("a.csv", "sep=;\n" + SEMICOLONS),
    "tabs": ("a.tsv", 'id\ttext\n007\tNA\n2\t"one, two; ""three""\nfour"\n3\t\n\tcafé\n'),
    "tabs as .txt": ("a.txt", 'id\ttext\n007\tNA\n2\t"one, two; ""three""\nfour"\n3\t\n\tcafé\n'),
    "empty rows": ("a.csv", "\n,\n" + CSV.replace("NA\n", "NA\n\n,\n  \n") + "\n\n"),
    "title": ("a.csv", "Comments of March,\nExported: 1 April,by Ann\n" + CSV),
    "title with a comma": ("a.csv", "Our comments, unsorted\n" + CSV),
    "title in two cells": ("a.csv", "Exported by,Ann\n" + CSV),
    "title like a column": ("a.csv", "TEXT\n" + SEMICOLONS),
    "title like a column, padded": ("a.csv", "Text;\n;\n" + SEMICOLONS),
    "quoted header": ("a.csv", CSV.replace("id,text", '"id", "text"')),
    "title, apart": ("a.csv", "Comments,March\n\n" + CSV),
    "header in capitals": ("a.csv", CSV.replace("id,text", " ID , Text ")),
    "spaces after commas": ("a.csv", 'id, text\n007, NA\n2, "one, two; ""three""\nfour"\n3, \n, café\n'),
    "a space before a quote": ("a.csv", CSV.replace('2,"', '2, "')),
    "short row": ("a.csv", CSV.replace("3,\n", "3\n")),
    "empty columns": ("a.csv", CSV.replace("text\n", "text,,\n").replace("NA\n", "NA,,,,\n")),
    "two files joined": ("a.csv", CSV.replace("3,\n", "\ufeffid,text\n3,\n")),
    "no suffix": ("a", CSV),
    "JSON Lines": ("a.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n\r\n")),
    "JSON Lines as .json": ("a.json", JSONL),
    "JSON Lines as .txt": ("a.txt", JSONL),
    "JSON Lines as .csv": ("a.csv", JSONL),
    "array": ("a.json", json.dumps(OBJECTS)),
    "indented array": ("a.JSON", "\ufeff\n\n\n" + json.dumps(OBJECTS, indent=4).replace("\n", "\r\n")),
    "array as .jsonl": ("a.jsonl", json.dumps(OBJECTS, indent=1)),
    "gzip": ("a.csv.gz", gzip.compress(CSV.encode())),
    "gzip, unnamed": ("a.csv", gzip.compress(CSV.encode())),
    "gzip in two members": ("a.csv.gz", gzip.compress(CSV[:3].encode()) + gzip.compress(CSV[3:].encode())),
    "zstd": ("a.jsonl.zst", zstd(JSONL.encode())),
    "zstd in two frames": ("a.jsonl.zst", zstd(JSONL[:30].encode()) + zstd(JSONL[30:].encode())),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, form):
    assert pairs(read(tmp_path, *FORMS[form])) == ROWS


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx"])
@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
def test_binary_formats_are_known_by_their_content(tmp_path, save, name, wrap):
    assert pairs(read(tmp_path, "download", wrap(save(name, OBJECTS).read_bytes()))) == ROWS


@pytest.mark.parametrize(("encoding", "text"), [("gbk", "你好"), ("utf-16", "你好 é"), ("cp1252", "café “x”")])
@pytest.mark.parametrize(("name", "form"), [("a.csv", "id;text\n1;{}\n"), ("a.txt", "{}\n"), ("a.json", '["{}"]')])
def test_other_encodings_need_the_flag(tmp_path, encoding, text, name, form):
    content = form.format(text).encode(encoding)
    assert [row.text("text") for row in read(tmp_path, name, content, encoding=encoding)] == [text]
    with pytest.raises(InputError, match="--encoding"):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.txt", '\ufeffone, two\r\n\r\n text \n"three\n{four}', ["one, two", " text ", '"three', "{four}"]),
        ("a.txt", "call, text, or write\nthanks, all\n", ["call, text, or write", "thanks, all"]),
        ("a.csv", 'text\nwell, no\n"a ""b"""\ntext\n', ["well, no", 'a "b"', "text"]),
        ("a.csv", "id,text\n1, padded \n2,a\0b\n", [" padded ", "a\0b"]),
        ("a.tsv", 'id\ttext\n1\t"no" he said\n2\t"open\n3\tshut"\n', ['"no" he said', '"open', 'shut"']),
        ("a.csv", "Text,text\nupper,lower\n", ["lower"]),
        ("a.csv", "", []),
        ("a.csv", "id,text\n", []),
        ("a.json", " [ ] ", []),
    ],
)
def test_a_text_is_kept_as_written(tmp_path, name, content, texts):
    assert [row.text("text") for row in read(tmp_path, name, content)] == texts


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Report\nid;Body\n1;hi\n", r"--column \(the fields are 'id', 'Body'\)"),
        ("a.csv", "user,type,body\nann,text,hi\nbob,text,ho\n", "the fields are 'user', 'type', 'body'"),
        ("a.csv", "time, type, body\n9:30, text, hi\n", "the fields are 'time', 'type', 'body'"),
        ("a.csv", "text,text\na,b\n", "two columns are named 'text'"),
        ("a.csv", "Text,TEXT\na,b\n", "several fields could be 'text'"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,well, no\n', "line 4: more cells"),
        ("a.csv", 'id,text\n1,"never closed\n2,b\n', "line 2: .*check its quotes"),
        ("a.csv", "id,text\n".encode("utf-16-le"), "--encoding"),
        ("a.csv", "you idiot\nhello\n", "no header, add --input-format lines"),
        ("a", "just a line\n", "--input-format lines"),
        ("a.json", '[{"text": "a"}, {"text": "b"}', "item 2: .*cut short"),
        ("a.json", '[{"text": "a"}, {"text": b}]', "item 2: not JSON"),
        ("a.json", '[{"text": "a"}, 5]', "item 2: expected an object"),
        ("a.json", '[{"text": "a"}] [{"text": "b"}]', "more follows"),
        ("a.json", '{\n "messages": [{"text": "a"}]\n}', "expected an array"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-6], "cut short"),
        ("a.csv.zst", zstd(CSV.encode())[:-6], "cut short"),
        ("a.parquet", CSV, "not a Parquet file"),
        ("a.xlsx", CSV, "not an xlsx workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as a plain .xlsx"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unclear_file_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", '{"text": "' + "a" * 500), ("a.csv", 'id,text\n1,"' + "a\n" * 500), ("a.json", '["' + "a" * 500)],
    ids=["jsonl", "csv", "json"],
)
def test_an_endless_row_is_not_held_in_memory(tmp_path, monkeypatch, name, content):
    for module in (files, delimited, objects):
        monkeypatch.setattr(module, "LONGEST_ROW", 100)
    monkeypatch.setattr(csv, "field_size_limit", lambda _: None)
    with pytest.raises(InputError, match=r"(line|item) \d: .*over 100 characters"):
        read(tmp_path, name, content)


CELLS = st.text(st.sampled_from('a ,;\t"\r\n|é\\'), max_size=6)


@example([("", 'it ends \\"\nand goes on')], ",", 0)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=6), st.sampled_from(",;|"), st.sampled_from([0, csv.QUOTE_ALL]))
def test_what_the_csv_module_writes_reads_back(tmp_path, rows, delimiter, quoting):
    rows, file = [[str(number), *cells] for number, cells in enumerate(rows)], io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([["id", "text", "note"], *rows])
    assert [list(row.fields.values()) for row in read(tmp_path, "a.csv", file.getvalue())] == rows


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text('a"\\]},\n😀 ', max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.fixed_dictionaries({"value": VALUES}), max_size=4), st.sampled_from([None, 1]), st.integers(1, 9))
def test_an_array_reads_the_same_wherever_it_is_cut(tmp_path, monkeypatch, rows, indent, size):
    monkeypatch.setattr(files, "_PIECE", size)
    monkeypatch.setattr(objects, "_REFILL", size)
    found = read(tmp_path, "a.json", json.dumps(rows, indent=indent))
    assert [row.fields for row in found] == [json.loads(row.line) for row in found] == rows
    assert not any("\n" in row.line for row in found)


@pytest.mark.parametrize("plain_rows", [0, 1100])
def test_quotes_may_be_escaped_as_spark_does(tmp_path, plain_rows):
    lines = [r'"say \"hi\"",1', r"C:\new\\,2", r'"a\",b",3', r'"x, \\",4', '"two', r'\"lines\"",5', '"""usual""",6']
    (path := tmp_path / "in.csv").write_text("\n".join(["text,id", *["hello,0"] * plain_rows, *lines]))
    texts = [row.text("text") for row in read_rows(path)][plain_rows:]
    assert texts == ['say "hi"', "C:\\new\\\\", 'a",b', "x, \\", 'two\n"lines"', '"usual"']


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook_as_people_save_it(tmp_path):
    path, day = tmp_path / "a.xlsx", datetime.datetime(2024, 2, 1)
    rows = [["Comments"], [], [None, "ID", " Text "], [None, 7, 42], [], [None, day, None, "stray"], [None, 3, "=hi"]]
    book = workbook(path, Notes=[["Read me"]], Data=[*rows, [None, 4, "a_x000D_b"], [None, 5, "#N/A"]])
    book["Data"]["B4"].number_format = "000"
    book.save(path)
    found = list(read_rows(path))
    assert pairs(found) == [["007", "42"], [day, ""], [3, "=hi"], [4, "a\rb"], [5, "#N/A"]]
    assert found[1].fields["column 4"] == "stray"
    assert found[1].place.endswith("sheet 'Data', row 6")


def test_a_workbook_gives_results_of_formulas_and_rows_beyond_its_stated_size(tmp_path):
    workbook(tmp_path / "made.xlsx", Data=[["id", "text"], ["=1+1", "a"], [3, "b"]])
    with zipfile.ZipFile(tmp_path / "made.xlsx") as made, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as saved:
        for name in made.namelist():
            part = made.read(name).replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>")
            saved.writestr(name, part.replace(b'ref="A1:B3"', b'ref="A1:A1"'))
    assert pairs(read_rows(tmp_path / "a.xlsx")) == [[2, "a"], [3, "b"]]


def test_of_two_likely_sheets_the_user_chooses(tmp_path):
    path = tmp_path / "a.xlsx"
    workbook(path, March=[["text"], ["a"]], April=[["text"], ["b"]])
    assert [row.text("text") for row in read_rows(path, sheet="april")] == ["b"]
    for options, cause in (({}, "--sheet"), ({"sheet": "May"}, "'March', 'April'"), ({"any_of": ["body"]}, "'text'")):
        with pytest.raises(InputError, match=cause):
            list(read_rows(path, **options))


def test_parquet_texts_may_be_null_or_bytes(tmp_path):
    pq.write_table(pa.table({"Text": [b"caf\xc3\xa9", None]}), tmp_path / "a.parquet")
    assert [row.text("text") for row in read_rows(tmp_path / "a.parquet")] == ["café", ""]
    with pytest.raises(InputError, match="the fields are 'Text'"):
        list(read_rows(tmp_path / "a.parquet", any_of=["body"]))


def test_without_pyarrow_parquet_names_its_extra(save, monkeypatch):
    path = save("a.parquet", OBJECTS)
    list(read_rows(path))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "uncloak.batch.formats.parquet")
    monkeypatch.delattr("uncloak.batch.formats.parquet")
    with pytest.raises(InputError, match=r"needs pyarrow.*\.\[parquet\]"):
        list(read_rows(path))


def test_shards_are_read_in_natural_order_without_what_lies_beside_them(tmp_path, save):
    for name in ("part-10.jsonl", "part-2.csv", "z/part-1.parquet", "_temporary/part-0.csv", ".part-2.csv", "a[1].tsv"):
        save(f"corpus/{name}", [{"text": name}])
    for name in ("_SUCCESS", "README.txt", "logo.png"):
        (tmp_path / "corpus" / name).write_text("about")
    (tmp_path / "corpus" / "z" / "up").symlink_to("..")

    def texts(pattern):
        return [row.text("text") for row in read_rows(tmp_path / pattern)]

    assert texts("corpus") == ["a[1].tsv", "part-2.csv", "part-10.jsonl", "z/part-1.parquet"]
    (tmp_path / "corpus" / "z" / "up").unlink()
    assert texts("corpus/part-*") == ["part-2.csv", "part-10.jsonl"]
    assert texts("corpus/**/part-?.*") == ["part-2.csv", "z/part-1.parquet"]
    assert texts("corpus/a[1].tsv") == ["a[1].tsv"]
