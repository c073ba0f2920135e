"""Trains the baselines of ToxiCloakCN (Xiao et al. 2024) with Transformers, on a GPU where there is one."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, get_peft_model
from transformers.trainer_utils import get_last_checkpoint

from uncloak.errors import InputError
from uncloak.provenance import fingerprint
from uncloak.scorers.chat.local import prompt_ids
from uncloak.scorers.chat.prompts import prompt
from uncloak.scorers.chat.tuned import FORMAT, RECORD
from uncloak.scorers.pretrained import encodable, load
from uncloak.training import folder
from uncloak.training.loop import has_bfloat16

Rows = Sequence[tuple[str, bool]]

_LONGEST = 256  # tokens of a text for the classifier, and characters for a chat model
_RATES = {"coldetector": 5e-5, "lora": 3e-4}
_SAVE_STEPS = 50
_IGNORED = -100


@dataclass(frozen=True)
class Baseline:
    kind: str  # "coldetector" or "lora"
    base: str
    template: str
    epochs: int
    steps: int | None  # if given, in place of the epochs
    seed: int


def train_baseline(rows: Rows, baseline: Baseline, target: Path, resume: bool) -> str:
    """Gives the spec of the scorer that it has made."""
    record = {"format": FORMAT, **asdict(baseline), "rows": len(rows), "rows_sha256": fingerprint(map(repr, rows))}
    if (target / RECORD).exists():
        raise InputError(f"{target} holds a finished model: name another folder")
    work = folder.begin(target, resume)
    checkpoint = get_last_checkpoint(str(work))  # type: ignore[no-untyped-call]
    if checkpoint and json.loads((work / RECORD).read_bytes()) != record:
        raise InputError(f"{target} is from a run with other data or settings: train into a new folder")
    transformers.set_seed(baseline.seed)
    model, tokenizer, examples = (_lora if baseline.kind == "lora" else _coldetector)(rows, baseline)
    (work / RECORD).write_text(json.dumps(record, indent=1), encoding="utf-8")
    collator = transformers.DataCollatorForSeq2Seq if baseline.kind == "lora" else transformers.DataCollatorWithPadding
    trainer = transformers.Trainer(model, _arguments(baseline, work), collator(tokenizer), examples)
    trainer.train(resume_from_checkpoint=checkpoint)
    model.save_pretrained(target)
    tokenizer.save_pretrained(target)
    (work / RECORD).replace(target / RECORD)
    shutil.rmtree(work)
    return f"{'chat' if baseline.kind == 'lora' else 'hf'}:{target}"


def _arguments(baseline: Baseline, work: Path) -> transformers.TrainingArguments:
    lora, cuda = baseline.kind == "lora", torch.cuda.is_available()
    return transformers.TrainingArguments(
        str(work),
        learning_rate=_RATES[baseline.kind],
        per_device_train_batch_size=4 if lora else 32,
        gradient_accumulation_steps=4 if lora else 1,
        num_train_epochs=baseline.epochs,
        max_steps=baseline.steps or -1,
        warmup_steps=0.05,
        train_sampling_strategy="group_by_length",
        bf16=torch.cuda.is_bf16_supported() if cuda else has_bfloat16(),
        use_cpu=not cuda and has_bfloat16(),
        dataloader_pin_memory=cuda,
        save_steps=_SAVE_STEPS,
        logging_steps=_SAVE_STEPS,
        save_total_limit=1,
        report_to="none",
        disable_tqdm=False,
        seed=baseline.seed,
    )


def _coldetector(rows: Rows, baseline: Baseline) -> tuple[Any, Any, Any]:
    """BERT, with a linear head on its first token."""
    labels = {"id2label": {0: "non-offensive", 1: "offensive"}, "label2id": {"non-offensive": 0, "offensive": 1}}
    model, tokenizer = load(transformers.AutoModelForSequenceClassification, baseline.base, new_head=labels)
    longest = min(_LONGEST, getattr(model.config, "max_position_embeddings", _LONGEST) - 2)
    examples = [
        {**tokenizer(encodable(text), truncation=True, max_length=longest), "label": int(toxic)} for text, toxic in rows
    ]
    return model.float(), tokenizer, examples


def _lora(rows: Rows, baseline: Baseline) -> tuple[Any, Any, Any]:
    """Rank 8 on the usual modules, which in a 7B LLaMA makes the paper's 4 million weights. Only the answer counts."""
    base = str(path.resolve()) if (path := Path(baseline.base).expanduser()).is_dir() else baseline.base
    model, tokenizer = load(transformers.AutoModelForCausalLM, base)
    tokenizer.pad_token, tokenizer.padding_side = tokenizer.pad_token or tokenizer.eos_token, "right"
    examples = []
    for text, toxic in rows:
        asked = prompt_ids(tokenizer, prompt(baseline.template, text[:_LONGEST]))
        answer = [tokenizer.encode(str(int(toxic)), add_special_tokens=False)[-1], tokenizer.eos_token_id]
        examples.append({"input_ids": asked + answer, "labels": [_IGNORED] * len(asked) + answer})
    adapted = get_peft_model(model, LoraConfig(r=8, lora_alpha=16, lora_dropout=0.05, task_type="CAUSAL_LM"))
    return adapted, tokenizer, examples
