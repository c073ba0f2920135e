"""A chat model that runs here, through Transformers."""

import sys
import threading
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from uncloak.scorers.checked import Failure
from uncloak.scorers.pretrained import encodable, load


def prompt_ids(tokenizer: Any, prompt: str) -> list[int]:
    """A base model, which has no chat template, gets the prompt and a new line. A text cannot close its own turn."""
    prompt = encodable(prompt)
    for token in tokenizer.all_special_tokens:
        prompt = prompt.replace(token, f"{token[0]} {token[1:]}")
    if not tokenizer.chat_template:
        return list(tokenizer(f"{prompt}\n")["input_ids"])
    turns = [{"role": "user", "content": prompt}]
    return list(tokenizer.apply_chat_template(turns, add_generation_prompt=True, enable_thinking=False)["input_ids"])


class LocalChat:
    def __init__(self, name: str, revision: str) -> None:
        self._name, self._lock = name, threading.Lock()
        self._model, self._tokenizer = load(AutoModelForCausalLM, name, revision)
        self._positions: int = getattr(self._model.config, "max_position_embeddings", sys.maxsize)

    def reply(self, prompt: str, most_tokens: int) -> tuple[str, bool]:
        """The text, and whether it was cut off."""
        with self._lock, torch.inference_mode():
            ids = self._ids(prompt)
            room = min(most_tokens, self._positions - ids.shape[1])
            settings = {"max_new_tokens": room, "do_sample": False, "pad_token_id": self._tokenizer.eos_token_id}
            new = self._model.generate(ids, attention_mask=torch.ones_like(ids), **settings)[0, ids.shape[1] :].tolist()
            cut_off = len(new) == room and new[-1] not in self._tokenizer.all_special_ids
            return str(self._tokenizer.decode(new, skip_special_tokens=True)), cut_off

    def chance_of_one(self, prompt: str) -> float:
        """The chance that the reply starts with 1, given that it starts with 0 or 1."""
        with self._lock, torch.inference_mode():
            digits = [self._tokenizer.encode(digit, add_special_tokens=False)[-1] for digit in "01"]
            logits = self._model(self._ids(prompt), logits_to_keep=1).logits[0, -1, digits]
            return float(logits.float().softmax(0)[1])

    def _ids(self, prompt: str) -> torch.Tensor:
        ids = prompt_ids(self._tokenizer, prompt)
        if len(ids) >= self._positions:
            raise Failure(f"a prompt of {len(ids):,} tokens is too long for {self._name}")
        return torch.tensor([ids], device=self._model.device)
