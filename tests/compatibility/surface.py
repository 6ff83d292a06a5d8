"""Lists what programs can rely on, a name a line. Run it to record a release."""

import inspect

import click

import byway
import byway.detectors
from byway.cli.app import ALIASES, app, command_names
from byway.core.schema import json_schema
from byway.inbox.monitoring.health import all_options
from byway.mcp.catalogue import TOOLS
from byway.web.routing import endpoints_of


def commands(command, name):
    yield name
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield from (f"{name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    for child_name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {child_name}")


def arguments(function, name):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        by_position = parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        yield f"{name}({f'{position}: ' if by_position else ''}{parameter.name})"


def python(package):
    for name in package.__all__:
        found, name = getattr(package, name), f"python {package.__name__}.{name}"
        yield name
        if isinstance(found, type) and not issubclass(found, dict | Exception):
            yield from arguments(found, name)
            for member in (member for member in vars(found) if member[0] != "_"):
                yield f"{name}.{member}"
                if inspect.isfunction(method := getattr(found, member)):
                    yield from arguments(method, f"{name}.{member}")


def fields(schema, name):
    yield from (f"{name} = {value}" for value in schema.get("enum", ()))
    for field, part in schema.get("properties", {}).items():
        yield f"{name}.{field}"
        yield from fields(part, f"{name}.{field}")


def surface():
    yield from commands(app, "byway")
    for name in (*command_names(), *ALIASES):
        yield from commands(app.get_command(click.Context(app), name), f"byway {name}")
    yield from (f"setting {option.name}" for option in all_options().values())
    yield from (f"route {each.method} {each.path}" for each in endpoints_of("byway.web.api"))
    for tool in TOOLS:
        yield from fields(tool["inputSchema"], f"tool {tool['name']}")
    for name, shape in json_schema()["$defs"].items():
        yield from fields(shape, f"record {name}")
    yield from python(byway)
    yield from python(byway.detectors)


if __name__ == "__main__":
    print(*sorted(set(surface())), sep="\n")
