"""Asks for a step's answer field by field, following its shape."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import click

from byway.cli.architect import prompts, report
from byway.core.errors import Fault
from byway.core.shapes import Shape
from byway.decisions.forms import AnswerValidator

_REPEATED = "evidence"  # the field that offers its previous answer again


@dataclass
class Interview:
    """`skip` names fields that keep their starting value. `about` explains a group, by its name."""

    skip: Collection[str] = ()
    about: Mapping[str, str] = field(default_factory=dict)
    _wrong: Sequence[str] = ()
    _heading: str = ""
    _explained: set[str] = field(default_factory=set)
    _previous: str = ""

    def fill(self, shape: Shape, step: str, start: Any, faults: Sequence[Fault] = ()) -> Any:
        """Given `faults`, it asks only for the fields that they name."""
        self._wrong = [fault.field for fault in faults]
        return self._value(shape, step, [], start)

    def _value(self, shape: Shape, path: str, labels: list[str], before: Any) -> Any:
        if shape.kind in ("group", "table"):
            return self._group(shape, path, labels, before or {})
        if shape.kind == "list" and shape.each.kind == "group":
            return self._groups(shape, path, labels or [path], before or [])
        self._head(labels[:-1])
        if shape.kind == "list":
            return self._scalars(shape, labels[-1], before or [])
        if labels[-1] != _REPEATED:
            return self._scalar(shape, labels[-1], before)
        self._previous = self._scalar(shape, _REPEATED, before or self._previous)
        return self._previous

    def _group(self, shape: Shape, path: str, labels: list[str], before: Any) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for name, part in shape.parts(before):
            if not part.applies(result):
                continue
            inner, value = f"{path}.{name}", before.get(name)
            due = self._is_wrong(inner) if self._wrong else name not in self.skip
            # A corrected field can make another one necessary.
            if due or (value is None and part.required):
                label = name.replace("_", " ") if shape.fields else name
                within = labels if inner == "constraints.dimensions" else [*labels, label]
                value = self._value(part, inner, within, value)
            result[name] = value
        return result

    def _groups(self, shape: Shape, path: str, labels: list[str], before: list[Any]) -> list[Any]:
        name, first = shape.each.fields[0]
        items: list[Any] = []

        def place() -> tuple[str, list[str]]:
            return f"{path}.{len(items) + 1}", [*labels[:-1], f"{labels[-1]} {len(items) + 1}"]

        for item in before:
            if self._wrong or prompts.agree(f"Keep {item.get(name)}?", default=True):
                items.append(self._group(shape.each, *place(), item))
        if self._wrong and not any(_is_within(path, each) for each in self._wrong):
            return items
        wrong, self._wrong = self._wrong, ()
        while shape.high is None or len(items) < shape.high:
            self._head(place()[1], "" if items else shape.description)
            needed, given = len(items) < (shape.low or 0), {}
            if first.kind == "text":
                label = name if needed else f"{name}, or Enter if there are no more"
                given = {name: self._scalar(first._replace(required=needed), label, "")}
            if not (given[name] if given else needed or prompts.agree("Add one?")):
                break
            rest = shape.each._replace(fields=shape.each.fields[len(given) :])
            items.append(given | self._group(rest, *place(), {}))
        self._wrong = wrong
        return items

    def _scalar(self, shape: Shape, label: str, before: Any) -> Any:
        default = "" if before is None else str(before)
        if shape.kind == "choice":
            question = ": ".join(filter(None, (label, self._once(shape.description))))
            return prompts.choose(question, shape.choices, default)
        bounds = f"{shape.low}-{shape.high}" if shape.kind == "number" else ""
        hint = self._once(shape.hint) or bounds
        while True:
            reply = prompts.ask(f"{label} ({hint})" if hint else label, default)
            validator = AnswerValidator()
            value = validator.value(reply, shape, "") if reply or shape.required else ""
            if not validator.faults:
                return value
            click.echo(f"  That {validator.faults[0].message if reply else 'needs an answer'}.")

    def _scalars(self, shape: Shape, label: str, before: list[Any]) -> list[Any]:
        if choices := shape.each.choices:
            report.paragraph(f"Name {shape.description}, from {', '.join(choices)}.", "  ")
            default = "all" if tuple(before) == choices else ", ".join(before)
            words = prompts.ask(label, default).replace(",", " ").split()
            return (
                [*choices] if words == ["all"] else [prompts.completed(w, choices) for w in words]
            )
        items = [item for item in before if prompts.agree(f"Keep {item}?", default=True)]
        report.paragraph(f"{label} ({shape.hint}), one to a line. Enter ends the list.", "  ")
        while shape.high is None or len(items) < shape.high:
            each = shape.each._replace(required=len(items) < (shape.low or 0))
            if not (reply := self._scalar(each, str(len(items) + 1), "")):
                break
            items.append(reply)
        return items

    def _is_wrong(self, path: str) -> bool:
        """Whether a fault is in this field, inside it, or in what holds it."""
        return any(_is_within(each, path) or _is_within(path, each) for each in self._wrong)

    def _head(self, labels: list[str], about: str = "") -> None:
        heading = " > ".join(labels)
        if heading != self._heading:
            about = about or (self.about.get(labels[-1], "") if labels else "")
            report.heading(f"{heading}: {about}" if about else heading)
        self._heading = heading

    def _once(self, explanation: str) -> str:
        known = explanation in self._explained
        self._explained.add(explanation)
        return "" if known else explanation


def _is_within(inner: str, outer: str) -> bool:
    return f"{inner}.".startswith(f"{outer}.")
