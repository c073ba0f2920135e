"""The network: a BERT encoder with one output per attribute."""

import json
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from uncloak.scorers.attributes import ATTRIBUTES

NORM_EPSILON = 1e-12
_BERT_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "norm": "output.LayerNorm",
}


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, head_width: int, inner: int) -> None:
        super().__init__()
        self.head_width = head_width
        self.query, self.key, self.value = (nn.Linear(width, heads * head_width) for _ in range(3))
        self.mix = nn.Linear(heads * head_width, width)
        self.widen, self.narrow = nn.Linear(width, inner), nn.Linear(inner, width)
        self.mix_norm, self.norm = (nn.LayerNorm(width, NORM_EPSILON) for _ in range(2))

    @property
    def heads(self) -> int:
        return self.mix.in_features // self.head_width

    def forward(self, asking: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        return self.feed(self.attend(asking, states, mask))

    def attend(self, asking: Tensor, states: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(asking), self.key(states), self.value(states))
        )
        attended = functional.scaled_dot_product_attention(query, key, value, mask)
        mixed: Tensor = self.mix_norm(asking + self.mix(attended.transpose(1, 2).flatten(2)))
        return mixed

    def feed(self, mixed: Tensor) -> Tensor:
        result: Tensor = self.norm(mixed + self.narrow(functional.gelu(self.widen(mixed))))
        return result


class Encoder(nn.Module):
    """Only the first token feeds the outputs, so the last layer computes no other: a seventh less work.

    With `pooled`, the mean of all the tokens takes its place, which suits a base whose top layers were dropped.
    """

    def __init__(
        self, *, words: int, positions: int, width: int, inner: int, heads: int, layers: int, pooled: bool = False
    ) -> None:
        super().__init__()
        sizes = {"words": words, "positions": positions, "width": width, "inner": inner, "heads": heads}
        self.shape = sizes | {"layers": layers, "pooled": pooled}
        self.words = nn.Embedding(words, width)
        self.positions = nn.Embedding(positions, width)
        self.norm = nn.LayerNorm(width, NORM_EPSILON)
        self.layers = nn.ModuleList()
        self.resize_layers([(heads, inner)] * layers)
        self.head = nn.Linear(width, len(ATTRIBUTES))

    def forward(self, ids: Tensor) -> Tensor:
        """Logits for a batch of token ids, padded with 0."""
        logits: Tensor = self.head(self.last_state(ids))
        return logits

    def last_state(self, ids: Tensor) -> Tensor:
        present = ids != 0
        mask, states = present[:, None, None, :], self.embed(ids)
        for layer in self.layers[:-1]:
            states = layer(states, states, mask)
        shares = (present / present.sum(1, keepdim=True))[:, None]
        last: Tensor = self.layers[-1](shares @ states if self.shape["pooled"] else states[:, :1], states, mask)
        return last[:, 0]

    @property
    def kept(self) -> list[list[int]]:
        """The heads and the inner units of each layer, which pruning leaves unequal."""
        return [[layer.heads, layer.widen.out_features] for layer in self.layers if isinstance(layer, Layer)]

    def resize_layers(self, kept: Sequence[Sequence[int]]) -> None:
        """Makes room for the layers of a pruned encoder, which are to be loaded."""
        width, head_width = self.shape["width"], self.shape["width"] // self.shape["heads"]
        self.layers = nn.ModuleList(Layer(width, heads, head_width, inner) for heads, inner in kept)

    def resize_words(self, words: int) -> None:
        """Makes room for the embeddings of another vocabulary, which are to be loaded."""
        for tensor in self.words.state_dict(keep_vars=True).values():
            if len(tensor) == self.shape["words"]:
                tensor.data = tensor.data[torch.arange(words) % len(tensor)]
        self.shape["words"] = words

    def freeze(self, layers: int) -> None:
        """Keeps the embeddings and the lowest layers as they are, which spares two thirds of their work."""
        for part in (self.words, self.positions, self.norm, self.layers[:layers]):
            part.requires_grad_(False)

    def embed(self, ids: Tensor) -> Tensor:
        states: Tensor = self.norm(self.words(ids) + self.positions.weight[: ids.shape[1]])
        return states

    def widen_head(self, outputs: int) -> None:
        """Adds outputs up to `outputs`, each a copy of the first."""
        rows = [row if row < self.head.out_features else 0 for row in range(outputs)]
        self._map_head(torch.eye(self.head.out_features)[rows])

    def blend_head(self, shares: Sequence[float], kept: Sequence[int]) -> None:
        """Makes the first output a weighted sum of all of them, and drops those that are not `kept`."""
        matrix = torch.eye(self.head.out_features)[list(kept)]
        matrix[0] = torch.tensor(shares[: self.head.out_features])
        self._map_head(matrix)

    def fold_words(self) -> None:
        """Makes one table of embeddings that were trained as a sum of several, which is what export needs."""
        words = nn.Embedding(self.shape["words"], self.shape["width"])
        words.load_state_dict({"weight": self.words(torch.arange(self.shape["words"]))})
        self.words = words

    def _map_head(self, matrix: Tensor) -> None:
        head = nn.Linear(self.head.in_features, len(matrix))
        head.load_state_dict({name: matrix @ value for name, value in self.head.state_dict().items()})
        self.head = head


def from_bert(folder: Path, positions: int, layers: int | None = None, pooled: bool = False) -> Encoder:
    """An encoder with the weights of a pretrained BERT in Hugging Face's layout, or its lowest, and a new head."""
    from safetensors.torch import load_file

    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    bert = {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): weight
        for name, weight in load_file(folder / "model.safetensors").items()
    }
    encoder = Encoder(
        words=config["vocab_size"],
        positions=positions,
        width=config["hidden_size"],
        inner=config["intermediate_size"],
        heads=config["num_attention_heads"],
        layers=layers or config["num_hidden_layers"],
        pooled=pooled,
    )
    first_segment = bert["embeddings.token_type_embeddings.weight"][0]
    weights = {
        "words.weight": bert["embeddings.word_embeddings.weight"],
        "positions.weight": bert["embeddings.position_embeddings.weight"][:positions] + first_segment,
        "head.weight": encoder.head.weight.detach(),
        "head.bias": torch.full((len(ATTRIBUTES),), -1.5),
    }
    for part in ("weight", "bias"):
        weights[f"norm.{part}"] = bert[f"embeddings.LayerNorm.{part}"]
        for depth in range(len(encoder.layers)):
            for ours, theirs in _BERT_NAMES.items():
                weights[f"layers.{depth}.{ours}.{part}"] = bert[f"encoder.layer.{depth}.{theirs}.{part}"]
    encoder.load_state_dict(weights)
    return encoder
