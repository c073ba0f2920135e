"""Makes a trained encoder faster: prunes it in rounds, and after each teaches it to match the one that it was.

The student matches the teacher's whole last state, which says far more about a text than its few scores do.
"""

import math
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import torch
from rich.console import Console
from torch import Tensor, nn

from uncloak.scorers.card import GRAPH
from uncloak.scorers.model import CpuGraph
from uncloak.training.checkpoint import Checkpoint
from uncloak.training.encoder import Encoder
from uncloak.training.export import write_onnx
from uncloak.training.loop import Lesson, Schedule, batches, fit, padded_ids
from uncloak.training.pruning import prune_encoder, work_of
from uncloak.training.recipe import Round

# In the loss, where the first logit weighs 1: each other logit, and the whole of the last state's variance.
_OTHER_SCORES, _STATE = 0.12, 1.5
_SAMPLES = 2500


def distil(
    encoder: Encoder, texts: Sequence[list[int]], rounds: Sequence[tuple[Round, Checkpoint]], console: Console
) -> None:
    """In place. `texts` are framed token ids, and each round goes on through them from where the last one stopped."""
    texts, head, full = Random(0).sample(texts, len(texts)), encoder.head, work_of(encoder)
    encoder.fold_words()
    encoder.requires_grad_().freeze(0)
    encoder.head = _probe(encoder, _padded(texts[:_SAMPLES]))
    console.print(f"Asking the teacher about {len(texts):,} texts")
    waiting = cycle(_taught(encoder, texts))
    for number, (one, checkpoint) in enumerate(rounds, 1):
        lessons = list(islice(waiting, math.ceil(one.passes * len(texts))))
        if checkpoint.resumes:  # rounding differs between machines, and so might what is pruned
            encoder.resize_layers(checkpoint.choices["kept"])
        elif work_of(encoder) > one.work * full:
            prune_encoder(encoder, round(one.work * full), _padded([lesson.ids for lesson in lessons[:_SAMPLES]]))
        checkpoint.choices["kept"] = encoder.kept
        console.print(f"Round {number} of {len(rounds)}: {work_of(encoder) / full:.0%} of the work is left")
        fit(encoder, lessons, Schedule(one.rate, one.final_rate, seed=number), checkpoint, console, _distance)
    encoder.head = head


def _distance(outputs: Tensor, targets: Tensor) -> Tensor:
    return (outputs - targets).square().sum()


@torch.no_grad()
def _probe(encoder: Encoder, samples: Sequence[Tensor]) -> nn.Linear:
    """A fixed head that gives the logits and the last state, each scaled by its weight in the loss."""
    states, logits = torch.cat(list(map(encoder.last_state, samples))), encoder.head.weight
    state = torch.eye(states.shape[1]) * (_STATE / states.var(0).sum()).sqrt()
    weight = torch.cat([logits[:1], logits[1:] * _OTHER_SCORES**0.5, state])
    head = nn.Linear(weight.shape[1], len(weight))
    head.load_state_dict({"weight": weight, "bias": -weight @ states.mean(0)})
    return head.requires_grad_(False)


def _taught(teacher: Encoder, texts: Sequence[list[int]]) -> list[Lesson]:
    """The teacher answers in int8, which is far faster."""
    with TemporaryDirectory() as scratch:
        write_onnx(teacher, Path(scratch, GRAPH))
        answers = CpuGraph(Path(scratch, GRAPH))(list(dict.fromkeys(map(tuple, texts))))
    return [Lesson(ids, answers[tuple(ids)]) for ids in texts]


def _padded(texts: Sequence[list[int]]) -> list[Tensor]:
    plan = batches([Lesson(ids, ()) for ids in texts], Schedule(0))
    return [padded_ids(lesson.ids for lesson in batch) for batch in plan]
