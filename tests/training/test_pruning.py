import copy

import numpy as np
import pytest
import torch

from uncloak.scorers.model import CpuGraph
from uncloak.training.encoder import Encoder
from uncloak.training.export import read_onnx, write_onnx
from uncloak.training.pruning import narrow_encoder, prune_encoder, work_of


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


def pruned(encoder, saving):
    copied = copy.deepcopy(encoder)
    prune_encoder(copied, work_of(encoder) - saving, list(torch.randint(1, 50, (20, 8, 12))))
    return copied


@pytest.fixture
def encoder():
    torch.manual_seed(0)
    return Encoder(words=50, positions=12, width=16, inner=96, heads=4, layers=3)


@pytest.mark.parametrize(("depth", "head"), [(0, 0), (0, 2), (1, 3)])
def test_a_head_that_the_outputs_do_not_need_goes_first(encoder, depth, head):
    encoder.layers[depth].mix.weight.data[:, 4 * head : 4 * head + 4] = 0
    smaller, unseen = pruned(encoder, 1), torch.randint(1, 50, (30, 12))
    assert smaller.kept == [[4 - (at == depth), 96] for at in range(3)]
    torch.testing.assert_close(smaller(unseen), encoder(unseen))


def test_units_go_from_the_layer_that_needs_them_least(encoder):
    encoder.layers[1].narrow.weight.data[:, ::3] = 0
    smaller, unseen = pruned(encoder, 1), torch.randint(1, 50, (30, 12))
    assert smaller.kept == [[4, 96], [4, 64], [4, 96]]
    torch.testing.assert_close(smaller(unseen), encoder(unseen))


@pytest.mark.parametrize("share", [0.2, 0.4, 0.6])
def test_pruning_stops_at_its_budget(encoder, share):
    full, step = work_of(encoder), 32 * 16 * 2
    assert 0 <= full - round(share * full) - work_of(pruned(encoder, round(share * full))) < step


def test_every_layer_keeps_a_head_and_some_units(encoder):
    assert pruned(encoder, work_of(encoder)).kept == [[1, 32], [1, 32], [4, 96]]


def test_a_pruned_graph_reads_back_and_runs_as_its_encoder_does(encoder, tmp_path):
    smaller, unseen = pruned(encoder, 3000), torch.randint(1, 50, (30, 12))
    write_onnx(smaller, path := tmp_path / "model.onnx")
    ran = torch.tensor(np.array([*CpuGraph(path)(list(map(tuple, unseen.tolist()))).values()]))
    assert read_onnx(path).kept == smaller.kept != encoder.kept
    for outputs in ran, read_onnx(path)(unseen):
        torch.testing.assert_close(outputs, smaller(unseen), atol=0.05, rtol=0)
