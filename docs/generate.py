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
    for name in command_names():
        yield from _command(name, app.get_command(context, name))


def _command(name: str, command: click.Command) -> Iterator[str]:
    children = getattr(command, "commands", {})
    context = click.Context(command)
    usage = [
        piece
        for each in command.params
        for piece in each.get_usage_pieces(context) or _shared_flag(each)
    ]
    yield f"\n{'###' if ' ' in name else '##'} {name}\n"
    yield f"`{' '.join(['byway', name, *usage])}`\n" if usage else ""
    yield _prose(command.help or "") + "\n"
    for flag in command.params:
        is_own_flag = isinstance(flag, click.Option) and not _shared_flag(flag)
        if is_own_flag and (record := flag.get_help_record(context)):
            yield f"- `{record[0]}` {_prose(record[1])}".rstrip()
    for child in children.values():
        yield from _command(f"{name} {child.name}", child)


def _shared_flag(flag: click.Parameter) -> list[str]:
    return [f"[{name}]" for name in flag.opts if name in _EXPLAINED_ONCE]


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
