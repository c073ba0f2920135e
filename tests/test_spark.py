"""On a real cluster of two executors, each in a JVM of its own."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import asdict
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest

import uncloak
from uncloak import InputError, Shield
from uncloak.batch.rows import read_rows
from uncloak.scorers.attributes import ATTRIBUTES
from uncloak.scorers.checked import Scorer

TEXTS = ["you are an 1d!0t", "Thanks. Try z0rblat!", "", None, "not stupid", "Das Wetter ist heute sehr schön", "😀\0"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    pyspark = pytest.importorskip("pyspark")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    # Executors keep their work under Spark's home, and have to be told the version of Scala.
    home, installed = tmp_path_factory.mktemp("spark"), Path(pyspark.__file__).parent
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(installed / name)
    environment = {"SPARK_HOME": home, "SPARK_SCALA_VERSION": "2.13", "SPARK_LOCAL_IP": "127.0.0.1"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {**environment, "PYSPARK_PYTHON": sys.executable}.items():
            patch.setenv(name, str(value))
        settings = {
            "spark.executor.memory": "600m",
            "spark.executorEnv.PYTHONPATH": str(Path(uncloak.__file__).parents[1]),
            "spark.scheduler.minRegisteredResourcesRatio": 1,
            "spark.cores.max": 2,
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
            "spark.sql.execution.arrow.maxRecordsPerBatch": 5,
            "spark.task.maxFailures": 1,
            "spark.ui.enabled": False,
            # Short-lived JVMs start sooner without the optimising compiler.
            **{f"spark.{side}.extraJavaOptions": "-XX:TieredStopAtLevel=1" for side in ("driver", "executor")},
        }
        session = pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
        yield session
        session.stop()


def test_the_cluster_gives_what_one_process_does(spark):
    shield, when = Shield(terms=["zorblat"]), datetime(2024, 2, 1, 9, 30)
    rows = [(number, text, {"a": [number]}, when, Decimal("1.10")) for number, text in enumerate(TEXTS * 6)]
    frame = spark.createDataFrame(
        rows, "id long, `The.Body` string, m map<string,array<int>>, t timestamp, d decimal(4,2)"
    )
    scored = uncloak.spark.score(frame, "the.body", shield, sentences=True)
    ours = ["restored", "edits", "terms", "language", "model", *ATTRIBUTES, "sentences"]
    assert (scored.columns, scored.schema.fields[:5]) == ([*frame.columns, *ours], frame.schema.fields)
    for given, row in zip(rows, scored.collect(), strict=True):
        found = row.asDict(recursive=True)
        assert row[:5] == given
        if given[1] is None:
            assert [found[name] for name in ours] == [None] * len(ours)
            continue
        result = shield.score(given[1], sentences=True)
        assert {name: found[name] for name in ATTRIBUTES} == pytest.approx(result.scores, abs=1e-4)
        assert (row.restored, row.language, row.model) == (result.restoration.text, result.language, result.model)
        assert [{**edit, "kinds": tuple(edit["kinds"])} for edit in found["edits"]] == [
            asdict(edit) for edit in result.restoration.edits
        ]
        assert found["terms"] == [asdict(match) for match in result.terms]
        for ours_, expected in zip(found["sentences"], result.sentences, strict=True):
            assert ours_ == {**asdict(expected), "scores": pytest.approx(expected.scores, abs=1e-4)}


def test_each_executor_loads_a_scorer_once(spark, tmp_path):
    def note(event):
        with (tmp_path / "log").open("a") as file:
            print(event, os.getpid(), file=file)

    class Scorer:
        def __reduce__(self):
            return Scorer, (), "loaded"

        def __setstate__(self, state):
            note(state)

        def __call__(self, texts):
            note("scored")
            return [0.25] * len(texts)

    frame = spark.range(80, numPartitions=8).selectExpr("cast(id as string) text")
    rows = uncloak.spark.score(frame, shield=Shield(Scorer()), fields=["toxicity", "INSULT"]).collect()
    assert [tuple(row) for row in rows] == [(str(number), 0.25, None) for number in range(80)]
    events = (tmp_path / "log").read_text().splitlines()
    loaded = [event for event in events if event.startswith("loaded")]
    assert (len(loaded), len(set(loaded)), len(events)) == (2, 2, 2 + 16)


def test_awkward_rows_and_names(spark):
    texts = "explode(array(repeat('a', 1000001), cast(x'6869ff' as string))) text"
    frame = spark.range(1, numPartitions=1).selectExpr(texts, "7 toxicity", "'mine' error")
    scored = uncloak.spark.score(frame, fields=["restored", "TOXICITY"], on_error="keep").drop("text")
    long, broken = (row.asDict() for row in scored.collect())
    assert list(long) == ["toxicity", "error", "restored", "uncloak_TOXICITY", "uncloak_error"]
    assert (long["toxicity"], long["error"], long["uncloak_TOXICITY"]) == (7, "mine", None)
    assert "1,000,001 characters" in long["uncloak_error"]
    assert (broken["restored"], broken["uncloak_error"]) == ("hi\ufffd", None)
    with pytest.raises(Exception, match='on_error="keep"'):
        uncloak.spark.score(frame).collect()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"column": "body"}, "the fields are 'id', 'text'"),
        ({"column": "id"}, "must hold strings"),
        ({"fields": ["TOXIC"]}, "'TOXICITY'"),
        ({"on_error": "skip"}, "stop or keep"),
    ],
)
def test_bad_arguments_fail_on_the_driver(spark, arguments, cause):
    with pytest.raises(InputError, match=cause):
        uncloak.spark.score(spark.range(1).selectExpr("id", "'a' text"), **arguments)


def test_what_spark_writes_comes_back_to_it(spark, cli, tmp_path):
    texts = ["C:\\new, and \\\\old", "C:\\new\\\\", 'say "hi"', 'a", "b', 'it ends \\"', 'two\nlines "here"', '"']
    far = "timestamp'9999-12-31 00:00:00.000001'"
    frame = spark.createDataFrame(enumerate(texts), "id long, text string").coalesce(1)
    times = frame.selectExpr("*", f"{far} t", f"array(struct({far} t)) deep", "timestamp_ntz'2024-02-01 09:30' local")
    times.write.parquet(str(tmp_path / "in"))
    frame.write.csv(str(tmp_path / "csv"), header=True)
    assert cli("censor", "-i", tmp_path / "in", "-o", tmp_path / "out", "--fields", "none")[0] == 0
    back = spark.read.parquet(str(tmp_path / "out"))
    whole = "cast(struct(*) as string)"
    assert back.dtypes == times.dtypes and back.selectExpr(whole).collect() == times.selectExpr(whole).collect()
    assert [row.text("text") for row in read_rows(tmp_path / "csv")] == texts
    assert cli("censor", "-i", tmp_path / "csv", "-o", tmp_path / "ours.csv", "--fields", "none")[0] == 0
    ours = spark.read.csv(str(tmp_path / "ours.csv"), header=True, escape='"', multiLine=True)
    assert [row.text for row in ours.collect()] == texts


def test_the_example_in_the_docs(spark):
    page = (Path(__file__).parents[1] / "docs" / "spark.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```py\n(.*?)```", page, re.S)
    exec(code, {"spark": spark})


def test_nothing_heavy_is_imported_before_it_is_used():
    code = (
        "import sys, uncloak; uncloak.spark.score; import typer, uncloak.cli.main;"
        "dict(typer.main.get_command(uncloak.cli.main.app).commands);"
        "print(sorted({'pyspark', 'pyarrow', 'openpyxl', 'pandas', 'backports.zstd'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_without_spark_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    with pytest.raises(ModuleNotFoundError, match=r"\.\[spark\]"):
        uncloak.spark.score(None)


def test_an_attribute_that_the_scorer_declares_gets_a_column(spark):
    scorer = Scorer("spam", lambda texts: [{"SPAM": 0.25}] * len(texts), attributes=("SPAM",))
    scored = uncloak.spark.score(
        spark.createDataFrame([("Buy now",)], "text string"), shield=Shield(scorer), sentences=True
    )
    row = scored.first()
    assert (row.TOXICITY, row.SPAM, row.sentences[0].scores.SPAM) == (None, 0.25, 0.25)


def test_attributes_on_request(spark, nine):
    frame = spark.createDataFrame([("I will end it",)], "text string")
    assert uncloak.spark.score(frame, shield=Shield(nine)).columns[-6:] == list(ATTRIBUTES)
    assert uncloak.spark.score(frame, shield=Shield(nine, attributes="all")).columns[-1] == "SELF_HARM"
    assert uncloak.spark.score(frame, shield=Shield(nine), fields="self_harm").first().SELF_HARM == 0.95


def test_a_policy(spark, nine):
    shield = Shield(nine, policy={"rule": [{"action": "review", "attribute": "SELF_HARM", "threshold": 0.5}]})
    scored = uncloak.spark.score(spark.createDataFrame([("I end it",), (None,)], "text string"), shield=shield)
    assert scored.columns[-3:] == [ATTRIBUTES[-1], "action", "reason"]
    assert [row.action for row in scored.collect()] == ["review", None]
