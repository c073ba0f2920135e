"""`hf:NAME`: a Hugging Face classifier. A long text takes the highest score of its overlapping windows."""

import threading
from collections.abc import Iterator
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from uncloak.scorers.checked import Scorer
from uncloak.scorers.labels import is_multi_label, outputs_by_attribute
from uncloak.scorers.options import Options
from uncloak.scorers.pretrained import encodable, load

_TOXIC_LABELS = {"thu-coai/roberta-base-cold": ["1"]}  # as its makers document it
_MOST_TOKENS, _BATCH_TOKENS = 512, 2048


def build(argument: str, options: Options) -> Scorer:
    chosen = options.names("label") or _TOXIC_LABELS.get(argument, [])
    activation = options.choice("activation", ("auto", "sigmoid", "softmax"), "auto")
    revision = options.text("revision")
    options.finish()
    model, tokenizer = load(AutoModelForSequenceClassification, argument, revision)
    commit = getattr(model.config, "_commit_hash", None) or ""
    return Scorer(f"hf:{argument} {commit[:8]}".strip(), _Classifier(model, tokenizer, chosen, activation))


class _Classifier:
    def __init__(self, model: Any, tokenizer: Any, chosen: list[str], activation: str) -> None:
        self._model, self._tokenizer, config = model, tokenizer, model.config
        labels = [str(config.id2label[index]) for index in range(config.num_labels)]
        self._each = is_multi_label(labels, config.problem_type) if activation == "auto" else activation == "sigmoid"
        self._outputs = outputs_by_attribute(labels, chosen, self._each)
        # RoBERTa spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", _MOST_TOKENS + 2)
        self._window = min(
            tokenizer.model_max_length, positions if positions % 16 != 2 else positions - 2, _MOST_TOKENS
        )
        self._lock = threading.Lock()  # a tokenizer keeps its settings in itself

    def __call__(self, texts: list[str]) -> list[dict[str, float]]:
        scores = [dict.fromkeys(self._outputs, 0.0) for _ in texts]
        with self._lock, torch.inference_mode():
            for owners, batch in self._batches(texts):
                logits = self._model(**batch.to(self._model.device)).logits.float()
                chances = logits.sigmoid() if self._each else logits.softmax(-1)
                for attribute, outputs in self._outputs.items():
                    values = chances[:, outputs].amax(1) if self._each else chances[:, outputs].sum(1).clamp(max=1)
                    for owner, value in zip(owners, values.tolist(), strict=True):
                        scores[owner][attribute] = max(value, scores[owner][attribute])
        return scores

    def _batches(self, texts: list[str]) -> Iterator[tuple[list[int], Any]]:
        """Windows of like length, each with the number of its text."""
        if not texts:
            return
        encoded = self._tokenizer(
            list(map(encodable, texts)),
            truncation=True,
            max_length=self._window,
            stride=self._window // 8,
            return_overflowing_tokens=True,
        )
        owners, lengths = encoded.pop("overflow_to_sample_mapping"), list(map(len, encoded["input_ids"]))
        waiting = sorted(range(len(owners)), key=lengths.__getitem__, reverse=True)
        while waiting:
            count = max(1, _BATCH_TOKENS // max(1, lengths[waiting[0]]))
            rows, waiting = waiting[:count], waiting[count:]
            windows = {name: [values[row] for row in rows] for name, values in encoded.items()}
            yield [owners[row] for row in rows], self._tokenizer.pad(windows, return_tensors="pt")
