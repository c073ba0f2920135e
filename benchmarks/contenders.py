"""What speed.py times: uncloak in three ways, and its peers. Each takes one turn of a trial."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import uncloak
from uncloak.resources import onnx_session
from uncloak.shield import bare

BERTS = {
    "en": "unitary/toxic-bert",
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
    still_flagged: Sequence[bool] = ()  # in disguise, for each text that is flagged plain


def _timed(work: Callable[[list[str]], Sequence[bool] | None], trial: Trial) -> Outcome:
    """`work` returns which texts it flags, or nothing if it is no judge."""
    trial = trial.share()
    if not trial.turn:
        work(trial.warm)
    start = time.process_time()
    flagged = work(trial.texts)
    seconds = time.process_time() - start
    disguised = list(compress(trial.disguised, flagged or ()))
    return Outcome(seconds, (disguised and work(disguised)) or ())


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
    seconds, flagged, disguised = json.loads(done.stdout)
    return Outcome(seconds, list(compress(disguised, flagged)))


def bert(trial: Trial) -> Outcome:
    """In PyTorch fp32. Only the English one, Detoxify's, was trained to judge."""
    return _transformer(trial, _in_pytorch(BERTS[trial.language]))


def bert_int8(trial: Trial) -> Outcome:
    return _transformer(trial, _in_onnx(BERTS[trial.language]))


def _transformer(trial: Trial, model: Callable[[Any], Any]) -> Outcome:
    """In batches of like length, with no text cut."""
    tokenizer = _load_bert(BERTS[trial.language])[0]

    def run(texts: list[str]) -> list[bool] | None:
        encoded = tokenizer(texts, truncation=True, max_length=512, return_overflowing_tokens=True)
        windows = sorted(zip(encoded["input_ids"], encoded["overflow_to_sample_mapping"], strict=True), key=_length)
        flagged = [False] * len(texts)
        while windows:
            ids, owners = zip(*windows[-(512 // _length(windows[-1])) :], strict=True)
            del windows[-len(ids) :]
            for owner, logits in zip(
                owners, model(tokenizer.pad({"input_ids": ids}, return_tensors="pt")), strict=True
            ):
                flagged[owner] |= bool(logits[0] > 0)
        return flagged if trial.language == "en" else None

    return _timed(run, trial._replace(warm=trial.warm[:3]))


def _length(window: tuple[list[int], int]) -> int:
    return len(window[0])


def _in_pytorch(name: str) -> Callable[[Any], Any]:
    import torch

    return torch.inference_mode()(lambda batch: _load_bert(name)[1](**batch).logits)


@cache
def _in_onnx(name: str) -> Callable[[Any], Any]:
    """Exported and quantised as ONNX Runtime's guide says."""
    import torch
    from onnxruntime.quantization import quantize_dynamic

    tokenizer, model = _load_bert(name)
    names, sample = ["input_ids", "attention_mask"], tokenizer(["a b c", "a"], padding=True, return_tensors="pt")
    with TemporaryDirectory() as scratch:
        path, axes = Path(scratch, "model.onnx"), dict.fromkeys(names, {0: "texts", 1: "tokens"})  # noqa: RUF024
        torch.onnx.export(
            model, tuple(map(sample.get, names)), path, input_names=names, dynamic_axes=axes, dynamo=False
        )
        quantize_dynamic(path, path, ["MatMul"], per_channel=True, reduce_range=True)
        session = onnx_session(path)
    return lambda batch: session.run(None, {name: batch[name].numpy() for name in names})[0]


@cache
def _load_bert(name: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

    torch.set_num_threads(1)
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    return AutoTokenizer.from_pretrained(name), AutoModelForSequenceClassification.from_pretrained(name).eval()
