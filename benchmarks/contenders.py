"""What speed.py times: uncloak in three ways, and its peers. Each takes one turn of a trial."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import uncloak
from uncloak.shield import bare

BERTS = {
    "en": "google-bert/bert-base-uncased",
    "zh": "google-bert/bert-base-chinese",
    "world": "FacebookAI/xlm-roberta-base",
}
TURNS = 8


class Trial(NamedTuple):
    language: str
    warm: list[str]  # other comments, which load the models and let compilers and caches settle
    texts: list[str]
    disguised: list[str]
    turn: int = 0

    def share(self) -> "Trial":
        return self._replace(texts=self.texts[self.turn :: TURNS], disguised=self.disguised[self.turn :: TURNS])


class Outcome(NamedTuple):
    seconds: float
    flagged: Sequence[bool] = ()
    flagged_disguised: Sequence[bool] = ()


def _timed(work: Callable[[list[str]], Sequence[bool] | None], trial: Trial) -> Outcome:
    """`work` returns which texts it flags, or nothing if it is no judge."""
    trial = trial.share()
    if not trial.turn:
        work(trial.warm)
    start = time.process_time()
    flagged = work(trial.texts)
    seconds = time.process_time() - start
    return Outcome(seconds) if flagged is None else Outcome(seconds, flagged, work(trial.disguised) or ())


@cache
def _shield() -> uncloak.Shield:
    return uncloak.Shield()


def _scoring(shield: uncloak.Shield, trial: Trial) -> Outcome:
    return _timed(lambda texts: [result.scores["TOXICITY"] >= 0.5 for result in shield.score_many(texts)], trial)


def shielded(trial: Trial) -> Outcome:
    return _scoring(_shield(), trial)


def unshielded(trial: Trial) -> Outcome:
    return _scoring(bare(_shield()), trial)


def restoring(trial: Trial) -> Outcome:
    def run(texts: list[str]) -> None:
        for text in texts:
            uncloak.restore(text)

    return _timed(run, trial)


def alt_profanity_check(trial: Trial) -> Outcome:
    """It has a large cost for each call and no cache, so it is timed on all the texts at every turn."""
    from profanity_check import predict_prob

    outcome = _timed(lambda texts: (predict_prob(texts) >= 0.5).tolist(), trial)
    start = time.process_time()
    predict_prob(trial.texts)
    return outcome._replace(seconds=(time.process_time() - start) / TURNS)


def obscenity(trial: Trial) -> Outcome:
    """With its English preset, finding every match, as restoring does."""
    command = ["node", str(Path(__file__).parent / "node" / "obscenity.js")]
    request = json.dumps(trial.share()._asdict())
    done = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True)
    return Outcome(*json.loads(done.stdout))


def bert(trial: Trial) -> Outcome:
    """BERT-base or its like in PyTorch fp32, in batches of like length, with no text cut. Tokenising is not timed."""
    import torch

    tokenizer, model = _load_bert(BERTS[trial.language])
    encoded = tokenizer(trial.texts, truncation=True, max_length=512, return_overflowing_tokens=True)["input_ids"]
    encoded.sort(key=len)
    batches = []
    while encoded:
        size = max(1, 512 // len(encoded[-1]))
        batches.append(tokenizer.pad({"input_ids": encoded[-size:]}, return_tensors="pt"))
        del encoded[-size:]
    with torch.inference_mode():
        model(**tokenizer(trial.warm[1], truncation=True, max_length=512, return_tensors="pt"))
        start = time.process_time()
        for batch in batches[trial.turn :: TURNS]:
            model(**batch)
    return Outcome(time.process_time() - start)


@cache
def _load_bert(name: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    torch.set_num_threads(1)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
