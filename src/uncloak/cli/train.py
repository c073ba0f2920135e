from pathlib import Path
from typing import Annotated, Literal

from rich.console import Console
from typer import Exit, Option

from uncloak import InputError
from uncloak.cli.file_options import InputFormat, Sheet
from uncloak.cli.texts import Column, Encoding
from uncloak.errors import to_install
from uncloak.languages import DEFAULT, packs
from uncloak.scorers import model_folder
from uncloak.scorers.card import MULTILINGUAL
from uncloak.scorers.chat.prompts import TEMPLATES
from uncloak.scorers.selection import attribute_name
from uncloak.survey import declared_language
from uncloak.training.labelled import read_labelled

_WORSE = 3


def train(
    target: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the new model.")],
    source: Annotated[Path | None, Option("--input", "-i", metavar="FILE", help="A file of labelled texts.")] = None,
    label: Annotated[str, Option(metavar="NAME", help="The column that holds the label.")] = "label",
    positive: Annotated[list[str] | None, Option(metavar="VALUE", help="A label that means toxic. Repeatable.")] = None,
    column: Column = "text",
    encoding: Encoding = "utf-8",
    attribute: Annotated[str, Option(metavar="NAME", help="The attribute that the labels teach.")] = "TOXICITY",
    scorer: Annotated[str, Option(metavar="SPEC", help="The model to start from: builtin or model:DIR.")] = "builtin",
    language: Annotated[str | None, Option(metavar="CODE", help="That of the rows. It chooses the model.")] = None,
    epochs: Annotated[int, Option(min=1, help="Passes over the file.")] = 3,
    seed: Annotated[int, Option(min=0, help="Chooses the held-out rows and the order of training.")] = 0,
    data: Annotated[Path | None, Option(metavar="DIR", help="Rebuild a shipped model from this folder.")] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="With --data: another recipe.")] = None,
    resume: Annotated[bool, Option("--resume", help="Carry on from the checkpoint in the output folder.")] = False,
    baseline: Annotated[
        Literal["coldetector", "lora"] | None, Option(help="With -i: train one of ToxiCloakCN's baselines instead.")
    ] = None,
    base: Annotated[str | None, Option(metavar="MODEL", help="The baseline's pretrained model.")] = None,
    template: Annotated[str | None, Option(metavar="NAME", help="The instruction that lora is tuned on.")] = None,
    steps: Annotated[int | None, Option(metavar="N", min=1, help="The baseline's batches, in place of epochs.")] = None,
    input_format: InputFormat = None,
    sheet: Sheet = None,
    allow_worse: Annotated[bool, Option("--allow-worse", help="Succeed even if the new model is worse.")] = False,
) -> None:
    """Fine-tune a model on your labels (-i), or rebuild one from its public data (--data)."""
    if (source is None) == (data is None):
        raise InputError("give either -i FILE to fine-tune, or --data DIR to rebuild the shipped model")
    if allow_worse and (data or baseline):
        raise InputError("--allow-worse goes with fine-tuning, and not with --data or --baseline")
    if recipe and not data:
        raise InputError("--recipe goes with --data")
    language = declared_language(language) if language else None
    if language not in (None, MULTILINGUAL, *packs()):
        raise InputError(f"--language must be {MULTILINGUAL} or one of {', '.join(packs())}, not {language!r}")
    console = Console(stderr=True, highlight=False, markup=False, emoji=False)
    if (base or steps or template) and not baseline:
        raise InputError("--base, --template and --steps go with --baseline")
    if baseline:
        if not source:
            raise InputError("--baseline learns from a labelled file: give -i FILE")
        rows = read_labelled(source, encoding, column, label, positive or [], input_format, sheet)
        spec = _train_baseline(rows, target, resume, baseline, base, template, (epochs, steps, seed))
        console.print(f"Done. Use it with --scorer {spec}", soft_wrap=True)
        return
    try:
        from uncloak.cli.train_table import show_training
        from uncloak.training import finetune, rebuild
    except ModuleNotFoundError as error:
        raise InputError(f"training needs {error.name}: {to_install('train')}") from error
    if source:
        rows = read_labelled(source, encoding, column, label, positive or [], input_format, sheet)
        settings = finetune.Settings(scorer, attribute_name(attribute), epochs, seed, language)
        show_training(report := finetune.finetune(rows, settings, target, resume, console))
        if report["worse"]:
            advice = (
                "Check the labels, or try more rows or fewer --epochs. If you meant this, --allow-worse accepts it."
            )
            said = "Accepted all the same." if allow_worse else advice
            console.print(f"The model in {target} is worse than {report['base']}. {said}", soft_wrap=True)
            if not allow_worse:
                raise Exit(_WORSE)
    elif data:
        shipped = model_folder("builtin", language or DEFAULT).with_name("recipe.toml")
        rebuild.rebuild(recipe or shipped, data, target, resume, console)
    console.print(f"Done. Use it with --scorer model:{target}", soft_wrap=True)


def _train_baseline(
    rows: list[tuple[str, bool]],
    target: Path,
    resume: bool,
    kind: str,
    base: str | None,
    template: str | None,
    schedule: tuple[int, int | None, int],
) -> str:
    if kind == "lora" and not base:
        raise InputError("--baseline lora needs a chat model: give --base MODEL")
    if template and (kind != "lora" or template.lower() not in TEMPLATES):
        raise InputError(f"--template goes with --baseline lora, and is one of {', '.join(TEMPLATES)}")
    try:
        from uncloak.training.baselines import Baseline, train_baseline
    except ModuleNotFoundError as error:
        raise InputError(f"a baseline needs {error.name}: {to_install('baselines')}") from error
    template = (template or "chinese_text").lower() if kind == "lora" else ""
    return train_baseline(
        rows, Baseline(kind, base or "google-bert/bert-base-chinese", template, *schedule), target, resume
    )
