"""Cuts a Chinese BERT's vocabulary down, and teaches it which characters sound alike."""

import re
from collections import defaultdict
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from torch import Tensor, nn

from uncloak.hanzi.characters import sounds_of, syllables
from uncloak.hanzi.script import HAN, simplified
from uncloak.hanzi.segments import word_costs
from uncloak.scorers.card import TOKENIZER
from uncloak.scorers.chinese_tokens import EMOJI, MARKS
from uncloak.training.encoder import Encoder

_SPECIAL = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", ",", "?", "!")
_MARK_MEANINGS = {
    "insult": "蠢贱",
    "profanity": "脏屁",
    "slur": "歧贬",
    "threat": "杀胁",
    "slang": "讽俚",
    "group": "族群",
}
_PIECE = re.compile(r"[a-z]{1,5}|(?:##)?[a-z0-9]|##[a-z]{2}")
_RAREST_CHARACTER = 17.0


class Sounded(nn.Module):
    """An embedding for each token, plus one that all the tokens of a syllable share."""

    syllable_of: Tensor

    def __init__(self, own: Tensor, syllable_of: list[int]) -> None:
        super().__init__()
        self.own = nn.Embedding.from_pretrained(own, freeze=False)  # type: ignore[no-untyped-call]
        self.sounds = nn.Embedding(max(syllable_of) + 1, own.shape[1], padding_idx=0)
        nn.init.zeros_(self.sounds.weight)
        self.register_buffer("syllable_of", torch.tensor(syllable_of))

    def forward(self, ids: Tensor) -> Tensor:
        # Doubled, so that what is learned of one character reaches its homophones sooner.
        result: Tensor = self.own(ids) + 2 * self.sounds(self.syllable_of[ids])
        return result


def embed_by_sound(encoder: Encoder, bert: Path, tokenizer: Path) -> None:
    """Gives the encoder a vocabulary for `ChineseTokens`, which is written to `tokenizer`."""
    known = Tokenizer.from_file(str(bert / TOKENIZER)).get_vocab()
    used = {character for word, cost in word_costs().items() if cost < _RAREST_CHARACTER for character in word}
    han = sorted(token for token in known if HAN.fullmatch(token) and simplified(token) == token and token in used)
    voices = defaultdict(list)
    for character in sorted(han, key=lambda character: word_costs().get(character, 99.0)):
        voices["".join(sounds_of(character)[:1])].append(character)
    # Each new token starts as the mean of the tokens that it is made from.
    sources = {token: [token] for token in (*_SPECIAL, *han, *sorted(filter(_PIECE.fullmatch, known)))}
    sources |= {sound: voices[sound][:4] for sound in sorted(syllables()) if len(sound) > 1 and voices[sound]}
    sources |= {MARKS[category]: list(meaning) for category, meaning in _MARK_MEANINGS.items()} | {EMOJI: ["~"]}
    sources[","], sources["?"], sources["!"] = ["，"], ["？"], ["！"]
    sources = {token: [source if source in known else "[UNK]" for source in some] for token, some in sources.items()}
    _write_tokenizer(list(sources), tokenizer)

    table = encoder.words.weight.detach()
    own = torch.stack([table[[known[source] for source in some]].mean(0) for some in sources.values()])
    numbers = {sound: number for number, sound in enumerate(sorted(syllables()), 1)}
    encoder.words = Sounded(own, [numbers.get((sounds_of(token) or [token])[0], 0) for token in sources])  # type: ignore[assignment]
    encoder.shape["words"] = len(sources)


def _write_tokenizer(tokens: list[str], path: Path) -> None:
    ids = {token: number for number, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", ids["[SEP]"]), ("[CLS]", ids["[CLS]"]))
    tokenizer.save(str(path), pretty=False)
