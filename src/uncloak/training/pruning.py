"""Narrows the feed-forward parts of an encoder, which are two thirds of its work."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from uncloak.training.encoder import Encoder, Layer

_DROPPED_AT_ONCE = 128
_DAMPING = 0.01


@torch.no_grad()
def narrow_encoder(encoder: Encoder, inner: int, samples: Sequence[Tensor]) -> None:
    """Keeps `inner` units in each layer, and refits them to do the work of the rest on batches of token ids.

    This is the Optimal Brain Surgeon (Hassibi and Stork 1993), applied to whole units, one layer after another.
    """
    states = [encoder.embed(ids) for ids in samples]
    for layer in encoder.layers:
        assert isinstance(layer, Layer)
        mixed = [layer.attend(some, some, None) for some in states]
        active = torch.cat([functional.gelu(layer.widen(some)).flatten(0, 1) for some in mixed])
        _narrow_layer(layer, active, inner)
        states = [layer.feed(some) for some in mixed]
    encoder.shape["inner"] = inner


def _narrow_layer(layer: Layer, active: Tensor, inner: int) -> None:
    mean = active.mean(0)
    covariance = (active - mean).T @ (active - mean) / len(active)
    covariance.diagonal().add_(_DAMPING * covariance.diagonal().mean())
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
    kept, weight = torch.arange(len(mean)), layer.narrow.weight
    while len(kept) > inner:
        by_harm = (weight.square().sum(0) / inverse.diagonal()).argsort()
        dropped, left = by_harm.tensor_split([min(_DROPPED_AT_ONCE, len(kept) - inner)])
        standing_in = torch.linalg.solve(inverse[dropped][:, dropped], inverse[dropped][:, left])
        weight = weight[:, left] - weight[:, dropped] @ standing_in
        inverse = inverse[left][:, left] - inverse[left][:, dropped] @ standing_in
        kept = kept[left]
    layer.widen = _linear(layer.widen.weight[kept], layer.widen.bias[kept])
    layer.narrow = _linear(weight, layer.narrow(mean) - weight @ mean[kept])


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], weight.shape[0])
    linear.load_state_dict({"weight": weight, "bias": bias})
    return linear
