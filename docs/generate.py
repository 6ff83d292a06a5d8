"""Writes the parts of the manual that come from the code. `make docs` runs it."""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path

import click

from byway.cli.app import app, command_names
from byway.inbox.monitoring.health import all_options

REFERENCE = Path(__file__).parent / "reference"
MARKER = "<!-- The rest of this page is written by `make docs`, from the code. -->\n"
_EXPLAINED_ONCE = {"--json", "--expect"}


def commands() -> Iterator[str]:
    context = click.Context(app)
    every = {}
    for name in command_names():
        every[name] = group = app.get_command(context, name)
        every |= {f"{name} {key}": each for key, each in getattr(group, "commands", {}).items()}
    bound = [f"`{name}`" for name, each in every.items() if _takes(each, "--expect")]
    plain = [
        f"`{name}`"
        for name, each in every.items()
        if not _takes(each, "--json") and not isinstance(each, click.Group)
    ]
    yield f"\nAll but {', '.join(plain)} take `--json`. These take `--expect`: {', '.join(bound)}."
    for name, each in every.items():
        yield from _command(name, each)


def _takes(command: click.Command, flag: str) -> bool:
    return any(flag in each.opts for each in command.params)


def _command(name: str, command: click.Command) -> Iterator[str]:
    context = click.Context(command)
    arguments = [piece for each in command.params for piece in each.get_usage_pieces(context)]
    yield f"\n{'###' if ' ' in name else '##'} `{' '.join([name, *arguments])}`\n"
    yield _prose(command.help or "") + "\n"
    for flag in command.params:
        is_own_flag = isinstance(flag, click.Option) and _EXPLAINED_ONCE.isdisjoint(flag.opts)
        if is_own_flag and (record := flag.get_help_record(context)):
            yield f"- `{record[0]}` {_prose(record[1])}".rstrip()


def _prose(text: str) -> str:
    """A paragraph that click would not rewrap becomes a code block."""
    paragraphs = [
        f"```text{each[1:]}\n```" if each.startswith("\b") else " ".join(each.split())
        for each in inspect.cleandoc(text).split("\n\n")
    ]
    return "\n\n".join(paragraphs)


def settings() -> Iterator[str]:
    yield "\n| Setting | Default | Shared | Meaning |\n|---|---|---|---|"
    for option in sorted(all_options().values(), key=lambda each: ("." in each.name, each.name)):
        shared = "yes " if option.shared else ""
        yield f"| `{option.name}` | {_default(option.default)}| {shared}| {option.help} |"


def _default(value: object) -> str:
    if value in ("", []):
        return ""
    if isinstance(value, dict):
        return ", ".join(f"{key} {number:g}" for key, number in value.items()) + " "
    return f"`{value:g}` " if isinstance(value, float) else f"`{json.dumps(value)}` "


def pages() -> dict[Path, str]:
    """What each page should hold: its own introduction, then the generated part."""
    texts = {}
    for name, lines in (("commands.md", commands()), ("settings.md", settings())):
        introduction = (REFERENCE / name).read_text("utf-8").partition(MARKER)[0]
        generated = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).rstrip()
        texts[REFERENCE / name] = f"{introduction}{MARKER}{generated}\n"
    return texts


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
