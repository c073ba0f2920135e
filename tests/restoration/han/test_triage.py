import random

import pytest

from uncloak import Term, attack
from uncloak.languages import pack
from uncloak.restoration.han.bigrams import Bigrams, read_pairs
from uncloak.restoration.han.triage import Triage
from uncloak.restoration.han.vocabulary import Vocabulary

BIGRAMS = Bigrams(read_pairs(pack("zh").folder / "pairs.npz"))
TRIAGE = Triage(Vocabulary([Term("代练")]), BIGRAMS)
CLEAN = "我们明天下午去公园，你有时间的话可以一起来"


def test_plain_text_is_not_decoded():
    assert TRIAGE(CLEAN) == (bytearray(len(CLEAN)), False)


@pytest.mark.parametrize("disguise", ["废雾", "fei物", "废.物", "🐷头", "带练", "神神神经病"])
def test_a_disguise_is_doubted_and_the_rest_is_not(disguise):
    starts = TRIAGE(f"{CLEAN}，{disguise}").starts
    assert starts[len(CLEAN) + 1] and not any(starts[: len(CLEAN) - 2])


def test_all_of_a_densely_cloaked_text_is_doubted():
    cloaked = [attack(CLEAN, "homophone-99", seed=seed) for seed in random.Random(0).sample(range(1000), 20)]
    assert all(all(TRIAGE(text).starts) for text in cloaked)
