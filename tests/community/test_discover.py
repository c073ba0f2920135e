"""`uncloak discover`, on small logs whose scorer knows one word."""

import csv
import html
import random
from pathlib import Path

import pytest

from uncloak import Term
from uncloak.batch.lists import read_terms

WORDS = "the we you they are was at in on with new old game team match server today again here good late win map"
CHINESE = "我们 今天 他们 比赛 已经 可以 喜欢 朋友 时候 觉得 还是 这个 大家 现在 没有"
SCORER = ["--scorer", "wordlist:words.txt", "--workers", 1]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text("idiot\ndamn\nsniper\n")


def messages(count, action, *planted, words=WORDS, space=" "):
    rng = random.Random(f"{count} {action} {planted}")
    for number in range(count):
        some = rng.sample(words.split(), 5)
        some[2:2] = [planted[number % len(planted)]] if planted else []
        yield {"text": space.join(some), "action": action}


def write(*parts, name="log.csv"):
    rows = [row for part in parts for row in part]
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def rows(name="found.csv"):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return {row["text"]: row for row in csv.DictReader(file)}


def discover(cli, *flags):
    status, out, err = cli("discover", "-i", "log.csv", *SCORER, *flags)
    assert status == 0, err
    return out


LABELS = ["--label", "action", "--positive", "removed"]


def test_from_a_log_to_a_list(cli):
    write(
        messages(200, "kept"),
        messages(5, "removed"),
        messages(40, "removed", "idiot"),
        messages(24, "removed", "zorblat", "Zorblat", "z0rbl@t", "z.o.r.b.l.a.t"),
        messages(12, "removed", "purple banana"),
        messages(30, "kept", "purple", "banana", "florpix"),
        messages(12, "removed", "@victim_1", "women"),
        messages(25, "kept", "damn"),
        messages(25, "kept", "sniper"),
        [{"text": '=1+1 zorblat <script>alert("x")</script>', "action": "kept"}],
    )
    out = discover(cli, *LABELS, "--write-allow", "allow.csv")
    assert "Of 93 removed, we missed 53; 36 hold a term below" in out
    assert read_terms(Path("found.csv")) == [Term("zorblat"), Term("purple banana")]
    first = rows()["zorblat"]
    assert [first[name] for name in ("kind", "messages", "removed", "kept")] == ["missed", "25", "24", "1"]
    assert set(first["forms"].split(" | ")) == {"zorblat", "z0rbl@t", "z.o.r.b.l.a.t"}
    assert set(rows("allow.csv")) == {"damn", "sniper"}
    page = Path("found.html").read_text(encoding="utf-8")
    assert "<mark>z0rbl@t</mark>" in page or "<mark>zorblat</mark>" in page
    assert "<script>" not in page and "<script>" in html.unescape(page)
    lists = ["--terms", "found.csv", "--allow", "allow.csv"]
    assert cli("censor", "damn z0rbl4t", *lists)[1] == "damn *******\n"
    discover(cli, *LABELS, *lists, "-o", "next.csv", "--write-allow", "next-allow.csv")
    assert rows("next.csv") == rows("next-allow.csv") == {}


def test_what_a_list_covers_is_not_new_even_if_it_lifts_no_score(cli):
    write(messages(200, "kept"), messages(24, "removed", "get free zorblat"))
    Path("terms.csv").write_text("text,category,min_score\nfree zorblat,spam,0\n")
    assert "we missed 0" in discover(cli, *LABELS, "--terms", "terms.csv")
    assert rows() == {}


def test_chinese_is_found_whole_and_a_language_is_not_guilty(cli):
    def chinese(*given):
        return messages(*given, words=CHINESE, space="")

    write(messages(150, "kept"), chinese(15, "removed"), chinese(25, "kept"), chinese(25, "removed", "卓布拉"))
    discover(cli, *LABELS)
    assert list(rows()) == ["卓布拉"]


def test_decisions_by_chance_find_nothing(cli):
    write(messages(60, "kept", "florpix", "game"), messages(60, "removed", "florpix", "game"))
    assert "No term to ban" in discover(cli, *LABELS)


def test_copies_of_one_message_give_no_ordinary_phrase(cli):
    write(
        messages(100, "kept"), [{"text": "Please listen. My uncle has a car, and it is red", "action": "removed"}] * 9
    )
    discover(cli, *LABELS)
    assert rows() == {}


def test_without_decisions(cli):
    Path("ours.csv").write_text("text,category,min_score\nquuxletron,rival,0.7\n")
    write(
        messages(200, ""),
        messages(40, "", "idiot zorblat", "zorblat"),
        messages(20, "", "florpix", "shirt"),
        messages(8, "", "quuxetrokn"),
    )
    discover(cli, "--terms", "ours.csv")
    found = {text: (row["kind"], row["spelling_of"]) for text, row in rows().items()}
    assert found == {"zorblat": ("company", ""), "quuxetrokn": ("spelling", "quuxletron")}
    assert Term("quuxetrokn", "rival", 0.7) in read_terms(Path("found.csv"))


def test_a_logs_own_scores_and_blank_decisions(cli):
    parts = (messages(80, ""), messages(9, "removed", "=zorblat"), messages(9, "removed", "quuxlet"))
    write(
        {"text": f"={row['text']}", "action": row["action"], "old": 0.9 * ("quux" in row["text"])}
        for part in parts
        for row in part
    )
    status, out, err = cli("discover", "-i", "log.csv", *LABELS, "--scores", "old", "-o", "-", "--workers", 1)
    [row] = csv.DictReader(out.removeprefix("\ufeff").splitlines())
    assert (status, row["text"], row["example"][:2]) == (0, "zorblat", "'=")
    assert "count as kept: 80" in err and not list(Path().glob("*.html"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--label", "action"], "--positive VALUE; 'action' holds 'kept' (3)"),
        (["--label", "action", "--positive", "gone"], "no row has the value 'gone'"),
        (["--label", "verdict"], "name one with --label"),
        ([*LABELS, "--positive", "kept"], "both removed and kept"),
        (["--positive", "removed"], "goes with --label"),
        (["--scores", "action"], "line 2: 'kept' in 'action' is not a score"),
        (["--write-allow", "a.csv"], "needs decisions"),
        (["-o", "log.csv"], "overwrite the input"),
        (["--report", "words.txt"], "overwrite the input"),
        (["--report", "found.csv"], "different files"),
        (["-o", "found.xlsx"], "as .csv or .tsv"),
        (["-o", "nowhere/found.csv"], "no folder"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, flags, message):
    write(messages(3, "kept"), messages(2, "removed"))
    status, _, err = cli("discover", "-i", "log.csv", *SCORER, *flags)
    assert status == 1 and message in err
    assert {path.name for path in Path().iterdir()} == {"log.csv", "words.txt"}
