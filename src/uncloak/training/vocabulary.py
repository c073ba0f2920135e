"""Cuts a multilingual encoder's vocabulary down to what some languages need. The rest is most of its size."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
import wordfreq
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from torch import nn

from uncloak.scorers.card import TOKENIZER
from uncloak.scorers.world_tokens import MARKS, UNKNOWN, plain
from uncloak.training.encoder import Encoder

_SPECIAL = {"[PAD]": "<pad>", UNKNOWN: "<unk>", "[CLS]": "<s>", "[SEP]": "</s>"}
_MARK_MEANINGS = {
    "insult": "idiot stupid",
    "profanity": "fuck shit",
    "slur": "racist hate idiot",
    "threat": "kill threat",
    "sensitive": "rude",
    "group": "ethnic minority",
    "within": "ugly crap",
}
_WORDS = 60_000  # of each language
# wordfreq cuts Japanese and Korean finer than the pieces do, so it cannot vouch for theirs. And a lone letter of any
# alphabet lets the model spell out a language that it does not declare.
_ALWAYS = re.compile("▁?[^\u3400-\u9fff\U00020000-\U0003ffff]|.*[\u3040-\u30ff\uac00-\ud7af].*")


def cut_vocabulary(encoder: Encoder, base: Path, languages: Sequence[str], size: int, target: Path) -> None:
    """Keeps the `size` most used pieces of a Unigram tokenizer, adds the marks, and writes it to `target`."""
    scores: dict[str, float] = dict(json.loads((base / TOKENIZER).read_bytes())["model"]["vocab"])
    numbers = {piece: number for number, piece in enumerate(scores)}
    usable = {piece: score for piece, score in scores.items() if _can_occur(piece)}
    whole = _tokenizer({UNKNOWN: 0.0} | usable)
    uses = _uses(whole, languages)
    kept = sorted(usable, key=lambda piece: (not _ALWAYS.fullmatch(piece), -uses[piece], -usable[piece]))[:size]

    # Each new token starts as the sum of those that it is made from, at the length of one.
    made_from = {ours: [theirs] for ours, theirs in _SPECIAL.items()}
    made_from |= {MARKS[kind]: whole.encode(meaning).tokens for kind, meaning in _MARK_MEANINGS.items()}
    table = encoder.words.weight.detach()
    added = [table[[numbers[piece] for piece in some]].sum(0) / len(some) ** 0.5 for some in made_from.values()]
    kept.sort(key=numbers.__getitem__)
    weights = torch.cat([torch.stack(added), table[[numbers[piece] for piece in kept]]])
    encoder.words = nn.Embedding.from_pretrained(weights, freeze=False)  # type: ignore[no-untyped-call]
    encoder.shape["words"] = len(weights)

    tokenizer = _tokenizer(dict.fromkeys(made_from, 0.0) | {piece: round(usable[piece], 2) for piece in kept})
    ends = [(name, list(made_from).index(name)) for name in ("[SEP]", "[CLS]")]
    tokenizer.post_processor = processors.BertProcessing(*ends)
    tokenizer.save(str(target), pretty=False)


def _can_occur(piece: str) -> bool:
    return plain(piece) == piece


def _tokenizer(scores: dict[str, float]) -> Tokenizer:
    tokenizer = Tokenizer(models.Unigram(list(scores.items()), list(scores).index(UNKNOWN), False))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


def _uses(tokenizer: Tokenizer, languages: Sequence[str]) -> Counter[str]:
    """How often each piece would occur, in as many words of each language."""
    uses: Counter[str] = Counter()
    for language in sorted(set(languages) & set(wordfreq.available_languages("small"))):
        frequencies = wordfreq.get_frequency_dict(language, "best")
        for word in list(frequencies)[:_WORDS]:
            for spelling in (word, f"▁{word}") if language == "ja" else (f"▁{word}",):
                for piece in tokenizer.model.tokenize(spelling):
                    uses[piece.value] += round(frequencies[word] * 1e9)
        wordfreq.get_frequency_dict.cache_clear()
    return uses
