"""The commands ask the scorer for its languages and attributes."""

import json

import pyarrow.parquet as pq
import pytest

from uncloak.scorers.attributes import ATTRIBUTES

SPANISH, ENGLISH = "Muchas gracias por tu ayuda, ahora ya funciona.", "Thank you for your help. Buy it now."


@pytest.fixture
def spam(stand_in):
    """The flags for a scorer that declares SPAM."""

    def answer(body):
        score = {"summaryScore": {"value": 0.75 if "Buy" in body["comment"]["text"] else 0.25}}
        return {"attributeScores": dict.fromkeys(body["requestedAttributes"], score)}

    return "--scorer", f"perspective:{stand_in(answer).url}", "--scorer-option", "attributes=TOXICITY,SPAM"


@pytest.fixture
def source(jsonl):
    return jsonl({"text": SPANISH, "old_spam": 0}, {"text": ENGLISH, "old_spam": 1})


def test_a_declared_attribute_can_be_chosen_and_dropped_on_and_no_other(cli, source, spam):
    status, out, _ = cli("score", "-i", source, *spam, "--drop-above", "spam=0.5", "--fields", "spam")
    assert (status, json.loads(out)) == (0, {"text": SPANISH, "old_spam": 0, "SPAM": 0.25})
    status, out, err = cli("score", "-i", source, *spam, "--drop-above", "THREAT=0.5")
    assert status and not out
    assert "--drop-above takes 'TOXICITY', 'SPAM', not 'THREAT'" in err


def test_it_comes_after_the_usual_columns_and_is_kept_in_sentences(cli, source, spam, tmp_path):
    cli("score", "-i", source, "-o", tmp_path / "out.parquet", *spam, "--sentences")
    _, row = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert list(row)[-8:] == [*ATTRIBUTES, "sentences", "SPAM"]
    assert [sentence["scores"]["SPAM"] for sentence in row["sentences"]] == [0.25, 0.75]


def test_a_function_may_have_any_attribute_to_drop_on(cli, source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "adverts.py").write_text("def score(texts):\n    return [{'advert': 'Buy' in t} for t in texts]\n")
    flags = "score", "-i", source, "--scorer", "python:adverts:score", "--drop-above"
    assert json.loads(cli(*flags, "advert=0.5")[1])["text"] == SPANISH
    assert "needs SPAM, which this scorer does not judge" in cli(*flags, "spam=0.5")[2]


@pytest.mark.parametrize(("languages", "others"), [("", 0), ("es", 1), ("es,en", 0)])
def test_only_languages_that_the_scorer_lacks_are_pointed_out(cli, source, spam, languages, others):
    flags = *spam, "--scorer-option", f"languages={languages}"
    assert cli("score", "-i", source, *flags)[2].count("1 in another language (en 1)") == others
    assert cli("score", ENGLISH, *flags)[1].count("Language: en") == others
    comparison = json.loads(cli("compare", "-i", source, "--against", "old_spam", "--json", *flags)[1])
    assert (comparison["attribute"], comparison["other_language"]) == ("SPAM", others)
