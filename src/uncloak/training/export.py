"""Writes an encoder as an int8 ONNX graph, and reads one back.

Activations are quantised per token. With one scale for a whole batch, as in ONNX Runtime's own dynamic
quantisation, a text's score would depend on its neighbours.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from uncloak.training.encoder import NORM_EPSILON, Encoder

# CPUs without VNNI add pairs of 8-bit products in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHT_RANGE = 63
EMBEDDING_RANGE = 127


class _Graph:
    def __init__(self, encoder: Encoder, dither: bool) -> None:
        self.rng = np.random.default_rng(0) if dither else None
        self.weights = {name: tensor.numpy() for name, tensor in encoder.state_dict().items()}
        self.heads = [heads for heads, _ in encoder.kept]
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, list(inputs), [output], **attributes))
        return output

    def constant(self, value: NDArray[Any] | np.generic, name: str = "") -> str:
        name = name or f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def exact(self, name: str) -> str:
        return self.constant(self.weights[name], name)

    def rounded(self, name: str, limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        weight = self.weights[name]
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-8) / limit
        offset = self.rng.random(weight.shape) if self.rng else 0.5
        return np.floor(weight / scales[:, None] + offset).clip(-limit, limit).astype(np.int8), scales.astype(
            np.float32
        )

    def embed(self, ids: str, limit: int) -> str:
        table, scales = self.rounded("words.weight", limit)
        words = self.add("Cast", self.add("Gather", self.constant(table, "words.weight"), ids), to=TensorProto.FLOAT)
        words = self.add("Mul", words, self.add("Gather", self.constant(scales[:, None], "words.weight.scales"), ids))
        length = self.add("Shape", ids, start=1)
        return self.norm("norm", words, self.add("Slice", self.exact("positions.weight"), self.integers(0), length))

    def norm(self, name: str, first: str, second: str) -> str:
        weight, bias = self.exact(f"{name}.weight"), self.exact(f"{name}.bias")
        return self.add("LayerNormalization", self.add("Add", first, second), weight, bias, epsilon=NORM_EPSILON)

    def linears(self, source: str, *names: str) -> list[str]:
        """Linear layers that share an input, which is quantised once."""
        largest = self.add("ReduceMax", self.add("Abs", source), self.integers(-1))
        step, middle = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))
        steps = self.add("QuantizeLinear", self.add("Div", source, largest), step, middle)
        results = []
        for name in names:
            rounded, row_scales = self.rounded(f"{name}.weight", _WEIGHT_RANGE)
            weight = self.constant(rounded.T, f"{name}.weight")
            scales = self.constant(row_scales, f"{name}.weight.scales")
            product = self.add("MatMulIntegerToFloat", steps, weight, step, scales, middle, domain="com.microsoft")
            results.append(self.add("Add", self.add("Mul", product, largest), self.exact(f"{name}.bias")))
        return results

    def layer(self, depth: int, states: str, asking: str | None = None) -> str:
        name, heads = f"layers.{depth}", self.heads[depth]
        if asking:
            parts = self.linears(asking, f"{name}.query") + self.linears(states, f"{name}.key", f"{name}.value")
        else:
            asking, parts = states, self.linears(states, f"{name}.query", f"{name}.key", f"{name}.value")
        attended = self.add("MultiHeadAttention", *parts, num_heads=heads, domain="com.microsoft")
        mixed = self.norm(f"{name}.mix_norm", asking, *self.linears(attended, f"{name}.mix"))
        inner = self.add("Gelu", *self.linears(mixed, f"{name}.widen"), domain="com.microsoft")
        return self.norm(f"{name}.norm", mixed, *self.linears(inner, f"{name}.narrow"))


def write_onnx(encoder: Encoder, path: Path, embedding_range: int = EMBEDDING_RANGE, dither: bool = False) -> None:
    """The graph takes texts of equal length, so it needs no padding and no mask, and gives logits.

    A smaller `embedding_range` rounds the embeddings more coarsely, so that they compress better.

    `dither` rounds up or down at random, in proportion. Weights that were read from a graph need it: most of what
    fine-tuning changes is less than half a step, and rounding to the nearest would undo it.
    """
    graph, shape = _Graph(encoder, dither), encoder.shape
    states, last = graph.embed("ids", embedding_range), shape["layers"] - 1
    for depth in range(last):
        states = graph.layer(depth, states)
    if shape["pooled"]:
        asking = graph.add("ReduceMean", states, graph.integers(1))
    else:
        asking = graph.add("Slice", states, graph.integers(0), graph.integers(1), graph.integers(1))
    first = graph.add("Flatten", graph.layer(last, states, asking))
    logits = graph.add("Gemm", first, graph.exact("head.weight"), graph.exact("head.bias"), transB=1)
    inputs = [helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "tokens"])]
    outputs = [helper.make_tensor_value_info(logits, TensorProto.FLOAT, ["texts", encoder.head.out_features])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "uncloak", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    helper.set_model_props(model, {"shape": json.dumps(shape), "kept": json.dumps(encoder.kept)})
    onnx.save(model, path)


def read_onnx(path: Path) -> Encoder:
    """The encoder that a graph was written from, but for rounding. Fine-tuning starts here."""
    model = onnx.load(path)
    about = {entry.key: entry.value for entry in model.metadata_props}
    encoder = Encoder(**json.loads(about["shape"]))
    if "kept" in about:  # a graph of format 1 has equal layers
        encoder.resize_layers(json.loads(about["kept"]))
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    encoder.widen_head(len(stored["head.bias"]))
    weights = {}
    for name in encoder.state_dict():
        weight = stored[name]
        if (scales := stored.get(f"{name}.scales")) is not None:
            weight = weight * scales if name == "words.weight" else (weight * scales).T
        weights[name] = torch.tensor(weight)
    encoder.load_state_dict(weights)
    return encoder
