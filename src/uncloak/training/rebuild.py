"""Builds a model from a pretrained encoder and a folder of public data, as a recipe says."""

import copy
import random
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from rich.console import Console
from tokenizers import Tokenizer

from uncloak.errors import InputError
from uncloak.scorers.card import MULTILINGUAL, TOKENIZER, Card
from uncloak.scorers.model import Model, tokens_for
from uncloak.scorers.tokens import Tokens
from uncloak.training import folder
from uncloak.training.adversary import fought
from uncloak.training.calibration import IDENTITY_CURVE, calibrated
from uncloak.training.checkpoint import Checkpoint
from uncloak.training.corpus import Row, read_corpus, with_ratings
from uncloak.training.distilling import distil
from uncloak.training.encoder import Encoder, from_bert
from uncloak.training.labels import TARGETS
from uncloak.training.loop import Lesson, Schedule, fit
from uncloak.training.mixture import Mixture
from uncloak.training.pruning import narrow_encoder
from uncloak.training.recipe import Recipe, Stage, read_recipe
from uncloak.training.regression import regress
from uncloak.training.steadying import steadied
from uncloak.training.written import written_rows

_PRUNING_SAMPLES = 600
_VOCABULARY = f"base-{TOKENIZER}"


def rebuild(path: Path, data: Path, target: Path, resume: bool, console: Console) -> None:
    recipe = read_recipe(path)
    if missing := [source.file for source in recipe.sources if not (data / source.file).is_file()]:
        raise InputError(f"{data} has no {missing[0]}: {path} lists the files that it needs")
    work = folder.begin(target, resume)

    def checkpoint(number: int) -> Checkpoint:
        return Checkpoint(work / f"stage-{number}.pt", recipe.inputs(number))

    resumes = checkpoint(1).resumes
    console.print("Reading the data")
    corpus = read_corpus(data, recipe)
    base = pretrained(recipe.base, path.parent)
    if resumes and (work / _VOCABULARY).exists():
        encoder, tokenizer = _with_saved_vocabulary(recipe, base, work)
    else:
        encoder, tokenizer = starting_point(recipe, base, work)
    tokens = tokens_for(recipe.language, tokenizer, recipe.window)
    if recipe.inner:
        narrow_encoder(encoder, recipe.inner, _samples(recipe, corpus, tokens))
    mixture = Mixture(recipe, corpus, tokens)
    ends: list[dict[str, torch.Tensor]] = []

    def teach(number: int, stage: Stage, lessons: Sequence[Lesson]) -> None:
        console.print(f"Stage {number} of {len(recipe.stages)}: {len(lessons):,} lessons")
        encoder.widen_head(stage.outputs)
        if stage.frozen is not None:
            encoder.freeze(stage.frozen)
        schedule = Schedule(stage.rate, stage.final_rate, stage.batch_tokens, seed=stage.seed)
        fit(encoder, lessons, schedule, checkpoint(number), console)
        ends.append(copy.deepcopy(encoder.state_dict()))

    for number, stage in enumerate(takewhile(lambda stage: not stage.steadied, recipe.stages), 1):
        teach(number, stage, mixture.lessons(stage, fought(mixture.attacked(stage), encoder, tokenizer, recipe, stage)))
    _average(encoder, ends[-recipe.average :])
    for number, stage in enumerate(recipe.stages[len(ends) :], len(ends) + 1):
        encoder.widen_head(stage.outputs)
        with folder.draft(encoder, tokenizer, recipe) as draft:
            teach(number, stage, steadied(mixture.rows(stage), Model(draft), stage) + mixture.lessons(stage))
    if recipe.steadied_average:
        _average(encoder, [ends[number - 1] for number in recipe.steadied_average])
    _settle_head(recipe, encoder, tokens, mixture)
    if recipe.distilling:
        rounds = [
            (one, Checkpoint(work / f"round-{number}.pt", recipe.round_inputs(number)))
            for number, one in enumerate(recipe.distilling.rounds, 1)
        ]
        distil(encoder, mixture.texts(recipe.distilling), rounds, console)
    console.print("Exporting and calibrating")
    export(recipe, encoder, tokenizer, mixture, target)


def _average(encoder: Encoder, ends: Sequence[dict[str, torch.Tensor]]) -> None:
    ends = [end for end in ends if len(end["head.bias"]) == encoder.head.out_features]
    means = {name: torch.stack([end[name] for end in ends]).mean(0) for name, _ in encoder.named_parameters()}
    encoder.load_state_dict(ends[-1] | means)


def starting_point(recipe: Recipe, base: Path, work: Path) -> tuple[Encoder, Path]:
    """The base's lowest layers, with embeddings and a tokenizer that suit the recipe's languages."""
    torch.manual_seed(0)
    encoder = from_bert(base, recipe.window + 2, recipe.layers, pooled=recipe.language == MULTILINGUAL)
    tokenizer = work / _VOCABULARY
    if recipe.language == "zh":
        from uncloak.training.chinese.embeddings import embed_by_sound

        embed_by_sound(encoder, base, tokenizer)
    elif recipe.language == MULTILINGUAL:
        from uncloak.training.vocabulary import cut_vocabulary

        cut_vocabulary(encoder, base, ("en", *recipe.languages), recipe.vocabulary, tokenizer)
    else:
        tokenizer = base / TOKENIZER
    if recipe.frozen is not None:
        encoder.freeze(recipe.frozen)
    return encoder, tokenizer


def _with_saved_vocabulary(recipe: Recipe, base: Path, work: Path) -> tuple[Encoder, Path]:
    """Word tables choose a vocabulary, and they change. Saved embeddings need the one that they began with."""
    with TemporaryDirectory() as scratch:
        encoder, _ = starting_point(recipe, base, Path(scratch))
    encoder.resize_words(Tokenizer.from_file(str(work / _VOCABULARY)).get_vocab_size())
    return encoder, work / _VOCABULARY


def _settle_head(recipe: Recipe, encoder: Encoder, tokens: Tokens, mixture: Mixture) -> None:
    for name, shares in recipe.regress.items():
        taught = [row for row in mixture.named(name, taught=False) if not row.held_out]
        regress(encoder, tokens, taught, shares)
    encoder.blend_head([recipe.blend.get(name, 0.0) for name in TARGETS], [*map(TARGETS.index, recipe.attributes)])


def export(recipe: Recipe, encoder: Encoder, tokenizer: Path, mixture: Mixture, target: Path) -> None:
    encoder.fold_words()
    uncalibrated = {name: list(IDENTITY_CURVE) for name in recipe.attributes}
    card = Card(recipe.name, "", recipe.language, recipe.window, uncalibrated, recipe.declared, sentences=True)
    held_out = {name: mixture.held_out(name) for names in recipe.calibration.values() for name in names}
    rows = {key: [row for name in recipe.calibration[key] for row in held_out[name]] for key in recipe.attributes}
    folder.finish(target, encoder, tokenizer, card, lambda model: calibrated(model, rows), recipe.embedding_range)


def pretrained(name: str, beside: Path) -> Path:
    """A folder beside the recipe, or else a model on the Hugging Face hub."""
    if (beside / name).is_dir():
        return beside / name
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=["config.json", "model.safetensors", TOKENIZER]))


def _samples(recipe: Recipe, corpus: Sequence[Row], tokens: Tokens) -> list[torch.Tensor]:
    """Texts from all the sources, one to a batch."""
    rows = [*with_ratings(corpus, recipe), *[row for code in recipe.declared for row in written_rows(code)] * 3]
    chosen = random.Random(0).sample(rows, min(len(rows), _PRUNING_SAMPLES))
    return [torch.tensor([tokens.frame(tokens.encode(row.text, row.language)[: tokens.window])]) for row in chosen]
