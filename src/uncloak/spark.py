"""Scores a column of a Spark DataFrame. It needs the extra `spark`, on the driver and on every executor."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Literal

from uncloak.batch.fields import ERROR, PREFIX, SCORE, SENTENCES, Answer, choose, giving, score_fields, with_attributes
from uncloak.batch.table import matching, unclear
from uncloak.cores import one_thread
from uncloak.errors import InputError, ScorerError, TextTooLongError, to_install
from uncloak.shield import Shield, check_text, score_names

if TYPE_CHECKING:
    import pyarrow
    from pyspark.sql import DataFrame

__all__ = ["score"]

_SLICE = 1024  # rows of a batch that are Python objects at one time


def score(
    dataframe: "DataFrame",
    column: str = "text",
    shield: Shield | None = None,
    *,
    fields: Iterable[str] | None = None,
    sentences: bool = False,
    on_error: Literal["stop", "keep"] = "stop",
) -> "DataFrame":
    """Adds the columns that `uncloak score` adds to a file. They are null where the text is.

    Args:
        column: the column that holds the text.
        shield: the settings to score with. A scorer of your own in it is sent to the executors.
        fields: which of our columns to add, if not all.
        sentences: adds `sentences`, with the span and scores of each.
        on_error: whether a text that cannot be scored fails the job, or is kept with the cause in `error`.
    """
    try:
        from pyspark import cloudpickle
        from pyspark.sql.pandas.types import from_arrow_type
        from pyspark.sql.types import StringType, StructField, StructType

        from uncloak.batch.arrow import field_type
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"Spark needs {error.name}: {to_install('spark')}") from error
    if len(found := matching(column, dataframe.columns)) != 1 or dataframe.columns.count(found[0]) > 1:
        raise InputError(unclear(column, dataframe.columns, "column="))
    if not isinstance(kind := dataframe.schema[found[0]].dataType, StringType):
        raise InputError(f"column {found[0]!r} must hold strings, not {kind.simpleString()}")
    if on_error not in ("stop", "keep"):
        raise InputError(f"on_error must be stop or keep, not {on_error!r}")
    named = [fields] if isinstance(fields, str) else list(fields or ())
    shield = giving(shield or Shield(), named)
    wanted = with_attributes(SCORE, shield) if fields is None else named
    names = choose([*wanted, *[SENTENCES] * sentences], with_attributes((*SCORE, SENTENCES), shield), "fields")
    added = {_free_name(name, dataframe.columns): name for name in (*names, *[ERROR] * (on_error == "keep"))}
    ours = [StructField(name, from_arrow_type(field_type(usual, score_names(shield)))) for name, usual in added.items()]
    pickled = cloudpickle.dumps(shield)  # type: ignore[attr-defined, no-untyped-call, unused-ignore]
    # mapInArrow fails on a name that has a dot in it or is there twice, so the columns travel under their numbers.
    numbered = dataframe.toDF(*(f"_{index}" for index in range(len(dataframe.columns))))
    work = partial(_score_batches, pickled, dataframe.columns.index(found[0]), added)
    scored = numbered.mapInArrow(work, StructType([*numbered.schema.fields, *ours]))
    return scored.toDF(*dataframe.columns, *added)


def _free_name(name: str, columns: Iterable[str]) -> str:
    """To Spark, a user's `toxicity` and our `TOXICITY` are one name."""
    taken = {column.lower() for column in columns}
    while name.lower() in taken:
        name = PREFIX + name
    return name


@lru_cache(maxsize=4)
def _shield(pickled: bytes) -> Shield:
    """Spark unpickles a function for each task, but keeps its worker processes, and so this cache."""
    shield: Shield = pickle.loads(pickled)
    return shield


def _score_batches(
    pickled: bytes, column: int, added: Mapping[str, str], batches: Iterable["pyarrow.RecordBatch"]
) -> Iterator["pyarrow.RecordBatch"]:
    import pyarrow

    from uncloak.batch.arrow import array, field_type

    shield = _shield(pickled)
    types = {name: field_type(name, score_names(shield)) for name in added.values()}
    for whole in batches:
        for start in range(0, whole.num_rows, _SLICE):
            batch = whole.slice(start, _SLICE)
            # Spark lets bytes that are not UTF-8 into a string.
            raw = batch[column].cast(pyarrow.large_binary()).to_pylist()
            texts = [None if text is None else text.decode(errors="replace") for text in raw]
            with one_thread():  # Spark runs a task on each core
                answers = _answers(shield, texts, SENTENCES in types, ERROR in types)
            ours = [array([answer.get(name) for answer in answers], type) for name, type in types.items()]
            yield pyarrow.RecordBatch.from_arrays([*batch.columns, *ours], names=[*batch.schema.names, *added])


def _answers(shield: Shield, texts: list[Any], sentences: bool, keep_bad: bool) -> list[Answer]:
    answers: list[Answer] = [{} for _ in texts]
    good = []
    for index, text in enumerate(texts):
        try:
            if text is not None:
                check_text(text)
                good.append(index)
        except TextTooLongError as error:
            if not keep_bad:
                raise TextTooLongError(f'{error}, or pass on_error="keep". It starts with {text[:40]!r}') from error
            answers[index] = {ERROR: str(error)}
    for index, answer in zip(good, score_fields(shield, [texts[i] for i in good], None, sentences), strict=True):
        if ERROR in answer and not keep_bad:
            raise ScorerError(f'{answer[ERROR]}; to keep such rows, pass on_error="keep"')
        answers[index] = answer
    return answers
