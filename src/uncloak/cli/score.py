from dataclasses import replace
from functools import partial

from uncloak import Shield
from uncloak.batch.fields import SCORE, SENTENCES, score_fields
from uncloak.cli import display
from uncloak.cli.texts import Job
from uncloak.results import result_fields


def _job(sentences: bool) -> Job:
    def show(shield: Shield, text: str, language: str | None) -> None:
        result, out = shield.score(text, language, sentences), display.console()
        display.show_restoration(out, text, result.restoration)
        display.show_scores(out, result, shield.languages)
        display.show_sentences(out, text, result)

    return Job(
        "Restore a text and score it.",
        partial(score_fields, sentences=sentences),
        lambda shield, text, language: result_fields(shield.score(text, language, sentences)),
        show,
        name="score",
        names=(*SCORE, SENTENCES) if sentences else SCORE,
    )


JOB = replace(_job(sentences=False), with_sentences=_job(sentences=True))
