from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Option

from uncloak import InputError
from uncloak.cli.file_options import InputFormat, Sheet
from uncloak.cli.texts import Column, Encoding
from uncloak.hanzi.script import chinese_spans
from uncloak.resources import CHINESE, ENGLISH
from uncloak.scorers import model_folder
from uncloak.scorers.attributes import ATTRIBUTES


def train(
    target: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for the new model.")],
    source: Annotated[Path | None, Option("--input", "-i", metavar="FILE", help="A file of labelled texts.")] = None,
    label: Annotated[str, Option(metavar="NAME", help="The column that holds the label.")] = "label",
    positive: Annotated[list[str] | None, Option(metavar="VALUE", help="A label that means toxic. Repeatable.")] = None,
    column: Column = "text",
    encoding: Encoding = "utf-8",
    attribute: Annotated[str, Option(metavar="NAME", help="The attribute that the labels teach.")] = "TOXICITY",
    scorer: Annotated[str, Option(metavar="SPEC", help="The model to start from: builtin or model:DIR.")] = "builtin",
    language: Annotated[str | None, Option(metavar="CODE", help="The built-in model to train: en or zh.")] = None,
    epochs: Annotated[int, Option(min=1, help="Passes over the file.")] = 3,
    seed: Annotated[int, Option(min=0, help="Chooses the held-out rows and the order of training.")] = 0,
    data: Annotated[Path | None, Option(metavar="DIR", help="Rebuild a shipped model from this folder.")] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="With --data: another recipe.")] = None,
    resume: Annotated[bool, Option("--resume", help="Carry on from the checkpoint in the output folder.")] = False,
    input_format: InputFormat = None,
    sheet: Sheet = None,
) -> None:
    """Fine-tune a model on your labels (-i), or rebuild one from its public data (--data)."""
    if (source is None) == (data is None):
        raise InputError("give either -i FILE to fine-tune, or --data DIR to rebuild the shipped model")
    if recipe and not data:
        raise InputError("--recipe goes with --data")
    if attribute.upper() not in ATTRIBUTES:
        raise InputError(f"--attribute must be one of {', '.join(ATTRIBUTES)}, not {attribute!r}")
    if language not in (None, "en", "zh"):
        raise InputError(f"--language must be en or zh, not {language!r}")
    console = Console(stderr=True, highlight=False, markup=False, emoji=False)
    try:
        from uncloak.training import finetune, rebuild
        from uncloak.training.labelled import read_labelled
    except ModuleNotFoundError as error:
        raise InputError(f'training needs {error.name}: run pip install ".[train]" in the clone') from error
    if source:
        rows = read_labelled(source, encoding, column, label, positive or [], input_format, sheet)
        mostly_chinese = 2 * sum(bool(chinese_spans(text)) for text, _ in rows) > len(rows)
        base = model_folder(scorer, language or ("zh" if mostly_chinese else "en"))
        settings = finetune.Settings(base, attribute.upper(), epochs, seed)
        finetune.show(finetune.finetune(rows, settings, target, resume, console))
    elif data:
        rebuild.rebuild(
            recipe or (CHINESE if language == "zh" else ENGLISH) / "recipe.toml", data, target, resume, console
        )
    console.print(f"Done. Use it with --scorer model:{target}", soft_wrap=True)
