"""What speed.py times: uncloak in three ways, and its peers. Each takes a trial and returns an outcome."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import uncloak
from uncloak.shield import bare

BERTS = {"en": "google-bert/bert-base-uncased", "zh": "google-bert/bert-base-chinese"}


class Trial(NamedTuple):
    language: str
    warm: list[str]  # other comments, which load the models and let compilers and caches settle
    texts: list[str]
    disguised: list[str]


class Outcome(NamedTuple):
    seconds: float
    flagged: Sequence[bool] = ()
    flagged_disguised: Sequence[bool] = ()


def _timed(work: Callable[[list[str]], Sequence[bool] | None], trial: Trial) -> Outcome:
    """`work` returns which texts it flags, or nothing if it is no judge."""
    work(trial.warm)
    start = time.process_time()
    flagged = work(trial.texts)
    seconds = time.process_time() - start
    return Outcome(seconds) if flagged is None else Outcome(seconds, flagged, work(trial.disguised) or ())


def _scoring(shield: uncloak.Shield, trial: Trial) -> Outcome:
    return _timed(lambda texts: [result.scores["TOXICITY"] >= 0.5 for result in shield.score_many(texts)], trial)


def shielded(trial: Trial) -> Outcome:
    return _scoring(uncloak.Shield(), trial)


def unshielded(trial: Trial) -> Outcome:
    return _scoring(bare(uncloak.Shield()), trial)


def restoring(trial: Trial) -> Outcome:
    def run(texts: list[str]) -> None:
        for text in texts:
            uncloak.restore(text)

    return _timed(run, trial)


def alt_profanity_check(trial: Trial) -> Outcome:
    from profanity_check import predict_prob

    return _timed(lambda texts: (predict_prob(texts) >= 0.5).tolist(), trial)


def obscenity(trial: Trial) -> Outcome:
    """With its English preset, finding every match, as restoring does."""
    command = ["node", str(Path(__file__).parent / "node" / "obscenity.js")]
    done = subprocess.run(command, input=json.dumps(trial._asdict()), stdout=subprocess.PIPE, text=True, check=True)
    return Outcome(*json.loads(done.stdout))


def bert(trial: Trial) -> Outcome:
    """BERT-base in PyTorch fp32, in batches of like length, with no text cut short. It has no head."""
    import torch
    from transformers import AutoModel, AutoTokenizer, logging

    torch.set_num_threads(1)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    name = BERTS[trial.language]
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    def run(texts: list[str]) -> None:
        encoded = tokenizer(texts, truncation=True, max_length=512, return_overflowing_tokens=True)["input_ids"]
        encoded.sort(key=len)
        while encoded:
            size = max(1, 512 // len(encoded[-1]))
            with torch.inference_mode():
                model(**tokenizer.pad({"input_ids": encoded[-size:]}, return_tensors="pt"))
            del encoded[-size:]

    return _timed(run, trial._replace(warm=trial.warm[:8]))
