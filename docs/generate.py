"""Writes the parts of the manual that come from the code. `make docs` runs it."""

import inspect
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from byway.cli.app import app, command_names
from byway.inbox.monitoring.health import all_options

REFERENCE = Path(__file__).parent / "reference"
MARKER = "<!-- The rest of this page is written by `make docs`, from the code. -->\n"
_IN_THE_INTRODUCTION = {"--json", "--expect", "--yes"}


def commands() -> Iterator[str]:
    context = click.Context(app)
    every = {}
    for name in command_names():
        every[name] = group = app.get_command(context, name)
        every |= {f"{name} {key}": each for key, each in getattr(group, "commands", {}).items()}
    plain = [
        name
        for name, each in every.items()
        if not _takes(each, "--json") and not isinstance(each, click.Group)
    ]
    yield f"\nAll but {_names(plain)} take `--json`."
    for flag in ("--expect", "--yes"):
        takers = [name for name, each in every.items() if _takes(each, flag)]
        yield f"These take `{flag}`: {_names(takers)}."
    explained: dict[str, str] = {}
    for name, each in every.items():
        yield from _command(name, each, explained)


def _takes(command: click.Command, flag: str) -> bool:
    return any(flag in each.opts for each in command.params)


def _names(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _command(name: str, command: click.Command, explained: dict[str, str]) -> Iterator[str]:
    """`explained` gives the command under which a flag's line was first written."""
    context = click.Context(command)
    arguments = [piece for each in command.params for piece in each.get_usage_pieces(context)]
    yield f"\n{'###' if ' ' in name else '##'} `{' '.join([name, *arguments])}`\n"
    yield " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split()) + "\n"
    repeated = defaultdict(list)
    for flag in command.params:
        if not isinstance(flag, click.Option) or _IN_THE_INTRODUCTION.intersection(flag.opts):
            continue
        if record := flag.get_help_record(context):
            usage = re.sub(r"INTEGER( RANGE)?", "N", record[0])
            line = " ".join(["-", f"`{usage}`", *record[1].split()])
            if (first := explained.setdefault(line, name)) == name:
                yield line
            else:
                repeated[first].append(max(flag.opts, key=len))
    for first, flags in repeated.items():
        yield f"- {_names(flags)}, as for `{first}`."


def settings() -> Iterator[str]:
    yield ""
    for option in sorted(all_options().values(), key=lambda each: ("." in each.name, each.name)):
        notes = ", ".join(filter(None, [_default(option.default), "shared" * option.shared]))
        yield f"- `{option.name}`{f' ({notes})' if notes else ''}: {option.help}"


def _default(value: object) -> str:
    if value in ("", []):
        return ""
    if isinstance(value, dict):
        return ", ".join(f"{key} {number:g}" for key, number in value.items())
    return f"`{value:g}`" if isinstance(value, float) else f"`{json.dumps(value)}`"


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
