"""Asks for an answer field by field, following its shape."""

from collections.abc import Sequence
from typing import Any

import click

from byway.core.errors import Fault
from byway.core.text import one_line
from byway.decisions.forms import Shape, clean, is_blank


def ask(question: str, default: str = "") -> str:
    """Enter gives the default, which may be nothing."""
    reply = click.prompt(one_line(question), default=one_line(default), show_default=bool(default))
    return str(reply).strip()


def choose(question: str, choices: Sequence[str], default: str = "") -> str:
    """Any unique start of a choice will do."""
    while True:
        reply = ask(f"{question} ({' / '.join(choices)})", default).casefold()
        matches = [c for c in choices if c == reply] or [c for c in choices if c.startswith(reply)]
        if len(matches) == 1:
            return matches[0]


class Interview:
    """Given `faults`, it asks only for the fields that they name, and never for `settled`."""

    def __init__(self, faults: Sequence[Fault] = (), settled: Sequence[str] = ()) -> None:
        self.settled = settled
        self.wrong = [fault.field for fault in faults]

    def fill(self, shape: Shape, path: str, label: str, before: Any) -> Any:
        if path in self.settled or not self._concerns(path):
            return before
        if shape.kind in ("group", "table"):
            return self._group(shape, path, label, before or {})
        if shape.kind != "list":
            return _scalar(shape, label, before)
        if shape.each.kind == "group":
            return self._groups(shape, path, label, before or [])
        return _scalars(shape, label, before or [])

    def _concerns(self, path: str) -> bool:
        related = (
            f"{a}.".startswith(f"{b}.") for w in self.wrong for a, b in ((w, path), (path, w))
        )
        return not self.wrong or any(related)

    def _group(self, shape: Shape, path: str, label: str, before: dict[str, Any]) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for name, part in shape.fields or [(key, shape.each) for key in shape.choices or before]:
            if not part.applies(result):
                continue
            # A field that has only just become necessary has no earlier value to keep.
            asker = self if name in before or not part.required else Interview()
            words = "" if name == "dimensions" else name.replace("_", " ")
            inner = " > ".join(filter(None, (label, words)))
            result[name] = asker.fill(part, f"{path}.{name}", inner, before.get(name))
        return result

    def _groups(self, shape: Shape, path: str, label: str, before: list[Any]) -> list[Any]:
        label = label or path
        items = [
            self.fill(shape.each, f"{path}.{number}", f"{label} {number}", item)
            for number, item in enumerate(before, 1)
        ]
        offer = not self.wrong or any(f"{path}.".startswith(f"{each}.") for each in self.wrong)
        while len(items) < shape.low or (offer and click.confirm(f"Add to {label}?")):
            items.append(Interview().fill(shape.each, path, f"{label} {len(items) + 1}", {}))
        return items


def _scalar(shape: Shape, label: str, before: Any) -> Any:
    default = "" if before is None else str(before)
    if shape.kind == "choice":
        return choose(": ".join(filter(None, (label, shape.description))), shape.choices, default)
    while True:
        reply = ask(_question(shape, label), default)
        faults: list[Fault] = []
        value = clean(shape, reply, "", faults) if reply or shape.required else ""
        if not faults:
            return value
        click.echo(f"  That {faults[0].message}.")


def _scalars(shape: Shape, label: str, before: list[Any]) -> list[Any]:
    choices = shape.each.choices
    if choices:
        everything = ", or all" if len(choices) <= shape.high else ""
        reply = ask(f"{_question(shape, label)}, with commas{everything}", ", ".join(before))
        return list(choices) if reply == "all" else reply.replace(",", " ").split()
    click.echo(one_line(f"{_question(shape, label)}, one to a line. An empty line ends the list."))
    items: list[str] = []
    while not is_blank(reply := ask(f"{len(items) + 1}")):
        items.append(reply)
    return items


def _question(shape: Shape, label: str) -> str:
    return f"{label} ({shape.hint})" if shape.hint else label
