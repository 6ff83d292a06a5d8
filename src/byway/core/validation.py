"""Checks data against a shape, forgiving its spelling and naming every fault at once.

Records, worksheets, settings and tool arguments all come through here.
"""

import contextlib
import json
import math
import re
from typing import Any

from byway.core import jsontext
from byway.core.errors import Fault
from byway.core.shapes import Shape, shape_of
from byway.core.text import shorten
from byway.core.vocabulary import choice, flag

_HOLDERS = {"group", "list", "table"}


def conform(data: Any, form: Any) -> tuple[Any, list[Fault]]:
    """The data in the spelling of the type `form`, and its faults."""
    validator = Validator()
    return validator.value(data, shape_of(form), ""), validator.faults


class Validator:
    """Reads data as programs send it. The public methods are where other sources differ."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []

    def value(self, value: Any, shape: Shape, path: str) -> Any:
        """The value in its proper type. What is wrong with it is added to `faults`."""
        try:
            if (kind := shape.kind) not in _HOLDERS:
                return self.scalar(value, shape)
            if kind == "group":
                return self._group(self.mapping(value, shape), shape, path)
            if kind == "list":
                return self._list(self.entries(value, shape, path), shape)
            given = self.mapping(value, shape).items()
            return {key: self.value(each, shape.each, f"{path}.{key}") for key, each in given}
        except ValueError as error:
            self.faults.append(Fault(path, str(error)))
            return value

    def mapping(self, value: Any, shape: Shape) -> dict[str, Any]:
        if not isinstance(value, dict) and not isinstance(value := decoded(value), dict):
            raise ValueError(f"must be an object, not {_quoted(value)}")
        return value

    def entries(self, value: Any, shape: Shape, path: str) -> dict[str, Any]:
        """A list's entries, by the path that a fault in each would have."""
        return {f"{path}[{index}]": entry for index, entry in enumerate(as_list(value))}

    def scalar(self, value: Any, shape: Shape) -> Any:
        if shape.kind == "text":
            return _text(value, shape)
        if shape.kind == "choice":
            return value if value in shape.choices else choice(value, shape.choices)
        if shape.kind == "number":
            return _number(value, shape)
        return flag(value) if shape.kind == "flag" else value

    def absent(self, shape: Shape, path: str) -> Any:
        """What stands for a required field that was left out."""
        self.faults.append(Fault(path, "is required"))

    def unknown(self, name: str) -> str:
        return "is not a field here"

    def _group(self, given: dict[str, Any], shape: Shape, path: str) -> dict[str, Any]:
        prefix = f"{path}." if path else ""
        if shape.closed:
            known = [name for name, _ in shape.fields]
            for name in (name for name in given if name not in known):
                problem = f"{self.unknown(name)}; the fields are {', '.join(known)}"
                self.faults.append(Fault(prefix + name, problem))
        result = {} if shape.closed else dict(given)
        for name, part in shape.fields:
            if name not in given and not part.required:
                continue
            applies = part.when is None or part.applies(result)
            if applies and (value := given.get(name)) is not None:
                result[name] = self.value(value, part, prefix + name)
                continue
            result.pop(name, None)
            needed = part.required and applies
            if needed and (filler := self.absent(part, prefix + name)) is not None:
                result[name] = filler
        return result

    def _list(self, entries: dict[str, Any], shape: Shape) -> list[Any]:
        if shape.high is not None and len(entries) > shape.high:
            raise ValueError(f"has {len(entries)} entries; the limit is {shape.high}")
        if len(entries) < (shape.low or 0):
            raise ValueError(f"needs at least {shape.low} ({shape.hint})")
        return [self.value(entry, shape.each, path) for path, entry in entries.items()]


def decoded(value: Any) -> Any:
    """Models often send a nested object or array as a string of JSON. Raises ValueError."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(jsontext.dumps(json.loads(value)), parse_constant=str)
        if jsontext.too_deep(value):
            raise ValueError(f"is nested more than {jsontext.MAX_DEPTH} levels deep")
    return value


def as_list(value: Any) -> list[Any]:
    """A single value stands for a list of one. Text such as "[1]" stays text."""
    if isinstance(value, list):
        return value
    listed = decoded(value)
    if isinstance(listed, list) and all(isinstance(entry, str | dict) for entry in listed):
        return listed
    return [value]


def _text(value: Any, shape: Shape) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text, not {_quoted(value)}")
    if (shape.low or shape.high is not None) and not _within(len(value), shape):
        span = f"{shape.low} to {shape.high}" if shape.low else f"at most {shape.high}"
        raise ValueError(f"must be {span} characters long, not {len(value)}")
    if shape.pattern and not re.fullmatch(shape.pattern, value):
        raise ValueError(f"must match {shape.pattern}")
    return value


def _number(value: Any, shape: Shape) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number) or (shape.whole and number % 1):
        raise ValueError(f"must be a {'whole ' if shape.whole else ''}number, not {_quoted(value)}")
    if not _within(number, shape):
        low, high = shape.low, shape.high
        bounds = f"at least {low}" if high is None else f"between {low} and {high:,}"
        raise ValueError(f"must be {bounds}, not {number:g}")
    return value if type(value) is int else int(number) if shape.whole else number


def _within(size: float, shape: Shape) -> bool:
    return (shape.low is None or size >= shape.low) and (shape.high is None or size <= shape.high)


def _quoted(value: Any) -> str:
    return shorten(json.dumps(value, ensure_ascii=False, default=str), 60)
