"""Where our commands differ from Typer's. Its help prints `--json <bool>`, as if a switch took a value."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

from uncloak.errors import InputError


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer keeps the last of two values, and nobody would learn that a column had gone unread."""
        single = any("--column" in each.opts and not each.multiple for each in self.get_params(ctx))
        if single and sum(word.partition("=")[0] == "--column" for word in args) > 1:
            raise InputError(f"uncloak {self.name} takes one --column")
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types(self.get_params(ctx))
        super().format_help(ctx, formatter)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types(self.get_params(ctx))
        super().format_help(ctx, formatter)


def _hide_types(parameters: list[Any]) -> None:
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
