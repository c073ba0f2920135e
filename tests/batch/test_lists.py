import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uncloak import InputError, Term
from uncloak.batch.lists import read_list, read_lookalikes, read_terms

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
        ("a.csv", "sep=,\nword\n**zorblat**\nfree coins\n", PLAIN),
        ("a.csv", 'Our list\n""\nword\nzorblat\nfree coins\n', PLAIN),
        ("a.csv", 'zorblat\n""\nfree coins\n', PLAIN),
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
        (b"min_score\n0.2\n", "no column named text"),
        (b"a\n\x1b[32mb\n", "line 2: .* colour codes"),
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


def read(folder, content, name="a.txt"):
    (folder / name).write_text(content, encoding="utf-8")
    return read_list(folder / name)


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        ("赌博、大麻、代开发票", "赌博/大麻/代开发票"),
        ("赌博，大麻，代开发票。", "赌博/大麻/代开发票"),
        ("1、赌博\n2.大麻\n（3）代开发票\n④代练", "赌博/大麻/代开发票/代练"),
        ("zorblat, quuxle", "zorblat/quuxle"),
        ("stupid; moron", "stupid/moron"),
        ("free,gold|cheap", "free/gold/cheap"),
        ("free coins, cheap potions, zorblat", "free coins/cheap potions/zorblat"),
        ("buy, sell, free money, win, now", "buy/sell/free money/win/now"),
        ("cat*, *dog, the mat", "cat*/*dog/the mat"),
        ("zorblat,\nquuxle;", "zorblat/quuxle"),
        ("zorblat  # rival, new\nquuxle\t#old\nflorp // too", "zorblat/quuxle/florp"),
        ("## Rivals\n1. zorblat\n2) quuxle\n14\tflorp", "zorblat/quuxle/florp"),
        ("1. zorblat", "zorblat"),
        ("- zorblat\n* **quuxle**\n• *florp*", "zorblat/quuxle/*florp*"),
        ('"zorblat", "well, no"\n“quuxle”\n"a # b"', "zorblat/well, no/quuxle/a # b"),
        ('[\n "zorblat",\n "caf\\u00e9"\n]', "zorblat/café"),
        ("['zorblat', 'quuxle']", "zorblat/quuxle"),
        ("regex:a{1,3}|b  # c\n/z[o0]rb/i", "regex:a{1,3}|b/regex:z[o0]rb"),
    ],
)
def test_lists_as_people_type_them(tmp_path, content, entries):
    assert read(tmp_path, content).terms == [Term(text) for text in entries.split("/")]


@pytest.mark.parametrize(
    "line",
    [
        *("well, no", "go home, loser", "buy now, pay later", "nice try, zorblat", "liar, liar", "die, scum"),
        *("run, Forrest, run", "bonjour, les amis", "加微信，送金币", "黙れ、このバカ", "笨、蛋", "i,d,i,o,t", "s|ob"),
        *("1,000 coins", "14, 88", "web 2.0", "88. Division", "free #coins", "we are # 1", "/pol/", "/r/zorb/", ";_;"),
        *("https://a.example/b,c", "z*rb", "z***", "[deleted]", "(.)(.)", "a$$", "re: your prize", "3.14", "C#"),
    ],
)
def test_what_was_one_term_still_is(tmp_path, line):
    assert read(tmp_path, f"zorblat\n{line}\n").terms == [Term("zorblat"), Term(line)]


def test_a_line_that_could_mean_something_else_is_named(tmp_path, caplog):
    doubts = read(tmp_path, 'well, no\n"oh, no"\nidiot, moron\nzorblat (rival)\n赌博、大麻\nplain words').doubts
    assert [doubt.split(", line ")[1][0] for doubt in doubts] == ["1", "3", "4"]
    assert "one phrase" in doubts[0] and "2 terms" in doubts[1]
    read_terms(tmp_path / "a.txt")
    assert "line 1: 'well, no' is read as one phrase" in caplog.text and "2 more" in caplog.text


@pytest.mark.parametrize("gap", ["\t0.7", "\t70%", "\t0,7", ",0.7", ", .7", ";0,7", " = 0.7", ": 0.7", " 0.7"])
def test_a_score_may_follow_a_term(tmp_path, gap):
    assert read(tmp_path, f"zorblat{gap}\nfree coins{gap}").terms == [Term(t.text, min_score=0.7) for t in PLAIN]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("zorblat\t7", "from 0 to 1"),
        ("zorblat\trival", "add a header"),
        ("zorblat,rival,0.7", "add a header"),
        ("zorblat,spam", "as a category would"),
        (r"\bzorb\w+", "regex:"),
        ("z[o0]rb", "regex:"),
        ("regex:(zorb", "missing"),
        ("/zorb(?!s)/", "lookarounds"),
        ("1. zorblat 2. quuxle", "line of its own"),
        ("违禁词：赌博、大麻", "heading"),
    ],
)
def test_a_line_that_cannot_work_is_refused(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"a.txt, line 3: .*{cause}"):
        read(tmp_path, f"florp,spam\n\n{line}\n")


@pytest.mark.parametrize("header", ["word", "Banned Words", "Keyword,notes", "敏感词", "Our list\n\nword", "id,phrase"])
def test_other_names_for_the_column(tmp_path, header):
    first = "1," * header.startswith("id")
    assert read(tmp_path, f"{header}\n{first}zorblat\n{first}free coins\n", "a.csv").terms == PLAIN


def test_such_a_name_further_down_is_a_term(tmp_path):
    assert [term.text for term in read(tmp_path, "zorblat\nword\nflorp", "a.csv").terms] == ["zorblat", "word", "florp"]


def test_cells(tmp_path, save):
    found = read(tmp_path, 'text,category\n"zorblat, quuxle",a\n赌博、大麻,b\n', "a.csv")
    assert found.terms == [Term("zorblat, quuxle", "a"), Term("赌博", "b"), Term("大麻", "b")]
    assert read(tmp_path, '"well, no"\nzorblat,0.7', "a.csv").terms == [
        Term("well, no"),
        Term("zorblat", min_score=0.7),
    ]
    assert read_terms(save("a.xlsx", [{"Regex": "a+b"}])) == [Term("regex:a+b")]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*'\n\t ,、;|#*"/\\[(1.', "0.5", "zorb", "no", "赌博", "regex:"]), max_size=9))
def test_any_list_loads_or_names_its_line(tmp_path_factory, pieces):
    try:
        read(tmp_path_factory.getbasetemp(), "".join(pieces))
    except InputError as error:
        assert ", line " in str(error) or ", item " in str(error)
