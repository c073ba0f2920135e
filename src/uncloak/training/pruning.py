"""Drops inner units and attention heads from an encoder, and refits the rest to do their work.

This is the Optimal Brain Surgeon (Hassibi and Stork 1993), applied to whole units and heads.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from uncloak.training.encoder import Encoder, Layer

_DROPPED_AT_ONCE = 128
_UNITS_IN_A_STEP = 32
_DAMPING = 0.01


class _Surgeon:
    """Takes inputs away from a linear layer. `active` has a sample of them, and `shares` the weight of each row."""

    def __init__(self, linear: nn.Linear, active: Tensor, shares: Tensor) -> None:
        self._mean = shares @ active
        covariance = (active - self._mean).T * shares @ (active - self._mean)
        covariance.diagonal().add_(_DAMPING * covariance.diagonal().mean())
        self._inverse = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
        self._weight, self._mean_output = linear.weight.data, linear(self._mean)
        self.kept = torch.arange(len(self._mean))

    def harms(self, metric: Tensor, group: int = 1) -> Tensor:
        """The squared error of the output, measured by `metric`, if one run of `group` inputs is dropped."""
        count = len(self.kept) // group
        blocks = self._inverse.reshape(count, group, count, group).diagonal(dim1=0, dim2=2).permute(2, 0, 1)
        weights, measured = (part.T.reshape(count, group, -1) for part in (self._weight, metric @ self._weight))
        harms: Tensor = (torch.linalg.solve(blocks, weights) * measured).sum((1, 2))
        return harms

    def drop(self, dropped: Tensor, left: Tensor) -> None:
        inverse = self._inverse
        standing_in = torch.linalg.solve(inverse[dropped][:, dropped], inverse[dropped][:, left])
        self._weight = self._weight[:, left] - self._weight[:, dropped] @ standing_in
        self._inverse = inverse[left][:, left] - inverse[left][:, dropped] @ standing_in
        self.kept = self.kept[left]

    def close(self, layer: Layer, name: str) -> None:
        """Puts the result in the place of the layer's `narrow` or `mix`, and cuts down what feeds that."""
        for feeder in ("widen",) if name == "narrow" else ("query", "key", "value"):
            linear = getattr(layer, feeder)
            setattr(layer, feeder, _linear(linear.weight[self.kept], linear.bias[self.kept]))
        setattr(layer, name, _linear(self._weight, self._mean_output - self._weight @ self._mean[self.kept]))


@torch.no_grad()
def narrow_encoder(encoder: Encoder, inner: int, samples: Sequence[Tensor]) -> None:
    """Keeps the `inner` units that change each layer's own output least, on batches of token ids.

    It suits an encoder that has no task yet.
    """
    states = [encoder.embed(ids) for ids in samples]
    for layer in encoder.layers:
        assert isinstance(layer, Layer)
        mixed = [layer.attend(some, some, None) for some in states]
        active = torch.cat([functional.gelu(layer.widen(some)).flatten(0, 1) for some in mixed])
        surgeon = _Surgeon(layer.narrow, active, torch.full([len(active)], 1 / len(active)))
        while (excess := len(surgeon.kept) - inner) > 0:
            by_harm = surgeon.harms(torch.eye(layer.narrow.out_features)).argsort()
            surgeon.drop(*by_harm.tensor_split([min(_DROPPED_AT_ONCE, excess)]))
        surgeon.close(layer, "narrow")
        states = [layer.feed(some) for some in mixed]
    encoder.shape["inner"] = inner


def work_of(encoder: Encoder) -> int:
    """The weights that every token is multiplied by. The last layer works on one token, and does not count."""
    return sum(weight.numel() for weight in encoder.layers[:-1].parameters() if weight.ndim == 2)


class _Part:
    """A layer's heads or its inner units, and the step that would prune them next."""

    def __init__(self, layer: Layer, name: str, active: Tensor, gradients: Tensor) -> None:
        self.layer, self.name, self._metric = layer, name, gradients.T @ gradients
        linear, pull = getattr(layer, name), gradients.norm(dim=1)
        self.surgeon = _Surgeon(linear, active, pull / pull.sum())
        self._group, self._size = (1, _UNITS_IN_A_STEP) if name == "narrow" else (layer.head_width,) * 2
        self.saving: int = self._size * linear.out_features * (2 if name == "narrow" else 4)
        self._plan()

    def prune(self) -> None:
        self.surgeon.drop(self._order[: self._size], self._order[self._size :].sort().values)
        self._plan()

    def _plan(self) -> None:
        harms = self.surgeon.harms(self._metric, self._group).repeat_interleave(self._group) / self._group
        self._order = harms.argsort(stable=True)
        self.price = float(harms[self._order[: self._size]].sum()) / self.saving if len(harms) > self._size else None


def prune_encoder(encoder: Encoder, work: int, samples: Sequence[Tensor]) -> None:
    """Drops, from any layer, the heads and units that its outputs need least, until `work_of` it is at most `work`.

    Harm is measured by the outputs' gradients on padded batches of token ids.
    """
    parts = _parts(encoder, samples)
    excess = work_of(encoder) - work
    with torch.no_grad():
        while excess > 0 and (priced := [(part.price, at) for at, part in enumerate(parts) if part.price is not None]):
            cheapest = parts[min(priced)[1]]
            cheapest.prune()
            excess -= cheapest.saving
        for part in parts:
            part.surgeon.close(part.layer, part.name)


def _parts(encoder: Encoder, samples: Sequence[Tensor]) -> list[_Part]:
    places = [(layer, name) for layer in encoder.layers[:-1] if isinstance(layer, Layer) for name in ("mix", "narrow")]
    seen: list[tuple[Tensor, Tensor]] = []
    hooks = [
        getattr(layer, name).register_forward_hook(lambda _, given, made: seen.append((given[0].detach(), made)))
        for layer, name in places
    ]
    dice, found = torch.Generator().manual_seed(0), []
    for ids in samples:
        seen.clear()
        outputs = encoder(ids)
        # The gradient along a random direction stands for those of all the outputs.
        direction = torch.randn(outputs.shape, generator=dice).sign()
        gradients = torch.autograd.grad(outputs, [made for _, made in seen], direction)
        found.append([(given[ids != 0], pull[ids != 0]) for (given, _), pull in zip(seen, gradients, strict=True)])
    for hook in hooks:
        hook.remove()
    with torch.no_grad():
        return [
            _Part(layer, name, *map(torch.cat, zip(*(batch[at] for batch in found), strict=True)))
            for at, (layer, name) in enumerate(places)
        ]


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], weight.shape[0])
    linear.load_state_dict({"weight": weight, "bias": bias})
    return linear
