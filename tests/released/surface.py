"""Lists the public surface of the uncloak that is imported. At a release, its output is kept here as COMMIT.json."""

import dataclasses
import inspect
import json

import typer.main

import uncloak
import uncloak.spark
from uncloak.cli.main import app
from uncloak.server.app import create_app
from uncloak.server.settings import Settings


def arguments(name, function):
    """An argument is known by its name, whether it is optional and, unless it is keyword-only, its place."""
    for place, argument in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if argument.kind == argument.KEYWORD_ONLY else place
        yield f"{name}({where}: {argument.name}{'' if argument.default is argument.empty else '=...'})"


def flags(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def surface():
    found = [*arguments("spark.score", uncloak.spark.score), *flags("uncloak", typer.main.get_command(app))]
    for name in uncloak.__all__:
        thing = getattr(uncloak, name)
        if inspect.isclass(thing) and issubclass(thing, Exception):
            found += (f"{name} is a {base.__name__}" for base in thing.__mro__)
            continue
        found += arguments(name, thing)
        if inspect.isclass(thing) and not dataclasses.is_dataclass(thing):
            for method, function in inspect.getmembers(thing, inspect.isfunction):
                found += [] if method.startswith("_") else arguments(f"{name}.{method}", function)
    routes = create_app(Settings(), None).routes
    found += (f"{method} {route.path}" for route in routes for method in getattr(route, "methods", None) or ["MOUNT"])
    return sorted(found)


if __name__ == "__main__":
    print(json.dumps(surface(), indent=0))
