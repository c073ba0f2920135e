"""Trains and exports the network that helps restoring choose among homophones: an LSTM that undoes fresh cloaks."""

import random
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx.parser
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from torch.nn import functional

from uncloak.attacks.chinese_words import homophone
from uncloak.hanzi.characters import blurred, sounds_of, syllables
from uncloak.hanzi.script import HAN, simplified
from uncloak.hanzi.segments import segment, word_costs
from uncloak.restoration.han.context import BLANK, PAUSE, STAND_INS, units
from uncloak.restoration.han.sounds import shares
from uncloak.training.loop import fastest_precision

_MEANT, _READ = 3800, 6800  # characters that it can propose, and that it can tell apart
_WIDTH, _LOCAL, _MEMORY, _INNER = 160, 256, 256, 384
_ROWS, _LENGTH = 48, 64
_RATE, _WARM_UP = 3.5e-3, 0.02
_BLANK_SHARE, _RIGHT_SHARE = 0.16, 0.25


class Denoiser(nn.Module):
    """For each character: a score for each that may be meant, and a bonus for the one that is written."""

    exact: Tensor
    near: Tensor

    def __init__(self, alphabet: str) -> None:
        super().__init__()
        numbers = {
            sound: number for number, sound in enumerate(sorted(syllables() | set(map(blurred, syllables()))), 1)
        }
        sounds = ["".join(sounds_of(character)[:1]) for character in alphabet]
        self.register_buffer("exact", torch.tensor([numbers.get(sound, 0) for sound in sounds]))
        self.register_buffer("near", torch.tensor([numbers.get(blurred(sound), 0) for sound in sounds]))
        self.own = nn.Parameter(0.1 * torch.randn(len(alphabet), _WIDTH))
        self.exact_sounds, self.near_sounds = (nn.Parameter(0.2 * torch.randn(len(numbers) + 1, _WIDTH)) for _ in "12")
        self.local = nn.Conv1d(_WIDTH, _LOCAL, 3, padding=1)
        self.memory = nn.LSTM(_LOCAL, _MEMORY, bidirectional=True)
        self.inner, self.outer = nn.Linear(_LOCAL + 2 * _MEMORY, _INNER), nn.Linear(_INNER, _WIDTH + 1)
        logs = [np.log(shares().get(character, 1e-8)) for character in alphabet[:_MEANT]]
        self.bias = nn.Parameter(0.5 * torch.tensor(logs, dtype=torch.float32))

    def table(self) -> Tensor:
        return self.own + self.exact_sounds[self.exact] + self.near_sounds[self.near]

    def forward(self, ids: Tensor, asked: Tensor) -> tuple[Tensor, Tensor]:
        table = self.table()
        local = functional.relu(self.local(functional.embedding(ids, table).transpose(1, 2))).permute(2, 0, 1)
        both = torch.cat([local, self.memory(local)[0]], -1).transpose(0, 1)[asked]
        out = self.outer(functional.relu(self.inner(functional.dropout(both, 0.1, self.training))))
        return functional.linear(out[:, 1:], table[:_MEANT], self.bias), 4 * out[:, 0]


def write_context(texts: Iterable[tuple[str, float]], bert: Path, target: Path, checkpoint: Path | None = None) -> None:
    """Each text comes with the number of times to show it. `bert` lends its embeddings as a start."""
    torch.manual_seed(0)
    rng = random.Random(0)
    han = sorted(filter(HAN.match, shares()), key=lambda character: (-shares()[character], character))
    alphabet = ("".join([*STAND_INS, *han]))[:_READ]
    network = Denoiser(alphabet)
    _borrow_embeddings(network, alphabet, bert)
    shown = [
        words
        for text, times in texts
        if (count := int(times + rng.random()))
        for plain in [simplified(text).lower()]
        for words in [segment(units(plain)[1].strip(PAUSE), word_costs())] * count
    ]
    rng.shuffle(shown)
    _fit(network, _batches(shown, alphabet, rng), sum(len("".join(words)) + 1 for words in shown), alphabet, checkpoint)
    _export(network, alphabet, target / "context.onnx")


def _borrow_embeddings(network: Denoiser, alphabet: str, bert: Path) -> None:
    from safetensors import safe_open
    from tokenizers import Tokenizer

    known = Tokenizer.from_file(str(bert / "tokenizer.json")).get_vocab()
    rows = [row for row, character in enumerate(alphabet) if character in known]
    with safe_open(bert / "model.safetensors", "pt") as weights:
        name = next(name for name in weights.keys() if "word_embeddings" in name)  # noqa: SIM118 (it is no dict)
        theirs = weights.get_tensor(name)[[known[alphabet[row]] for row in rows]]
    theirs -= theirs[:_MEANT].mean(0)
    reduced = theirs @ torch.linalg.svd(theirs[:_MEANT], full_matrices=False).Vh[:_WIDTH].T
    network.own.data[rows] = 0.3 * reduced / reduced.std()


def _batches(texts: Sequence[list[str]], alphabet: str, rng: random.Random) -> Iterator[tuple[Tensor, Tensor]]:
    """Cloaked and plain ids. Texts are joined into rows, each of which has its own rate of cloaking."""
    ids = {character: number for number, character in enumerate(alphabet)}
    blank = ids[BLANK]

    @lru_cache(maxsize=1 << 20)
    def cloaked(word: str, draw: int) -> str:
        return homophone(word, rng) if HAN.match(word) else word

    rows: list[tuple[str, str]] = []
    written, meant, rate = PAUSE, PAUSE, 0.3
    for words in texts:
        for word in (*words, PAUSE):
            draws = 200 if len(word) == 1 else 12
            written += (
                cloaked(word, rng.randrange(draws))
                if rng.random() < rate * (1, 1, 0.4)[min(len(word), 3) - 1]
                else word
            )
            meant += word
            if len(meant) >= _LENGTH:
                rows.append((written[:_LENGTH], meant[:_LENGTH]))
                written, meant, rate = PAUSE, PAUSE, rng.choice([0.03, 0.15, 0.3, 0.3, 0.35, 0.4])
                if len(rows) == _ROWS:
                    pairs = torch.tensor([[[ids.get(one, blank) for one in text] for text in row] for row in rows])
                    blanks = torch.rand(_ROWS, _LENGTH) < _BLANK_SHARE * torch.rand(_ROWS, 1) ** 3
                    yield pairs[:, 0].masked_fill(blanks, blank), pairs[:, 1]
                    rows = []


def _fit(
    network: Denoiser, batches: Iterable[tuple[Tensor, Tensor]], total: int, alphabet: str, checkpoint: Path | None
) -> None:
    """Only characters that sound alike compete, except for a blank, which may be anything."""
    heard = [set(map(blurred, sounds_of(character))) for character in alphabet]
    voices = {sound: torch.tensor([sound in some for some in heard[:_MEANT]]) for sound in set().union(*heard)}
    everything = torch.ones(_MEANT, dtype=torch.bool)
    barred = ~torch.stack([torch.stack([voices[s] for s in some]).any(0) if some else everything for some in heard])
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    steps, losses, started = total / _ROWS / _LENGTH, [], time.monotonic()
    for step, (written, meant) in enumerate(batches, 1):
        right = written == meant
        asked = (meant >= len(STAND_INS)) & (meant < _MEANT) & (~right | (torch.rand(right.shape) < _RIGHT_SHARE))
        with fastest_precision():
            scores, bonus = network(written, asked)
        scores, bonus = scores.float(), bonus.float()
        own, answers = written[asked], meant[asked]
        scores = scores.scatter_add(
            1, own.clamp(max=_MEANT - 1)[:, None], (bonus * (own >= len(STAND_INS)) * (own < _MEANT))[:, None]
        )
        losses_each = functional.cross_entropy(scores.masked_fill(barred[own], -30), answers, reduction="none")
        loss = (
            losses_each * torch.where(right[asked], 1 / _RIGHT_SHARE, torch.where(own < len(STAND_INS), 0.5, 1.0))
        ).sum() / right.numel()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5, foreach=True)
        optimizer.param_groups[0]["lr"] = _RATE * max(0.01, min(step / steps / _WARM_UP, 1.0, 1.6 * (1 - step / steps)))
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 200 == 0:
            print(
                f"Step {step} of {steps:.0f}, loss {np.mean(losses[-200:]):.4f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )
            if checkpoint:
                torch.save((network.state_dict(), alphabet), checkpoint)


def _export(network: Denoiser, alphabet: str, path: Path) -> None:
    """The graph takes one text, and gives log-probabilities and bonuses."""
    weights = {name: tensor.detach() for name, tensor in network.named_parameters()}

    def gates(name: str) -> Tensor:
        """Both directions, in ONNX's order of gates."""
        both = torch.stack([weights[f"memory.{name}_l0{way}"] for way in ("", "_reverse")])
        return both.view(2, 4, _MEMORY, *both.shape[2:])[:, [0, 3, 1, 2]].flatten(1, 2)

    stored = {name: weights[name] for name in weights if name.startswith(("local", "inner", "bias"))} | {
        "table": network.table().detach(),
        "w": gates("weight_ih"),
        "r": gates("weight_hh"),
        "b": torch.cat([gates("bias_ih"), gates("bias_hh")], 1),
        **{f"bonus.{part}": 4 * weights[f"outer.{part}"][:1] for part in ("weight", "bias")},
        **{f"outer.{part}": weights[f"outer.{part}"][1:] for part in ("weight", "bias")},
    }
    graph = onnx.parser.parse_graph(f"""
        context (int64[1, T] ids) => (float[T, {_MEANT}] chances, float[T, 1] bonuses) {{
            zero = Constant<value_ints = [0]>()
            most = Constant<value_ints = [{_MEANT}]>()
            embedded = Gather(table, ids)
            turned = Transpose<perm = [0, 2, 1]>(embedded)
            convolved = Conv<pads = [1, 1]>(turned, local_weight, local_bias)
            positive = Relu(convolved)
            local = Transpose<perm = [2, 0, 1]>(positive)
            remembered = LSTM<direction = "bidirectional", hidden_size = {_MEMORY}>(local, w, r, b)
            near = Flatten(local)
            far = Flatten(remembered)
            both = Concat<axis = 1>(near, far)
            mixed = Gemm<transB = 1>(both, inner_weight, inner_bias)
            inner = Relu(mixed)
            bonuses = Gemm<transB = 1>(inner, bonus_weight, bonus_bias)
            outer = Gemm<transB = 1>(inner, outer_weight, outer_bias)
            meant = Slice(table, zero, most)
            scores = Gemm<transB = 1>(outer, meant, bias)
            chances = LogSoftmax(scores)
        }}""")
    for name, tensor in stored.items():
        graph.initializer.append(numpy_helper.from_array(tensor.half().numpy(), f"{name}.half"))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.half"], [name.replace(".", "_")], to=TensorProto.FLOAT))
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
    helper.set_model_props(model, {"alphabet": alphabet})
    onnx.save(model, path)
    quantise(path)


def quantise(path: Path) -> None:
    """To 7 bits, which a CPU without VNNI multiplies with no overflow. Constants must be folded first."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with TemporaryDirectory() as scratch:
        options.optimized_model_filepath = folded = str(Path(scratch, path.name))
        onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
        quantize_dynamic(folded, path, ["MatMul", "LSTM"], per_channel=True, reduce_range=True)
    model = onnx.load(path)
    del model.opset_import[:]  # the runtime declares all that it knows, which an older one would refuse
    model.opset_import.extend([helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)])
    onnx.save(model, path)
