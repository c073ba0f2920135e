import copy

import torch

from uncloak.training.encoder import Encoder
from uncloak.training.pruning import narrow_encoder


def test_units_that_repeat_others_are_dropped_without_loss():
    torch.manual_seed(0)
    encoder = Encoder(words=50, positions=12, width=16, inner=48, heads=2, layers=2).eval()
    with torch.no_grad():
        for layer in encoder.layers:
            layer.widen.weight[47], layer.widen.bias[47] = layer.widen.weight[3], layer.widen.bias[3]
            layer.narrow.weight[:, [3, 47]] *= 5
    samples, unseen = list(torch.randint(1, 50, (40, 4, 12))), torch.randint(1, 50, (30, 12))
    narrowed, cut = copy.deepcopy(encoder), copy.deepcopy(encoder)
    narrow_encoder(narrowed, 47, samples)
    with torch.no_grad():
        for layer in cut.layers:
            layer.narrow.weight[:, 47] = 0
    assert narrowed.shape["inner"] == narrowed.layers[1].widen.out_features == 47
    assert (narrowed(unseen) - encoder(unseen)).norm() < 0.2 * (cut(unseen) - encoder(unseen)).norm()
