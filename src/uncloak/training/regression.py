"""Draws a trained encoder's outputs toward one source's graded scores.

Sets define an attribute in different ways, and training settles on what most rows say. The encoder's last state
still holds what the others meant, and a linear fit finds it.
"""

from collections.abc import Mapping, Sequence

import torch
from sklearn.linear_model import Ridge

from uncloak.scorers.tokens import Tokens
from uncloak.training.corpus import Row
from uncloak.training.encoder import Encoder
from uncloak.training.labels import TARGETS
from uncloak.training.loop import padded_ids

_BATCH, _PENALTY, _SUREST = 48, 30.0, 0.001


@torch.no_grad()
def regress(encoder: Encoder, tokens: Tokens, rows: Sequence[Row], shares: Mapping[str, float]) -> None:
    """Replaces that share of each output by a fit to the rows' log-odds, with the output's own mean and spread."""
    rows = sorted(rows, key=lambda row: len(row.text))
    ids = [tokens.frame(tokens.encode(row.text, row.language)[: tokens.window]) for row in rows]
    batches = (padded_ids(ids[at : at + _BATCH]) for at in range(0, len(ids), _BATCH))
    states, head = torch.cat(list(map(encoder.last_state, batches))), encoder.head
    for name, share in shares.items():
        known, output = states[[name in row.labels for row in rows]], TARGETS.index(name)
        odds = torch.tensor([row.labels[name] for row in rows if name in row.labels]).logit(_SUREST)
        fitted = torch.tensor(Ridge(_PENALTY).fit(known.numpy(), odds.numpy()).coef_)
        change = share * (fitted * (known @ head.weight[output]).std() / (known @ fitted).std() - head.weight[output])
        head.weight[output] += change
        head.bias[output] -= known.mean(0) @ change
