"""`hf:NAME`: a Hugging Face classifier. A long text takes the highest score of its overlapping windows."""

import threading
from collections.abc import Iterator
from typing import Annotated, Any, Literal, get_args

import torch
from transformers import AutoModelForSequenceClassification

from uncloak.scorers.checked import Attempt, Failure, Scorer
from uncloak.scorers.labels import is_multi_label, outputs_by_attribute
from uncloak.scorers.options import Names, OutsideOptions, Word, choice
from uncloak.scorers.pretrained import commit_of, encodable, load

_TOXIC_LABELS = {"thu-coai/roberta-base-cold": ("1",)}  # as its makers document it
_MOST_TOKENS, _BATCH_TOKENS = 512, 2048

Activation = Literal["auto", "sigmoid", "softmax"]
Window = dict[str, list[int]]  # each of a model's inputs, such as `input_ids`


class ClassifierOptions(OutsideOptions, frozen=True):
    label: Names = ()
    activation: Annotated[Activation, Word] = choice("auto", get_args(Activation))
    revision: str = ""


def build(argument: str, options: ClassifierOptions) -> Scorer:
    model, tokenizer = load(AutoModelForSequenceClassification, argument, options.revision)
    classifier = _Classifier(model, tokenizer, options.label or _TOXIC_LABELS.get(argument, ()), options.activation)
    name = f"hf:{argument} {commit_of(argument, options.revision)[:8]}".strip()
    return Scorer(name, classifier, attributes=tuple(classifier.outputs))


class _Classifier:
    def __init__(self, model: Any, tokenizer: Any, chosen: tuple[str, ...], activation: Activation) -> None:
        self._model, self._tokenizer, config = model, tokenizer, model.config
        labels = [str(config.id2label[index]) for index in range(config.num_labels)]
        self._each = is_multi_label(labels, config.problem_type) if activation == "auto" else activation == "sigmoid"
        self.outputs = outputs_by_attribute(labels, chosen, self._each)
        # RoBERTa spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", _MOST_TOKENS + 2)
        self._window = min(
            tokenizer.model_max_length, positions if positions % 16 != 2 else positions - 2, _MOST_TOKENS
        )
        self._opening, self._closing = _special_tokens(tokenizer)
        self._lock = threading.Lock()  # a tokenizer keeps its settings in itself

    def __call__(self, texts: list[str]) -> list[Attempt]:
        highest = torch.zeros(len(texts), len(self.outputs))
        with self._lock, torch.inference_mode():
            for owners, batch in self._batches(texts):
                logits = self._model(**batch.to(self._model.device)).logits.float().cpu()
                chances = logits.sigmoid() if self._each else logits.softmax(-1)
                columns = (chances[:, outputs] for outputs in self.outputs.values())
                values = torch.stack([each.amax(1) if self._each else each.sum(1).clamp(max=1) for each in columns], 1)
                for owner, row in zip(owners, values, strict=True):
                    highest[owner] = highest[owner].maximum(row)  # which keeps a NaN
        return [
            Failure("the model gave NaN for a text")
            if row.isnan().any()
            else dict(zip(self.outputs, row.tolist(), strict=True))
            for row in highest
        ]

    def _batches(self, texts: list[str]) -> Iterator[tuple[list[int], Any]]:
        """Windows of like length, each with the number of its text."""
        waiting = [(owner, window) for owner, text in enumerate(texts) for window in self._windows(text)]
        waiting.sort(key=lambda each: -len(each[1]["input_ids"]))
        while waiting:
            count = max(1, _BATCH_TOKENS // len(waiting[0][1]["input_ids"]))
            (owners, windows), waiting = zip(*waiting[:count], strict=True), waiting[count:]
            yield list(owners), self._tokenizer.pad(list(windows), return_tensors="pt")

    def _windows(self, text: str) -> Iterator[Window]:
        """Cut here: tokenizers that are written in Python give no windows, and some releases of Rust's too few."""
        encoded = self._tokenizer(encodable(text), truncation=False)
        if not (length := len(encoded["input_ids"])):
            return
        first, last = self._opening, length - self._closing
        room, overlap = self._window - self._opening - self._closing, self._window // 8
        for start in range(first, max(first + 1, last - overlap), room - overlap):
            end = min(start + room, last)
            yield {name: values[:first] + values[start:end] + values[last:] for name, values in encoded.items()}


def _special_tokens(tokenizer: Any) -> tuple[int, int]:
    """How many it puts before a text, and how many after."""
    inner, whole = (tokenizer.encode("hello", add_special_tokens=special) for special in (False, True))
    before = next(at for at in range(len(whole) + 1) if whole[at : at + len(inner)] == inner)
    return before, len(whole) - len(inner) - before
