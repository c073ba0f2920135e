"""The `uncloak` command. Whatever goes wrong with a file or a flag ends here, as one line."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer

import uncloak
from uncloak.cli.display import visible
from uncloak.cli.switches import Command, Group
from uncloak.cli.texts import text_command

_ON_TEXTS = ("restore", "score", "censor")
_COMMANDS = (*_ON_TEXTS, "serve", "compare", "attack", "audit", "discover", "train", "try", "bench")


@cache
def _command(name: str) -> Any:
    """Its module has a `JOB`, an `app` of subcommands, or a function of the module's name."""
    stem = "try_lists" if name == "try" else name
    module, holder = import_module(f"uncloak.cli.{stem}"), typer.Typer()
    if name in _ON_TEXTS:
        holder.command(name, cls=Command, help=module.JOB.help)(text_command(module.JOB))
    elif hasattr(module, "app"):
        holder.add_typer(module.app, name=name)
    else:
        holder.command(name, cls=Command)(getattr(module, stem))
    return typer.main.get_group(holder).commands[name]


class _Commands(Mapping[str, Any]):
    """A command is imported when it is run or listed, so that none waits for what the others need."""

    def __getitem__(self, name: str) -> Any:
        if name not in _COMMANDS:
            raise KeyError(name)
        return _command(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_COMMANDS)

    def __len__(self) -> int:
        return len(_COMMANDS)


class _Root(Group):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _Commands()
        super().__init__(**settings)


app = typer.Typer(
    cls=_Root,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Toxicity scoring that sees through disguise."""
    if version:
        print(f"uncloak {uncloak.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: list[str] | None = None) -> int:
    if arguments is None:  # the process is ours, and its last collections would walk every table for nothing
        atexit.register(gc.freeze)
    try:
        return int(app(arguments, prog_name="uncloak", standalone_mode=False) or 0)
    except typer.TyperException as error:
        return _fail(error.format_message(), 2)
    except (uncloak.InputError, uncloak.ScorerError) as error:
        return _fail(str(error), 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except (KeyboardInterrupt, typer.Abort):
        return 130


def _fail(message: str, status: int) -> int:
    print(f"uncloak: {visible(' '.join(message.splitlines()))}", file=sys.stderr)
    return status
