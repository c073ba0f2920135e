"""The `uncloak` command. Whatever goes wrong with a file or a flag ends here, as one line."""

import os
import sys
from typing import Annotated

import typer

import uncloak
from uncloak.cli import attack, audit, bench, censor, compare, discover, restore, score, serve, train, try_lists
from uncloak.cli.display import visible
from uncloak.cli.switches import Command, Group
from uncloak.cli.texts import text_command

app = typer.Typer(
    cls=Group,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name, _job in (("restore", restore.JOB), ("score", score.JOB), ("censor", censor.JOB)):
    app.command(_name, cls=Command, help=_job.help)(text_command(_job))
for _command in (serve.serve, compare.compare, attack.attack, audit.audit, discover.discover, train.train):
    app.command(cls=Command)(_command)
app.command("try", cls=Command)(try_lists.try_lists)
app.add_typer(bench.app, name="bench")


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
