"""The training loop: batches by length, progress, checkpoints and resuming."""

import hashlib
import random
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from uncloak.training.checkpoint import Checkpoint
from uncloak.training.encoder import Encoder
from uncloak.training.labels import TARGETS

CHECKPOINT_SECONDS = 120.0
_WARM_UP = 0.04
_WEIGHTS = dict(zip(TARGETS, (1.0, 0.2, 0.4, 0.4, 0.5, 1.0, 0.25, 0.4, 0.7, 0.7, 1.0), strict=True))  # in the loss


@dataclass(frozen=True)
class Lesson:
    """Token ids with a target per attribute. A NaN target teaches nothing."""

    ids: list[int]
    targets: tuple[float, ...] | NDArray[np.float32]


@dataclass(frozen=True)
class Schedule:
    rate: float
    final_rate: float = 0.0
    batch_tokens: int = 1536
    epochs: int = 1
    seed: int = 0

    def rate_at(self, progress: float) -> float:
        return min(1.0, progress / _WARM_UP) * (self.rate + (self.final_rate - self.rate) * progress)


def batches(lessons: Sequence[Lesson], schedule: Schedule) -> list[list[Lesson]]:
    """Shuffled batches of texts of like length, so that little work goes to padding."""
    rng = random.Random(schedule.seed)
    result: list[list[Lesson]] = []
    for _ in range(schedule.epochs):
        epoch: list[list[Lesson]] = [[]]
        for lesson in sorted(lessons, key=lambda lesson: len(lesson.ids) + rng.uniform(0, 2)):
            if epoch[-1] and (len(epoch[-1]) + 1) * len(lesson.ids) > schedule.batch_tokens:
                epoch.append([])
            epoch[-1].append(lesson)
        rng.shuffle(epoch)
        result += epoch
    return result


def padded_ids(texts: Iterable[list[int]]) -> Tensor:
    return pad_sequence(list(map(torch.tensor, texts)), batch_first=True)


def has_bfloat16() -> bool:
    """Products in bfloat16 are faster on a CPU that has it, and far slower on any other."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fastest_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def fastest_precision(device: str = "cpu") -> torch.autocast:
    native = torch.cuda.is_bf16_supported(including_emulation=False) if device == "cuda" else has_bfloat16()
    return torch.autocast(device, torch.bfloat16, enabled=native)


def label_loss(logits: Tensor, targets: Tensor, outputs: Sequence[str] = TARGETS) -> Tensor:
    """Cross-entropy hardly tells 0.02 from 0.06, so a graded rating is fitted on the scale of logits instead."""
    known, filled, outputs = ~targets.isnan(), targets.nan_to_num(), outputs[: logits.shape[1]]
    entropy = functional.binary_cross_entropy_with_logits(logits, filled, reduction="none")
    distance = functional.huber_loss(logits, filled.logit(0.01), reduction="none", delta=1.5)
    losses = torch.where(known.new_tensor([name == "RATING" for name in outputs]), distance, entropy)
    return (losses * known * logits.new_tensor([_WEIGHTS[name] for name in outputs])).sum()


def fit(
    encoder: Encoder,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    checkpoint: Checkpoint,
    console: Console,
    loss_of: Callable[[Tensor, Tensor], Tensor] = label_loss,
) -> None:
    """Trains in place. Carries on from `checkpoint` if it has a state, and leaves the final state there.

    `loss_of` sums over a batch of outputs and their targets. It works on a GPU if there is one, and ends on the CPU.
    """
    plan, device = batches(lessons, schedule), fastest_device()
    if device != "cpu":
        console.print(f"Training on {torch.cuda.get_device_name()}")
    encoder.to(device)
    optimizer = torch.optim.AdamW(encoder.parameters(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    parts = {"encoder": encoder, "optimizer": optimizer}
    done = checkpoint.load(parts, len(plan), _digest(lessons, schedule) if checkpoint.resumes else "", console)
    rows_per_batch = len(lessons) * schedule.epochs / len(plan)
    saved_at, losses = time.monotonic(), []
    steps = range(done + 1, len(plan) + 1)
    for step in track(steps, "Training", console=console, transient=True, disable=not console.is_terminal):
        batch = plan[step - 1]
        targets = torch.tensor(np.array([lesson.targets for lesson in batch], np.float32), device=device)
        ids = padded_ids(lesson.ids for lesson in batch).to(device)
        with fastest_precision(device):
            logits = encoder(ids)
        loss = loss_of(logits.float(), targets)
        # Halfway between a mean per batch, which favours long texts, and one per row, which favours short ones.
        torch.autograd.backward(loss / (len(batch) * rows_per_batch) ** 0.5)
        torch.nn.utils.clip_grad_norm_(encoder.parameters(), 2.0, foreach=True)
        optimizer.param_groups[0]["lr"] = schedule.rate_at(step / (len(plan) + 1))
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item() / len(batch))
        if step == len(plan) or time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            checkpoint.save(parts, step, len(plan))
            console.print(f"Step {step} of {len(plan)}, loss {np.mean(losses):.3f}: checkpoint saved")
            saved_at, losses = time.monotonic(), []
    encoder.cpu()


def _digest(lessons: Sequence[Lesson], schedule: Schedule) -> str:
    """The fingerprint of a checkpoint of format 1."""
    digest = hashlib.sha256(repr(schedule).encode())
    for lesson in lessons:
        digest.update(np.array(lesson.ids, np.int32).tobytes())
        # Only the exact targets count: those that a model supplied differ a little from machine to machine.
        digest.update(repr([target for target in lesson.targets if target == round(target, 2)]).encode())
    return digest.hexdigest()
