"""Runs a model's graph on an NVIDIA GPU, which has no kernel for its int8 products, and wants large batches."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncloak.errors import InputError

PROVIDER = "CUDAExecutionProvider"
_BATCH_TOKENS = 16_384


class CudaGraph:
    def __init__(self, path: Path) -> None:
        import onnxruntime

        if PROVIDER not in onnxruntime.get_available_providers():
            raise InputError("device=cuda needs onnxruntime-gpu in place of onnxruntime")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(_for_padded_floats(path), options, [PROVIDER])
        # ONNX Runtime would go on with the CPU, where this graph is slower than the usual one.
        if PROVIDER not in self._session.get_providers():
            raise InputError("device=cuda: ONNX Runtime found no GPU, or not the CUDA and cuDNN that it was built for")

    def __call__(self, windows: Sequence[tuple[int, ...]]) -> dict[tuple[int, ...], NDArray[np.float32]]:
        waiting, found = sorted(windows, key=len), dict[tuple[int, ...], NDArray[np.float32]]()
        while waiting:
            longest = len(waiting[-1])
            batch = waiting[-(_BATCH_TOKENS // longest) :]
            ids = np.array([[*window, *[0] * (longest - len(window))] for window in batch], np.int64)
            found.update(zip(batch, self._session.run(None, {"ids": ids})[0], strict=True))
            del waiting[-len(batch) :]
        return found


def _for_padded_floats(path: Path) -> Any:
    """The graph with float weights, and blind to ids of 0."""
    try:
        from onnx import helper, load, numpy_helper, parser
    except ModuleNotFoundError as error:
        raise InputError("device=cuda needs the package onnx: run pip install onnx") from error
    model = load(path)
    graph, makers = model.graph, {node.output[0]: node for node in model.graph.node}
    stored = {tensor.name: tensor for tensor in graph.initializer}
    nodes = list(parser.parse_graph(_MASKS).node)
    for node in graph.node:
        if node.op_type == "MatMulIntegerToFloat":
            steps, weight, _, scales, _ = node.input
            floats = numpy_helper.to_array(stored[weight]) * numpy_helper.to_array(stored[scales])
            stored[weight].CopyFrom(numpy_helper.from_array(floats, weight))
            node = helper.make_node("MatMul", [makers[steps].input[0], weight], node.output)
        elif node.op_type == "MultiHeadAttention":
            node.input.extend(["", "mask"])  # after the bias, which it has none of
        elif node.op_type == "ReduceMean":
            node = helper.make_node("MatMul", ["shares", node.input[0]], node.output)
        if node.op_type != "QuantizeLinear":
            nodes.append(node)
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer))
    return model.SerializeToString()


_MASKS = """masks (int64[texts, tokens] ids) => () {
    last = Constant<value_ints = [-1]>()
    second = Constant<value_ints = [1]>()
    present = Cast<to = 9>(ids)
    mask = Cast<to = 6>(present)
    ones = Cast<to = 1>(present)
    counts = ReduceSum(ones, last)
    weights = Div(ones, counts)
    shares = Unsqueeze(weights, second)
}"""
