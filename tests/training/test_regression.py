import torch
from scipy import stats

from uncloak.resources import ENGLISH
from uncloak.scorers.tokens import Tokens
from uncloak.training.corpus import Row
from uncloak.training.encoder import Encoder
from uncloak.training.regression import regress

TOKENS = Tokens(ENGLISH / "model" / "tokenizer.json", 30)


def test_an_output_follows_the_source_and_keeps_its_scale_and_the_others_stay():
    torch.manual_seed(0)
    encoder = Encoder(words=30522, positions=32, width=32, inner=32, heads=2, layers=1, pooled=True)
    counts = [number % 9 for number in range(180)]
    rows = [Row("cat " * count + "dog " * (8 - count), {"THREAT": (count + 1) / 10}, "en", "pets") for count in counts]
    ids = torch.tensor([TOKENS.frame(TOKENS.encode(row.text)) for row in rows])
    if stats.spearmanr(encoder(ids)[:, 4].detach(), counts).statistic > 0:
        encoder.head.weight.data.neg_()
    before = encoder(ids).detach()
    regress(encoder, TOKENS, rows, {"THREAT": 1})
    after = encoder(ids).detach()
    assert stats.spearmanr(after[:, 4], counts).statistic > 0.95
    torch.testing.assert_close(torch.std_mean(after[:, 4]), torch.std_mean(before[:, 4]))
    assert torch.equal(after[:, :4], before[:, :4])
