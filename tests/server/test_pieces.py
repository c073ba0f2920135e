import random

import pytest

from uncloak.server.pieces import pieces


@pytest.mark.parametrize("gaps", [[""], [" "], ["", " ", ". ", "\n"], ["", "", "", "。"]])
def test_every_phrase_is_whole_in_some_piece(gaps):
    dice = random.Random(0)
    text = "".join(f"{number}{dice.choice(gaps)}" for number in range(10_000, 16_000))
    cut = list(pieces(text))
    assert max(map(len, cut)) <= 5000
    assert sum(map(len, cut)) < 1.2 * len(text)
    assert all(any(text[at : at + 250] in piece for piece in cut) for at in range(0, len(text), 7))


def test_pieces_are_whole_sentences_where_there_are_any():
    cut = list(pieces("You are not stupid, and I mean it. " * 1000))
    assert len(cut) > 1
    assert all(piece.startswith("You are not") and piece.endswith("mean it. ") for piece in cut)
